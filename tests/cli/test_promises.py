"""A layer's value depends only on the seed, the definitions and the position."""

import numpy

import harness

LAYERS = "height,slope,water,water_kind,water_level,temperature,rain,biome,color,map"
# Close enough for trees to be drawn, on a pitch that is no binary fraction, and mostly land.
AREAS = {"continent": (7000, 9000, 600, 450), "frontier": (-300, 100, 600, 450),
         "wilds": (4000, 3000, 600, 450), "planet": (9000, 9000, 600, 450),
         "cells": (2000, 3000, 600, 450),
         "island": (2800, 5000, 600, 450),
         "endless": (4400, 400, 600, 450)}  # across a border between regions
SETTINGS = {"endless": harness.SMALL_REGIONS}


def as_text(numbers):
    return ",".join(map(str, numbers))


class SameBits(harness.Case):
    def files(self, world, *arguments, area=None, pixels="280x210", **options):
        output = self.generate(world, "--area", as_text(area or AREAS[world]), "--pixels", pixels,
                               "--export", "npy,csv", "--layers", LAYERS, *arguments,
                               *SETTINGS.get(world, []), **options)
        return output, {name: (output.folder / name).read_bytes()
                        for name in output.manifest["files"]}

    def assert_same(self, expected, actual):
        self.assertEqual(list(expected), list(actual))
        self.assertEqual([name for name in expected if expected[name] != actual[name]], [])

    def test_threads_and_vector_widths(self):
        for world in AREAS:
            first, expected = self.files(world, "--threads", 1, env={"ECOTONE_SIMD": "avx512"})
            heights = len(numpy.unique(first.layer("height")))
            self.assertGreater(heights, 5 if world == "cells" else 10000)
            for threads, level in [(2, "sse2"), (7, "avx2")]:
                with self.subTest(world=world, threads=threads, level=level):
                    output, actual = self.files(world, "--threads", threads,
                                                env={"ECOTONE_SIMD": level})
                    self.assert_same(expected, actual)
                    self.assertEqual(output.manifest["fingerprint"], first.manifest["fingerprint"])

    def test_the_whole_continent(self):
        whole = {"area": (0, 0, 16384, 16384), "pixels": "200"}
        exports = ("--export", "npy,geojson,png")
        _, expected = self.files("continent", "--threads", 1, *exports, **whole)
        _, actual = self.files("continent", "--threads", 7, *exports, **whole,
                               env={"ECOTONE_SIMD": "sse2"})
        self.assertIn("rivers.geojson", expected)
        self.assert_same(expected, actual)

    def test_the_shapes_of_cells(self):
        whole = {"area": (0, 0, 8192, 8192), "pixels": "200"}
        common = ("--export", "npy,geojson", "--set", "count=20000", "--set", "outlines=true")
        _, expected = self.files("cells", "--threads", 1, *common, **whole)
        _, actual = self.files("cells", "--threads", 7, *common, **whole,
                               env={"ECOTONE_SIMD": "sse2"})
        self.assertIn("cells.geojson", expected)
        self.assert_same(expected, actual)

    def test_an_area_and_its_quarters(self):
        for world, (x, z, width, depth) in AREAS.items():
            whole, _ = self.files(world)
            quarters = [[self.files(world, area=(x + i * width // 2, z + j * depth // 2,
                                                 width // 2, depth // 2), pixels="140x105")[0]
                         for i in range(2)] for j in range(2)]
            for name in LAYERS.split(","):
                with self.subTest(world=world, layer=name):
                    joined = numpy.vstack([numpy.hstack([part.layer(name) for part in row])
                                           for row in quarters])
                    self.assertEqual(joined.tobytes(), whole.layer(name).tobytes())

    def test_resolution(self):
        """Every third pixel of a grid three times as fine is the same position."""
        for world in AREAS:
            area = (3000, 3000, 9000, 9000)
            common = ("--area", as_text(area), "--export", "npy", "--layers", "height,biome,color",
                      *SETTINGS.get(world, []))
            coarse = self.generate(world, "--pixels", 50, *common)
            fine = self.generate(world, "--pixels", 150, *common)
            for name in ("height", "biome", "color"):
                with self.subTest(world=world, layer=name):
                    numpy.testing.assert_array_equal(coarse.layer(name),
                                                     fine.layer(name)[1::3, 1::3])


SMALL = """
    worlds:
      small:
        area: [0, 0, 100, 100]
        stages:
          - {name: base, use: noise, out: height, with: {wavelength: 40}}
      twin: {extends: small}
    """


class Fingerprints(harness.Case):
    def small(self, *arguments, world="small", text=SMALL, file="data/small.yaml"):
        return self.generate(world, "--mod", self.mod({file: text}), "--pixels", 4,
                             "--export", "npy", *arguments)

    def test_names_of_worlds_and_files_and_comments_do_not_count(self):
        first = self.small()
        other = self.small(world="twin", text=SMALL + "# a comment\n", file="data/a/other.yml")
        self.assertEqual(first.manifest["fingerprint"], other.manifest["fingerprint"])
        numpy.testing.assert_array_equal(first.layer("height"), other.layer("height"))

    def test_seeds_and_parameters_count(self):
        outputs = [self.small(), self.small("--seed", 0), self.small("--seed", "hills"),
                   self.small("--seed", -1), self.small("--set", "base.wavelength=41")]
        self.assertEqual(len({output.manifest["fingerprint"] for output in outputs}), len(outputs))
        heights = {output.layer("height").tobytes() for output in outputs}
        self.assertEqual(len(heights), len(outputs))

    def test_a_seed_is_64_bits_and_the_manifest_has_it_as_text(self):
        unsigned = self.small("--seed", 2**64 - 1)
        self.assertEqual(unsigned.manifest["seed"], str(2**64 - 1))
        numpy.testing.assert_array_equal(unsigned.layer("height"),
                                         self.small("--seed", -1).layer("height"))
