"""Copy results into the checkout's notebooks/ and figures/.

    python tools/refresh.py RESULTS NOTEBOOK ...

A file that differs only by another processor's rounding stays as committed, so a rerun leaves ``git status`` clean.
"""

import base64
import io
import shutil
import subprocess
import sys
from codecs import BOM_UTF8
from pathlib import Path

import nbformat
from guard import table_faults
from pictures import same_picture, software
from PIL import Image

from mixlab.datasets.bundled import bundled
from mixlab.run.folder import OutputFolder, from_full_search


def same_png(*contents: bytes) -> bool:
    old, new = (Image.open(io.BytesIO(content)) for content in contents)
    return software(old) == software(new) and same_picture(old, new)


def same_notebook(*paths: Path) -> bool:
    notebooks = [nbformat.read(path, as_version=4) for path in paths]
    shown = [
        [output.get("data", {}) for cell in book.cells for output in cell.get("outputs", [])] for book in notebooks
    ]
    old, new = ([base64.b64decode(data.pop("image/png")) for data in part if "image/png" in data] for part in shown)
    return notebooks[0] == notebooks[1] and len(old) == len(new) and all(map(same_png, old, new, strict=True))


def unchanged(committed: Path, fresh: Path) -> bool:
    if not committed.exists():
        return False
    if committed.read_bytes() == fresh.read_bytes():
        return True
    if committed.suffix == ".png":
        return same_png(committed.read_bytes(), fresh.read_bytes())
    if committed.suffix == ".ipynb":
        return same_notebook(committed, fresh)
    same_mark = committed.read_bytes().startswith(BOM_UTF8) == fresh.read_bytes().startswith(BOM_UTF8)
    return committed.suffix == ".csv" and same_mark and not table_faults(committed, fresh)


def refresh(root: Path, results: Path, name: str) -> list[str]:
    """Bring one notebook and its figures up to date, apart from the full search's files. Returns what changed."""
    folder = f"figures/{name}/"
    fresh = [file for file in OutputFolder(results).earlier() if file.startswith((folder, f"notebooks/{name}.ipynb"))]
    listing = shutil.which("git") and subprocess.run(["git", "ls-files", folder], cwd=root, capture_output=True).stdout
    tracked = (listing or b"").decode().splitlines()  # only what git can bring back is ever removed
    gone = [file for file in tracked if not from_full_search(file) and file not in fresh]
    changed = [file for file in fresh if not from_full_search(file) and not unchanged(root / file, results / file)]
    for file in gone:
        (root / file).unlink(missing_ok=True)
    for file in changed:
        (root / file).parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(results / file, root / file)
    return gone + changed


if __name__ == "__main__":
    files = [file for name in sys.argv[2:] for file in refresh(bundled(), Path(sys.argv[1]), name)]
    print(f"Files updated in the checkout: {len(files)}." if files else "The results agree with the committed ones.")
