"""Proposing a plan for a sheet from its names and their places, with a question wherever only its owner can say."""

from dataclasses import replace
from os import PathLike

from mixlab.errors import InputError, quoted
from mixlab.io.columns import column_kind
from mixlab.io.names import bare_key, row_ranges
from mixlab.io.rows import ABOVE, BELOW, DOUBTFUL, HEADING
from mixlab.io.sheets import SHEET, Sheet, Skipped, find_sheets, join_sheets
from mixlab.io.spellings import UNCALCULATED, unit_key
from mixlab.lab.plan.gaps import review_cells
from mixlab.lab.plan.options import Options, given_lines
from mixlab.lab.plan.plan import INPUTS, Column, Plan
from mixlab.lab.plan.proposal import Proposal
from mixlab.lab.plan.reading import fill_in, kept_rows, open_sheet
from mixlab.lab.plan.roles import Suggestion, series, stacked, suggest
from mixlab.lab.plan.vocabulary import RECIPE, RESULTS, says

_MEASURED = RESULTS - {"statistic", "footprint"}


def propose(path: str | PathLike[str], given: Plan, options: Options) -> Proposal:
    """Complete what the user has said. A plan that lists columns is complete already, but for hidden rows."""
    given = replace(given, sheet=options.sheet or given.sheet)
    wanted = [name for name, _ in options.roles()]
    sheet = open_sheet(path, given, wanted)
    proposal = Proposal(replace(given, sheet=given.sheet or sheet.titles[0], columns={}), sheet)
    if not given.sheet and not given.columns:
        _like_sheets(proposal, path, wanted)
    _hidden_rows(proposal)
    named = given_lines(proposal.sheet, given, options)
    if given.columns:
        proposal.plan.columns.update(named.values())
        fill_in(proposal.plan.columns, proposal.sheet, options.fill)
    else:
        _rows_and_letters(proposal)
        _roles(proposal, named, only_named=bool(options.inputs))
        fill_in(proposal.plan.columns, proposal.sheet, options.fill)
        review_cells(proposal, fixed={heading for heading, _ in named.values()})
    return proposal


def _like_sheets(proposal: Proposal, path: str | PathLike[str], wanted: list[str]) -> None:
    """Ask about other sheets with the wanted columns or most of the same, and propose to join those with all."""
    first, plan = proposal.sheet, proposal.plan
    wanted = wanted or [name for name in first.names if name not in first.unnamed]
    found = [*find_sheets(path, wanted, title, plan.rows) for title in first.others]
    rivals = [
        sheet
        for sheet in found
        if isinstance(sheet, Sheet)
        and (all(map(sheet.has, wanted)) or len(_keys(sheet) & _keys(first)) > len(_keys(first)) / 2)
    ]
    like = [sheet for sheet in rivals if _keys(sheet) == _keys(first)]
    if like:
        proposal.sheet = join_sheets([first, *like])
        proposal.plan = replace(plan, sheet=[sheet.titles[0] for sheet in (first, *like)])
        proposal.ask("sheet", f"{quoted(proposal.plan.sheets)} have the same columns, so they are read as one table")
    if unlike := [sheet.titles[0] for sheet in rivals if _keys(sheet) != _keys(first)]:
        proposal.ask("sheet", f'"{first.titles[0]}" is read, but not {quoted(unlike)}, whose columns differ')


def _keys(sheet: Sheet) -> set[str]:
    return {bare_key(name) for name in sheet.names if name not in sheet.unnamed}


def _hidden_rows(proposal: Proposal) -> None:
    sheet, plan = proposal.sheet, proposal.plan
    if sheet.hidden.any() and not plan.hidden and not plan.rows:
        proposal.plan = replace(plan, hidden="skip")
        proposal.ask("hidden", f'the hidden rows {sheet.listing(sheet.hidden, 8)} are left out, unless hidden = "use"')


