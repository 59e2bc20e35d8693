"""What `cmake --install` gives, after it has been moved."""

import os
import shlex

import harness


class Installed(harness.Case):
    def test_it_is_whole_and_stands_alone(self):
        prefix = self.install()
        files = harness.snapshot(prefix)
        for name in ["include/ecotone/plugin.h", "share/doc/ecotone/docs/mods.md",
                     "share/man/man1/ecotone.1", "share/bash-completion/completions/ecotone",
                     "share/ecotone/ecotone.schema.json", "share/ecotone/ecotone.d.lua"]:
            self.assertTrue(files[name], name)
        self.assertEqual(list(prefix.glob("share/ecotone/scripts/*.sh")), [])
        # Debugging information names its sources.
        if harness.build_setting("CMAKE_BUILD_TYPE") == "Release":
            for tree in [harness.REPOSITORY, harness.BUILD]:
                path = bytes(tree) + b"/"
                self.assertEqual([name for name in files if path in (files[name] or b"")], [])

        (description,) = prefix.rglob("ecotone.pc")
        flags = shlex.split(self.tool("pkg-config", "--cflags", "ecotone",
                                      env={"PKG_CONFIG_PATH": description.parent}))
        self.assertIn("-ffp-contract=off", flags)
        self.assertEqual(os.path.normpath(flags[0]), f"-I{prefix}/include")

    def test_the_library_may_lie_in_any_usual_folder(self):
        prefix = self.install()
        folder = (prefix / harness.build_setting("CMAKE_INSTALL_LIBDIR")).rename(prefix / "held")
        for name in ["lib64", "lib/x86_64-linux-gnu"]:
            (prefix / name).parent.mkdir(exist_ok=True)
            folder = folder.rename(prefix / name)
            command = [prefix / "bin/ecotone", "list"]
            variables = {"LD_LIBRARY_PATH": folder}
            self.assertIn(f"{folder}/ecotone/fields.so",
                          self.tool(*command, "stages", "noise", env=variables))
            self.assertIn(f"{prefix}/share/ecotone/data/worlds/frontier.yaml",
                          self.tool(*command, "worlds", "frontier", env=variables))
