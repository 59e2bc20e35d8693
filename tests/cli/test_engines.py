"""The bundles for Unity, Unreal and Godot, read as each engine's importer reads them."""

import csv
import math
import re

import harness
import landmark
import numpy
from PIL import Image

SIZES = {"unity": 129, "unreal": 253, "godot": 512}
STEP = landmark.RANGE / 65535


class Bundle:
    """Has only the manifest's numbers to go by. Arrays are in the order of the files' rows."""

    def __init__(self, output, engine):
        self.folder = output.folder
        self.entry = output.manifest["exports"][engine]
        self.layers = self.entry["layers"]

    def picture(self, name):
        with Image.open(self.folder / name) as image:
            return numpy.array(image)

    def raw(self, key, columns, rows, kind="<u2"):
        return numpy.fromfile(self.folder / self.entry[key], kind).reshape(rows, columns)

    def trees(self):
        with open(self.folder / self.entry["points"][0], encoding="utf-8") as file:
            return list(csv.DictReader(file))

    def world(self, east, south):
        """Grids of x and z, from offsets to the engine's origin."""
        origin = self.entry["origin"]
        return numpy.meshgrid(origin[0] + numpy.asarray(east), origin[1] + numpy.asarray(south))


class Unity(Bundle):
    def metres(self, key="heightmap"):
        side = self.entry["resolution"]
        shares = self.raw(key, side, side)[::-1] / 65536
        return self.entry["position"][1] + shares * self.entry["terrain_size"][1]

    def positions(self, shape):
        at, size = self.entry["position"], self.entry["terrain_size"]
        return self.world(at[0] + numpy.linspace(0, size[0], shape[1]),
                          -(at[2] + numpy.linspace(size[2], 0, shape[0])))

    def weights(self):
        return numpy.dstack([self.picture(name) for name in self.entry["splat_maps"]])

    def tree(self, row):
        x, y, z = (self.entry["position"][i] + float(row[axis]) * self.entry["terrain_size"][i]
                   for i, axis in enumerate("xyz"))
        return x, -z, y, -float(row["rotation"])


class Unreal(Bundle):
    def metres(self, key="heightmap"):
        steps = self.picture(self.entry[key]).astype(float) - 32768
        return (self.entry["location"][2] + steps / 128 * self.entry["scale"][2]) / 100

    def positions(self, shape):
        return self.world(*((self.entry["location"][i]
                             + (numpy.arange(count) - (count - 1) / 2) * self.entry["scale"][i])
                            / 100 for i, count in enumerate(shape[::-1])))

    def weights(self):
        return numpy.dstack([self.picture(name) for name in self.entry["weight_maps"]])

    def tree(self, row):
        return *(float(row[axis]) / 100 for axis in "xyz"), -math.radians(float(row["yaw"]))


class Godot(Bundle):
    def metres(self, key="heightmap"):
        low, high = self.entry["r16_range"]
        return low + self.raw(key, *self.entry["r16_size"]) / 65535 * (high - low)

    def positions(self, shape):
        at, spacing = self.entry["position"], self.entry["vertex_spacing"]
        return self.world(at[0] + spacing * numpy.arange(shape[1]),
                          at[2] + spacing * numpy.arange(shape[0]))

    def weights(self):
        words = self.raw("control_map", *self.entry["r16_size"], "<u4")
        self.spare_bits = (words & 0x3fff).max()
        base, overlay, blend = words >> 27, words >> 22 & 31, words >> 14 & 255
        return numpy.dstack([(base == i) * (255 - blend) + (overlay == i) * blend
                             for i in range(len(self.layers))])

    def tree(self, row):
        return *(float(row[key]) for key in ("x", "z", "y", "rotation")),


def read(output, engine):
    return {"unity": Unity, "unreal": Unreal, "godot": Godot}[engine](output, engine)


def sized(**sizes):
    return ["--export", ",".join(sizes),
            *(f"--set={engine}.size={size}" for engine, size in sizes.items())]


