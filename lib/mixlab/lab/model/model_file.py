"""Saving and loading model.json. The format is in docs/model-file.md; every later release must open every version."""

import hashlib
import json
from os import PathLike
from pathlib import Path
from pkgutil import resolve_name
from typing import Any

import numpy as np
import pandas as pd

from mixlab.errors import InputError
from mixlab.io.cells import file_bytes
from mixlab.lab.model.fitted import Fitted, Json
from mixlab.lab.model.forecast import Forecast, floor_of
from mixlab.lab.model.mix_model import MixModel

FORMAT = "mixlab model"
VERSION = 2
MAX_BYTES = 200_000_000
# The class of each kind of regressor. A file can only pick among these.
KINDS = {
    "processes": "mixlab.lab.model.blend:Blend",
    "version 1": "mixlab.lab.model.version1:Version1",
    "network": "mixlab.lab.model.chosen.fitted:Chosen",
    "anfis": "mixlab.lab.model.chosen.fitted:Chosen",
    "surface": "mixlab.lab.model.chosen.fitted:Chosen",
}


def save_model(model: MixModel, path: str | PathLike[str]) -> None:
    """Write the model, with its tested rows. An earlier file is replaced only by a complete one."""
    content = {
        "basis": model.basis,
        "inputs": model.inputs,
        "targets": model.targets,
        "conditions": model.conditions,
        "study": model.study,
        "plan": model.plan,
        "row_labels": [label if isinstance(label, int) else str(label) for label in model.rows.index],
        "rows": _columns(model.rows),
        "groups": model.groups,
        "held_out": {target: _forecast_json(model.held_out[target]) for target in model.targets},
        "regressors": {target: {"kind": fitted.kind} | fitted.to_json() for target, fitted in model.regressors.items()},
    }
    content = json.loads(_text(content), parse_float=lambda text: float(text) + 0.0)  # JSON tools turn −0.0 into 0
    document = {"format": FORMAT, "version": VERSION, "sha256": _digest(content), **content}
    lines = ",\n".join(f"{_text(key)}:{_text(value)}" for key, value in document.items())
    draft = Path(f"{path}.part")
    draft.write_text(f"{{\n{lines}\n}}\n", encoding="utf-8", newline="\n")
    draft.replace(path)


def load_model(path: str | PathLike[str]) -> MixModel:
    """Read a model that `save_model` wrote. Nothing in the file is executed."""
    raw, advice = file_bytes(Path(path).expanduser(), MAX_BYTES), "Use the model.json that mixlab analyse wrote."
    try:
        document = json.loads(raw)
    except ValueError, RecursionError:
        raise InputError(f'"{path}" is damaged or is not a mixlab model: it is not valid JSON. {advice}') from None
    if not isinstance(document, dict) or document.pop("format", None) != FORMAT:
        raise InputError(f'"{path}" is not a mixlab model. {advice}')
    version, digest = document.pop("version", None), document.pop("sha256", None)
    if isinstance(version, int) and version > VERSION:
        raise InputError(
            f'"{path}" has format version {version}, from a newer mixlab; this one reads up to {VERSION}. '
            "Update mixlab."
        )
    try:
        if version in (1, VERSION) and digest == _digest(document):
            return _model(_from_version_1(document) if version == 1 else document)
    except KeyError, TypeError, ValueError:
        pass
    raise InputError(f'"{path}" is damaged or was edited. Restore it, or run mixlab analyse again.')


def _text(value: Any) -> str:
    return json.dumps(value, default=lambda a: a.tolist(), separators=(",", ":"), allow_nan=False, ensure_ascii=False)


def _digest(content: Json) -> str:
    """A checksum of the values, the same however a JSON tool indents them, orders keys or spells a number."""
    values = json.loads(_text(content), parse_int=float)
    return hashlib.sha256(json.dumps(values, sort_keys=True).encode()).hexdigest()


def _columns(table: pd.DataFrame) -> Json:
    return table.astype(object).where(table.notna(), None).to_dict("list")


def _forecast_json(forecast: Forecast) -> Json:
    return _columns(pd.DataFrame({"centre": forecast.centre, "spread": forecast.spread, "log": forecast.log}))


def _from_version_1(saved: Json) -> Json:
    held_out = {
        target: {"centre": centre, "spread": saved["out_of_fold_spread"][target], "log": [False] * len(centre)}
        for target, centre in saved["out_of_fold"].items()
    }
    regressors = {target: {"kind": "version 1"} | regressor for target, regressor in saved["regressors"].items()}
    return saved | {"study": "", "plan": None, "held_out": held_out, "regressors": regressors}


def _model(saved: Json) -> MixModel:
    inputs, study, targets = saved["inputs"], saved["study"], saved["targets"]
    regressors = {target: _fitted(saved["regressors"][target]) for target in targets}
    numeric = [name for name in inputs + targets if name not in regressors[targets[0]].categories]
    names = [*inputs, study, *targets] if study else [*inputs, *targets]
    rows = pd.DataFrame(saved["rows"], saved["row_labels"])[names].astype(dict.fromkeys(numeric, float))
    held_out = {target: _forecast(saved["held_out"][target], floor_of(rows[target])) for target in targets}
    groups, conditions = np.array(saved["groups"]), saved["conditions"]
    return MixModel(
        inputs, targets, conditions, rows, groups, regressors, held_out, study, saved["plan"], saved["basis"]
    )


def _fitted(saved: Json) -> Fitted:
    return resolve_name(KINDS[saved["kind"]]).from_json(saved)


def _forecast(saved: Json, floor: float) -> Forecast:
    return Forecast(np.array(saved["centre"], float), np.array(saved["spread"], float), np.array(saved["log"]), floor)
