"""`ecotone new`. test_docs.py builds its plugin against an installed package."""

import json

import harness

AWKWARD = "l'été \"à\" $(deux); #1"
SMALL = [harness.SMALL_CONTINENT, "--pixels", 96, "--export", "npy"]


class New(harness.Case):
    def test_the_mod_checks_clean_and_changes_the_continent(self):
        advice = self.ecotone("new", "mod", f"deep/{AWKWARD}").stdout.splitlines()[-1]
        words = self.tool("sh", "-c", f"printf '%s\\n' {advice}")
        self.assertEqual(words.splitlines(), ["ecotone", "generate", "--mod", f"deep/{AWKWARD}"])
        mod = self.folder / "deep" / AWKWARD
        self.assertEqual(self.ecotone("check", "--mod", mod).stderr, "")
        biomes = self.generate("--mod", mod, *SMALL).labels("biome")
        self.assertGreater((biomes == "heather").mean(), 0.02)

    def test_it_is_set_up_for_editors(self):
        files = self.ask("new", "mod", "m")["files"]
        made = harness.snapshot(self.folder / "m")
        self.assertEqual(sorted(files), sorted(name for name in made if made[name] is not None))
        (library,) = json.loads(made[".luarc.json"])["workspace.library"]
        self.assertEqual(made[library].decode(), self.ecotone("list", "--luals").stdout)
        (schema,) = json.loads(made[".vscode/settings.json"])["yaml.schemas"]
        self.assertEqual(made[schema.removeprefix("./")].decode(),
                         self.ecotone("list", "--schema").stdout)

    def test_the_plugin_builds_against_a_build_folder(self):
        self.ecotone("new", "plugin", "mes plugins d'été")
        project = self.folder / "mes plugins d'été"
        compiler = harness.build_setting("CMAKE_C_COMPILER")
        self.tool("cmake", "-B", "build", f"-DCMAKE_PREFIX_PATH={harness.BUILD}",
                  f"-DCMAKE_C_COMPILER={compiler}", "-G", harness.build_setting("CMAKE_GENERATOR"),
                  cwd=project)
        self.tool("cmake", "--build", "build", cwd=project)
        self.assertIn("-ffp-contract=off", (project / "build/compile_commands.json").read_text())
        self.assert_error(["check", "--mod", project], "terraces", "--plugins")
        height = self.generate("--plugins", project / "build", "--mod", project, *SMALL,
                               "--layers", "height@erosion").layer("height@erosion")
        self.assertEqual(set((height[height > 0] % 40).tolist()), {0})

    def test_nothing_is_overwritten_and_a_failure_leaves_nothing(self):
        mod = self.mod({"scripts/heather.lua": "-- mine", "notes.txt": "mine"})
        before = harness.snapshot(mod)
        self.assert_error(["new", "mod", mod], "heather.lua", "exists already")
        self.assert_error(["new", "mod", mod / "notes.txt"], "notes.txt", "Not a directory")
        self.assertEqual(harness.snapshot(mod), before)

    def test_wrong_usage(self):
        for arguments in [[], ["mod"], ["mod", ""], ["world", "w"]]:
            self.assert_error(["new", *arguments], "new mod DIR", status=2)
        self.assertEqual(harness.snapshot(self.folder), {})
