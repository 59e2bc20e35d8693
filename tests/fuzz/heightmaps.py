"""Writes a small heightmap of each kind into the folder that is named, to start fuzzing from."""

import sys
from pathlib import Path

import numpy
from PIL import Image

folder = Path(sys.argv[1])
cells = numpy.arange(20).reshape(4, 5) * 11
for kind in ["u1", "<u2", ">i2", "<i4", "<i8", "<f2", "<f4", ">f8"]:
    numpy.save(folder / f"{kind[-2:]}.npy", cells.astype(kind))
numpy.save(folder / "columns.npy", numpy.asfortranarray(cells.astype("<f4")))
for mode in ["1", "L", "LA", "P", "RGB", "RGBA"]:
    Image.fromarray(cells.astype("u1")).convert(mode).save(folder / f"{mode}.png")
Image.fromarray(cells.astype("u2")).save(folder / "deep.png")
(folder / "square.r16").write_bytes(numpy.arange(49, dtype="<u2").tobytes())
(folder / "grid.asc").write_text("ncols 3\nnrows 2\nxllcorner 0\nyllcenter -1\ncellsize 1e1\n"
                                 "NODATA_value -9999\n1 2.5 -3e1\n4 -9999 .6\n")
