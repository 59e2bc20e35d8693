"""Seasons, coats of colour, trees on the map, and the continent's spread of biomes.

ECOTONE_TEST_SEEDS=1-20 tries the spread of biomes on those seeds, in place of the usual two.
"""

import numpy
from numpy.testing import assert_allclose, assert_array_equal

import gltf
import harness
import worlds

SEASONS = ("spring", "summer", "autumn", "winter")


class Ground(worlds.Case):
    def colors(self, biome, stages=(), season=None, **definitions):
        """The colour of flat ground of one biome, at x = 50, 150 and 250."""
        settings = {"default": "own", **({"season": season} if season else {})}
        mod = self.world([worlds.formula("height", 1),
                          {"name": "biomes", "use": "biomes", "with": settings}, *stages],
                         biomes={"own": biome}, **definitions)
        return self.sample_strips(mod, "color", 3).layer("color")[0, :, :3].astype(int)

    def test_a_biome_with_one_green_turns_with_the_seasons(self):
        spring, summer, autumn, winter = (self.colors({"color": "#4f6b4a"}, season=season)[0]
                                          for season in SEASONS)
        self.assertEqual(summer.tolist(), [0x4f, 0x6b, 0x4a])
        self.assertGreater(spring[1] - spring[2], summer[1] - summer[2] + 10)
        self.assertGreater(autumn[0], summer[0] + 15)
        self.assertLess(numpy.ptp(winter), numpy.ptp(summer))

    def test_what_is_not_green_or_is_evergreen_stays(self):
        for biome in ({"color": "#d2b48c"}, {"color": "#808080"}, {"color": "#3050a0"},
                      {"color": "#4f6b4a", "evergreen": True}):
            self.assertEqual(bytes(self.colors(biome, season="autumn")[0].tolist()).hex(),
                             biome["color"][1:])

    def test_a_mod_gives_its_own_season_and_its_own_colour_for_it(self):
        seasons = {"monsoon": {"ground": {"color": "#00ff00"}}}
        biome = {"color": "#4f6b4a", "seasons": {"monsoon": "#010203"}}
        self.assertEqual(self.colors(biome, season="monsoon", seasons=seasons)[0].tolist(),
                         [1, 2, 3])
        turned = self.colors({"color": "#4f6b4a"}, season="monsoon", seasons=seasons)[0]
        self.assertEqual((turned[0], turned[2]), (0, 0))

    def test_wrong_seasons(self):
        self.assert_error(["generate", "--set", "season=autum"], 'did you mean "autumn"')
        self.assert_error(["generate", "--set", "season=fall"], "params.season", "autumn or winter")
        self.assert_mistake('biomes:\n  mine:\n    seasons: {wintr: "#fff"}', 3,
                            'did you mean "winter"')

    def test_paint_covers_or_tints_and_leaves_water_alone(self):
        def painted(**coat):
            stages = [worlds.formula("water", worlds.strips([0, 0, 1])),
                      {"name": "coat", "use": "paint", "with": coat}]
            return self.colors({"color": "#646464"}, stages).tolist()

        self.assertEqual(painted(color="#c80064", share=worlds.strips([0.5, -1, 1])),
                         [[150, 50, 100], [100] * 3, [100] * 3])
        self.assertEqual(painted(color="#c08040", share=worlds.strips([7, -0.4, 1]), tint=True),
                         [[150, 100, 50], [80, 100, 120], [100] * 3])

    def test_patches_and_an_edge_keep_to_their_own_biome(self):
        east = {"worlds": ["test"], "suits": "x > 0", "color": "#c80000", "edge": 1,
                "patches": [{"color": "#0000c8", "share": "z > 1"}]}
        mod = self.world([worlds.formula("height", 1),
                          {"name": "biomes", "use": "biomes", "with": {"default": "west"}}],
                         biomes={"west": {"color": "#000000"}, "east": east})
        colors = self.sample(mod, "color", (-0.01, 0, 0.02, 2), "2x2").layer("color")[..., :3]
        self.assertEqual(colors[:, 1].tolist(), [[200, 0, 0], [0, 0, 200]])
        self.assertTrue(0 < colors[1, 0, 0] <= 100 and colors[1, 0, 2] == 0)

    def test_exposure(self):
        def exposure(height):
            mod = self.world([worlds.formula("height", height),
                              {"name": "exposure", "use": "exposure", "with": {"step": 10}}])
            output = self.sample(mod, "sunward,hollow", (-1, -1, 2, 2), 1)
            return output.layer("sunward")[0, 0], output.layer("hollow")[0, 0]

        assert_allclose(exposure("-0.3 * z + x"), (0.5, 0), atol=1e-6)
        assert_allclose(exposure("0.3 * z - 0.2 * math.abs(x)"), (-0.5, -0.5), atol=1e-6)


