"""`mixlab export`: a saved model as an Excel calculator, or its ANFIS as a .fis file."""

from io import BytesIO
from os import PathLike
from pathlib import Path
from zipfile import BadZipFile, ZipFile

from mixlab.errors import InputError, quoted, unknown_name
from mixlab.lab.export.about import cautions
from mixlab.lab.export.calculator import build_calculator
from mixlab.lab.export.saving import replacing
from mixlab.lab.export.workbook import ROWS, workbook_bytes
from mixlab.lab.model.chosen.fitted import Chosen
from mixlab.lab.model.chosen.forms import RuleBase
from mixlab.lab.model.mix_model import MixModel
from mixlab.models.anfis.fis import fis_names, write_fis
from mixlab.report.basis import BASES


def export_model(model: MixModel, path: str | PathLike[str], target: str | None = None) -> list[str]:
    """Write the model, or one `target` of it, as the path's ending says: .xlsx or .fis. Returns notes for the user.

    An earlier file that may hold the user's own work is never replaced.
    """
    path = Path(path).expanduser()
    if target and target not in model.targets:
        raise unknown_name("target", target, model.targets)
    targets = [target] if target else model.targets
    if path.suffix.lower() == ".xlsx":
        calculator = build_calculator(model, targets)
        content = workbook_bytes(calculator)
        notes = [f"Type up to {ROWS} mixes into its sheet Predict.", *cautions(calculator)]
    elif path.suffix.lower() == ".fis":
        content, notes = _fis(model, targets)
    else:
        raise InputError(f'"{path}" must end in .xlsx, for a calculator, or in .fis, for the rules of an ANFIS.')
    if path.exists() and not _is_dispensable(path, content):
        raise InputError(f'"{path}" exists and may hold your own work. Give another name, or remove it first.')
    with replacing(path) as draft:
        draft.write_bytes(content)
    return [f"Wrote {path}.", *notes]


def _fis(model: MixModel, targets: list[str]) -> tuple[bytes, list[str]]:
    chosen = model.regressors[targets[0]]
    if not isinstance(chosen, Chosen) or not isinstance(chosen.form, RuleBase):
        raise InputError(
            "Only an ANFIS can be written as a .fis file. Run mixlab analyse again with --model anfis, or export this "
            "model as an .xlsx calculator."
        )
    if len(targets) > 1:
        raise InputError(f"A .fis file holds one target. Choose with --target among {quoted(targets)}.")
    system = chosen.form.system
    *inputs, output = fis_names([*system.inputs, system.target])
    notes = [BASES["stand-in"]] if model.basis == "stand-in" else []
    notes.append("Its inputs, in order:")
    for written, meaning in zip(inputs, chosen.nodes.meanings, strict=True):
        logarithm = "the natural logarithm of " if meaning in chosen.nodes.logged else ""
        notes.append(f"  {written}: {logarithm}{meaning}")
    meaning = f"the natural logarithm of {targets[0]}, so take exp() of it" if chosen.log else targets[0]
    notes.append(f"Its output, {output}, is {meaning}.")
    notes.append("evalfis agrees with mixlab predict within the tested ranges; keep the inputs inside them.")
    return write_fis(system).encode(), notes


def _is_dispensable(path: Path, content: bytes) -> bool:
    """Whether the file there has this very content, or is a calculator that no one has saved since it was exported."""
    try:
        earlier = path.read_bytes()
        return earlier == content or _properties(earlier) == _properties(content)
    except OSError, BadZipFile, KeyError:
        return False


def _properties(workbook: bytes) -> bytes:
    return ZipFile(BytesIO(workbook)).read("docProps/core.xml")
