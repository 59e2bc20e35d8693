"""What the end-to-end tests share. They drive the built command as a user would.

    class Flat(harness.Case):
        def test_height(self):
            mod = self.mod({"data/flat.yaml": FLAT})
            output = self.generate("flat", "--mod", mod, "--pixels", 8, "--export", "npy")
            self.assertEqual(output.layer("height").max(), 5)

To run one file, from this folder: /usr/bin/python3 -m unittest -v test_command
ECOTONE_BUILD names the build folder, if it is not the repository's build/.
"""

import io
import json
import os
import re
import resource
import subprocess
import tempfile
import textwrap
import unittest
from pathlib import Path

import numpy
from PIL import Image, ImageSequence

REPOSITORY = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("ECOTONE_BUILD", REPOSITORY / "build")).resolve()
COMMAND = BUILD / "bin" / "ecotone"
# Seconds after which a command counts as hung.
PATIENCE = 300
# Options that make the shipped worlds quick to simulate.
SMALL_CONTINENT = "--set=worlds.continent.sites.grid=128"
SMALL_REGIONS = [f"--set=worlds.endless.{setting}" for setting in [
    "sites.grid=48", "stages.coarse_uplift.sites.grid=24", "stages.coarse_shape.sites.grid=24",
    "stages.wind.sites.grid=8"]]


def build_setting(name):
    """The value of a CMake cache variable in the build under test."""
    cache = (BUILD / "CMakeCache.txt").read_text(encoding="utf-8")
    return re.search(rf"^{name}:\w+=(.*)$", cache, re.MULTILINE).group(1)


SANITIZERS = build_setting("ECOTONE_SANITIZE")
SANITIZER_FLAGS = [f"-fsanitize={SANITIZERS}"] if SANITIZERS else []


def seeds(usual):
    """The seeds that ECOTONE_TEST_SEEDS gives as FIRST-LAST, or else that `usual` does."""
    first, last = map(int, (os.environ.get("ECOTONE_TEST_SEEDS") or usual).split("-"))
    return range(first, last + 1)


def limit_files_to(size):
    """A `preexec_fn` that stands in for a full disk, which needs privileges to make."""
    return lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (size, size))


def saved(write):
    """The bytes that a function writes to the file that it is given."""
    buffer = io.BytesIO()
    write(buffer)
    return buffer.getvalue()


def public_data(name):
    """The path of a file of the public test data. Skips the test if the data is not at hand."""
    folder = os.environ.get("ECOTONE_TEST_DATA")
    if not folder:
        raise unittest.SkipTest(f"ECOTONE_TEST_DATA is unset, so there is no {name}")
    return Path(folder) / name


def snapshot(folder):
    """Everything under a folder, hidden or not: relative path -> bytes, or None for a folder."""
    return {
        str(path.relative_to(folder)): None if path.is_dir() else path.read_bytes()
        for path in Path(folder).rglob("*")
    }


def frames(path):
    """Each frame of a GIF, as its pixels and its milliseconds."""
    with Image.open(path) as image:
        return [(numpy.array(frame.convert("RGB")).astype(int), frame.info["duration"])
                for frame in ImageSequence.Iterator(image)]


class Output:
    """A folder that `generate` wrote."""

    def __init__(self, folder):
        self.folder = Path(folder)
        self.manifest = self.json("manifest.json")

    def json(self, name):
        return json.loads((self.folder / name).read_text(encoding="utf-8"))

    def layer(self, name):
        """The values in NAME.npy."""
        return numpy.load(self.folder / f"{name}.npy")

    def labels(self, name):
        """A layer of labels, as an array of their names."""
        return numpy.array(self.manifest["labels"][name])[self.layer(name)]

    def lines(self, name):
        """For each line in NAME.geojson, its rows of x, z and height, and its properties."""
        return [(numpy.array(feature["geometry"]["coordinates"]), feature["properties"])
                for feature in self.json(f"{name}.geojson")["features"]]

    def polygons(self, name):
        """For each polygon in NAME.geojson, its rings as lists."""
        return [feature["geometry"]["coordinates"]
                for feature in self.json(f"{name}.geojson")["features"]]

    def rivers(self):
        """Each river as its vertices and what it ends in."""
        return [(line, properties["ends"]) for line, properties in self.lines("rivers")]

    def picture(self, name="map"):
        """The pixels of NAME.png, as rows by columns by channels."""
        with Image.open(self.folder / f"{name}.png") as image:
            return numpy.array(image)