class Woods(worlds.Case):
    def wood(self, species, density=130, **keys):
        season = {"season": "$season"}
        table = {"density": density, "min_spacing": 6, "species": {name: {} for name in species},
                 **keys}
        return self.world(
            [worlds.formula("height", 1),
             {"name": "biomes", "use": "biomes", "with": {"default": "wood"}},
             {"name": "trees", "use": "scatter"},
             {"name": "map", "use": "shade", "with": {"canopy": True, **season}}],
            bounds={"area": [0, 0, 60, 60], "params": {"season": "summer"},
                    "exports": {"glb": season}},
            biomes={"wood": {"color": "#909070", "trees": table}},
            species={"apple": {"color": "#5a8f3c"}})

    def mean(self, mod, pixel, season="summer"):
        output = self.sample(mod, "map", (0, 0, 400, 400), int(400 / pixel),
                             ["--set", f"season={season}"])
        return output.layer("map")[..., :3].mean((0, 1))

    def test_a_wood_has_the_same_colour_at_every_scale(self):
        for species, density, season in ((["oak", "beech"], 130, "summer"),
                                         (["oak", "fir"], 40, "autumn"),
                                         (["spruce"], 150, "summer"), (["oak"], 130, "winter")):
            mod = self.wood(species, density)
            far = self.mean(mod, 8, season)
            self.assertGreater(abs(far - [0x90, 0x90, 0x70]).max(), 20)
            for pixel in (3.3, 2.5, 1):
                with self.subTest(species=species, season=season, pixel=pixel):
                    assert_allclose(self.mean(mod, pixel, season), far, atol=7)

    def test_the_canopy_has_its_groves_where_the_trees_stand(self):
        mod = self.wood(["oak"], 60, clustering=True, cluster_size=150)

        def red_by_block(pixels):
            red = self.sample(mod, "map", (0, 0, 800, 800), pixels).layer("map")[..., 0]
            return red.reshape(20, pixels // 20, 20, -1).mean((1, 3)).ravel()

        self.assertGreater(numpy.corrcoef(red_by_block(100), red_by_block(400))[0, 1], 0.8)

    def test_broadleaves_turn_and_go_bare_and_conifers_do_not(self):
        apples, firs = self.wood(["apple"]), self.wood(["fir"])
        summer, autumn = self.mean(apples, 2), self.mean(apples, 2, "autumn")
        self.assertGreater(summer[1], summer[0] + 10)
        self.assertGreater(autumn[0], autumn[1] + 5)
        for season in SEASONS:
            assert_array_equal(self.mean(firs, 2, season), self.mean(firs, 2))

    def test_models_follow_the_season(self):
        def model(mod, season):
            output = self.generate("test", "--mod", mod, "--pixels", 4, "--export", "glb", "--set",
                                   f"season={season}")
            return gltf.File(output).binary

        apples, firs = self.wood(["apple"]), self.wood(["fir"])
        self.assertEqual(len({bytes(model(apples, season)) for season in SEASONS}), 4)
        self.assertEqual(model(firs, "summer"), model(firs, "winter"))


class Continent(worlds.Case):
    def test_seasons_move_the_snow_line_and_nothing_else(self):
        outputs = {season: self.generate(harness.SMALL_CONTINENT, "--set", f"season={season}",
                                         "--pixels", 96, "--area", "4000,5000,1500,1500",
                                         "--export", "npy,csv,geojson", "--layers",
                                         "height,biome,snow,color,trees,rivers")
                   for season in SEASONS}
        for name, versions in (("height.npy", 1), ("biome.npy", 1), ("trees.csv", 1),
                               ("rivers.geojson", 1), ("color.npy", 4)):
            self.assertEqual(len({(output.folder / name).read_bytes()
                                  for output in outputs.values()}), versions, name)
        snow = [outputs[season].layer("snow").mean()
                for season in ("summer", "autumn", "spring", "winter")]
        self.assertTrue((numpy.diff(snow) > 0).all(), snow)

    def test_many_biomes_occur_and_none_takes_over(self):
        for seed in harness.seeds("3-4"):
            with self.subTest(seed=seed):
                output = self.generate("--seed", seed, "--pixels", 256, "--export", "npy",
                                       "--layers", "biome,water")
                _, counts = numpy.unique(output.layer("biome")[output.layer("water") == 0],
                                         return_counts=True)
                self.assertGreaterEqual((counts > 0.001 * counts.sum()).sum(), 14)
                self.assertLess(counts.max(), 0.35 * counts.sum())
