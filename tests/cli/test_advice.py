"""Slips that are easy to make, and what the user is told about each."""

import numpy

import harness

WORLD = """
    worlds:
      plain:
        area: [0, 0, 400, 400]
        height_range: [-100, 100]
        params: {lift: 22}
        stages:
          - {name: base, use: formula, out: height,
             with: {lua: "x / 10 - params.by", params: {by: $lift}}}
          - {name: sea, use: sea}
          - {name: biomes, use: biomes, with: {default: grassland}}
          - {name: rocks, use: scatter, out: rocks}
    """


class Advice(harness.Case):
    def plain(self, lua=""):
        return "plain", "--mod", self.mod({"data/w.yaml": WORLD, "scripts/a.lua": lua})

    def test_warnings(self):
        for keys, warning in [
                ('suits = function(site) return site.water_kind == "rivr" end',
                 'never "rivr" here (did you mean "river"?)'),
                ("suits = \"water_kind == 'ocean'\"", "it is one of lake, none, river, sea"),
                ('color = "#123456"', 'biome "b" can never appear'),
                ('where = {}, scatter = { rock = "forest" }', '"rock" (did you mean "rocks"?)')]:
            with self.subTest(keys=keys):
                lua = f'\n\nbiome "b" {{ worlds = {{ "plain" }}, {keys} }}'
                stderr = self.ecotone("check", *self.plain(lua)).stderr
                self.assertRegex(stderr.replace(warning, "@"), r"a\.lua:2[:\d]* warning: .*@")

    def test_errors(self):
        for keys, cure in [("where = { height = 5 }", "{min: ..., max: ...}"),
                           ("where = { water_kind = { min = 1 } }", "a list of names"),
                           ('suits = "height != 3"', "~="),
                           ('suits = "height > 3 && x > 1"', '"and"'),
                           ('suits = "height >\u00a03"', "no-break space"),
                           ("trees = { density = 3 }", 'needs "species"')]:
            with self.subTest(keys=keys):
                lua = f'biome "b" {{ worlds = {{ "plain" }}, {keys} }}'
                self.assert_error(("check", *self.plain(lua)), "a.lua:1", cure)

    def test_a_failing_function_is_named_by_its_key(self):
        lua = """biome "dome" { worlds = { "plain" }, where = {},
                   relief = function(site) return math.sqrt(100 - site.x) end }"""
        stderr = self.ecotone("generate", *self.plain(lua), "--pixels", 8, status=1).stderr
        self.assertRegex(stderr, r"a\.lua:2.*NaN")
        self.assertIn('in biomes.dome.relief, called by stage "biomes"', stderr)

    def test_a_relief_beyond_a_float_is_blamed_on_its_biome(self):
        lua = 'biome "spire" { worlds = { "plain" }, where = {}, relief = "1e300" }'
        self.assert_error(("generate", *self.plain(lua), "--pixels", 8), "a.lua:1", "too large")

    def test_a_table_that_is_off_needs_nothing_else(self):
        lua = 'biome "b" { worlds = { "plain" }, where = {}, trees = { enabled = false } }'
        self.assertEqual(self.ecotone("check", *self.plain(lua)).stderr, "")

    def test_a_formula_reads_a_worlds_parameter(self):
        output = self.generate(*self.plain(), "--set", "lift=5", "--pixels", 2, "--export", "npy")
        self.assertEqual(output.layer("height").tolist(), [[5, 25], [5, 25]])

    def test_a_written_height_picture_comes_back_in_metres(self):
        written = self.generate(*self.plain(), "--pixels", 40, "--layers", "height",
                                "--export", "png,npy")
        mod = self.mod({"data/height.png": (written.folder / "height.png").read_bytes(),
                        "data/w.yaml": """
            worlds: {back: {size: 400, stages: [{use: heightmap, with: {file: height.png}}]}}
            """})
        read = self.generate("back", "--mod", mod, "--pixels", 40, "--export", "npy")
        numpy.testing.assert_allclose(read.layer("height"), written.layer("height"),
                                      atol=200 / 65535)

    def test_a_thin_biome_gets_its_trees_and_far_biomes_take_none(self):
        hedge = """biome "hedge" { worlds = { "wilds" }, priority = 10,
                     where = { water = { min = 0 } }, suits = "math.abs(x - 105.5) < 1",
                     trees = { density = 2000, species = { oak = { max_water_depth = 1e3 } } } }"""
        far = """for i = 1, 30 do
                   biome("far" .. i) { worlds = { "wilds" }, suits = "x > 1e6",
                                       trees = { density = 9, species = { oak = {} } } }
                 end"""
        outputs = [self.generate("wilds", "--mod", self.mod({"scripts/a.lua": lua}),
                                 "--export", "csv", "--area", "0,0,200,1000")
                   for lua in (hedge, hedge + "\n" + far)]
        trees = [(output.folder / "trees.csv").read_text() for output in outputs]
        self.assertAlmostEqual(trees[0].count(",hedge,"), 400, delta=40)
        self.assertEqual(trees[0], trees[1])
