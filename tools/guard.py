"""Check that the committed notebooks and tables are what the code gives today.

    python tools/guard.py [NOTEBOOK ...]

Strict nbval reruns the notebooks into a temporary folder and compares what they show. It ignores pixels and files,
so every CSV and every picture that they write is then compared with the committed one.
"""

import base64
import io
import os
import subprocess
import sys
import tempfile
from pathlib import Path

import matplotlib.font_manager  # noqa: F401  (builds the font cache now, whose notice would be a notebook's output)
import nbformat
import numpy as np
import pandas as pd
from pictures import same_picture
from PIL import Image

from mixlab.datasets.bundled import bundled
from mixlab.datasets.plastic_asphalt import workbook_at_hand
from mixlab.run.folder import files_under, from_full_search
from mixlab.run.parameters import NEEDS_WORKBOOK, notebook_names

RELATIVE = 1e-3
FLOOR = 1e-4  # of a column's typical size: a residual near zero has no relative accuracy
ZERO = 1e-9


def notebook_faults(path: Path) -> list[str]:
    """What would let a notebook pass nbval with less than everything compared."""
    faults = []
    cells = [cell for cell in nbformat.read(path, as_version=4).cells if cell.cell_type == "code"]
    cells = [cell for cell in cells if cell.source.strip()]
    for number, cell in enumerate(cells, start=1):
        marks = " ".join([cell.source, *cell.metadata.get("tags", [])]).lower().replace("-", "_")
        if cell.execution_count != number:
            faults.append(f"{path.name}: code cell {number} was not executed in its turn")
        if any(mark in marks for mark in ("nbval_", "pytest_validate", "raises_exception")):
            faults.append(f"{path.name}: code cell {number} opts out of the comparison")
        if "injected_parameters" in marks:
            faults.append(f"{path.name}: code cell {number} holds the parameters of one run")
        if any(output.output_type == "error" or output.get("name") == "stderr" for output in cell.outputs):
            faults.append(f"{path.name}: code cell {number} shows a warning or an error")
    return faults


def preview_faults(path: Path, figures: Path) -> list[str]:
    """The pictures in a notebook that are not those of its folder of figures."""
    faults = []
    for cell in nbformat.read(path, as_version=4).cells:
        for output in cell.get("outputs", []):
            about = output.get("metadata", {}).get("mixlab", {})
            if about.get("kind") == "figure" and (file := figures / f"{about['stem']}.png").exists():
                shown = Image.open(io.BytesIO(base64.b64decode(output.data["image/png"])))
                if not same_picture(shown, Image.open(file).reduce(2)):
                    faults.append(f"{path.name}: shows another picture than {file.name}")
    return faults


def table_faults(committed: Path, fresh: Path) -> list[str]:
    """The first difference in each column of two CSV files: text exactly, numbers within the tolerance."""
    old, new = (pd.read_csv(path, header=None, dtype=str, na_filter=False) for path in (committed, fresh))
    if old.shape != new.shape:
        return [f"has {len(old)} rows of {old.shape[1]}, regenerated {len(new)} rows of {new.shape[1]}"]
    faults = []
    for column in old:
        before, after = (pd.to_numeric(table[column], errors="coerce").to_numpy(float) for table in (old, new))
        sizes = np.abs(before[np.isfinite(before) & (before != 0)])
        floor = ZERO + (FLOOR * np.median(sizes) if sizes.size else 0)
        same = (old[column] == new[column]) | np.isclose(after, before, rtol=RELATIVE, atol=floor)
        if not same.all():
            row = same.argmin()
            faults.append(
                f'"{old.iloc[0, column]}" differs in {(~same).sum()} rows; '
                f"row {row + 1} has {old.iloc[row, column]}, regenerated {new.iloc[row, column]}"
            )
    return faults


def folder_faults(committed: Path, fresh: Path) -> list[str]:
    """Differences between two folders of results. The full search's files are not part of a default run."""
    where = f"figures/{committed.name}"
    old, new = (
        {name for name in files_under(folder) if name[0] != "." and not from_full_search(f"{where}/{name}")}
        for folder in (committed, fresh)
    )
    faults = [(name, "is committed but was not regenerated") for name in old - new]
    faults += [(name, "was regenerated but is not committed") for name in new - old]
    for name in old & new:
        if name.endswith(".csv"):
            faults += [(name, fault) for fault in table_faults(committed / name, fresh / name)]
        elif name.endswith(".png") and not same_picture(Image.open(committed / name), Image.open(fresh / name)):
            faults.append((name, "the picture has changed"))
    return [f"{where}/{name}: {fault}" for name, fault in sorted(faults)]


def guard(root: Path, names: list[str]) -> list[str]:
    """Every fault of these notebooks under ``root``, which holds ``notebooks`` and ``figures``."""
    paths = {name: root / "notebooks" / f"{name}.ipynb" for name in names}
    faults = []
    for name, path in paths.items():
        faults += notebook_faults(path) + preview_faults(path, root / "figures" / name)
    environment = {key: value for key, value in os.environ.items() if not key.startswith("MIXLAB_")}
    if NEEDS_WORKBOOK in paths:
        if workbook := workbook_at_hand():
            environment["MIXLAB_WORKBOOK"] = str(workbook.resolve())
        else:
            del paths[NEEDS_WORKBOOK]
            print(
                f"Skipped {NEEDS_WORKBOOK}: its workbook is not at hand. Run `make measured`, or set MIXLAB_WORKBOOK."
            )
    return faults + (rerun_faults(root, paths, environment) if paths else [])


def rerun_faults(root: Path, paths: dict[str, Path], environment: dict[str, str]) -> list[str]:
    faults = []
    nbval = [sys.executable, "-m", "pytest", "-q", "--nbval", "--nbval-current-env", "-p", "no:cacheprovider"]
    with tempfile.TemporaryDirectory() as out:
        if subprocess.run([*nbval, *paths.values()], cwd=root, env=environment | {"MIXLAB_OUT": out}).returncode:
            faults.append("nbval failed: see above")
        for name in paths:
            faults += folder_faults(root / "figures" / name, Path(out, "figures", name))
    return faults


if __name__ == "__main__":
    found = guard(bundled(), sys.argv[1:] or notebook_names())
    if found:
        sys.exit("\n".join([*found, "If the change is intended, run `make reproduce examples` and commit the result."]))
    print("The notebooks, tables and pictures are as committed.")