def _rows_and_letters(proposal: Proposal) -> None:
    sheet = proposal.sheet
    for skipped in sheet.skipped:
        if skipped.reason in DOUBTFUL and skipped.with_numbers:
            proposal.ask("rows", f"{skipped.which} left out ({skipped.reason}){_how_to_use(sheet, skipped)}")
    if not proposal.plan.encoding and (letters := sheet.unsure_letters()):
        proposal.plan = replace(proposal.plan, encoding=sheet.code_page)
        proposal.ask(
            "encoding",
            f"read as {sheet.code_page}, the file says {quoted(letters)}. If those letters are wrong, try cp1250 "
            "(Central European), cp1251 (Cyrillic), cp1252 (Western), cp1254 (Turkish), cp1256 (Arabic), "
            "cp936 (Chinese) or mac_roman",
        )


def _how_to_use(sheet: Sheet, skipped: Skipped) -> str:
    if skipped.reason == ABOVE:
        return ""
    ranges = [] if skipped.reason == BELOW else row_ranges(skipped.which.partition(" of ")[0])
    singly = [row for first, last in ranges for row in range(first, (last or first) + 1)]
    listing = ", ".join([f"{min([sheet.rows[0], *singly])}-", *map(str, singly)])
    return f', unless rows = "{listing}"'


def _suggestion(sheet: Sheet, position: int, targets: list[int]) -> Suggestion:
    """What a column's place and its whole heading suggest, with the unit under its name and any group above."""
    name, whole = sheet.names[position], max(sheet.spellings[position], key=len)
    if name in (SHEET, HEADING) and column_kind(sheet.cells[:, position]) == "numbers":
        return Suggestion("condition", "titles that are numbers may be ages, which must not part a mix")
    if unit := unit_key(sheet.units.get(name, "")):
        name = f"{name} ({unit})"
    role, reason, plain = suggest(name, before=position < min(targets), after=position > max(targets))
    if min(targets) == 0 and role == "ignore":  # a sheet that opens with its target keeps its inputs to the right
        role = suggest(name).role
    if role in INPUTS and says(whole) & RESULTS - says(name):
        reason, plain = "stands under a heading that is named like a result", False
    return Suggestion(role, reason, plain)


def _roles(proposal: Proposal, named: dict[int, tuple[str, Column]], only_named: bool) -> None:
    """Give every column a line, in the sheet's order."""
    sheet, columns = proposal.sheet, proposal.plan.columns
    if not any(column.role == "target" for _, column in named.values()):
        _first_result(proposal, named)
    targets = [position for position, (_, column) in named.items() if column.role == "target"]
    cells = sheet.cells[kept_rows(sheet, proposal.plan).used]
    has_study = any(column.role == "study" for _, column in named.values())
    for position, name in enumerate(sheet.names):
        if position in named:
            columns.update([named[position]])
            continue
        role, reason, plain = _suggestion(sheet, position, targets)
        if len(set(cells[:, position])) < 2 and UNCALCULATED not in cells[:, position]:
            role, reason, plain = "ignore", "the same in every row", True
        elif only_named and role not in ("mix", "study"):
            role, reason, plain = "ignore", "not among the inputs given", True
        elif name in sheet.unnamed:
            role, reason, plain = "ignore", "has no name in the header", False
        elif role == "study" and has_study:
            role, reason = "ignore", "the study is named already"
        has_study |= role == "study"
        columns[name] = Column(role)
        (proposal.reasons if plain else proposal.questions)[f"columns.{name}"] = reason
    mixes = [name for k, name in enumerate(sheet.names) if k not in named and columns[name].role == "mix"]
    if mixes and not proposal.plan.named("recipe") and not only_named:
        proposal.change(mixes[0], "nothing else describes the mix, so its name is used", role="recipe", text=True)


def _first_result(proposal: Proposal, named: dict[int, tuple[str, Column]]) -> None:
    """With no target named, propose the first column named like a result, or else the last; stacked with its like."""
    sheet = proposal.sheet
    free = [
        name for k, name in enumerate(sheet.names) if k not in named and column_kind(sheet.cells[:, k], "") == "numbers"
    ]
    if not free:
        raise InputError("No column of numbers is left to predict.")
    results = [
        name for name in free if suggest(name).role == "ignore" and says(name) & _MEASURED and not says(name) & RECIPE
    ]
    like = series(results[0], free) if results else free[-1:]
    for name, column in (stacked(like) if len(like) > 1 else {like[0]: Column("target")}).items():
        named[sheet.locate(name)] = name, column
        proposal.ask(f"columns.{name}", "no target was named, so this is proposed")
