"""What `check` says of Lua functions, without running them."""

import harness

WORLD = "worlds:\n  w:\n    area: [0, 0, 9, 9]\n    stages:\n      - {}\n"


class Check(harness.Case):
    def with_stage(self, stage, script=""):
        mod = self.mod({"data/w.yaml": WORLD.format(stage), "scripts/s.lua": script})
        return ["check", "w", "--mod", mod]

    def with_biome(self, keys):
        script = f'biome "odd" {{ worlds = {{ "frontier" }}, where = {{}},\n{keys} }}'
        return ["check", "frontier", "--mod", self.mod({"scripts/s.lua": script})]

    def test_every_shipped_function_compiles(self):
        for path in harness.REPOSITORY.glob("data/worlds/*.yaml"):
            self.assertNotIn("interpreted", self.ecotone("check", path.stem).stderr)

    def test_it_says_which_function_is_interpreted_and_why(self):
        notes = self.ecotone(*self.with_biome(
            "relief = function(site) return site.x % 2 end, suits = function(site)\n"
            "return site:noise('a', 99 + site.x % 2) end")).stderr
        self.assertEqual(notes.count("interpreted"), 1)
        self.assertRegex(notes, r"s.lua:3: note: .* interpreted, .* because the wavelength")

    def test_a_run_says_when_large_integers_keep_it_in_the_interpreter(self):
        for factor, notes in ((1274126177, 1), (127, 0)):
            words = self.with_stage("{use: formula, out: height, with: {lua: "
                                    f"'(math.floor(x) + 1) * 374761393 * {factor} % 1009'}}}}")
            done = self.ecotone("generate", *words[1:], "--pixels", "128", "-o", f"out{factor}")
            self.assertEqual(done.stderr.count("integers outgrow 52 bits"), notes)

    def test_a_function_that_never_returns(self):
        for key in ("suits", "relief"):
            for body in ("local high = site.x > 3", "if site.x > 3 then return end"):
                self.assert_error(self.with_biome(f"{key} = function(site)\n{body}\nend"),
                                  "s.lua:2: error: ", "never returns a value")
        self.ecotone(*self.with_biome("suits = function(site) if site.x > 3 then return 1 end end"))

    def test_a_misspelt_parameter_of_a_formula(self):
        stage = "{use: formula, out: height, with: {lua: 'x * params.scael'%s}}"
        self.assert_error(self.with_stage(stage % ", params: {scale: 2}"), "w.yaml:5:",
                          'unknown parameter "scael" (did you mean "scale"?)')
        self.assert_error(self.with_stage(stage % ""), "w.yaml:5:", "add it to the stage's params")

    def test_a_misspelt_parameter_in_a_helper_of_a_stage(self):
        script = ("local function rise(given) return given.stpe end\n"
                  'stage "s" { outputs = { "height" }, params = { step = { default = 1 } },\n'
                  "  run = function(site, params) return params.step + rise(params) end }")
        self.assert_error(self.with_stage("{use: s}", script), "s.lua:1: error: ",
                          'unknown parameter "stpe" (did you mean "step"?)')
