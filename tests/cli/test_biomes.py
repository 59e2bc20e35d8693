"""Choosing biomes by claims, tables and nearness, and cross-fading their relief and colours."""

import numpy
from numpy.testing import assert_allclose, assert_array_equal

import worlds
from worlds import beside, centres, formulas, points, positions, strips

SEA = {"name": "sea", "use": "sea"}
TREES = {"name": "trees", "use": "scatter",
         "with": {"default": {"density": 20, "species": {"oak": {}}}}}


class Case(worlds.Case):
    def claimed(self, biomes, before=(), after=(), keys=None, options=None, **layers):
        """A world whose ground is the black biome "ground", unless these claim it."""
        stage = {"name": "biomes", "use": "biomes", "with": {"default": "ground", **(keys or {})}}
        claims = {name: {"worlds": ["test"], **biome} for name, biome in biomes.items()}
        return self.world([*formulas(**layers), *before, stage, *after], **(options or {}),
                          biomes={"ground": {"color": "#000000"}, **claims})

    def assert_strips(self, mod, expected, **options):
        found = self.sample_strips(mod, "biome", len(expected), **options).labels("biome")
        self.assertEqual(found[0].tolist(), expected)


class Claims(Case):
    def test_limits_are_inclusive_in_float32(self):
        mod = self.claimed({"band": {"where": {"level": {"min": 0.7, "max": 1.1}}}},
                           level=strips([beside(0.7, -1), 0.7, 1.1, beside(1.1, 1)]))
        self.assert_strips(mod, ["ground", "band", "band", "ground"])

    def test_every_condition_and_suits_must_hold(self):
        mod = self.claimed({"all": {"where": {"a": {"min": 0}, "b": {"max": 0}}, "suits": "c > 0"}},
                           a=strips([0, -1, 0, 0]), b=strips([0, 0, 1, 0]), c=strips([1, 1, 1, 0]))
        self.assert_strips(mod, ["all", "ground", "ground", "ground"])

    def test_what_suits_may_return(self):
        lua = """
            local results = { true, false, nil, 0, -1, 1e-300 }
            biome "picky" { worlds = "test", suits = function(site)
              return results[site.x // 100 + 1]
            end }
        """
        self.assert_strips(self.claimed({}, options={"lua": lua}),
                           ["picky", "ground", "ground", "ground", "ground", "picky"])

    def test_priority_then_score_then_name_against_numpy(self):
        # Few distinct scores make for many ties.
        priorities = {"a": 0, "b": 2, "c": 0, "d": -1.5, "e": 2, "f": 0}
        layers = {name: f"math.floor(4 * noise('{name}', 90) + {1 - priority / 2})"
                  for name, priority in priorities.items()}
        biomes = {name: {"suits": name, "priority": priority}
                  for name, priority in priorities.items()}
        biomes["c"] = {"where": {"c": {"min": 1}}}
        output = self.sample(self.claimed(biomes, **layers), "biome,a,b,c,d,e,f", pixels="150x131")
        scores = numpy.array([output.layer(name) for name in priorities])
        scores[2] = scores[2] >= 1
        ranks = scores + 1000 * numpy.reshape(list(priorities.values()), (-1, 1, 1))
        winners = numpy.array(list(priorities))[numpy.where(scores > 0, ranks, -1e9).argmax(0)]
        expected = numpy.where(scores.max(0) > 0, winners, "ground")
        assert_array_equal(output.labels("biome"), expected)
        self.assertEqual(len(set(expected.flat)), 7)

    def test_only_dry_land_is_claimed_unless_where_names_the_water(self):
        for where, expected in (({"height": {"max": 9}}, ["ground", "ground", "mine", "mine"]),
                                ({"water": {"max": 2}}, ["ground", "mine", "mine", "mine"]),
                                ({"water_kind": ["sea"]}, ["mine", "mine", "ground", "ground"])):
            self.assert_strips(self.claimed({"mine": {"where": where}}, [SEA],
                                            height=strips([-9, -1e-3, 1e-3, 5])), expected)
        self.assert_strips(self.claimed({"mine": {"suits": "true"}}, [SEA], height=strips([-1, 1])),
                           ["ground", "mine"])

    def test_a_list_of_labels_reads_the_earlier_biome(self):
        bands = {"rows": {"layer": "level", "bands": {"a": 1, "b": 2, "c": "rest"}},
                 "cells": {"a": "desert", "b": "steppe", "c": "taiga"}}
        stages = [*formulas(level=strips([0, 1, 2])), {"use": "table", "with": {"table": bands}},
                  {"use": "biomes"}]
        for condition in ({"where": {"biome": ["taiga", "desert"]}},
                          {"suits": "biome ~= 'steppe'"}):
            mod = self.world(stages, biomes={"mine": {"worlds": ["test"], **condition}})
            self.assert_strips(mod, ["mine", "steppe", "mine"])

    def test_scoped_names_and_worlds_that_extend(self):
        biomes = {"ground": {}, "wood": {"color": "#010101"},
                  "test/wood": {"color": "#020202", "suits": "x < 100"},
                  "child/wood": {"color": "#030303", "suits": "x < 200"},
                  "moor": {"worlds": ["test"], "suits": "x > 300"},
                  "fen": {"worlds": ["child"], "suits": "x > 400"}}
        stages = [{"use": "biomes", "with": {"default": "ground", "blend": 0}}]
        mod = self.world(stages, biomes=biomes, worlds={
            "child": {"extends": "test"}, "grandchild": {"extends": "child"},
            "stranger": {"size": 500, "stages": stages}})
        inherited = ["wood", "wood", "ground", "moor", "fen"]
        for world, expected, grey in (("test", ["wood", "ground", "ground", "moor", "moor"], 2),
                                      ("child", inherited, 3), ("grandchild", inherited, 3),
                                      ("stranger", ["ground"] * 5, 128)):
            output = self.sample_strips(mod, "biome,color", 5, world=world)
            self.assertEqual(output.labels("biome")[0].tolist(), expected)
            self.assertEqual(output.layer("color")[0, 0].tolist(), [grey, grey, grey, 255])

    def test_a_thousand_biomes(self):
        biomes = {f"b{i}": {"where": {"east": {"min": i, "max": i + 1}}} for i in range(1000)}
        found = self.sample(self.claimed(biomes, east="x"), "biome", pixels="1000x1")
        self.assertEqual(found.labels("biome")[0].tolist(), list(biomes))

    def test_mistakes(self):
        head = "biomes:\n  mine:\n    worlds: [continent]\n    "
        for line, *fragments in (("where: {rain: {min: 9, max: 3}}", "above its max"),
                                 ("where: {rian: {min: 9}}", 'did you mean "rain"'),
                                 ("where: {water_kind: [lakes]}", 'did you mean "lake"'),
                                 ("where: {rain: [wet]}", '"rain"', "{min: ..., max: ...}"),
                                 ("where: {water_kind: {min: 1}}", '"water_kind"', "of names"),
                                 ("strength: 0", "strength", "above 0")):
            self.assert_mistake(head + line, 4, *fragments)
        self.assert_error(["check", "test", "--mod", self.world([{"use": "biomes"}])],
                          "test.yaml:1:", 'needs a "default"')

    def test_a_claim_that_joins_no_world_gets_a_warning(self):
        mod = self.mod({"data/lost.yaml": "biomes:\n  lost:\n    suits: x > 0\n"})
        self.assertRegex(self.ecotone("check", "--mod", mod).stderr,
                         r'lost.yaml:2:3: warning: .*"lost".*"worlds"')


