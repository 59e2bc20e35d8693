"""A mod that would take the machine, or reach outside itself, ends in a located error."""

import os
import resource
import unittest

import harness

NOISE = "{name: base, use: noise, out: height}"
BIOMES = "{use: biomes, with: {default: desert}}"


def capped(mebibytes=1024):
    """Options under which the command is killed if a guard fails."""
    def apply():
        resource.setrlimit(resource.RLIMIT_CPU, (60, 60))
        # Sanitizers reserve terabytes of addresses.
        if not harness.SANITIZERS:
            resource.setrlimit(resource.RLIMIT_AS, (mebibytes << 20, mebibytes << 20))
    return {"preexec_fn": apply}


def world(*stages, sites=16):
    """The world "w", whose stage n is on line 5 + n."""
    head = f"worlds:\n  w:\n    size: 1000\n    sites: {{grid: {sites}}}\n    stages:\n"
    return head + "".join(f"      - {stage}\n" for stage in stages)


def stage(body, before=""):
    """A mod whose world runs `body`, which is on line 3 of s.lua, at every site."""
    script = (f'{before}\nstage "s" {{ outputs = {{ "height" }}, run = function(site)\n{body}\n'
              "end }\n")
    return {"data/w.yaml": world("{use: s}").encode(), "scripts/s.lua": script.encode()}


class Case(harness.Case):
    def command(self, files, pixels=8):
        return ["generate", "w", "--mod", self.mod(files), "--pixels", pixels, "--threads", 2,
                "--export", "npy", "--layers", "height"]

    def refuses(self, files, *fragments, pixels=8):
        with self.subTest(fragments):
            errors = self.assert_error(self.command(files, pixels), *fragments, **capped())
            self.assertEqual(len(errors), 1, errors)
            self.assertFalse((self.folder / "out").exists())

    def refuses_script(self, script, *fragments):
        script = script if isinstance(script, bytes) else script.encode()
        self.refuses({"data/w.yaml": world(NOISE), "scripts/s.lua": script}, *fragments)


class Scripts(Case):
    def test_endless_loops(self):
        self.refuses_script("\nwhile true do pcall(function() while true do end end) end",
                            "s.lua:2: error: the script runs too long")
        for loop in ["while true do end return 1", "::again:: goto again return 1",
                     "while true do pcall(function() repeat until false end) end return 1",
                     "xpcall(error, function() while true do end end) return 1",
                     "local function f() return f() end return f()"]:
            self.refuses(stage(loop), "s.lua:3: error: the script runs too long", "at x = 62.5")

    def test_long_work_inside_the_library(self):
        self.refuses_script("local _ = ('a'):rep(60):find(('a*'):rep(30) .. 'b')",
                            "s.lua:1: error: this pattern could take too long")
        self.refuses_script("table.move({}, 1, 1 << 60, 2)", "s.lua:1: error: the script runs too")

    def test_many_scripts_each_within_its_own_limit(self):
        script = b"table.move({}, 1, 1 << 60, 2)"
        files = {f"scripts/{i:03}.lua": script for i in range(100)}
        errors = self.assert_error(self.command(files), "009.lua:1: error: the scripts up to this",
                                   "500000000 steps in all", **capped())
        self.assertEqual(len(errors), 11, errors)

    def test_a_function_just_within_its_limit_at_every_site(self):
        slow = "local n = 0 for i = 1, 300000 + site.x // 1000 do n = n + 1 end return n"
        self.refuses(stage(slow), "s.lua:2: error: the function is too slow", "10000 steps",
                     pixels=2048)

    def test_a_function_that_is_slow_at_a_few_sites_runs(self):
        slow = "local n = 0 for i = 1, site.x < 100 and 300000 or 1 do n = n + 1 end return n"
        height = self.generate(*self.command(stage(slow))[1:], **capped()).layer("height")
        self.assertEqual(height.tolist(), [[300000] + [1] * 7] * 8)

    def test_memory_hogs(self):
        hog = "local t, s = {}, ('x'):rep(1e6) while true do pcall(table.insert, t, s .. #t) end"
        self.refuses_script(hog, "s.lua:1: error: the script uses too much memory")
        self.refuses(stage("local s = 'x' while true do s = s .. s end return 1"),
                     "s.lua:3: error: a string is too long")
        self.refuses(stage("local t = {} table.move(t, 1, 1e9, 2) return 1"), "s.lua:3: error: ")

    def test_deep_nesting(self):
        self.refuses_script("\nlocal t = " + "{" * 100000 + "\n}\n",
                            "s.lua:2: error: the code is nested too deeply")
        self.refuses_script("local t = {} t.where = t\nbiome 'b' (t)", "s.lua:2: error: ", "nested")
        self.refuses(stage("local function f() return 1 + f() end return f()"), "s.lua:3: error: ")

    def test_nothing_outside_is_in_reach(self):
        for name, use in [("io", ".open('made', 'w')"), ("os", ".remove('made')"), ("load", "''"),
                          ("require", "'os'"), ("dofile", "'made'"), ("debug", ".sethook()")]:
            self.refuses_script(name + use, f's.lua:1: error: "{name}" is not available')
            self.refuses(stage(name + use), f's.lua:3: error: "{name}" is not available')
        self.refuses_script(b"\x1bLuaT\0\x19\x93", "s.lua:1: error: this is Lua bytecode")
        self.assertFalse((self.folder / "made").exists())

    def test_results_that_are_not_numbers(self):
        for result, what in [("0 / 0", "NaN"), ("site.x / 0", "infinity"), ("'12'", "a string"),
                             ("{}", "a table"), ("nil", "nothing")]:
            self.refuses(stage(f"return {result}"), "s.lua:2: error: ", f"returned {what}", "at x")
        self.refuses(stage("return 1e300"), "w.yaml:6:", '"s"')

    def test_functions_that_keep_state(self):
        for before, body in [("local n = 0", "n = n + 1 return n"),
                             ("n = 0", "n = n + 1 return n"),
                             ("local t = {}", "table.insert(t, 1) return #t"),
                             ("local t = {{}}", "pcall(next, t) t[#t][site.x] = 1 return 1")]:
            self.refuses(stage(body, before), "s.lua:3: error: ", "must be pure")

    def test_a_change_of_state_that_is_caught_has_no_effect(self):
        files = stage("pcall(table.insert, t, 1) return #t", "local t = { 1, 2 }")
        height = self.generate(*self.command(files)[1:], **capped()).layer("height")
        self.assertEqual(set(height.flat), {2})


