"""The command line: usage, `generate`, `check`, progress and signals."""

import os
import pty
import signal

import numpy

import harness
import small_world

# An export that says when its file is half written, and then works until it is cancelled.
ENDLESS_EXPORT = r"""
#include <ecotone/plugin.h>
#include <stdio.h>
#include <threads.h>

static bool run(eco_call *call, const void *state) {
    eco_file *file = eco_call_create(call, "deep/endless.txt");
    if (!file) {
        return false;
    }
    eco_file_print(file, "half");
    puts("writing");
    fflush(stdout);
    while (eco_call_progress(call, 0.5)) {
        thrd_sleep(&(struct timespec){.tv_nsec = 1000000}, NULL);
    }
    return false;
}
static const eco_stage endless = {
    .name = "endless", .help = "Never ends", .kind = ECO_STAGE_EXPORT, .run = run};
ECO_PLUGIN("endless", .stages = ECO_STAGES(&endless));
"""


class Usage(harness.Case):
    def test_help(self):
        self.assertRegex(self.ecotone("--help").stdout, r"(?s)generate .*check .*list .*--seed")
        text = self.ecotone("generate", "--help").stdout
        self.assertIn("Usage: ecotone generate [WORLD]", text)
        self.assertIn("--pixels N|NxM", text)
        self.assertEqual(self.ecotone("help", "generate").stdout, text)
        self.assertNotIn("--pixels", self.ecotone("check", "-h").stdout)

    def test_version_is_the_projects(self):
        version = harness.build_setting("CMAKE_PROJECT_VERSION")
        self.assertEqual(self.ecotone("--version").stdout, f"ecotone {version}\n")

    def test_wrong_usage_exits_with_2_and_writes_nothing(self):
        for line, message in [
            ("", "no command given"),
            ("genrate", 'unknown command "genrate" (did you mean "generate"?)'),
            ("generate --pixles 4", 'unknown option "--pixles" (did you mean "--pixels"?)'),
            ("check --pixels 4", '--pixels belongs after "ecotone generate"'),
            ("generate one two", 'unexpected argument "two"'),
            ("generate --seed", "--seed needs a value"),
            ("generate --seed --quiet", "--seed needs a value"),
            ("generate --output=", "--output needs a value"),
            ("generate --quiet=yes", "--quiet takes no value"),
            ("generate --set count", '--set must be KEY=VALUE, not "count"'),
            ("generate --layers height,,biome", "--layers must be names with commas"),
            ("list stages --markdown", "takes no KIND"),
        ]:
            with self.subTest(line):
                self.assert_error(line.split(), message, status=2)
        self.assertEqual(harness.snapshot(self.folder), {})

    def test_wrong_numbers(self):
        for option, values in {
            "--pixels": ["0", "-4", "4x", "x4", "4x0", "4x4x4", "1.5", "65537", "9" * 30],
            "--area": ["0,0,1", "0,0,1,1,1", "0,0,0,1", "0,0,1,-1", "0,nan,1,1", "0,0,1,1e999"],
            "--threads": ["0", "-1", "two", "2.5", "1025"],
        }.items():
            for value in values:
                with self.subTest(option=option, value=value):
                    self.assert_error(["generate", option, value], f"{option} must be",
                                      f'not "{value}"', status=2)

    def test_a_failed_write_to_standard_output_is_an_error(self):
        with open("/dev/full", "wb") as full:
            for command in ["--version", "list"]:
                self.assert_error([command], "cannot write to standard output: No space left",
                                  stdout=full)


class Generate(small_world.Case):
    def test_defaults(self):
        result = self.ecotone("generate", *self.hills)
        output = harness.Output(self.folder / "out/hills")
        self.assertEqual(output.picture().shape[:2], (1024, 2048))
        self.assertEqual(output.manifest["seed"], "1")
        self.assertEqual(output.manifest["area"], [0, 0, 2000, 1000])
        self.assertIn("hills, seed 1: 2000 x 1000 m at 2048 x 1024 pixels", result.stdout)
        self.assertIn("out/hills/map.png", result.stdout)
        self.assertEqual(result.stderr, "")

    def test_the_default_world_is_the_continent(self):
        output = self.generate("--pixels", 1, "--export", "npy", "--layers", "height@erosion",
                               "--set", "worlds.continent.sites.grid=32")
        self.assertEqual(output.manifest["world"], "continent")

    def test_pixels_are_the_longer_side_unless_both_are_given(self):
        for area, pixels, shape in [("0,0,300,100", "30", (10, 30)), ("0,0,100,300", "20", (20, 7)),
                                    ("0,0,1000,1", "8", (1, 8)), ("0,0,300,100", "5x9", (9, 5))]:
            output = self.generate(*self.quick, "--area", area, "--pixels", pixels)
            self.assertEqual(output.layer("height").shape, shape)

    def test_negative_numbers_are_values(self):
        output = self.generate(*self.quick, "--seed", "-7", "--area", "-40,-.5,40,2", "--pixels",
                               "4x1", "--set", "tilt.lua=x + z")
        self.assertEqual(output.manifest["seed"], "-7")
        self.assertEqual(output.layer("height").tolist(), [[-34.5, -24.5, -14.5, -4.5]])

    def test_the_seed_picks_the_world(self):
        first, again, other = (self.generate(*self.quick, *seed).layer("height")
                               for seed in (["--seed", "ash"], ["--seed=ash"], ["--seed", "elm"]))
        numpy.testing.assert_array_equal(first, again)
        self.assertFalse((first == other).any())

    def test_lists_add_up_without_repeats(self):
        output = self.generate(*self.quick, "--layers", "water,height", "--export", "npy")
        self.assertEqual(sorted(harness.snapshot(output.folder)),
                         ["height.npy", "manifest.json", "water.npy"])

    def test_quiet_and_json(self):
        self.assertEqual(self.ecotone("--quiet", "generate", *self.quick).stdout, "")
        result = self.ask("generate", *self.quick)
        self.assertTrue(result["ok"])
        self.assertEqual(result["folder"], "out/hills")
        self.assertEqual(result["manifest"], harness.Output(self.folder / "out/hills").manifest)


