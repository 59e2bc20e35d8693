"""Small worlds built for one rule each, and ways to measure what they generate."""

import json
import subprocess

import numpy

import harness


def formula(layer, lua):
    """The stage that writes an expression to a layer."""
    return {"name": layer, "use": "formula", "out": layer, "with": {"lua": str(lua)}}


def formulas(**layers):
    return [formula(layer, lua) for layer, lua in layers.items()]


def beside(value, direction):
    """The next float32 above (1) or below (-1) the one that `value` rounds to."""
    return float(numpy.nextafter(numpy.float32(value), numpy.float32(direction * numpy.inf)))


def strips(values, axis="x"):
    """An expression that gives each value for 100 m along an axis."""
    return "".join(f"{axis} < {100 * (i + 1)} and {value!r} or "
                   for i, value in enumerate(values)) + "0"


def centres(area, columns, rows=None):
    """The x and the z of each pixel, as arrays of rows by columns."""
    rows = rows or columns
    return numpy.meshgrid(area[0] + (numpy.arange(columns) + 0.5) * area[2] / columns,
                          area[1] + (numpy.arange(rows) + 0.5) * area[3] / rows)


def greys(gradient, values):
    """What a gradient, as a mod writes it, gives as numbers."""
    places = [at for at, _ in gradient["keys"]]
    keys = numpy.array([numpy.dot(list(bytes.fromhex(key[1:])), [0.299, 0.587, 0.114]) / 255
                        if isinstance(key, str) else key for _, key in gradient["keys"]])
    if gradient.get("mode") == "stepped":
        return keys[numpy.maximum(numpy.searchsorted(places, values, "right") - 1, 0)]
    return numpy.interp(values, places, keys)


def points(output, layer="trees"):
    """The rows of a CSV file, as an array with a field for each column."""
    header, *lines = (output.folder / f"{layer}.csv").read_text(encoding="utf-8").splitlines()
    types = {"x": "f8", "z": "f8", "species": "U16", "biome": "U16", "cause": "U16"}
    dtype = [(name, types.get(name, "f4")) for name in header.split(",")]
    if not lines:
        return numpy.empty(0, dtype)
    return numpy.loadtxt(lines, dtype, delimiter=",", ndmin=1)


def positions(rows):
    """Each as x + iz, so that NumPy can compare and subtract them whole."""
    return rows["x"] + 1j * rows["z"]


def close_pairs(places, reach):
    """The two indices and the distance of every pair of `positions` that is closer than `reach`."""
    order = numpy.argsort(places.real)
    places = places[order]
    found = [(order[:0], order[:0], numpy.empty(0))]
    for step in range(1, len(places)):
        gaps = places[step:] - places[:-step]
        if gaps.real.min() >= reach:
            break
        near = numpy.flatnonzero(gaps.real ** 2 + gaps.imag ** 2 < reach ** 2)
        found.append((order[near], order[near + step], abs(gaps[near])))
    return [numpy.concatenate(column) for column in zip(*found)]


def distances_to(places, others):
    """From each of `places` to the nearest of `others`."""
    return numpy.array([abs(others - place).min() for place in places])


def probe(world, layer, places, seed=1, mods=(), dtype="f4"):
    """A layer's values at `positions`, sampled through the C API."""
    result = subprocess.run(
        [harness.BUILD / "tests" / "probe", world, str(seed), layer, *mods],
        input=places.real.tobytes() + places.imag.tobytes(), stdout=subprocess.PIPE, check=True,
        timeout=harness.PATIENCE)
    return numpy.frombuffer(result.stdout, dtype)


class Case(harness.Case):
    def world(self, stages, lua="", bounds=None, **definitions):
        """A mod with the world "test", further definitions by kind, and a script."""
        world = {**(bounds or {"area": [0, 0, 1000, 1000]}), "stages": stages}
        definitions["worlds"] = {"test": world, **definitions.get("worlds", {})}
        return self.mod({"data/test.yaml": json.dumps(definitions), "scripts/test.lua": lua})

    def sample(self, mod, layers, area=(0, 0, 1000, 1000), pixels=32, more=(), world="test",
               export="npy"):
        """Generates layers, which are named with commas between."""
        return self.generate(world, "--mod", mod, "--area", ",".join(map(str, area)), "--pixels",
                             pixels, "--export", export, *(["--layers", layers] if layers else []),
                             *more)

    def sample_strips(self, mod, layers, columns, rows=1, **options):
        """Generates one pixel for each of the `strips`."""
        return self.sample(mod, layers, (0, 0, 100 * columns, 100 * rows), f"{columns}x{rows}",
                           **options)

    def assert_mistake(self, yaml, line, *fragments):
        """Asserts that `check` finds one mistake in a file, on that line."""
        mod = self.mod({"data/wrong.yaml": yaml})
        errors = self.assert_error(["check", "--mod", mod], f"wrong.yaml:{line}:", *fragments)
        self.assertEqual(len(errors), 1, errors)