class Files(Case):
    def refuses_yaml(self, text, *fragments):
        self.refuses({"data/w.yaml": world(NOISE), "data/a.yaml": text.encode()}, *fragments)

    def test_deep_nesting(self):
        self.refuses_yaml("biomes: " + "[" * 1000000, "a.yaml:1:", "64")

    def test_aliases(self):
        lines = [f"a{i}: &a{i} [{', '.join([f'*a{i - 1}'] * 9)}]\n" for i in range(1, 30)]
        self.refuses_yaml("a0: &a0 x\n" + "".join(lines), "a.yaml:8:", "aliases")
        self.refuses_yaml("biomes: &all {bog: *all}", "a.yaml:1:", "alias")

    def test_a_huge_file(self):
        self.refuses_yaml("#" * (17 << 20), "a.yaml", "16 MiB")

    def test_paths_and_links_that_leave_the_mod(self):
        outside = self.mod({"grid.asc": "ncols 1\nnrows 1\n7\n", "b.yaml": "biomes: {}"}, "outside")
        for path in ["../../outside/grid.asc", outside / "grid.asc", "link.asc", "far/grid.asc"]:
            command = self.command(
                {"data/w.yaml": world(f"{{use: heightmap, with: {{file: '{path}'}}}}")})
            (command[3] / "data/link.asc").symlink_to(outside / "grid.asc")
            (command[3] / "data/far").symlink_to(outside)
            self.assert_error(command, "w.yaml:6:", "mod", **capped())
        command = self.command({"data/w.yaml": world(NOISE)})
        (command[3] / "data/b.yaml").symlink_to(outside / "b.yaml")
        self.assert_error(command, "b.yaml", "mod", **capped())

    def test_a_pipe_is_not_waited_for(self):
        command = self.command({"data/w.yaml": world("{use: heightmap, with: {file: pipe.asc}}")})
        os.mkfifo(command[3] / "data/pipe.asc")
        self.assert_error(command, "w.yaml:6:", "pipe.asc", **capped())


