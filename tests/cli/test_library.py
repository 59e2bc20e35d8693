"""The libraries as a game links them: what they import, and that the static one is the same."""

import json
import re
import shutil
import subprocess

import harness

LIBRARIES = harness.BUILD / "lib"
FORMATS = ["png", "npy", "csv", "geojson", "glb"]


class Libraries(harness.Case):
    def symbols(self, *words):
        """(type, name) for each symbol that nm lists."""
        return re.findall(r"^[0-9a-f ]+ (\w) ([^@\n]+)", self.tool("nm", *words), re.M)

    def export(self, program, content=""):
        folder = self.new_folder("out-")
        result = subprocess.run([program, content, "continent", folder, *FORMATS],
                                capture_output=True, encoding="utf-8", timeout=harness.PATIENCE)
        files = harness.snapshot(folder)
        if result.returncode == 0:
            # The fingerprint covers the bytes of plugins' files, which a static program has not.
            manifest = json.loads(files["manifest.json"])
            files["manifest.json"] = {**manifest, "timings": None, "fingerprint": None}
        return files, result.stderr

    def test_a_static_program_writes_the_same_bytes_wherever_it_stands(self):
        expected, _ = self.export(harness.BUILD / "tests/exporter")
        self.assertLessEqual({"map.png", "height.npy", "trees.csv", "world.glb"}, set(expected))
        static = harness.BUILD / "tests/exporter_static"
        self.assertEqual(self.export(static), (expected, ""))

        moved = shutil.copy(static, self.new_folder("game-"))
        self.assertRegex(self.export(moved)[1], "cannot find the shipped worlds.*content")
        for name in ["data", "scripts"]:
            shutil.copytree(harness.REPOSITORY / name, self.folder / "assets" / name)
        self.assertEqual(self.export(moved, self.folder / "assets"), (expected, ""))
        self.assertRegex(self.export(moved, self.folder)[1], "cannot find the shipped worlds")

    def test_the_static_library_loads_no_code_and_keeps_to_its_prefix(self):
        listed = self.symbols(LIBRARIES / "libecotone_static.a")
        self.assertEqual([name for _, name in listed if re.match("dl[a-z]+$", name)], [])
        self.assertEqual([name for kind, name in listed
                          if kind in "TDRBC" and not re.match("eco_|__odr_asan", name)], [])

    def test_nothing_exits_or_prints(self):
        banned = re.compile(r"(__)?(_?exit|_Exit|quick_exit|abort|assert_fail|v?printf|puts|"
                            r"putchar|perror|stdout|stderr|setlocale|signal|sigaction)(_chk)?$")
        for library in [*LIBRARIES.glob("*.so"), *LIBRARIES.glob("ecotone/*.so")]:
            imported = [name for _, name in self.symbols("-D", "--undefined-only", library)]
            self.assertIn("__cxa_finalize", imported)
            self.assertEqual(list(filter(banned.match, imported)), [], library)

    def test_the_only_variable_is_the_vector_width(self):
        if harness.SANITIZERS:
            self.skipTest("sanitizers add variables of their own")
        listing = self.tool("nm", "-A", "--format=sysv", LIBRARIES / "libecotone_static.a")
        # gcc puts even a constant compound literal that holds a pointer among the variables.
        variables = re.findall(r":([\w.]+):(?!__compound_literal)[\w.]+ *\|.*\|\.t?(?:data|bss)"
                               r"(?!\.rel\.ro)\S*$", listing, re.M)
        # stb's header brings settings that nothing changes, and its hooks need a thread's own.
        self.assertEqual([file for file in variables if file != "encode_colors.c.o"],
                         ["levels.c.o"])