class Tables(Case):
    # The bands' names sort in another order than their limits.
    TABLE = {"rows": {"layer": "level", "bands": {"low": -0.1, "mid": 0.3, "high": "rest"}},
             "columns": {"layer": "wet", "bands": {"soaked": "rest", "dry": 0.7}},
             "cells": {"low": "tundra", "mid": {"dry": "desert", "soaked": "jungle"},
                       "high": {"dry": "steppe", "soaked": "taiga"}}}
    CELLS = [["tundra", "desert", "desert", "steppe"], ["tundra", "jungle", "jungle", "taiga"]]

    def cells(self, *more):
        layers = formulas(level=strips([beside(-0.1, -1), -0.1, beside(0.3, -1), 0.3]),
                          wet=strips([beside(0.7, -1), 0.7], "z"))
        mod = self.world([*layers, {"use": "table", "with": {"table": "mine"}}],
                         tables={"mine": self.TABLE})
        return self.sample_strips(mod, "biome", 4, 2, more=more).labels("biome").tolist()

    def test_limits_are_strict_in_float32(self):
        self.assertEqual(self.cells(), self.CELLS)

    def test_a_patch_changes_one_cell(self):
        patch = self.mod({"data/a.yaml": "patch: {tables: {mine: {cells: {high: {dry: forest}}}}}"})
        self.assertEqual(self.cells("--mod", patch),
                         [["tundra", "desert", "desert", "forest"], self.CELLS[1]])

    def test_mistakes(self):
        table = """
            tables:
              mine:
                rows: {layer: height, bands: {low: 1, high: rest}}
                columns: {layer: rain, bands: {dry: 1, wet: rest}}
                cells:
                  low: {dry: desert, wet: jungle}
                  high: tundra
        """
        for right, wrong, line, fragment in (
                (", wet: jungle", "", 6, 'ragged: "low" has nothing for the band "wet"'),
                ("high: tundra", "", 5, 'ragged: "cells" has nothing for the band "high"'),
                ("wet: jungle", "wett: jungle", 6, 'did you mean "wet"'),
                ("jungle", "jungel", 6, 'did you mean "jungle"'),
                ("high: rest", "high: 2", 3, 'the limit "rest"'),
                ("dry: 1", "dry: rest", 4, "the same limit")):
            self.assert_mistake(table.replace(right, wrong), line, fragment)