class Pipelines(Case):
    def refuses_world(self, stages, *fragments, **options):
        self.refuses({"data/w.yaml": world(NOISE, *stages, **options)}, *fragments)

    def test_chains_that_multiply_their_work(self):
        slopes = [f"{{name: s{i}, use: slope, out: height}}" for i in range(20)]
        self.refuses_world(slopes, "w.yaml:15:", '"s8"', "evaluations", '"resample"')
        self.refuses_world([f"{{name: g{i}, use: gullies}}" for i in range(40)], "evaluations")
        biome = "biomes: {w/hill: {where: {height: {min: 0}}, relief: '1'}}\n"
        blends = [f"{{name: b{i}, use: biomes, with: {{default: desert}}}}" for i in range(9)]
        self.refuses({"data/w.yaml": world(NOISE, *blends) + biome}, "w.yaml:10:", "evaluations")

    def test_chains_that_add_up_their_margins(self):
        shades = [f"{{name: s{i}, use: shade, out: color}}" for i in range(300)]
        self.refuses_world([BIOMES, *shades], "w.yaml:264:", "a margin of 257 pixels")

    def test_the_continent_has_room_for_a_second_blend(self):
        patch = "patch: {worlds: {continent: {stages: {again: {use: biomes, after: biomes}}}}}"
        self.ecotone("check", "continent", "--mod", self.mod({"data/patch.yaml": patch}))

    def test_resampling_breaks_such_a_chain(self):
        stages = [f"{{name: s{i}, use: {use}, in: height, out: height}}"
                  for i, use in enumerate(["slope", "slope", "resample"] * 10)]
        self.ecotone(*self.command({"data/w.yaml": world(NOISE, *stages)}), **capped())

    def test_layers_that_share_their_inputs_are_counted_once(self):
        stages = [f"{{name: {name}{i}, use: formula, out: {name}, with: {{lua: (height + b) / 2}}}}"
                  for i in range(100) for name in ["b", "height"]]
        text = world(NOISE, "{name: other, use: noise, out: b}", *stages)
        self.ecotone(*self.command({"data/w.yaml": text}), **capped())

    def test_too_many_stages(self):
        self.refuses_world([BIOMES, *(f"{{name: s{i}, use: scatter}}" for i in range(3000))],
                           "w.yaml:", "1000")

    def test_clearances(self):
        def scatter(i, density, metres):
            clear = f", keep_clear: {{p{i - 1}: {metres}}}" if i else ""
            table = f"{{density: {density}, min_spacing: 0, species: {{oak: {{}}}}}}"
            return f"{{name: s{i}, use: scatter, out: p{i}, with: {{default: {table}{clear}}}}}"
        self.refuses_world([BIOMES, scatter(0, 1, 0), scatter(1, 1, 1e9)], "w.yaml:9:", "1000")
        self.refuses_world([BIOMES, scatter(0, 50000, 0), scatter(1, 1, 1000)], "w.yaml:9:",
                           'more than 1000000 points of "p0"')
        self.refuses_world([BIOMES, *(scatter(i, 1, 1000) for i in range(12))], "w.yaml:19:",
                           "11000 m away")

    def test_a_blend_far_finer_than_the_pixels_costs_no_more_than_they_do(self):
        text = world(NOISE, "{use: biomes, with: {default: desert, blend: 0.005}}")
        self.ecotone(*self.command({"data/w.yaml": text}, 128), "--layers", "color", **capped())


@unittest.skipIf(harness.SANITIZERS, "a sanitizer cannot run under a cap on memory")
class Memory(Case):
    def test_sites_that_cannot_fit_are_refused_before_they_are_made(self):
        for arguments in [["continent", "--set", "worlds.continent.sites.grid=16384"],
                          ["island", "--set", "count=20000000"]]:
            self.assert_error(["generate", *arguments], f"{arguments[0]}.yaml:",
                              "there are 1024 MiB of memory: use fewer sites", **capped())

    def test_running_out_at_any_point_is_an_error(self):
        outcomes = set()
        for name, setting in [("continent", harness.SMALL_CONTINENT),
                              ("island", "--set=count=5000")]:
            for mebibytes in [*range(14, 50, 3), 500]:
                process = self.start("generate", name, setting, "--pixels", 256,
                                     "--area", "0,0,900,900", "--threads", 1,
                                     "--export", "png,npy,csv", **capped(mebibytes))
                stderr = process.communicate(timeout=harness.PATIENCE)[1]
                self.assertIn(process.returncode, [0, 1], f"{mebibytes} MiB: {stderr}")
                self.assertEqual(process.returncode, "error: " in stderr, stderr)
                outcomes.add(process.returncode)
        self.assertEqual(outcomes, {0, 1})