class Case(unittest.TestCase):
    """Each test has an empty folder, `self.folder`, in which the command runs."""

    def setUp(self):
        temporary = tempfile.TemporaryDirectory(prefix="ecotone test ")
        self.addCleanup(temporary.cleanup)
        self.folder = Path(temporary.name).resolve()

    def new_folder(self, prefix):
        return Path(tempfile.mkdtemp(prefix=prefix, dir=self.folder))

    def mod(self, files, name=None):
        """Writes a mod from a map of relative path to bytes or text, and returns its folder.

        Text is dedented and loses a leading line break, so that line 1 is its first visible line.
        """
        folder = self.folder / name if name else self.new_folder("mod-")
        for relative, content in files.items():
            if isinstance(content, str):
                content = textwrap.dedent(content).removeprefix("\n").encode()
            path = folder / relative
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(content)
        return folder

    def tool(self, *arguments, env=None, **options):
        """Runs another program, which must succeed, and returns what it printed.

        `env` adds to the environment; `options` go to subprocess.run.
        """
        result = subprocess.run([*map(str, arguments)], capture_output=True, timeout=PATIENCE,
                                env={**os.environ, **(env or {})},
                                **{"cwd": self.folder, **options})
        said = (result.stdout + result.stderr).decode(errors="replace")
        self.assertEqual(result.returncode, 0, f"{result.args}\n{said}")
        return result.stdout.decode()

    def plugin(self, source, name="plugin", flags=()):
        """Compiles C against the public headers, and returns a folder for --plugins."""
        folder = self.new_folder("plugins-")
        self.tool(build_setting("CMAKE_C_COMPILER"), "-std=c17", "-O1", "-ffp-contract=off",
                  "-shared", "-fPIC", "-fvisibility=hidden", "-Wall", "-Werror", *flags,
                  *SANITIZER_FLAGS, "-I", REPOSITORY / "core" / "include", "-x", "c", "-",
                  "-o", folder / f"{name}.so", "-L", BUILD / "lib", "-lecotone", "-lm",
                  input=source.encode())
        return folder

    def install(self):
        """Installs the build, moves the result, and returns where it now is."""
        first = self.new_folder("installed-")
        self.tool("cmake", "--install", BUILD, "--prefix", first)
        return first.rename(self.new_folder("moved-"))

    def start(self, *arguments, env=None, **options):
        """Starts the command. `env` adds to the environment; `options` go to Popen."""
        options = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE,
                   "stderr": subprocess.PIPE, "cwd": self.folder, **options}
        process = subprocess.Popen([COMMAND, *map(str, arguments)], encoding="utf-8",
                                   env={**os.environ, **(env or {})}, **options)
        self.addCleanup(process.wait)
        self.addCleanup(process.kill)
        return process

    def ecotone(self, *arguments, status=0, **options):
        """Runs the command, asserts its exit status, and returns its `stdout` and `stderr`."""
        process = self.start(*arguments, **options)
        stdout, stderr = process.communicate(timeout=PATIENCE)
        # A sanitizer exits with 1, as a reported mistake does.
        self.assertNotRegex(stderr or "", r"Sanitizer|: runtime error: ")
        self.assertEqual(process.returncode, status, f"{process.args}\n{stderr}")
        return subprocess.CompletedProcess(process.args, status, stdout, stderr)

    def ask(self, *arguments, **options):
        """Runs the command with --json, and returns what it printed, parsed."""
        return json.loads(self.ecotone(*arguments, "--json", **options).stdout)

    def generate(self, *arguments, **options):
        """Runs `generate` into a new folder, and returns its Output."""
        folder = self.new_folder("out-")
        self.ecotone("generate", *arguments, "-o", folder, **options)
        return Output(folder)

    def assert_banks_hold(self, output):
        """Asserts that no dry pixel is lower than the water beside it."""
        wet = output.labels("water_kind") != "none"
        self.assertTrue(numpy.array_equal(wet, output.layer("water") > 0))
        surface = numpy.where(wet, output.layer("water_level"), -numpy.inf)
        around = numpy.lib.stride_tricks.sliding_window_view(surface, (3, 3)).max(axis=(2, 3))
        overhang = (around - output.layer("height")[1:-1, 1:-1])[~wet[1:-1, 1:-1]]
        self.assertLess(overhang.max(initial=0), 0.03)

    def assert_rivers_behave(self, rivers, width, depth):
        """Asserts that each of `Output.rivers` only falls, and ends in what it says."""
        owners = {}
        for index, (line, _) in enumerate(rivers):
            for vertex in line[:-1].tolist():
                owners.setdefault(tuple(vertex), index)
        for index, (line, ends) in enumerate(rivers):
            self.assertLessEqual(numpy.diff(line[:, 2]).max(), 0)
            x, z, level = line[-1].tolist()
            if ends == "river":
                self.assertNotEqual(owners.get((x, z, level), index), index)
            elif ends == "edge":
                self.assertEqual(min(x, z, width - x, depth - z), 0)
            else:
                self.assertIn(ends, ["sea", "lake"])
                self.assertEqual(level == 0, ends == "sea")

    def assert_error(self, arguments, *fragments, status=1, **options):
        """Asserts that the command fails with one line that holds every fragment.

        Returns all of its error lines.
        """
        stderr = self.ecotone(*arguments, status=status, **options).stderr
        errors = [line for line in stderr.splitlines() if "error: " in line]
        self.assertTrue(any(all(fragment in line for fragment in fragments) for line in errors),
                        f"no error holds {fragments}:\n{stderr}")
        return errors
