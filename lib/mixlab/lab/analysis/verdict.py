"""The verdict on a user's own table. Each sentence is Markdown in which the user's text is escaped."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from mixlab.evaluation.mixes import FEW_MIXES
from mixlab.lab.analysis.prose import counted, named, series
from mixlab.lab.analysis.questions import Question
from mixlab.lab.analysis.rivals import NAMES, the
from mixlab.lab.analysis.scoring import Scored
from mixlab.lab.model.chosen.runs import at_centre
from mixlab.lab.model.mix_model import MixModel
from mixlab.lab.plan.lab_sheet import LabSheet
from mixlab.report.prose import plain

MOST_NAMED = 10
BY_CHANCE = 0.0027  # the share of normal scatter beyond three standard deviations
CENTRE_STANDS_OUT = 2  # times the other runs' error; a centre that they could predict has less than theirs


def doubtful_sentence(lab: LabSheet, scored: Scored, model: MixModel) -> str:
    """The results that were taken for gross errors, with what the other rows lead one to expect there."""
    rows, amount = np.flatnonzero(scored.doubtful), scored.amount
    expected = scored.predictions["auto"]
    cases = [
        f"row {lab.places[k]} has {scored.measured.iloc[k]:,.10g} where about {amount(expected.iloc[k])} is expected"
        for k in rows[:MOST_NAMED]
    ]
    if len(rows) > MOST_NAMED:
        cases.append(f"{len(rows) - MOST_NAMED} more are among the suspect rows")
    it, which = ("it", f"row {lab.places[rows[0]]}") if len(rows) == 1 else ("them", counted(len(rows), "row"))
    treatment = f"The fit takes {it} for a slip and discounts {it}"
    if not model.discounted[scored.target][scored.doubtful].all():
        treatment = f"The automatic model discounts {it} but {the(scored.saved)} does not, so mend the sheet and rerun"
    return f"**Check {plain(which)}.** In {named([scored.target])}, {plain(series(cases))}. {treatment}."


def centre_sentence(model: MixModel, target: str) -> str:
    """Why the held-out error of a designed experiment is large, if it comes from the design's centre."""
    squares = (model.rows[target].mask(model.discounted[target]) - model.out_of_fold[target]) ** 2
    centre = at_centre(model.rows[model.inputs], model.conditions)
    at_the_centre, elsewhere = np.sqrt([squares[centre].mean(), squares[~centre].mean()])
    if at_the_centre > CENTRE_STANDS_OUT * elsewhere:
        return (
            f"**The centre of the design inflates the error** of {named([target])}: the held-out RMSE is "
            f"{at_the_centre:.3g} there and {elsewhere:.3g} on the other runs. The centre points are one mix and are "
            "held out together, and without them a design shows its curvature poorly. The saved model has them."
        )
    return ""


def inputs_sentence(lab: LabSheet) -> str:
    unused = lab.left_out.loc[(lab.left_out["what"] == "column") & (lab.left_out["reason"] != "empty"), "which"]
    sentences = [f"**Inputs:** {named(lab.inputs)}."]
    if len(unused):
        listing = named(unused) if len(unused) <= MOST_NAMED else counted(len(unused), "other column")
        sentences.append(f"Not used: {listing}.")
    sentences += [f"**Check {named([name])}**: {plain(why).rstrip('.')}." for name, why in lab.doubts.items()]
    if lab.doubts:
        sentences.append("An identifier or another result among the inputs makes every score too good.")
    return " ".join(sentences)


def grouping_sentence(asked: Sequence[Question]) -> str:
    """Which rows each score holds out together."""
    main, *others = asked
    n_rows = len(main.labels)
    how = f"the rows form {counted(main.n_groups, main.noun)}. {plain(main.rule)}"
    if main.n_groups == n_rows:
        how = f"none of the {n_rows:,} rows repeats another, so each is a {main.noun} of its own."
    sentences = [f"**Grouping:** {how} The headline and the intervals are therefore for **{main.text}**."]
    if main.n_groups < FEW_MIXES:
        sentences.append(f"With only {main.n_groups} to hold out, they are rough.")
    sentences += [plain(other.aside) for other in others]
    return " ".join(sentences)