class Check(small_world.Case):
    def test_it_writes_nothing(self):
        before = harness.snapshot(self.folder)
        self.assertEqual(self.ecotone("check", *self.hills).stdout, "no mistakes in hills\n")
        self.assertEqual(self.ecotone("check").stdout, "no mistakes in any world\n")
        self.assertEqual(self.ecotone("check", "-q").stdout, "")
        self.assertEqual(harness.snapshot(self.folder), before)

    def test_without_a_world_it_wires_them_all(self):
        mods = [*self.hills[1:], *self.patched("{base: null}")]
        self.ecotone("check", "continent", *mods)
        self.assert_error(["check", *mods], "hills.yaml:", '"height"')
        self.assert_error(["check", *mods, "--set", "biomes.blend=20"], "hills.yaml:", '"height"')

    def test_without_a_world_settings_apply_to_the_continent(self):
        self.ecotone("check", *self.hills[1:], "--set", "biomes.blend=20")
        self.assert_error(["check", "--set", "biomes.blent=20"], 'did you mean "blend"')

    def test_json(self):
        self.assertEqual(self.ask("check"), {"ok": True, "messages": []})
        mod = self.mod({"data/a.yaml": "\n\nwolds: {}"})
        result = self.ask("check", "--mod", mod, status=1)
        self.assertFalse(result["ok"])
        [message] = result["messages"]
        self.assertIn('did you mean "worlds"', message.pop("text"))
        self.assertEqual(message, {"severity": "error", "file": str(mod / "data/a.yaml"), "line": 2,
                                   "column": 1})


class Progress(small_world.Case):
    def on_terminal(self, stream, *arguments):
        """What a terminal shows that has one of the command's streams."""
        terminal, device = pty.openpty()
        self.addCleanup(os.close, terminal)
        self.addCleanup(os.close, device)
        self.ecotone("generate", *self.quick, *arguments, **{stream: device})
        os.write(device, b"\0")
        shown = b""
        while not shown.endswith(b"\0"):
            shown += os.read(terminal, 4096)
        return shown[:-1].decode()

    def test_it_is_drawn_on_a_terminals_standard_error_and_wiped(self):
        self.assertRegex(self.on_terminal("stderr"), r"^(\r\[#* *\] +\d+% [^\r]+)+\r +\r$")

    def test_it_goes_nowhere_else(self):
        self.assertEqual(self.on_terminal("stderr", "--quiet"), "")
        self.assertNotIn("%", self.on_terminal("stdout"))
        self.assertEqual(self.ecotone("generate", *self.quick).stderr, "")


class Signals(small_world.Case):
    def setUp(self):
        super().setUp()
        self.plugins = self.plugin(ENDLESS_EXPORT)
        self.keep_earlier_output()

    def interrupt(self, numbers, ignored=None):
        """Sends signals in the middle of an export, and returns the one that ended the command."""
        def set_signals():
            for number in numbers:
                signal.signal(number, signal.SIG_IGN if number == ignored else signal.SIG_DFL)

        process = self.start("generate", *self.quick, "--export", "endless", "--plugins",
                             self.plugins, preexec_fn=set_signals)
        self.assertEqual(process.stdout.readline(), "writing\n")
        for number in numbers:
            process.send_signal(number)
        self.assertIn("cancelled", process.communicate(timeout=harness.PATIENCE)[1])
        return -process.returncode

    def test_each_leaves_earlier_output_whole(self):
        for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
            self.assertEqual(self.interrupt([number, number]), number)

    def test_nohup_is_respected(self):
        ended_by = self.interrupt([signal.SIGTERM, signal.SIGHUP], ignored=signal.SIGHUP)
        self.assertEqual(ended_by, signal.SIGTERM)