class Nearest(Case):
    AXES = ["u", "v", "w"]
    NOISES = {axis: f"0.5 + noise('{axis}', 100)" for axis in AXES}

    def nearest(self, biomes, method, **layers):
        stage = {"use": "nearest", "with": {"axes": list(layers), "method": method}}
        joined = {name: {"worlds": ["test"], **biome} for name, biome in biomes.items()}
        return self.world([*formulas(**layers), stage], biomes=joined)

    def assert_least(self, biomes, method, distance):
        """`distance` takes a biome and the axes' values."""
        # Wide pictures are cut into batches, in each of which other biomes are ruled out early.
        output = self.sample(self.nearest(biomes, method, **self.NOISES), "biome,u,v,w",
                             (0, 0, 3000, 20), "3000x64")
        values = {axis: output.layer(axis).astype("f8") for axis in self.AXES}
        distances = numpy.array([distance(biome, values) for biome in biomes.values()])
        self.assertEqual(output.manifest["labels"]["biome"], list(biomes))
        chosen = numpy.take_along_axis(distances, output.layer("biome")[None].astype(int), 0)[0]
        assert_allclose(chosen, distances.min(0), rtol=0, atol=1e-6)
        self.assertGreater(len(set(output.layer("biome").flat)), 4)

    def test_points_and_one_axis_against_numpy(self):
        random = numpy.random.default_rng(1)
        biomes = {f"b{i}": {"point": dict(zip(self.AXES, random.random(3))), "strength": 1 + i}
                  for i in range(9)}
        self.assert_least(biomes, "points", lambda biome, values: numpy.sqrt(
            sum((values[axis] - biome["point"][axis]) ** 2 for axis in self.AXES)))
        self.assert_least(biomes, "axis",
                          lambda biome, values: abs(values["u"] - biome["point"]["u"]))

    def test_gradients_against_numpy(self):
        random = numpy.random.default_rng(2)

        def key():
            return "#%06x" % random.integers(1 << 24) if random.random() < 0.5 else random.random()

        def gradient():
            places = numpy.sort(random.choice(64, 4, replace=False)) / 64
            return {"keys": [[at, key()] for at in places],
                    "mode": str(random.choice(["blended", "stepped"]))}

        def distance(biome, values):
            squares = [(1 - worlds.greys(biome["gradients"][axis], values[axis])) ** 2
                       for axis in self.AXES]
            return numpy.sqrt(sum(squares)) / biome["strength"]

        self.assert_least({f"b{i}": {"gradients": {axis: gradient() for axis in self.AXES},
                                     "strength": 0.8 + i / 20} for i in range(9)},
                          "gradients", distance)

    def test_exact_ties_go_to_the_first_name_whatever_its_scope(self):
        values = strips([beside(0.5, -1), 0.5, beside(0.5, 1)])
        for low, high in (("a", "z"), ("z", "a"), ("test/a", "b"), ("z", "test/a")):
            names = [name.removeprefix("test/") for name in (low, high)]
            biomes = {low: {"point": {"u": 0.25}, "gradients": {"u": {"keys": [[0, 1], [1, 0]]}}},
                      high: {"point": {"u": 0.75}, "gradients": {"u": {"keys": [[0, 0], [1, 1]]}}}}
            for method in ("axis", "points"):
                self.assert_strips(self.nearest(biomes, method, u=values),
                                   [names[0], "a", names[1]])
            self.assert_strips(self.nearest(biomes, "gradients", u=strips([0.499, 0.5, 0.501])),
                               [names[0], "a", names[1]])

    def test_strength_divides_the_distance_and_not_its_square(self):
        biomes = {"strong": {"gradients": {"u": {"keys": [[0, 0]]}}, "strength": 4},
                  "weak": {"gradients": {"u": {"keys": [[0, "#000"], [1, "#fff"]]}}}}
        self.assert_strips(self.nearest(biomes, "gradients", u=strips([0.75, beside(0.75, 1)])),
                           ["strong", "weak"])

    def test_mistakes(self):
        for biomes, fragment in (({"half": {"point": {"u": 0}}}, 'of biome "half" lacks "v"'),
                                 ({"idle": {}}, "nothing to choose from")):
            self.assert_error(["check", "test", "--mod", self.nearest(biomes, "points", u=0, v=0)],
                              "test.yaml:1:", fragment)


