"""One target's chosen model, from its search to its equation."""

from mixlab.lab.analysis.chosen.section import Section
from mixlab.lab.analysis.chosen.statements import equations, symbols
from mixlab.lab.analysis.chosen.wording import gross_errors, selection, summary
from mixlab.lab.model.chosen.fitted import Chosen
from mixlab.lab.model.chosen.forms import Network, Polynomial, RuleBase
from mixlab.lab.model.mix_model import MixModel
from mixlab.report.prose import plain, say
from mixlab.report.results import Report
lazy from mixlab.lab.analysis.chosen.network import describe_network
lazy from mixlab.lab.analysis.chosen.rules import describe_rules
lazy from mixlab.lab.analysis.chosen.surface import describe_surface


def describe(report: Report, model: MixModel, target: str, name: str, basis: str) -> None:
    """Show and save how the target's model was chosen and what it is. `name` ends the name of each file."""
    chosen = model.regressors[target]
    if not isinstance(chosen, Chosen):
        return
    section = Section(report, chosen, target, name, basis)
    say(f"The model of **{plain(section.modelled)}** is {summary(chosen)}. {selection(chosen)}")
    if chosen.discounted:
        say(gross_errors(chosen))
    match form := chosen.form:
        case Network():
            describe_network(section, form)
            lead = "**The equation.** It scales each input (x), and passes them through the hidden units (h)."
        case RuleBase():
            describe_rules(section, form.system)
            lead = "**The equation.** Membership degrees (m) give each rule a weight (w) for its outcome (f)."
        case Polynomial():
            describe_surface(section, form, model.study)
            lead = "**The equation**, first in coded factors and, in the last line, in actual ones."
    section.table(symbols(model, target), "symbols", f"The symbols in the equation of {target}.")
    lead += " Give each u in the units of your sheet."
    if chosen.non_negative and not chosen.log:
        lead += " A value below zero is reported as zero."
    section.statements(equations(model, target), "equation", lead)