class Bundles(landmark.Case):
    def test_a_landmark_agrees_in_every_file(self):
        output = self.generate(*self.world, *sized(**SIZES), "--export", "csv")
        with open(output.folder / "trees.csv", encoding="utf-8") as file:
            trees = list(csv.DictReader(file))
        self.assertGreater(len(trees), 30)
        for engine in SIZES:
            with self.subTest(engine):
                bundle = read(output, engine)
                self.check_heights(bundle)
                self.check_ground(bundle)
                self.check_trees(bundle, trees)
        self.tool("pngcheck", "-q", *output.folder.rglob("*.png"))

    def check_heights(self, bundle):
        metres = bundle.metres()
        x, z = bundle.positions(metres.shape)
        self.assertEqual((x.min(), z.min()), (1000, 2000))
        truth = landmark.height(x, z)
        self.assertLess(abs(metres - truth).max(), 0.51 * STEP)
        self.assertAlmostEqual(metres.max(), 300, delta=STEP)
        wet = bundle.picture(bundle.entry["water_mask"])
        sure = abs(truth) > 1e-3
        numpy.testing.assert_array_equal(wet[sure], numpy.where(truth < 0, 255, 0)[sure])
        self.assertLess(abs(bundle.metres("water_level")[wet > 0]).max(), STEP)

    def check_ground(self, bundle):
        weights = bundle.weights()
        self.assertTrue((weights.sum(axis=2) == 255).all())
        summit = weights[..., bundle.layers.index(landmark.SUMMIT)]
        x, z = bundle.positions(summit.shape)
        self.assertAlmostEqual(numpy.average(x, weights=summit), landmark.PEAK[0], delta=0.6)
        self.assertAlmostEqual(numpy.average(z, weights=summit), landmark.PEAK[1], delta=0.6)
        # The border is 53 m from the peak, and the blend 12 m to each side, in a square.
        distance = numpy.hypot(x - landmark.PEAK[0], z - landmark.PEAK[1])
        self.assertTrue((summit[distance < 30] == 255).all() and not summit[distance > 77].any())
        self.assertGreater(len(numpy.unique(summit)), 20)
        self.assertLess(abs(summit[abs(distance - 53.3) < 1].mean() - 127), 12)
        red = bundle.picture(bundle.entry["color_map"])[..., 0] == 255
        numpy.testing.assert_array_equal(red, landmark.height(x, z) >= 200)

    def check_trees(self, bundle, trees):
        rows = bundle.trees()
        self.assertEqual([(row["species"], row["biome"], row["scale"]) for row in rows],
                         [(row["species"], row["biome"], row["scale"]) for row in trees])
        x, z, height, turn = numpy.array([bundle.tree(row) for row in rows]).T
        x, z = x + bundle.entry["origin"][0], z + bundle.entry["origin"][1]
        true = {key: numpy.array([float(row[key]) for row in trees])
                for key in ("x", "z", "rotation")}
        self.assertLess(numpy.hypot(x - true["x"], z - true["z"]).max(), 0.001)
        self.assertLess(abs(numpy.exp(1j * turn) - numpy.exp(1j * true["rotation"])).max(), 1e-5)
        metres = bundle.metres()
        across, down = bundle.positions(metres.shape)
        ground = [numpy.interp(south, down[:, 0],
                               [numpy.interp(east, across[0], row) for row in metres])
                  for east, south in zip(x[:8], z[:8])]
        self.assertLess(abs(height[:8] - ground).max(), STEP)

    def test_gdal_reads_the_heights(self):
        output = self.generate(*self.world, *sized(unity=33, unreal=127))
        self.tool("gdal_translate", "-q", "-of", "ENVI", "unreal/height.png", "read",
                  cwd=output.folder)
        bundle = read(output, "unreal")
        numpy.testing.assert_array_equal(
            numpy.fromfile(output.folder / "read", "<u2").reshape(127, 127),
            bundle.picture("unreal/height.png"))
        (output.folder / "unity/height.hdr").write_text(
            "ENVI\nsamples = 33\nlines = 33\nbands = 1\ndata type = 12\nbyte order = 0\n")
        # Column 6 is 192 m east, and row 23 from the south 144 m from the north: the summit.
        sample = self.tool("gdallocationinfo", "-valonly", "unity/height.raw", 6, 23,
                           cwd=output.folder)
        self.assertAlmostEqual(-60 + int(sample) / 65536 * 400, 300, delta=STEP)

    def test_baked_tiles_share_edges_and_trees(self):
        # The four tiles meet on the summit's flank, within the blend.
        area = ["--area", "728,1668,1024,1024"]
        folder = self.bake(*area, *sized(unity=65, unreal=127, godot=256))
        whole = self.generate(*self.world, *area, *sized(unity=129, unreal=253, godot=512))
        for engine in SIZES:
            with self.subTest(engine):
                tiles = [[read(harness.Output(folder / f"tiles/{column}/{row}"), engine)
                          for column in (0, 1)] for row in (0, 1)]
                one = read(whole, engine)
                for take in (type(one).metres, type(one).weights):
                    parts = [[take(tile) for tile in row] for row in tiles]
                    if engine != "godot":
                        numpy.testing.assert_array_equal(parts[0][0][:, -1], parts[0][1][:, 0])
                        numpy.testing.assert_array_equal(parts[0][1][-1], parts[1][1][0])
                        self.assertGreater(len(numpy.unique(parts[0][0][:, -1])), 4)
                    if (engine, take.__name__) != ("unity", "weights"):
                        side = len(parts[1][1])
                        numpy.testing.assert_array_equal(parts[1][1], take(one)[-side:, -side:])
                found = sorted(tile.tree(tree) for row in tiles for tile in row
                               for tree in tile.trees())
                numpy.testing.assert_allclose(found, sorted(map(one.tree, one.trees())), atol=0.002)

    def test_bands_leave_no_seam(self):
        output = self.generate(*self.world, *sized(godot=1536), "--area", "1000,790,1536,1536",
                               "--export", "csv", "--set", "godot.blend=30")
        bundle = read(output, "godot")
        metres = bundle.metres()
        self.assertLess(abs(metres - landmark.height(*bundle.positions(metres.shape))).max(), STEP)
        summit = bundle.weights()[1260:1461, 100:301, 0]
        numpy.testing.assert_array_equal(summit, summit[::-1])
        self.assertEqual(bundle.spare_bits, 0)
        self.assertEqual(len(bundle.trees()) + 1,
                         (output.folder / "trees.csv").read_text(encoding="utf-8").count("\n"))

    def test_names_of_files_are_plain(self):
        output = self.generate(*self.world, *sized(unreal=127))
        for name in output.manifest["files"]:
            self.assertRegex(name, r"^unreal/[a-z0-9_+]+\.[a-z]+$")
        self.assertEqual(output.manifest["exports"]["unreal"]["weight_maps"],
                         ["unreal/weight_top___b_______+0.png", "unreal/weight_plain.png"])
        self.assertEqual(read(output, "unreal").entry["layer_colors"], ["#ff0000", "#40a040"])

    def test_the_guides_give_the_numbers(self):
        output = self.generate(*self.world, *sized(unity=33, unreal=253, godot=256))
        for engine, lines in {
                "unity": ["Resolution 33", "Terrain Size X 1024 Y 400 Z 512",
                          "X 1000 Y -60 Z -2512"],
                "unreal": ["Location X 151200 Y 225600 Z 14000", "Z 78.125", "Components 2 x 1",
                           "X 100000 Y 200000 Z 14000"],
                "godot": ["Vertex Spacing 4", "R16 Range x -60 y 340", "R16 Size x 256 y 256"],
        }.items():
            guide = re.sub(" +", " ", (output.folder / engine / "import.txt").read_text())
            for line in lines:
                self.assertIn(line, guide)
        self.assertEqual(output.manifest["exports"]["godot"]["area"], [1000, 2000, 1024, 1024])

    def test_rivers_and_lakes_are_in_the_engines_space(self):
        output = self.generate("planet", "--set", "worlds.planet.sites.grid=128",
                               *sized(unity=33, unreal=127), "--export", "geojson",
                               "--set=unity.points=false", "--set=unreal.points=false")
        rivers = [line for line, _ in output.rivers()]
        lakes = output.polygons("lakes")
        self.assertTrue(rivers and lakes)
        for engine, turn in (("unity", [[1, 0, 0], [0, 0, 1], [0, -1, 0]]),
                             ("unreal", numpy.eye(3) / 100)):
            water = output.json(f"{engine}/water.json")
            self.assertEqual([len(rings) for rings in water["lakes"]], list(map(len, lakes)))
            for found, true in zip([*water["rivers"], *sum(water["lakes"], [])],
                                   [*rivers, *sum(lakes, [])], strict=True):
                numpy.testing.assert_allclose(numpy.array(found)[:, :3] @ turn, true, atol=0.002)
            self.assertTrue(all(point[3] > 0 for line in water["rivers"] for point in line))
            self.assertTrue((read(output, engine).weights().sum(axis=2) == 255).all())

    def test_a_world_of_heights_alone(self):
        mod = self.mod({"data/bare.yaml": """
            worlds:
              bare:
                area: [0, 0, 99, 99]
                stages: [{name: a, use: formula, out: height, with: {lua: x}}]
            """})
        output = self.generate("bare", "--mod", mod, *sized(unity=33, unreal=127, godot=256))
        self.assertEqual(sorted(name for name in output.manifest["files"] if "godot" in name),
                         ["godot/color.png", "godot/height.r16", "godot/import.txt"])