class Blending(Case):
    HILLS = "20 + 30 * noise('hills', 200)"
    PATCHES = {"lumps": {"suits": "noise('a', 150)", "relief": "9 * noise('lumps', 20)",
                         "color": "#f08010"},
               "mesa": {"suits": "noise('b', 150)", "relief": "x % 7", "color": "#1040e0"}}

    def test_a_straight_border_fades_smoothly_and_evenly(self):
        mod = self.claimed({"east": {"suits": "x > 0", "relief": "100", "color": "#c86400"}},
                           height=5)
        output = self.sample(mod, "height,color", (-100, 0, 200, 1), "200x1")
        weight = (output.layer("height")[0].astype("f8") - 5) / 100
        assert_array_equal(weight[:100 - 48], 0)
        assert_array_equal(weight[100 + 48:], 1)
        assert_allclose(weight.sum(), 100, atol=48 / 8)
        self.assertTrue(0 <= numpy.diff(weight).min() and numpy.diff(weight).max() < 2.5 / 48)
        self.assertLess(abs(numpy.diff(weight, 2)).max(), 10 / 48 ** 2)
        assert_allclose(output.layer("color")[0], weight[:, None] * [200, 100, 0, 0]
                        + [0, 0, 0, 255], atol=0.501)

    def test_with_no_blend_borders_are_sharp(self):
        mod = self.claimed({"east": {"suits": "x > 0", "relief": "100", "color": "#c86400"}},
                           keys={"blend": 0})
        output = self.sample(mod, "height,color", (-0.01, 0, 0.02, 1), "2x1")
        self.assertEqual(output.layer("height").tolist(), [[0, 100]])
        self.assertEqual(output.layer("color").tolist(), [[[0, 0, 0, 255], [200, 100, 0, 255]]])

    def test_edge_keeps_that_share_of_a_change_in_colour_sharp(self):
        mod = self.claimed({"east": {"suits": "x > 0", "color": "#c80000"}}, keys={"edge": 0.25})
        red = self.sample(mod, "color", (-0.01, 0, 0.02, 1), "2x1").layer("color")[0, :, 0]
        self.assertEqual(red[1] - red[0], 50)

    def test_nothing_changes_more_than_one_blend_width_from_a_new_biome(self):
        area = (-150, -150, 300, 300)
        x, z = centres(area, 150)
        # The corners of a square reach farthest, and this one's lie on any lattice's node.
        beyond = numpy.hypot(numpy.maximum(x, 0), numpy.maximum(z, 0))
        square = {"suits": "x <= 0 and z <= 0", "priority": 1, "relief": "500", "color": "#fff"}
        for blend in (20, 48):
            before, after = [
                self.sample(self.claimed(biomes, keys={"blend": blend}, height=self.HILLS),
                            "height,color,biome", area, 150)
                for biomes in (self.PATCHES, {**self.PATCHES, "square": square})]
            assert_array_equal(after.labels("biome"),
                               numpy.where(beyond == 0, "square", before.labels("biome")))
            changed = before.layer("height") != after.layer("height")
            changed |= (before.layer("color") != after.layer("color")).any(2)
            self.assertTrue(blend * 0.8 < beyond[changed].max() <= blend, beyond[changed].max())

    def test_grids_of_any_resolution_and_scattered_positions_agree(self):
        mod = self.claimed(self.PATCHES, after=[TREES], keys={"edge": 0.3}, height=self.HILLS)
        for area in ((-400, -400, 810, 810), (1e9, -1e9, 810, 810)):
            fine = self.sample(mod, "height,color", area, 135, export="npy,csv")
            x, z = centres(area, 135)
            for layer, dtype in (("height", "f4"), ("color", "4u1")):
                values = fine.layer(layer)
                for step in (3, 27, 135):
                    assert_array_equal(self.sample(mod, layer, area, 135 // step).layer(layer),
                                       values[step // 2::step, step // 2::step])
                for part in (numpy.s_[:40, :40], numpy.s_[::31, ::29]):
                    found = worlds.probe("test", layer, (x + 1j * z)[part].ravel(), 1, [mod], dtype)
                    assert_array_equal(found.reshape(values[part].shape), values[part])
            trees = points(fine)
            assert_array_equal(worlds.probe("test", "height", positions(trees), mods=[mod]),
                               trees["height"])
            for tree in trees[::400]:
                pixel = self.sample(mod, "height", (tree["x"] - 0.5, tree["z"] - 0.5, 1, 1), 1)
                self.assertEqual(pixel.layer("height"), tree["height"])

    def test_a_wrapping_world_has_no_seam(self):
        patches = {name: {**biome, "relief": "9"} for name, biome in self.PATCHES.items()}
        mod = self.claimed(patches, options={"bounds": {"size": [500, 310], "wrap": True}})
        height = self.sample(mod, "height", (-250, -155, 1000, 620), "100x62").layer("height")
        assert_allclose(height[31:, 50:], height[:31, :50], atol=1e-4)
        self.assertGreater(height.std(), 1)

    def test_claims_and_relief_read_the_height_from_before_relief(self):
        mod = self.claimed({"low": {"where": {"height": {"max": 10}}, "relief": "3 * height"}},
                           keys={"blend": 0}, height=strips([8, 11]))
        output = self.sample_strips(mod, "height,biome", 2)
        self.assertEqual(output.layer("height").tolist(), [[32, 11]])
        self.assertEqual(output.labels("biome").tolist(), [["low", "ground"]])

    def test_relief_fades_toward_fresh_water_and_sinks_no_dry_ground(self):
        lake = dict(height="100 + x / 10", water="math.max(-x / 10, 0)", water_level=100,
                    water_distance="math.max(x, 0)")
        area = (-50, 0, 400, 1)
        x = centres(area, 400, 1)[0][0]
        ground = (100 + x / 10).astype("f4")
        for relief in (-20, 20):
            mod = self.claimed({"all": {"where": {"water": {"min": 0}}, "relief": str(relief)}},
                               **lake)
            height = self.sample(mod, "height", area, "400x1").layer("height")[0]
            assert_array_equal(height[x < 0], ground[x < 0])
            self.assertGreater(height[x > 0].min(), 100)
            assert_array_equal(height[x > 210], ground[x > 210] + relief)
            self.assertLess(abs(numpy.diff(height)).max(), 1)

    def test_where_the_sea_is_the_only_water_it_follows_relief(self):
        mod = self.claimed({"pits": {"suits": "true", "relief": "25 * noise('pits', 60)"}}, [SEA],
                           [TREES], height="x / 50 - 5")
        output = self.sample(mod, "height,water,water_kind", pixels=100, export="npy,csv")
        height = output.layer("height")
        self.assertLess(height[:, 40:].min(), 0)
        assert_array_equal(output.layer("water"), numpy.maximum(-height, 0))
        assert_array_equal(output.labels("water_kind"), numpy.where(height < 0, "sea", "none"))
        self.assertGreaterEqual(points(output)["height"].min(), 0)
