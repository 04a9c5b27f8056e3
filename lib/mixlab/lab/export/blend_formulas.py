"""The automatic model as spreadsheet formulas, by the five steps of docs/model-file.md."""

from mixlab.lab.export.entries import Entries, position
from mixlab.lab.export.formulas import Calculation, Formula, call, literal, span, times, total, within
from mixlab.lab.model.blend import NEW_STUDY, Blend
from mixlab.models.gaussian_process import GaussianProcess
from mixlab.models.kernels import DEGREES, Term

MOST_SPREAD_ROWS = 500  # the spread needs a square matrix of this order in the workbook

# Each takes r², as in mixlab.models.kernels.
RADIAL = {
    "squared_exponential": lambda r2: call("EXP", -0.5 * r2),
    "matern52": lambda r2: (1 + call("SQRT", 5 * r2) + 5 / 3 * r2) * call("EXP", 0 - call("SQRT", 5 * r2)),
    "matern32": lambda r2: (1 + call("SQRT", 3 * r2)) * call("EXP", 0 - call("SQRT", 3 * r2)),
}


def blend_formulas(blend: Blend, entries: Entries) -> tuple[Formula, Formula | None]:
    """The centre and the spread of the forecast; no spread if it rests on too many rows."""
    calculation, scale, target = entries.calculation, blend.inputs, blend.target
    scaling = zip(_numbers(blend, entries), scale.offset, scale.gain, strict=True)
    z = [calculation.step(f"z {j}", within((x - at) * gain, -1e6, 1e6)) for j, (x, at, gain) in enumerate(scaling, 1)]
    near = calculation.row("z, held near the data,", map(within, z, scale.low, scale.high, strict=True))
    study = literal(NEW_STUDY)
    if blend.study:
        study = calculation.step("Study", position(entries.cells[blend.study], blend.studies, calculation) - 1)

    rows, members = calculation.constants("Tested inputs, scaled", blend.members[0].process.rows), []
    for member in blend.members:
        covariances = _covariances(member.process, rows, near, study, calculation)
        weights = calculation.constants(f"Weights of the member {member.name}", member.weights)
        members.append((member.share, calculation.step(member.name, call("SUMPRODUCT", covariances, weights))))
    mean = calculation.step("Mean of the members", total(share * f for share, f in members))
    centre = mean * target.width + target.offset
    root = call("MAX", centre, 0)
    if len(blend.spread.process.rows) > MOST_SPREAD_ROWS:
        return root**2 if target.power == 0.5 else centre, None

    variance = _variance(blend.spread.process, span(z), study, calculation)
    variance += total(share * (f - mean) ** 2 for share, f in members)
    factor = call("IF", study > NEW_STUDY, blend.spread.factor, blend.spread.new_study_factor)
    deviation = factor * call("SQRT", call("MAX", variance, blend.spread.least))
    spread = calculation.step("Spread on the scale of the fit", deviation * target.width)
    if target.power == 0.5:
        return root**2, spread * call("SQRT", 4 * root**2 + 2 * spread**2)
    return centre, spread


def _numbers(blend: Blend, entries: Entries) -> list[Formula]:
    """What `Features.transform` gives."""
    features = blend.features
    numbers = [
        call("ASINH", value / features.logs[name]) if name in features.logs else value
        for name, value in entries.encoded(features)
    ]
    if features.water is not None:
        binder = total(entries.cells[name] for name in features.binder)
        if len(features.binder) > 1:
            numbers.append(binder)
        numbers.append(call("LN", within(entries.cells[features.water] / call("MAX", binder, 1e-12), 0.05, 20)))
    return numbers


def _covariances(
    process: GaussianProcess, rows: Formula, z: Formula, study: Formula, calculation: Calculation
) -> Formula:
    """A column: the covariance of the typed row with each of the process's own."""
    parts = [term.variance * _correlations(term, rows, z, calculation) for term in process.terms]
    if process.studies is not None:
        parts.append(process.study * calculation.constants("The study of each row", process.studies).equals(study))
    return total(parts)


def _correlations(term: Term, rows: Formula, z: Formula, calculation: Calculation) -> Formula:
    if term.kind == "constant":
        return 1 + 0 * times(rows, z)  # a column; Excel refuses 0 to the power 0
    if term.kind in DEGREES:
        return (times(rows, z) / z.value.size) ** DEGREES[term.kind]
    if term.kind in RADIAL:
        inverse = calculation.constants("One over the squared lengths", term.lengths**-2.0)
        return RADIAL[term.kind](call("MMULT", (rows - z) ** 2, inverse))
    inverse = calculation.constants("One over the lengths", 1 / term.lengths)
    return call("EXP", 0 - call("MMULT", call("ABS", rows - z), inverse))


def _variance(process: GaussianProcess, z: Formula, study: Formula, calculation: Calculation) -> Formula:
    """That of a test on a new batch."""
    rows = calculation.constants("Tested inputs of the spread, scaled", process.rows)
    covariances = _covariances(process, rows, z, study, calculation)
    whitener = calculation.constants("Inverse Cholesky factor of their covariances", process.whitener)
    explained = calculation.step("Variance explained", call("SUMSQ", call("MMULT", whitener, covariances)))
    length = call("SUMSQ", z) / z.value.size
    degrees = [(term.variance, DEGREES.get(term.kind, 0)) for term in process.terms]
    prior = total(variance * length**degree if degree else literal(variance) for variance, degree in degrees)
    return call("MAX", prior + process.study - explained, 0) + process.batch + process.noise
