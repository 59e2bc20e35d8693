"""The scatter stage: every placement rule at its boundaries, on worlds built for it."""

from collections import Counter

import numpy
from numpy.testing import assert_allclose, assert_array_equal

import worlds
from published import FRONTIER
from worlds import beside, close_pairs, formulas, points, positions, strips

KILOMETRE = (0, 0, 1000, 1000)
OAK = {"oak": {}}


def table(density=100, species=OAK, **keys):
    return {"density": density, "species": species, **keys}


def cell_counts(trees, size, side=1000):
    return numpy.histogram2d(trees["x"], trees["z"], side // size, [[0, side]] * 2)[0]


class Case(worlds.Case):
    def wood(self, trees, biomes=None, scatter=None, after=(), bounds=None, tables=None, **layers):
        """A world whose ground is the biome "ground", with this table, unless others claim it."""
        stages = [*formulas(**{"height": 20, **layers}),
                  {"name": "biomes", "use": "biomes", "with": {"default": "ground"}},
                  {"name": "trees", "use": "scatter", "with": scatter or {}}, *after]
        claims = {name: {"worlds": ["test"], **biome} for name, biome in (biomes or {}).items()}
        return self.world(stages, bounds=bounds, trees=tables or {},
                          biomes={"ground": {"trees": trees} if trees else {}, **claims})

    def scatter(self, mod, area=KILOMETRE, layers=None, **options):
        return self.sample(mod, layers, area, export="csv", **options)

    def trees(self, mod, area=KILOMETRE, **options):
        return points(self.scatter(mod, area, **options))

    def assert_shares(self, names, weights):
        """Asserts that each count is within four standard deviations of its weight's share."""
        counts = Counter(names)
        self.assertEqual(set(counts), set(weights))
        for name, weight in weights.items():
            expected = len(names) * weight / sum(weights.values())
            self.assertAlmostEqual(counts[name], expected, delta=4 * expected ** 0.5, msg=name)


class Density(Case):
    def test_the_frontier_tables_are_the_published_ones(self):
        for name, (density, spacing, scale, slope, species) in FRONTIER.items():
            shipped = self.ask("list", "trees", name)["definition"]
            keys = ["density", "min_spacing", "scale_variation", "max_slope", "enabled",
                    "clustering"]
            self.assertEqual([shipped[key] for key in keys],
                             [density, spacing, scale, slope, True, False])
            defaults = {"max_water_depth": 0, "water_affinity": 0, "water_proximity_height": 5}
            self.assertEqual(shipped["species"],
                             {key: {**defaults, **rules} for key, rules in species.items()})

    def test_the_frontier_tables_on_flat_ground(self):
        shares = {"forest": dict(knotwood=40, maple=40, oak=20, birch=20, fir=15, pine=15),
                  "canyon": dict(cactus=20, dead=20),
                  "tundra": dict(wind_pine=40, fir=30, pine=25, birch=10)}
        for name, (density, spacing, scale, _, _) in FRONTIER.items():
            for seed in (1, 2, 3):
                trees = self.trees(self.wood(name), more=["--seed", seed])
                assert_allclose(len(trees), density * 100, rtol=0.05)
                self.assertEqual(len(close_pairs(positions(trees), spacing)[0]), 0)
                self.assertTrue(scale[0] <= trees["scale"].min() < scale[0] + 0.01)
                self.assertTrue(scale[1] >= trees["scale"].max() > scale[1] - 0.01)
                self.assert_shares(trees["species"], shares[name])

    def test_density_and_spacing_at_every_crowding(self):
        """Checks the measured shares in plugins/scatter/pattern.c, from end to end."""
        for crowding in (0, 0.001, 0.02, 0.05, 0.1, 0.15, 0.2, 0.25, 0.3, 0.35, 0.4, 0.45, 0.5,
                         0.53, 0.56, 0.579):
            with self.subTest(crowding=crowding):
                spacing = (crowding / 0.01) ** 0.5
                trees = self.trees(self.wood(table(100, min_spacing=spacing)))
                assert_allclose(len(trees), 10000, rtol=0.015)
                gaps = close_pairs(positions(trees), spacing * 1.1 + 1)[2]
                self.assertTrue(spacing <= gaps.min() < max(spacing + 0.5, 1))

    def test_the_sparsest_and_the_densest_tables(self):
        for density, spacing, side in ((0.1, 200, 10000), (100000, 0.2, 20)):
            trees = self.trees(self.wood(table(density, min_spacing=spacing)), (0, 0, side, side))
            assert_allclose(len(trees), density * side * side / 1e4, rtol=0.05)
            self.assertEqual(len(close_pairs(positions(trees), spacing)[0]), 0)

    def test_check_warns_of_a_density_that_cannot_be_reached(self):
        for keys, warns in (({"density": 50}, False), ({"density": 70}, True),
                            ({"density": 25, "clustering": True}, False),
                            ({"density": 35, "clustering": True}, True),
                            ({"density": 70, "enabled": False}, False)):
            mod = self.wood(table(min_spacing=10, **keys))
            stderr = self.ecotone("check", "test", "--mod", mod).stderr
            self.assertEqual("warning: a density of" in stderr, warns, keys)

    def test_a_density_out_of_reach_gives_what_the_warning_says(self):
        mod = self.wood(table(5000, min_spacing=10))
        self.assertRegex(self.ecotone("check", "test", "--mod", mod).stderr,
                         r"test.yaml:1:\d+: warning: .* about 58 a hectare")
        trees = self.trees(mod)
        assert_allclose(len(trees), 5800, rtol=0.02)
        self.assertEqual(len(close_pairs(positions(trees), 10)[0]), 0)

    def test_clustering_makes_groves_at_the_same_mean(self):
        spreads = []
        for clustering in (False, 0.5, True):
            mod = self.wood(table(100, min_spacing=5, clustering=clustering))
            trees = self.trees(mod, (0, 0, 1500, 1500))
            assert_allclose(len(trees), 22500, rtol=0.05)
            self.assertEqual(len(close_pairs(positions(trees), 5)[0]), 0)
            counts = cell_counts(trees, 25, 1500)
            spreads.append(counts.var() / counts.mean())
        # Points that fall by pure chance have a spread of 1.
        self.assertLess(spreads[0], 0.5)
        self.assertGreater(spreads[1], 1.5 * spreads[0])
        self.assertGreater(spreads[2], 1.5)

    def test_tables_that_place_nothing(self):
        for nothing in (None, table(enabled=False), table(0), table(species={}),
                        table(species={"oak": {"weight": 0}})):
            text = (self.scatter(self.wood(nothing)).folder / "trees.csv").read_text()
            self.assertEqual(text, "x,z,height,species,biome,scale,rotation\n")

    def test_no_rows_show(self):
        """Rows are peaks in the spectrum, where chance gives a mean of 1 and none above 20."""
        for density, spacing in ((60, 0), (60, 4), (60, 9)):
            trees = self.trees(self.wood(table(density, min_spacing=spacing)))
            counts = cell_counts(trees, 2)
            power = abs(numpy.fft.rfft2(counts - counts.mean())) ** 2 / len(trees)
            self.assertLess(power.max(), 30, spacing)

    def test_no_tile_lines_show(self):
        trees = self.trees(self.wood(table(200, min_spacing=5)), (0, 0, 2048, 2048))
        for axis in "xz":
            counts = numpy.histogram(trees[axis] % 256, 128, (0, 256))[0]
            assert_allclose(counts, counts.mean(), atol=4 * counts.mean() ** 0.5)

    def test_scale_and_rotation_are_uniform_and_unrelated(self):
        trees = self.trees(self.wood(table(scale_variation=[0.5, 3])))
        shares = [(trees["scale"] - 0.5) / 2.5, trees["rotation"].astype("f8") / (2 * numpy.pi)]
        for share in shares:
            self.assertTrue(share.min() >= 0 and share.max() <= 1)
            assert_allclose(numpy.sort(share), numpy.linspace(0, 1, len(trees)), atol=0.02)
        self.assertLess(abs(numpy.corrcoef(shares)[0, 1]), 0.04)
        assert_array_equal(self.trees(self.wood(table(1)))["scale"], 1)


class Rules(Case):
    def assert_strips(self, rules, causes, **layers):
        """Each layer has a value for each strip, and `causes` says what empties it, if anything."""
        mod = self.wood(table(50, {"oak": rules}),
                        **{name: strips(values) for name, values in layers.items()})
        output = self.scatter(mod, (0, 0, 100 * len(causes), 100), "trees,trees_rejected")
        placed, rejected = points(output), points(output, "trees_rejected")
        for strip, cause in enumerate(causes):
            found = set(rejected["cause"][rejected["x"] // 100 == strip])
            found |= {None for x in placed["x"] if x // 100 == strip}
            self.assertEqual(found, {cause}, f"strip {strip}")

    def test_height_limits_are_inclusive_in_float32(self):
        self.assert_strips({"min_height": 0.7, "max_height": 25.1},
                           ["height", None, None, "height"],
                           height=[beside(0.7, -1), 0.7, 25.1, beside(25.1, 1)])

    def test_zero_is_a_real_limit(self):
        self.assert_strips({"min_height": 0}, ["height", None, None], height=[-1e-30, 0, 1e6])
        self.assert_strips({"max_height": 0}, [None, None, "height"], height=[-1e6, 0, 1e-30])

    def test_a_world_without_water_is_dry_below_sea_level(self):
        self.assert_strips({}, [None, None], height=[-50, 50])

    def test_water_depth(self):
        self.assert_strips({}, [None, "water"], water=[0, 1e-30])
        self.assert_strips({"max_water_depth": 0.3}, [None, None, "water"],
                           water=[0, 0.3, beside(0.3, 1)])

    def test_avoids_water_below_is_measured_from_the_water_level(self):
        self.assert_strips({"avoids_water_below": 3}, ["shore", None, "shore", None],
                           height=[beside(3, -1), 3, beside(103, -1), 103],
                           water_level=[0, 0, 100, 100])
        self.assert_strips({"avoids_water_below": 3}, ["shore", None], height=[beside(3, -1), 3])
        self.assert_strips({"avoids_water_below": 0}, ["shore", None], height=[-1e-30, 0])

    def test_near_water_is_less_than_the_proximity_height(self):
        self.assert_strips({"water_affinity": 1, "water_proximity_height": 9},
                           [None, "inland", None, "inland"],
                           height=[beside(9, -1), 9, beside(109, -1), 109],
                           water_level=[0, 0, 100, 100])

    def test_max_water_distance(self):
        self.assert_strips({"max_water_distance": 30.1}, [None, None, "inland"],
                           water_distance=[0, 30.1, beside(30.1, 1)])

    def test_more_affinity_leaves_fewer_inland_and_as_many_by_the_water(self):
        counts = {}
        for affinity in (0, 0.3, 0.6):
            rules = {"water_affinity": affinity, "water_proximity_height": 9}
            trees = self.trees(self.wood(table(200, {"palm": rules}), height="x < 500 and 2 or 12"))
            counts[affinity] = numpy.bincount(trees["x"] >= 500)
            self.assertEqual(counts[affinity][0], counts[0][0])
            assert_allclose(counts[affinity][1] / counts[0][1], 1 - affinity, atol=0.02)

    def test_the_canyon_inland_draws_among_those_that_chance_left_eligible(self):
        trees = self.trees(self.wood("canyon", height=12), (0, 0, 4000, 4000))
        shares = Counter()
        for palm, palm_chance in ((20, 0.7), (0, 0.3)):
            for coconut, coconut_chance in ((10, 0.4), (0, 0.6)):
                for name, weight in (("cactus", 20), ("palm", palm), ("coconut", coconut)):
                    shares[name] += palm_chance * coconut_chance * weight / (20 + palm + coconut)
        self.assert_shares(trees["species"], shares)

    def test_no_forest_species_fits_between_25_and_30_m(self):
        heights = self.trees(self.wood("forest", height="20 + x / 50"))["height"]
        self.assertEqual(numpy.histogram(heights, [20, 25.0001, 30, 40])[0].nonzero()[0].tolist(),
                         [0, 2])

    def test_the_slope_limit_is_inclusive(self):
        # Heights in quarters of a metre are exact, and so is the gradient (0.75, 1).
        ramp = "0.75 * math.floor(x) + math.floor(z)"
        for limit, count in ((1.25, 100), (beside(1.25, -1), 0)):
            trees = self.trees(self.wood(table(max_slope=limit), height=ramp), (0, 0, 100, 100))
            assert_allclose(len(trees), count, rtol=0.1)

    def test_slope_is_taken_one_metre_to_each_side(self):
        cliffs = "x % 10 < 5 and 0 or 3"
        everywhere = self.trees(self.wood(table(), height=cliffs))
        kept = self.trees(self.wood(table(max_slope=1.4), height=cliffs))
        x = everywhere["x"]
        assert_array_equal(kept, everywhere[((x - 1) % 10 < 5) == ((x + 1) % 10 < 5)])

    def test_rules_see_positions_that_are_whole_millimetres(self):
        trees = self.trees(self.wood(table(), height="x % 1 * 1000"))
        assert_array_equal(numpy.round(trees["x"], 3), trees["x"])
        assert_array_equal(trees["height"], (trees["x"] % 1 * 1000).astype("f4"))

    def test_the_placed_and_the_rejected_add_up_to_all_positions(self):
        ground = {"height": "x / 10 + (z > 800 and 5 * z - 4000 or 0)",
                  "water": "x < 50 and 1 or 0"}
        rules = {"avoids_water_below": 10, "max_height": 90, "water_affinity": 1,
                 "water_proximity_height": 70}
        output = self.scatter(self.wood(table(30, {"oak": rules}, max_slope=1), **ground),
                              layers="trees,trees_rejected")
        rejected = points(output, "trees_rejected")
        every = self.trees(self.wood(table(30)))
        assert_array_equal(numpy.sort(numpy.r_[positions(points(output)), positions(rejected)]),
                           numpy.sort(positions(every)))
        height = rejected["height"]
        assert_array_equal(rejected["cause"], numpy.select(
            [rejected["x"] < 50, height > 90, height < 10, height >= 70],
            ["water", "height", "shore", "inland"], "slope"))
        self.assertEqual(len(set(rejected["cause"])), 5)
        self.assertGreater(rejected["z"][rejected["cause"] == "slope"].min(), 799)

    def test_the_rejected_are_exported_only_when_named(self):
        self.assertFalse((self.scatter(self.wood(table(1))).folder / "trees_rejected.csv").exists())


class Biomes(Case):
    BANDS = {"second": {"suits": "(x + z) % 150 < 50", "trees": table(30, min_spacing=12)},
             "third": {"suits": "(x + z) % 150 >= 100", "trees": table(15, min_spacing=18)}}

    def test_spacing_across_borders_is_the_smaller_of_the_two(self):
        output = self.scatter(self.wood(table(100, min_spacing=7), self.BANDS),
                              (-700, -700, 1400, 1400), "trees,trees_rejected")
        trees = points(output)
        band = ((trees["x"] + trees["z"]) % 150 // 50).astype(int)
        assert_array_equal(trees["biome"], numpy.array(["second", "ground", "third"])[band])
        spacing = numpy.array([12, 7, 18])[band]
        first, second, gaps = close_pairs(positions(trees), 18)
        slack = gaps - numpy.minimum(spacing[first], spacing[second])
        self.assertGreaterEqual(slack.min(), 0)
        self.assertLess(slack[band[first] != band[second]].min(), 0.1)
        self.assertEqual(set(points(output, "trees_rejected")["cause"]), {"spacing"})

    def test_biomes_that_share_a_table_have_no_border(self):
        halves = self.trees(self.wood("canyon", {"east": {"suits": "x > 500", "trees": "canyon"}}))
        assert_array_equal(positions(halves), positions(self.trees(self.wood("canyon"))))

    def test_only_a_biome_without_a_table_uses_the_default(self):
        biomes = {"east": {"suits": "x > 600", "trees": table(20, {"fig": {}})},
                  "west": {"suits": "x < 300", "trees": table(enabled=False)}}
        trees = self.trees(self.wood(None, biomes, {"default": table(20, {"pine": {}})}))
        self.assertEqual(set(zip(trees["biome"], trees["species"])),
                         {("ground", "pine"), ("east", "fig")})

    def test_narrow_and_small_patches_get_all_their_trees(self):
        everywhere = self.trees(self.wood("thick", tables={"thick": table(300)}))
        x, z = everywhere["x"], everywhere["z"]
        for suits, inside in (("x % 16 > 4 and x % 16 < 8", (x % 16 > 4) & (x % 16 < 8)),
                              ("x % 97 < 5 and z % 97 < 5", (x % 97 < 5) & (z % 97 < 5))):
            mod = self.wood(None, {"patch": {"suits": suits, "trees": "thick"}},
                            tables={"thick": table(300)})
            assert_array_equal(positions(self.trees(mod)), positions(everywhere[inside]))

    def test_specks_get_all_their_trees_among_hundreds_of_tables(self):
        tables = {"thick": table(300, min_spacing=3)}
        everywhere = self.trees(self.wood("thick", tables=tables), (0, 0, 300, 300))
        biomes = {f"b{i}": {"where": {"height": {"min": 1000 + i}},
                            "trees": table(10 + 3 * i, min_spacing=2)} for i in range(200)}
        biomes["speck"] = {"suits": "x % 9 < 1 and z % 9 < 1", "trees": "thick"}
        found = self.trees(self.wood(None, biomes, tables=tables), (0, 0, 300, 300))
        inside = (everywhere["x"] % 9 < 1) & (everywhere["z"] % 9 < 1)
        self.assertGreater(inside.sum(), 20)
        assert_array_equal(positions(found), positions(everywhere[inside]))

    def test_an_edit_to_one_table_moves_no_tree_of_another(self):
        """The edits change how many candidates there are, and how far around a tile is read."""
        def west(east):
            mod = self.wood("canyon", {"east": {"suits": "x > 400", "trees": east}})
            return self.trees(mod, (0, 0, 400 - 18, 600))[["x", "z", "scale", "rotation"]]

        before = west(table(1))
        assert_array_equal(west(table(3000, min_spacing=1.3)), before)
        assert_array_equal(west(table(0.01, min_spacing=700)), before)

    def test_a_greater_density_only_adds_trees(self):
        fewer, more = (positions(self.trees(self.wood(table(density, min_spacing=6))))
                       for density in (30, 140))
        self.assertTrue(numpy.isin(fewer, more).all())

    def test_each_of_many_biomes_gets_its_own_table(self):
        biomes = {f"b{i}": {"where": {"east": {"min": 40 * i, "max": 40 * i + 40}},
                            "trees": table(50 + i)} for i in range(100)}
        trees = self.trees(self.wood(None, biomes, east="x"), (0, 0, 4000, 500))
        counts = Counter(trees["biome"])
        assert_allclose([counts[f"b{i}"] for i in range(100)], 2 * numpy.arange(50, 150), rtol=0.15)

    def test_a_new_biome_changes_trees_only_within_their_spacing_of_it(self):
        before = self.trees(self.wood("forest"))
        disc = {"suits": "(x - 500) ^ 2 + (z - 500) ^ 2 < 200 ^ 2", "trees": "tundra"}
        after = self.trees(self.wood("forest", {"disc": disc}))
        far = [trees[abs(positions(trees) - (500 + 500j)) > 208] for trees in (before, after)]
        assert_array_equal(*far)
        self.assertIn("wind_pine", after["species"])


class Stability(Case):
    HILLS = "30 + 40 * noise('hills', 300, 3)"
    PATCHES = {"second": {"suits": "noise('a', 200) > 0.1", "trees": "canyon"},
               "third": {"suits": "noise('b', 200) > 0.1",
                         "trees": table(60, min_spacing=6, clustering=True)}}

    def test_an_area_is_its_sixteen_parts(self):
        mod = self.wood("forest", self.PATCHES, height=self.HILLS)
        for x, z in ((-333.25, -170.5), (1e9, -1e9)):
            whole = self.trees(mod, (x, z, 700, 700), pixels=1)
            parts = numpy.concatenate([
                self.trees(mod, (x + i % 4 * 175, z + i // 4 * 175, 175, 175), pixels=1 + 37 * i,
                           more=["--threads", 1 + i % 3]) for i in range(16)])
            assert_array_equal(numpy.sort(parts, order=["z", "x"]), whole)
            self.assertEqual(set(whole["biome"]), {"ground", "second", "third"})
            self.assertEqual(len(close_pairs(positions(whole), 6)[0]), 0)

    def test_density_and_spacing_hold_far_from_the_origin(self):
        trees = self.trees(self.wood("canyon"), (-1e9, 1e9, 1000, 1000))
        assert_allclose(len(trees), 1500, rtol=0.05)
        self.assertEqual(len(close_pairs(positions(trees), 18)[0]), 0)

    def test_an_area_holds_its_west_edge_and_not_its_east(self):
        mod = self.wood(table())
        tree = self.trees(mod, (128, 0, 64, 64))[0]
        self.assertIn(tree, self.trees(mod, (tree["x"], 0, 32, 64)))
        self.assertNotIn(tree, self.trees(mod, (0, 0, tree["x"], 64)))

    def test_every_vector_width_gives_the_same_trees(self):
        mod = self.wood("forest", self.PATCHES, height=self.HILLS)
        found = [points(self.generate("test", "--mod", mod, "--export", "csv",
                                      env={"ECOTONE_SIMD": level}))
                 for level in ("sse2", "avx2", "avx512")]
        assert_array_equal(found[0], found[1])
        assert_array_equal(found[0], found[2])

    def test_a_raised_weight_moves_no_tree_and_only_gains(self):
        mod = self.wood("forest", height=self.HILLS)
        before = self.trees(mod)
        after = self.trees(mod, more=["--set", "trees.forest.species.oak.weight=80"])
        others = ["x", "z", "height", "biome", "scale", "rotation"]
        assert_array_equal(after[others], before[others])
        changed = after["species"] != before["species"]
        self.assertEqual(set(after["species"][changed]), {"oak"})
        assert_allclose(changed.sum() / (before["height"] <= 25).sum(), 80 / 210 - 20 / 150,
                        atol=0.07)

    def test_a_new_species_moves_no_tree_and_only_gains(self):
        before = self.trees(self.wood(table(30, {"oak": {}, "pine": {}})))
        after = self.trees(self.wood(table(30, {"alder": {}, "oak": {}, "pine": {}})))
        assert_array_equal(positions(after), positions(before))
        self.assertEqual(set(after["species"][after["species"] != before["species"]]), {"alder"})

    def test_a_flower_layer_keeps_clear_of_trees_and_moves_none(self):
        def flowers(**keys):
            stage = {"name": "flowers", "use": "scatter", "out": "flowers",
                     "with": {"default": table(60, {"reed": {}}), **keys}}
            return self.scatter(self.wood("forest", after=[stage]), (-300, -300, 600, 600))

        plain = self.scatter(self.wood("forest"), (-300, -300, 600, 600))
        free, clear = flowers(), flowers(keep_clear={"trees": 9})
        for output in (free, clear):
            self.assertEqual((output.folder / "trees.csv").read_bytes(),
                             (plain.folder / "trees.csv").read_bytes())
        trees = positions(self.trees(self.wood("forest"), (-310, -310, 620, 620)))
        every = points(free, "flowers")
        assert_array_equal(points(clear, "flowers"),
                           every[worlds.distances_to(positions(every), trees) > 9])

    def test_a_biome_names_tables_for_other_layers(self):
        biomes = {"east": {"suits": "x > 500", "scatter": {"rocks": "tundra"}, "trees": "tundra"}}
        rocks = {"name": "rocks", "use": "scatter", "out": "rocks"}
        output = self.scatter(self.wood("forest", biomes, after=[rocks]))
        found = points(output, "rocks")
        self.assertEqual(set(found["biome"]), {"east"})
        assert_allclose(len(found), 500, rtol=0.05)
        self.assertEqual(len(numpy.intersect1d(positions(found), positions(points(output)))), 0)

    def test_a_bounded_world_has_no_trees_outside(self):
        trees = self.trees(self.wood(table(), bounds={"size": [300, 200]}), (-99, -99, 600, 600))
        assert_allclose(len(trees), 600, rtol=0.05)
        self.assertTrue(0 <= trees["x"].min() and trees["x"].max() < 300)
        self.assertTrue(0 <= trees["z"].min() and trees["z"].max() < 200)

    def test_a_wrapping_world_repeats_and_keeps_its_spacing_across_the_seam(self):
        mod = self.wood("forest", self.PATCHES, bounds={"size": [610, 470], "wrap": True})
        home = self.trees(mod, (0, 0, 610, 470))
        away = self.trees(mod, (-610, 940, 610, 470))
        assert_allclose(positions(away), positions(home) + (-610 + 940j), rtol=0, atol=1e-6)
        assert_array_equal(away[["species", "scale"]], home[["species", "scale"]])
        seam = self.trees(mod, (-300, -300, 600, 600))
        self.assertEqual(len(close_pairs(positions(seam), 6)[0]), 0)

    def test_a_small_wrapping_world_keeps_the_density(self):
        mod = self.wood(table(100), bounds={"size": 64, "wrap": True})
        counts = [len(self.trees(mod, (0, 0, 64, 64), more=["--seed", seed])) for seed in range(12)]
        assert_allclose(numpy.mean(counts), 40.96, rtol=0.05)


class Mistakes(Case):
    def test_mistakes_in_a_table(self):
        for line, *fragments in (
                ("species: {oak: {weight: -1}}", "weight", "-1"),
                ("species: {oak: {min_height: 9, max_height: 3}}", "min_height (9) is above"),
                ("species: {mapel: {}}", '"mapel"', 'did you mean "maple"'),
                ("species: {oak: {water_affinity: 1.5}}", "water_affinity", "1.5"),
                ("species: {oak: {maxHeight: 1}}", '"max_height"')):
            self.assert_mistake(f"trees:\n  mine:\n    density: 5\n    {line}\n", 4, *fragments)
        for line, *fragments in (("min_spacing: -1", "min_spacing"),
                                 ("scale_variation: [2, 1]", "scale_variation (2) is above"),
                                 ("clustering: 3", "clustering")):
            self.assert_mistake(
                f"trees:\n  mine:\n    density: 5\n    species: {{oak: {{}}}}\n    {line}\n", 5,
                *fragments)

    def test_mistakes_in_a_biome(self):
        self.assert_mistake("biomes:\n  mine:\n    trees: forrest\n", 3, 'did you mean "forest"')
        self.assert_mistake("biomes:\n  mine:\n    trees: forest\n    scatter: {trees: canyon}\n",
                            4, "given both")

    def test_layers_that_the_world_lacks(self):
        for mod, name in ((self.wood(table(5, {"oak": {"max_water_distance": 5}})),
                           "water_distance"),
                          (self.wood("forest", scatter={"keep_clear": {"rocks": 1}}), "rocks")):
            self.assert_error(["check", "test", "--mod", mod], "test.yaml:1:", f'"{name}"')

    def test_a_wrapping_world_narrower_than_the_spacing(self):
        mod = self.wood(table(0.001, min_spacing=1000), bounds={"size": 2, "wrap": True})
        self.assert_error(["check", "test", "--mod", mod], "test.yaml:1:", "wraps after 2 m")
