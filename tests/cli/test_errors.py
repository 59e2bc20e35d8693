"""Each failure names its cause, exits with 1, and leaves earlier output exactly as it was."""

import harness
import small_world

WRONG_ABI = """
#include <ecotone/plugin.h>
ECO_API const eco_plugin ecotone_plugin;
const eco_plugin ecotone_plugin = {9999, sizeof(eco_plugin), "future"};
"""


class Failures(small_world.Case):
    def setUp(self):
        super().setUp()
        self.keep_earlier_output()

    def assert_fails(self, arguments, *fragments, **options):
        errors = self.assert_error(["generate", *self.quick, *arguments], *fragments, **options)
        self.assertEqual(len(errors), 1, errors)

    def test_a_misspelt_key(self):
        self.assert_fails(self.patched("{base: {with: {octavs: 2}}}"), "patch.yaml:4:30: error: ",
                          '"octavs"', '(did you mean "octaves"?)')

    def test_an_unknown_stage(self):
        self.assert_fails(self.patched("{base: {use: nosie}}"), "patch.yaml:4:28: error: ",
                          'stage "nosie"', '(did you mean "noise"?)')

    def test_a_layer_that_nothing_writes(self):
        self.assert_fails(self.patched("{tilt: {with: {lua: hieght + 1}}}"), "patch.yaml:4:",
                          '"hieght"', '(did you mean "height"?)')
        self.assert_fails(self.patched("{sea: {in: {height: depth}}}"), "patch.yaml:4:", '"depth"')

    def test_lua_that_does_not_parse(self):
        mod = self.mod({"scripts/bog.lua": 'biome "bog" {\n  color = = 1,\n}\n'})
        self.assert_fails(["--mod", mod], "bog.lua:2:", "unexpected symbol")

    def test_lua_that_fails_as_it_loads(self):
        mod = self.mod({"scripts/bog.lua": "local depth\nlocal twice = depth * 2\n"})
        self.assert_fails(["--mod", mod], "bog.lua:2:", "arithmetic on a nil value")

    def test_lua_that_fails_while_generating(self):
        patch = self.patched("""{tilt: {with: {lua: "x < 1900 and 1 or error('too far')"}}}""")
        self.assert_fails(patch, "patch.yaml:4:", "too far", "1937.5")

    def test_a_plugin_of_another_abi(self):
        self.assert_fails(["--plugins", self.plugin(WRONG_ABI, "future")], "future.so", "9999")

    def test_a_full_disk(self):
        self.assert_fails(["--pixels", 256], "height.npy", "File too large",
                          preexec_fn=harness.limit_files_to(20000))

    def test_a_disk_that_fills_after_the_first_file(self):
        self.assert_fails(["--pixels", 1], "manifest.json", "File too large",
                          preexec_fn=harness.limit_files_to(140))

    def test_a_failure_leaves_no_new_folder(self):
        self.assert_fails(["-o", "out/new/deep"], "File too large",
                          preexec_fn=harness.limit_files_to(10))

    def test_unknown_names_on_the_command_line(self):
        self.assert_fails(["--export", "pgn"], '"pgn"', '(did you mean "png"?)')
        self.assert_fails(["--layers", "watr"], '"watr"', '(did you mean "water"?)')
        self.assert_fails(["--set", "bsae.octaves=2"], '"bsae"', '(did you mean "base"?)')
        self.assert_fails(["--mod", "nowhere"], "nowhere", "No such file")
        self.assert_fails(["--plugins", "nowhere"], "nowhere", "No such file")
        self.assert_error(["generate", "hils", *self.hills[1:]], '(did you mean "hills"?)')

    def test_requests_past_the_limits(self):
        self.assert_fails(["--pixels", "65536x65536"], "pixels")
        self.assert_fails(["--area", "2e10,0,1,1"], "origin")

    def test_an_output_folder_that_is_a_file(self):
        self.assert_fails(["-o", "out/hills/notes.txt"], "notes.txt", "Not a directory")

    def test_three_mistakes_in_two_files_give_three_messages(self):
        mod = self.mod({
            "data/a.yaml": """
                worlds:
                  other:
                    area: [0, 0, 10, 10]
                    stages:
                      - {name: base, use: noise, out: height, with: {wavelength: -5}}
                      - {name: sea, use: see}
                """,
            "scripts/b.lua": """
                biome "bog" {
                  color = "#4f6b4a",
                  priorty = 10,
                }
                """})
        for command in (["check"], ["generate", *self.quick]):
            errors = self.assert_error([*command, "--mod", mod], "a.yaml:5:", "wavelength")
            self.assertEqual(len(errors), 3, errors)
            self.assertRegex("\n".join(errors), r'a\.yaml:6:.*did you mean "sea"')
            self.assertRegex("\n".join(errors), r'b\.lua:\d+:.*did you mean "priority"')


class ForeignFiles(small_world.Case):
    def setUp(self):
        super().setUp()
        self.output = self.folder / "out/hills"
        self.output.mkdir(parents=True)

    def test_they_outlast_every_run(self):
        (self.output / "notes.txt").write_text("mine")
        self.ecotone("generate", *self.quick)
        self.ecotone("generate", *self.quick, "--layers", "water")
        self.assertEqual(sorted(harness.snapshot(self.output)),
                         ["height.npy", "manifest.json", "notes.txt", "water.npy"])
        self.assertEqual((self.output / "notes.txt").read_text(), "mine")

    def test_one_in_the_way_is_an_error(self):
        for name in ["height.npy", "manifest.json"]:
            (self.output / name).write_bytes(b"{}")
            self.assert_error(["generate", *self.quick], name)
            self.assertEqual(harness.snapshot(self.output), {name: b"{}"})
            (self.output / name).unlink()

    def test_a_link_in_the_way_is_not_followed(self):
        (self.output / "height.npy").symlink_to(self.folder / "elsewhere")
        self.assert_error(["generate", *self.quick], "height.npy")
        self.assertTrue((self.output / "height.npy").is_symlink())
        self.assertFalse((self.folder / "elsewhere").exists())
