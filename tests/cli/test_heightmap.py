"""The heightmap stage, on files that NumPy and Pillow wrote."""

import json

import numpy
from numpy.testing import assert_allclose, assert_array_equal
from PIL import Image, PngImagePlugin

import harness

# The pitch of 7 x 5 cells over this size is no binary fraction.
WORLD = """
    worlds:
      survey:
        {bounds}
        stages:
          - name: base
            use: heightmap
            out: height
            with: {params}
"""
RANDOM = numpy.random.default_rng(1)
BYTES = RANDOM.integers(1, 128, (5, 7)).astype("u1")
WORDS = RANDOM.integers(0, 65536, (5, 7)).astype("u2")
FLOATS = RANDOM.normal(0, 500, (5, 7)).astype("f4")


def npy(array, version=None):
    return harness.saved(lambda file: numpy.lib.format.write_array(file, array, version))


def png(image, **options):
    return harness.saved(lambda file: image.save(file, "PNG", **options))


def ascii_grid(array, number="%.9g"):
    header = f"ncols {array.shape[1]}\nnrows {array.shape[0]}\nxllcorner 0\nyllcorner 0\ncellsize 1"
    return harness.saved(
        lambda file: numpy.savetxt(file, array, number, header=header, comments=""))


class Heightmap(harness.Case):
    def world(self, name, content, bounds="size: [1000, 333]", **params):
        text = WORLD.format(bounds=bounds, params=json.dumps({"file": name, **params}))
        return ["survey", "--mod", self.mod({"data/world.yaml": text, f"data/{name}": content})]

    def heights(self, name, content, options=("--pixels", "7x5"), **params):
        world = self.world(name, content, **params)
        return self.generate(*world, *options, "--export", "npy").layer("height")

    def refuses(self, name, content, *fragments, **params):
        self.assert_error(["check", *self.world(name, content, **params)], *fragments)

    def test_npy_of_every_type_and_order(self):
        for kind in "u1 i1 <u2 >u2 <i2 >i2 <u4 >i4 <i8 >u8 <f2 >f2 <f4 >f4 <f8 >f8".split():
            source = {"u": BYTES, "i": BYTES.astype(int) - 64, "f": FLOATS}[kind[-2]]
            array = source.astype(kind, order="F" if ">" in kind else "C")
            with self.subTest(kind):
                assert_array_equal(self.heights("a.npy", npy(array)), array.astype("f4"))
        assert_array_equal(self.heights("a.npy", npy(FLOATS[:, :, None], (2, 0))), FLOATS)

    def test_png_of_every_colour_type(self):
        grey = Image.fromarray(BYTES)
        for mode in "L", "LA", "RGB", "RGBA", "P":
            with self.subTest(mode):
                assert_array_equal(self.heights("a.png", png(grey.convert(mode))), BYTES)
        assert_array_equal(self.heights("a.png", png(Image.fromarray(BYTES > 60))),
                           255 * (BYTES > 60))
        assert_allclose(self.heights("a.png", png(Image.new("RGB", (1, 1), (100, 200, 50)))),
                        0.2126 * 100 + 0.7152 * 200 + 0.0722 * 50, rtol=1e-7)

    def test_sixteen_bit_png_ignores_its_gamma(self):
        chunks = PngImagePlugin.PngInfo()
        chunks.add(b"gAMA", (30000).to_bytes(4, "big"))
        content = png(Image.fromarray(WORDS), pnginfo=chunks)
        assert_array_equal(self.heights("a.png", content), WORDS)
        assert_allclose(self.heights("a.png", content, range=[-100, 900]),
                        WORDS / 65535 * 1000 - 100, rtol=1e-7)

    def test_raw(self):
        square = WORDS[:, :5]
        raw = square.astype("<u2").tobytes()
        assert_array_equal(self.heights("a.R16", raw, ("--pixels", "5x5")),
                           square)
        signed = WORDS.astype(">i2")
        assert_array_equal(
            self.heights("a.hgt", signed.tobytes(), size=[7, 5], encoding="i16be", flip=True),
            signed[::-1])

    def test_ascii(self):
        assert_array_equal(self.heights("a.asc", ascii_grid(FLOATS)), FLOATS)
        saved = b"\xef\xbb\xbf" + ascii_grid(FLOATS, "%.18e").upper().replace(b"\n", b"\r\n")
        assert_array_equal(self.heights("höhe 1.txt", saved.replace(b" ", b"\t")), FLOATS)

    def test_scale_offset_and_no_data(self):
        holed = FLOATS.copy()
        holed[1, 2] = numpy.nan
        holed[3, 4] = -32768
        want = (FLOATS.astype(float) * 0.3048 + 10).astype("f4")
        want[1, 2] = want[3, 4] = -7
        assert_array_equal(
            self.heights("a.npy", npy(holed), scale=0.3048, offset=10, missing=-32768, nodata=-7),
            want)
        self.refuses("a.npy", npy(holed), "world.yaml:8:", "no data at row 2, column 3", "`nodata`")
        clear = png(Image.fromarray(BYTES), transparency=int(BYTES[0, 0]))
        assert_array_equal(self.heights("a.png", clear, nodata=0), BYTES * (BYTES != BYTES[0, 0]))

    def test_readings_between_the_cells(self):
        step = npy(numpy.array([[0, 0, 128, 128]], "f4"))
        for reading, want in {"nearest": [0, 0, 0, 0, 128, 128, 128, 128],
                              "linear": [0, 0, 0, 32, 96, 128, 128, 128],
                              "smooth": [0, -3, -9, 26, 102, 137, 131, 128]}.items():
            assert_array_equal(self.heights("a.npy", step, ("--pixels", "8x1"), reading=reading),
                               [want])

    def test_an_area_places_it_in_an_unbounded_world(self):
        unbounded = "area: [0, 0, 100, 100]"
        self.refuses("a.npy", npy(FLOATS), "world.yaml:", "no bounds", bounds=unbounded)
        heights = self.heights("a.npy", npy(FLOATS), ("--pixels", 10), bounds=unbounded,
                               area=[10, 20, 70, 50])
        assert_array_equal(heights, numpy.pad(FLOATS, ((2, 3), (1, 2)), "edge"))

    def test_mistakes_name_their_cause(self):
        picture = png(Image.fromarray(WORDS))
        tiff = harness.saved(lambda file: Image.fromarray(BYTES).save(file, "TIFF"))
        self.refuses("a.asc", b"ncols 2\nnrows 1\n1,5 2,5\n", "a.asc:3:1: ", "write a point")
        self.refuses("a.asc", ascii_grid(FLOATS), "`range` does not apply", range=[0, 1])
        self.refuses("a.png", picture[:-30], "world.yaml:8:", "a.png", "cut short")
        self.refuses("a.png", picture, "states its own size", size=5)
        self.refuses("a.png", png(Image.new("1", (70000, 1))), "70000 x 1 cells", "the limit")
        self.refuses("a.npy", npy(FLOATS)[:-4], "136 bytes of data, but 7 x 5 cells need 140")
        self.refuses("a.npy", npy(FLOATS[0]), "the shape (rows, columns)")
        self.refuses("a.npy", npy(FLOATS[:0]), "has no cells")
        self.refuses("a.npy", npy(FLOATS.astype(complex)), "plain integers or floats")
        self.refuses("a.npy", npy(numpy.full((1, 1), -3.4028235e38, "f4")), "`missing`")
        self.refuses("a.raw", WORDS.tobytes(), "not a square", "`size`")
        self.refuses("a.tif", tiff, "is not a PNG")

    def test_real_grids_equal_what_numpy_reads(self):
        for name, pixels in ("srtm_colorado_a.asc", "144x144"), ("hugo_site.asc", "76x55"):
            path = harness.public_data(f"terrain/{name}")
            want = numpy.loadtxt(path, skiprows=6)
            heights = self.heights(name, path.read_bytes(), ("--pixels", pixels), nodata=1600)
            assert_array_equal(heights, numpy.where(want == -9999, 1600, want))
        self.refuses(name, path.read_bytes(), "hugo_site.asc:7:1: ", "no data")
