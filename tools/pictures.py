"""Whether two pictures of a figure show the same thing, allowing for what differs between computers."""

import numpy as np
from PIL import Image
from scipy.ndimage import maximum_filter, minimum_filter

SHIFT = 2  # pixels by which rounding may move a mark, or an edge of the picture
SHADES = 32  # of 255
STRAY_PIXELS = 8  # a changed digit makes more

# Other software sets text, and so the axes, some pixels apart. Both pictures are then reduced to a coarse grid.
COARSE_WIDTH = 120
COARSE_SIZE = 0.03  # the share by which their widths and heights may differ


def software(picture: Image.Image) -> str | None:
    return picture.info.get("Software")


def same_picture(old: Image.Image, new: Image.Image) -> bool:
    """Mark for mark where the same software drew both, and otherwise in the shapes and colours seen from afar."""
    other_software = len({software(old), software(new)} - {None}) == 2
    old, new = old.convert("RGB"), new.convert("RGB")
    if not np.allclose(old.size, new.size, rtol=COARSE_SIZE if other_software else 0, atol=SHIFT):
        return False
    if other_software:
        size = COARSE_WIDTH, round(COARSE_WIDTH * old.height / old.width)
        old, new = (picture.resize(size, Image.Resampling.BILINEAR) for picture in (old, new))
    common = (0, 0, min(old.width, new.width), min(old.height, new.height))
    before, after = (np.asarray(picture.crop(common)) for picture in (old, new))
    return np.array_equal(before, after) or strays(before, after) + strays(after, before) <= STRAY_PIXELS


def strays(pixels: np.ndarray, other: np.ndarray) -> int:
    """The number of pixels whose colour is not among those near the same place in the other picture."""
    near = (2 * SHIFT + 1, 2 * SHIFT + 1, 1)
    values = pixels.astype(np.int16)
    outside = (values + SHADES < minimum_filter(other, near)) | (values - SHADES > maximum_filter(other, near))
    return int(outside.any(axis=2).sum())
