"""Whole mods, as a newcomer would write them: a farm, a survey, two patches and a bog."""

import numpy
from numpy.testing import assert_allclose, assert_array_equal

import worlds
from worlds import centres, close_pairs, points, positions

FARM = """
species:
  apple: {color: "#5a8f3c"}
trees:
  orchard:
    density: 40
    min_spacing: 6
    max_slope: 0.5
    scale_variation: [0.8, 1.2]
    species:
      apple: {weight: 3}
      oak: {weight: 1, max_height: 90}
biomes:
  farmland: {color: "#77aa55", trees: orchard}
worlds:
  farm:
    area: [0, 0, 2000, 2000]
    stages:
      - name: base
        use: noise
        out: height
        with: {kind: perlin, wavelength: 900, octaves: 6, range: [-40, 160]}
      - name: tilt
        use: formula
        out: height
        with: {lua: "height - 0.01 * math.abs(x - 1000)"}
      - {name: sea, use: sea}
      - {name: biomes, use: biomes, with: {default: farmland}}
      - {name: trees, use: scatter, out: trees}
  survey:
    size: [2400, 1440]
    sites: {grid: [240, 144]}
    stages:
      - {name: base, use: heightmap, out: height, with: {file: survey.asc}}
      - {name: drain, use: drainage}
patch:
  trees:
    forest: {species: {oak: {weight: 80}}}
  worlds:
    continent:
      stages:
        erosion: {use: my-erosion}
"""
SURVEY = "ncols 3\nnrows 3\nxllcorner 0\nyllcorner 0\ncellsize 800\n9 9 9\n9 1 9\n9 9 9\n"
NO_EROSION = """
stage "my-erosion" {
  inputs = { "height" }, outputs = { "height" }, run = function(site) return site.height end,
}
"""
BOG = """
biome "bog" {
  worlds = { "continent" },
  color = "#4f6b4a",
  where = { temperature = { min = 2, max = 12 }, slope = { max = 0.1 } },
  suits = function(site) return site.rain > 900 and site.height < 200 end,
  priority = 10,
  relief = function(site) return 0.4 * site:noise("hummocks", 9) end,
  trees = { density = 40, min_spacing = 6,
            species = { willow = { weight = 3 }, alder = { weight = 1 } } },
}
"""
# A coarser continent is as good a place for a bog, and much quicker.
COARSE = ["--set", "worlds.continent.sites.grid=256"]


class Farm(worlds.Case):
    def setUp(self):
        super().setUp()
        self.farm = self.mod({"data/farm.yaml": FARM, "data/survey.asc": SURVEY,
                              "scripts/erosion.lua": NO_EROSION})

    def test_it_passes_the_check_in_silence(self):
        self.assertEqual(self.ecotone("check", "--mod", self.farm, "--quiet").stderr, "")

    def test_the_farm(self):
        output = self.generate("farm", "--mod", self.farm, "--pixels", 50, "--export",
                               "png,npy,csv", "--layers",
                               "height,height@base,biome,color,trees,trees_rejected")
        x = centres((0, 0, 2000, 2000), 50)[0]
        assert_allclose(output.layer("height"),
                        output.layer("height@base") - 0.01 * abs(x - 1000), atol=1e-4)
        assert_array_equal(output.labels("biome"), "farmland")
        self.assertTrue((output.layer("color") == [0x77, 0xaa, 0x55, 255]).all())
        trees = points(output)
        steep = (points(output, "trees_rejected")["cause"] == "slope").sum()
        assert_allclose(len(trees) + steep, 40 * 400 * (output.layer("height") > 0).mean(),
                        rtol=0.01)
        self.assertEqual(len(close_pairs(positions(trees), 6)[0]), 0)
        self.assertEqual(set(trees["species"][trees["height"] > 90]), {"apple"})
        assert_allclose((trees["species"][trees["height"] <= 90] == "oak").mean(), 0.25, atol=0.02)

    def test_the_survey(self):
        output = self.generate("survey", "--mod", self.farm, "--pixels", "240x144", "--export",
                               "npy", "--layers", "height,filled,area")
        self.assertLess(output.layer("height").min(), 1.1)
        self.assertGreater(output.layer("filled").min(), 8.9)
        self.assertEqual(output.layer("area").min(), 100)

    def test_the_patches(self):
        self.assertRegex(self.ecotone("list", "trees", "forest", "--mod", self.farm).stdout,
                         r"oak:[^}]*?weight: 80")
        output = self.generate("--mod", self.farm, *COARSE, "--pixels", 16, "--export", "npy",
                               "--layers", "height@erosion,height@coves")
        assert_array_equal(output.layer("height@erosion"), output.layer("height@coves"))


class Bog(worlds.Case):
    def test_it_takes_ground_for_itself_alone(self):
        mod = self.mod({"scripts/bog.lua": BOG})
        layers = "biome,water,temperature,rain,slope@lie,height@rivers"
        before, after = [self.generate(*COARSE, *mods, "--pixels", 128, "--export", "npy",
                                       "--layers", layers) for mods in ([], ["--mod", mod])]
        temperature = before.layer("temperature")
        wanted = ((temperature >= 2) & (temperature <= 12) & (before.layer("rain") > 900)
                  & (before.layer("slope@lie") <= numpy.float32(0.1))
                  & (before.layer("height@rivers") < 200) & (before.layer("water") == 0))
        self.assertGreater(wanted.sum(), 20)
        assert_array_equal(after.labels("biome"),
                           numpy.where(wanted, "bog", before.labels("biome")))
        assert_array_equal(after.layer("water"), before.layer("water"))

        x, z = (axis[wanted][wanted.sum() // 2] for axis in centres((0, 0, 16384, 16384), 128))
        after = self.generate(*COARSE, "--mod", mod, "--area", f"{x - 400},{z - 400},800,800",
                              "--pixels", 1, "--export", "csv")
        trees = points(after)
        self.assertEqual(set(trees["species"][trees["biome"] == "bog"]), {"willow", "alder"})
