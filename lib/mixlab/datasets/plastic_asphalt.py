"""Measured hot mixes with waste plastic, from the literature workbook of github.com/cavs1010/asphalt.

The workbook (Artistic License 2.0) has a sheet per property and a row per mix. Its rows are other people's, so mixlab
does not ship them: it reads a copy, or downloads one.
"""

import os
import warnings
from pathlib import Path
from typing import NamedTuple

import pandas as pd
from python_calamine import CalamineWorkbook

from mixlab.errors import InputError
from mixlab.materials.asphalt import AIR_VOIDS, FLOW, STABILITY

with warnings.catch_warnings():
    warnings.filterwarnings("ignore", "IProgress not found")  # in a notebook, about a progress bar that we do not use
    import pooch

COMMIT = "8a2b895e70c2f8ff1a505f9486acd287283daa36"
URL = f"https://raw.githubusercontent.com/cavs1010/asphalt/{COMMIT}/fileML.xlsx"
SHA256 = "d698a2a1a1bdfed9fbbcf3386a56cfe4452fe1c8f832fbd04cc4b17bc4af144b"

STUDY, FILLER_TYPE, BINDER, PLASTIC, ITS = "Study", "Filler type", "Binder (%)", "Plastic (%)", "ITS (MPa)"
GRADATION = "Passing 4.75 mm (%)"
# Five inputs, as in the cold mix paper. The first three are among its own: the additive, its dose and the gradation.
ITS_INPUTS = ["Plastic type", PLASTIC, GRADATION, "Bitumen grade", "Mixing process"]
_NAMES = {
    "Article ID": STUDY,
    "Filler used": FILLER_TYPE,
    "Bitumen content in the sample": BINDER,
    "Plastic Addition by bitumen weight (%)": PLASTIC,
    "New Plastic Type": "Plastic type",
    "Mixing Process": "Mixing process",
    "Consolidated bitumen penetration grade": "Bitumen grade",
    4.75: GRADATION,
    "MS of the sample (kN)": STABILITY,
    "MF of the sample [mm]": FLOW,
    "Air voids of the sample (%)": AIR_VOIDS,
    "ITS of the sample [Mpa]": ITS,
}
_MARSHALL_SHEETS = {"MS": STABILITY, "MF": FLOW, "AirVoids": AIR_VOIDS}


class GridDesign(NamedTuple):
    """How a study laid out its grid. The workbook gives every dose in % of the bitumen, which hides that layout."""

    article: int
    dose_of_mix: bool  # the study set the plastic in % of the mix
    replaces_bitumen: bool = False  # the study held bitumen plus plastic at fixed levels
    doses: tuple[float, ...] = ()  # keep only these


GRIDS = {
    # The three lowest doses that were tested at every binder content make the silica fume paper's 2 × 4 × 3.
    "Giri et al. (2020)": GridDesign(110, dose_of_mix=True, replaces_bitumen=True, doses=(0, 1, 1.5)),
    "Moghaddam et al. (2013)": GridDesign(20, dose_of_mix=True),
    "Khimta and Arora (2017)": GridDesign(56, dose_of_mix=False),
    "Murugan (2018)": GridDesign(75, dose_of_mix=True),
}


def _downloaded() -> Path:
    return Path(pooch.os_cache("mixlab"), f"plastic_asphalt_{COMMIT[:7]}.xlsx")


def workbook_at_hand() -> Path | None:
    """The copy that ``$MIXLAB_WORKBOOK`` names, or else one downloaded earlier. This never uses the network."""
    if named := os.environ.get("MIXLAB_WORKBOOK"):
        return Path(named)
    return _downloaded() if _downloaded().is_file() else None


def fetch_workbook(path: str | Path = "") -> Path:
    """The workbook at ``path``, or else the one at hand, or else a fresh download. Its checksum must match."""
    copy = Path(path) if path else workbook_at_hand()
    if copy is None:
        return _download()
    if not copy.is_file():
        raise InputError(f'There is no workbook at "{copy}". It can be downloaded from {URL}')
    if pooch.file_hash(str(copy)) != SHA256:
        raise InputError(
            f'"{copy}" is another version of the workbook, or was saved again: its checksum differs. '
            f"Replace it with {URL}"
        )
    return copy


def _download() -> Path:
    pooch.get_logger().setLevel("WARNING")  # its notice would become an output of the notebook
    try:
        return Path(pooch.retrieve(URL, SHA256, _downloaded().name, _downloaded().parent))
    except (OSError, ValueError) as error:
        fault = "could not be downloaded" if isinstance(error, OSError) else "arrived with the wrong checksum"
        raise InputError(f"The workbook {fault}. Save a copy of {URL} and give it with -p workbook PATH.") from error


def _sheet(workbook: Path, name: str) -> pd.DataFrame:
    """A sheet under our column names. "NS" is not stated, and "N/a" marks the control mixes, which have no plastic."""
    with CalamineWorkbook.from_path(workbook) as book:  # pd.read_excel cannot set `load_merged_cells`
        names, *rows = book.get_sheet_by_name(name, load_merged_cells=False).to_python()
    table = pd.DataFrame(rows, columns=names).rename(columns=_NAMES)
    table = table.mask(table == "NS").infer_objects().astype({STUDY: int})
    return table.assign(**{PLASTIC: table[PLASTIC].where(table[PLASTIC] != "N/a", 0).astype(float)})


def marshall_grids(workbook: Path) -> dict[str, pd.DataFrame]:
    """The four studies that tested every binder content at every dose, with the responses that they give in full.

    Each table has the index (filler type, binder, plastic) and a column per response.
    """
    sheets = {response: _sheet(workbook, name) for name, response in _MARSHALL_SHEETS.items()}
    grids = {}
    for study, design in GRIDS.items():
        responses = {name: _on_grid(sheet, design)[name] for name, sheet in sheets.items()}
        grids[study] = pd.DataFrame(responses).dropna(axis="columns").sort_index().astype(float)
    return grids


def _on_grid(sheet: pd.DataFrame, design: GridDesign) -> pd.DataFrame:
    rows = sheet[sheet[STUDY] == design.article].fillna({FILLER_TYPE: "Not stated"})
    binder, dose = rows[BINDER].astype(float), rows[PLASTIC]
    if design.dose_of_mix:
        dose = (dose * binder / 100).round(3)
    if design.replaces_bitumen:
        binder = (binder + dose).round(3)
    rows = rows.assign(**{BINDER: binder, PLASTIC: dose})
    if design.doses:
        rows = rows[dose.isin(design.doses)]
    return rows.set_index([FILLER_TYPE, BINDER, PLASTIC])


def tensile_strengths(workbook: Path) -> pd.DataFrame:
    """Each mix's study, `ITS_INPUTS` and indirect tensile strength. A gradation that is not stated is NaN."""
    return _sheet(workbook, "ITS")[[STUDY, *ITS_INPUTS, ITS]].replace("N/a", "None").astype({GRADATION: float})