class Sizes(landmark.Case):
    def test_legal_ones_are_picked(self):
        output = self.generate(*self.world, "--area", "0,0,2000,20", "--export", "unreal,godot")
        self.assertEqual(output.manifest["exports"]["unreal"]["resolution"], [2017, 127])
        self.assertEqual(output.manifest["exports"]["godot"]["r16_size"], [2048, 256])
        for pixels in (256, 257):
            exports = self.generate(*self.world, "--pixels", pixels, "--export",
                                    "unity,godot").manifest["exports"]
            self.assertEqual((exports["unity"]["resolution"], exports["godot"]["r16_size"][0]),
                             (257, 256))

    def test_others_are_refused(self):
        for engine, pixels, words in (("unity", 500, "257 and 513"), ("unity", 9, "least is 33"),
                                      ("unity", 5000, "most is 4097"),
                                      ("unity", "129x33", "nearest is 129x129"),
                                      ("unreal", 513, "505 and 1009"),
                                      ("unreal", "505x400", "nearest is 505x379"),
                                      ("godot", 600, "512 and 768"), ("xyz", 600, "512 and 1024")):
            self.assert_error(["generate", *self.world, "--export", engine, "--pixels", pixels],
                              engine, words)
        self.assert_error(["generate", *self.world, *sized(unity=64, godot=300)], "256 and 512")
        self.assertFalse((self.folder / "out").exists())

    def test_one_that_suits_another_export_is_a_warning(self):
        result = self.ecotone("generate", *self.world, "--export", "unity,unreal", "--pixels", 129)
        self.assertRegex(result.stderr, "warning: the unreal export .* it takes 127")

    def test_an_area_that_grows_is_noted(self):
        def notes(area):
            return self.ecotone("generate", *self.world, *sized(godot=256), "--area", area).stderr
        self.assertIn("the area grows to 300 x 300 m", notes("0,0,300,200"))
        self.assertNotIn("grows", notes("0,0,300,300"))

    def test_clipping_and_distance_are_warned_of(self):
        result = self.ecotone("generate", *self.world, *sized(unity=33),
                              "--set", "worlds.landmark.height_range=[0, 100]")
        self.assertRegex(result.stderr, r"warning: the unity export is clipped.*\[-32, 300\]")
        far = [*self.world, *sized(unreal=127), "--area", "5e6,0,100,100"]
        self.assertIn("unreal.origin=[5000000, 0]", self.ecotone("generate", *far).stderr)
        output = self.generate(*far, "--set", "unreal.origin=[5000000, 0]")
        self.assertEqual(output.manifest["exports"]["unreal"]["location"], [5000, 5000, 14000])
        self.assert_error(["generate", *far, "--set", "unreal.weights=height"], "labels", "field")

    def test_each_export_passes_verification(self):
        for name in ("unity", "unreal", "godot", "tiled", "xyz", "gif"):
            self.ecotone("verify-stage", name, *self.world)
