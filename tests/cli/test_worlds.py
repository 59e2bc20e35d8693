"""What each shipped world sets out to be."""

import shutil

import numpy

import harness

SHARED = {"height", "slope", "water", "water_kind", "water_level", "temperature", "rain", "biome",
          "color"}


def touches(mask):
    """Where a pixel or one of the four beside it is set."""
    padded = numpy.pad(mask, 1)
    return mask | padded[:-2, 1:-1] | padded[2:, 1:-1] | padded[1:-1, :-2] | padded[1:-1, 2:]


class World(harness.Case):
    def layers(self, world, names, *arguments, pixels=256, exports="npy"):
        return self.generate(world, "--pixels", pixels, "--export", exports, "--layers", names,
                             *arguments)

    def checked_ends(self, output):
        """How the rivers end. Asserts that they behave, and meet lakes at the lakes' level."""
        rivers = output.rivers()
        self.assert_rivers_behave(rivers, *output.manifest["area"][2:])
        lakes = set(output.layer("water_level")[output.labels("water_kind") == "lake"].tolist())
        for line, ends in rivers:
            if ends == "lake":
                self.assertIn(float(numpy.float32(line[-1, 2])), lakes)
        return [ends for _, ends in rivers]


class Every(World):
    def test_every_world_writes_the_shared_layers_and_has_trees(self):
        for world in ("cells", "continent", "endless", "frontier", "island", "planet", "wilds"):
            with self.subTest(world=world):
                output = self.layers(world, ",".join(SHARED), "--area", "4200,4200,1500,1500",
                                     pixels=64, exports="npy,csv")
                dry = output.labels("water_kind") == "none"
                numpy.testing.assert_array_equal(dry, output.layer("water") == 0)
                self.assertGreater((output.folder / "trees.csv").read_text().count("\n"), 100)


class Continent(World):
    def test_land_lakes_rivers_and_biomes(self):
        for seed in (1, 2):
            output = self.layers("continent", "biome,water_kind,water_level", "--seed", seed,
                                 pixels=512, exports="npy,geojson")
            kinds = output.labels("water_kind")
            self.assertTrue(0.35 < (kinds != "sea").mean() < 0.65)
            self.assertTrue(0.003 < (kinds == "lake").sum() / (kinds != "sea").sum() < 0.05)
            self.assertGreaterEqual(len(set(output.labels("biome")[kinds == "none"])), 14)
            self.assertEqual(set(self.checked_ends(output)), {"sea", "lake", "river"})

    def test_on_surveyed_ground(self):
        mod = self.mod({"data/survey.yaml": """
            patch:
              worlds:
                continent:
                  stages:
                    erosion: {use: heightmap, with: {file: survey.asc}}
            """})
        shutil.copy(harness.public_data("terrain/srtm_colorado_a.asc"), mod / "data/survey.asc")
        output = self.layers("continent", "height,biome,water_kind,water_level", "--mod", mod,
                             pixels=432, exports="npy,geojson")
        surveyed = numpy.loadtxt(mod / "data/survey.asc", skiprows=6)
        self.assertLess(numpy.median(abs(output.layer("height")[1::3, 1::3] - surveyed)), 2)
        ends = self.checked_ends(output)
        self.assertGreater(ends.count("river"), 20)
        self.assertNotIn("sea", ends)
        _, counts = numpy.unique(output.layer("biome"), return_counts=True)
        self.assertGreaterEqual((counts > 0.01 * counts.sum()).sum(), 6)


class Planet(World):
    def test_frozen_poles_a_hot_middle_and_sea_on_every_border(self):
        for seed in (1, 2, 3):
            output = self.layers("planet", "temperature,water_kind,height,biome", "--seed", seed)
            temperature = output.layer("temperature")
            kinds = output.labels("water_kind")
            self.assertLess(temperature[[0, -1]].max(), -10)
            self.assertGreater(temperature[127:129].mean(), 25)
            self.assertTrue((kinds[[0, -1]] == "sea").all() and (kinds[:, [0, -1]] == "sea").all())
            self.assertGreater((kinds == "none").mean(), 0.2)
            biomes = output.labels("biome")
            numpy.testing.assert_array_equal(biomes == "ocean", kinds == "sea")
            high = (output.layer("height") >= 480) & (kinds == "none")
            numpy.testing.assert_array_equal(numpy.isin(biomes, ["mountain", "snowcap"]), high)

    def test_no_seam(self):
        """The step across an edge is no larger than the steps beside it."""
        output = self.layers("planet", "height,temperature,rain", pixels=512)
        for name in ("height", "temperature", "rain"):
            for values in (output.layer(name), output.layer(name).T):
                across = abs(values[0] - values[-1]).mean()
                beside = abs(values[[1, -1]] - values[[0, -2]]).mean()
                self.assertLess(across, 1.5 * beside, name)

    def test_it_repeats_beyond_its_edges(self):
        names = "height,rain,biome,water_kind"
        first = self.layers("planet", names, "--area", "8000,8000,4096,4096")
        again = self.layers("planet", names, "--area", "-12480,28480,4096,4096")
        self.assertIn("river", first.labels("water_kind"))
        numpy.testing.assert_allclose(first.layer("height"), again.layer("height"), atol=0.02)
        numpy.testing.assert_allclose(first.layer("rain"), again.layer("rain"), atol=0.5)
        self.assertLess((first.layer("water_kind") != again.layer("water_kind")).mean(), 1e-4)

    def test_both_rain_curves(self):
        def by_latitude(*arguments):
            rain = self.layers("planet", "rain", *arguments, pixels=180).layer("rain").mean(axis=1)
            return [(rain[90 + degrees] + rain[89 - degrees]) / 2 for degrees in (0, 28, 50)]

        middle, tropic, temperate = by_latitude()
        self.assertTrue(middle < tropic < temperate)
        middle, tropic, temperate = by_latitude("--set", "rains=earth")
        self.assertTrue(2 * tropic < temperate < middle)

    def test_no_river_rises_or_stops_dead(self):
        for seed in range(1, 4 if harness.SANITIZERS else 51):
            with self.subTest(seed=seed):
                ends = self.checked_ends(self.layers(
                    "planet", "water_kind,water_level", "--seed", seed, exports="npy,geojson"))
                self.assertIn("sea", ends)
                self.assertNotIn("edge", ends)


class Wilds(World):
    def wilds(self, *arguments):
        return self.layers("wilds", "elevation,moisture,heat,biome,water", *arguments, pixels=512)

    def test_the_extremes_and_every_biome_occur(self):
        for method in ("gradients", "points", "axis"):
            output = self.wilds("--area", "0,0,40000,40000", "--set", f"method={method}")
            names = output.manifest["labels"]["biome"]
            self.assertEqual(set(output.labels("biome").flat), set(names))
            self.assertGreaterEqual(len(names), 8)
        for axis in ("elevation", "moisture", "heat"):
            self.assertEqual((output.layer(axis).min(), output.layer(axis).max()), (0, 1))

    def test_beaches_are_broken_unless_chosen_by_one_axis(self):
        def share_of_beach(method):
            output = self.wilds("--set", f"method={method}")
            wet = output.layer("water") > 0
            return (output.labels("biome")[touches(wet) & ~wet] == "beach").mean()

        self.assertTrue(0.15 < share_of_beach("gradients") < 0.75)
        self.assertGreater(share_of_beach("axis"), 0.99)

    def test_the_seas_biomes_are_where_the_water_is(self):
        output = self.wilds()
        sea = numpy.isin(output.labels("biome"), ["ocean", "deep_ocean"])
        numpy.testing.assert_array_equal(sea, output.layer("water") > 0)