def accuracy_sentence(scored: Scored) -> str:
    """The error to expect, or that the data supports no model."""
    own, mean, amount = scored.ranking.loc[scored.saved], scored.ranking.loc["mean"], scored.amount
    error, guess = plain(amount.error(own["rmse"])), plain(amount.error(mean["rmse"]))
    subject = f"**{plain(scored.target)}, for {scored.question.text}:"
    scale = " on a log scale" if scored.log else ""
    if scored.evidence == "none":
        sentences = [
            f"{subject} the data supports no model.** None is clearly better than guessing the mean, which is off by "
            f"{guess} (RMSE{scale}); {the(scored.saved)} is off by {error}, with R² {own['r2']:z.2f}. "
            f"Do not rely on its predictions for {scored.question.text}."
        ]
    else:
        bounds = f"{amount.error_number(own['rmse_low'])} to {amount.error_number(own['rmse_high'])}"
        expectation = f"to be off by {error}" if scored.log else f"an error of {error}"
        sentences = [
            f"{subject} expect {expectation}** (RMSE of {the(scored.saved)}{scale}; 95 % confidence {bounds}; "
            f"R² {own['r2']:z.2f}). Guessing the mean is off by {guess}."
        ]
        if own["gain"] <= 0 or own["r2"] <= 0.05:
            sentences.append("**The saved model is little or no better than that**, although another model is.")
        elif scored.evidence == "unproven":
            sentences.append("There are too few to hold out to be sure that this gain is not chance.")
    if n := scored.doubtful.sum():
        with_them = plain(amount.error(scored.ranking_of_all.loc[scored.saved, "rmse"]))
        rows, it = ("doubtful row", "it") if n == 1 else (f"{n:,} doubtful rows", "them")
        sentences.append(f"These scores leave out the {rows}; with {it} the error is {with_them}.")
    return " ".join(sentences)


def ranking_sentence(scored: Scored) -> str:
    """Which model is best, and whether its lead on the saved one (or else on the next) exceeds its uncertainty."""
    if scored.evidence == "none":
        return ""
    best, second = scored.ranking.index[:2]
    other = second if best == scored.saved else scored.saved
    gap, margin = scored.ranking.loc[other, ["gap", "gap_margin"]]
    if gap < scored.amount.least_error:
        return f"No model does better; {the(second if best == scored.saved else best)} does as well."
    lead = f"{plain(scored.amount.gap(gap, margin))} ({'beyond' if gap > margin else 'within'} the uncertainty)"
    saved = ", which is the one saved," if other == scored.saved else ""
    return f"Best is {the(best)}: it leads {the(other)}{saved} by {lead}."


def suspects_sentence(measured: pd.Series, suspects: pd.DataFrame) -> str:
    n, subject = measured.count(), f"results for {named([measured.name])}"
    if suspects.empty:
        return f"None of the {n:,} {subject} is suspect."
    by_chance = "fewer than one" if BY_CHANCE * n < 1 else f"about {BY_CHANCE * n:.0f}"
    verb = "is" if len(suspects) == 1 else "are"
    return f"Of the {n:,} {subject}, {len(suspects)} {verb} suspect. Normal scatter alone would put {by_chance} here."


def ranking_table(scored: Scored) -> pd.DataFrame:
    """The ranking, for reading."""
    scores, number = scored.ranking, scored.amount.error_number
    suffix = ", as a factor" if scored.log else ""
    gaps = map(scored.amount.gap, scores["gap"], scores["gap_margin"], strict=True)
    columns = {
        "Model": [NAMES[model] + (" (saved)" if model == scored.saved else "") for model in scores.index],
        f"RMSE{suffix}": scores["rmse"].map(number),
        "95 % interval": scores["rmse_low"].map(number) + " to " + scores["rmse_high"].map(number),
        f"MAE{suffix}": scores["mae"].map(number),
        "R², of logarithms" if scored.log else "R²": scores["r2"],
        "Gap to the best": [None, *list(gaps)[1:]],
    }
    return pd.DataFrame(columns).reset_index(drop=True)
