"""The continent as real country: its share of land and lakes, its river network, and its rivers
from close by. Everything is measured here, from exported files.

ECOTONE_TEST_SEEDS=1-20 tries those seeds in place of the usual one, and prints their figures.
"""

import heapq
import os

import numpy

import harness
import worlds

SITES = 1024
SPACING = 16
CHANNEL_AREA = 1e5  # m²
STEPS = [(down, across) for down in (-1, 0, 1) for across in (-1, 0, 1) if down or across]


def descend(height, sea):
    """Each cell's steepest neighbour, or itself in the sea or a pit."""
    cells = numpy.arange(height.size).reshape(height.shape)
    receivers, steepest = cells.copy(), numpy.zeros_like(height)
    for down, across in STEPS:
        slope = (height - numpy.roll(height, (-down, -across), (0, 1))) / numpy.hypot(down, across)
        better = (slope > steepest) & ~sea
        receivers[better] = cells[better] + down * SITES + across
        steepest[better] = slope[better]
    return receivers.ravel()


def lowest_passes(height, basins):
    """For each basin, its lowest pass into each other one: (height, cell here, cell there)."""
    pairs = [(here, here + step) for step in (1, SITES - 1, SITES, SITES + 1)
             for here in numpy.nonzero(basins[:-step] != basins[step:])]
    here, there = numpy.concatenate(pairs + [pair[::-1] for pair in pairs], axis=1)
    levels = numpy.maximum(height[here], height[there])
    rising = numpy.argsort(levels, kind="stable")
    keys = (basins[here] * height.size + basins[there])[rising]
    lowest = rising[numpy.unique(keys, return_index=True)[1]]
    passes = {}
    for basin, *found in zip(*(values[lowest].tolist()
                               for values in (basins[here], levels, here, there))):
        passes.setdefault(basin, []).append(found)
    return passes


def drain(height, sea):
    """D8 receivers. A priority flood from the sea sends each pit straight to its lowest pass."""
    receivers = descend(height, sea)
    pits = receivers
    for _ in range(12):
        pits = pits[pits]
    basins = numpy.where(sea.ravel()[pits], 0, pits)
    passes = lowest_passes(height.ravel(), basins)
    queue = sorted(passes.pop(0))
    while queue:
        _, here, there = heapq.heappop(queue)
        if basins[there] in passes:
            receivers[basins[there]] = here
            for found in passes.pop(basins[there]):
                heapq.heappush(queue, found)
    return receivers


def measure_network(height, sea):
    """Hack's exponent, fitted over all channel cells, and Strahler's weighted mean bifurcation
    ratio, over all streams down to the shortest on the coast."""
    receivers, land = drain(height, sea), ~sea.ravel()
    size = land.size
    rows, columns = numpy.divmod([numpy.arange(size), receivers], SITES)
    steps = SPACING * numpy.hypot(rows[0] - rows[1], columns[0] - columns[1])
    waiting = numpy.bincount(receivers[land], minlength=size)
    area, length = numpy.full(size, SPACING ** 2.0), numpy.zeros(size)
    front, channels = numpy.flatnonzero(land & (waiting == 0)), []
    while front.size:
        channels += front[area[front] >= CHANNEL_AREA].tolist()
        below = receivers[front]
        numpy.add.at(area, below, area[front])
        numpy.maximum.at(length, below, length[front] + steps[front])
        numpy.subtract.at(waiting, below, 1)
        front = numpy.unique(below[land[below] & (waiting[below] == 0)])
    hack = numpy.polyfit(numpy.log(area[channels]), numpy.log(length[channels]), 1)[0]

    inflows, starts = {}, []
    for cell in channels:
        orders = inflows.get(cell, [0, 0])
        order = max(orders)
        if orders.count(order) > 1:
            order += 1
            starts.append(order)
        inflows.setdefault(receivers[cell], []).append(order)
    counts = numpy.bincount(starts)[1:]
    return hack, numpy.average(counts[:-1] / counts[1:], weights=counts[:-1] + counts[1:])


def direction_bias(lines, stride):
    """The means of cos 4θ and cos 8θ, by length, over chords of `stride` vertices. Along the axes
    the first is 1 and along the diagonals -1; along both the second is 1."""
    chords = numpy.concatenate([line[stride:, :2] - line[:-stride, :2] for line in lines])
    angles = numpy.arctan2(*chords.T)
    return [numpy.average(numpy.cos(k * angles), weights=numpy.hypot(*chords.T)) for k in (4, 8)]


class Country(harness.Case):
    def test_each_seed_is_like_real_country(self):
        for seed in harness.seeds("1-1"):
            output = self.generate("--seed", seed, "--pixels", SITES, "--export", "npy,geojson",
                                   "--layers", "height,water_kind,rivers")
            rivers = output.rivers()
            figures = self.measure(output, [line for line, _ in rivers])
            if os.environ.get("ECOTONE_TEST_SEEDS"):
                print(seed, *(f"{name} {value:.3f}" for name, value, _, _ in figures), sep="  ")
            for name, value, least, most in figures:
                with self.subTest(seed=seed, figure=name):
                    self.assertTrue(least <= value <= most, value)
            with self.subTest(seed=seed):
                self.check_close_ups(seed, rivers)

    def measure(self, output, lines):
        """Each figure's name, its value, and the least and most that it may be."""
        kinds = output.labels("water_kind")
        sea = kinds == "sea"
        hack, bifurcation = measure_network(output.layer("height"), sea)
        bends, reaches = direction_bias(lines, 1), direction_bias(lines, 48)
        return [("land", 1 - sea.mean(), 0.35, 0.65),
                ("lakes", (kinds[~sea] == "lake").mean(), 0.003, 0.05),
                ("hack", hack, 0.5, 0.65), ("bifurcation", bifurcation, 3, 5.2),
                ("bends4", bends[0], -0.1, 0.1), ("bends8", bends[1], -0.1, 0.1),
                ("reaches4", reaches[0], -0.15, 0.15), ("reaches8", reaches[1], -0.1, 0.1)]

    def check_close_ups(self, seed, rivers):
        """Where the longest river of each kind ends."""
        # A river starts as a rill, which can run between the pixels.
        vertices = numpy.concatenate([line[100:] for line, _ in rivers])
        for kind in ("sea", "lake", "river"):
            mouth = max((line for line, ends in rivers if ends == kind), key=len)[-1]
            corner = numpy.floor(mouth[:2]) - 400
            output = self.generate("--seed", seed, "--area", "%d,%d,800,800" % tuple(corner),
                                   "--pixels", 800, "--export", "npy,csv", "--layers",
                                   "height,water,water_kind,water_level,trees")
            self.assertEqual(output.labels("water_kind")[400, 400], kind)
            self.assertAlmostEqual(output.layer("water_level")[400, 400], mouth[2],
                                   delta=0.3 if kind == "river" else 0.001)
            self.assert_banks_hold(output)
            self.assert_lines_lie_in_beds(output, vertices - [*corner, 0])
            self.assert_trees_are_dry(output, corner)

    def assert_lines_lie_in_beds(self, output, vertices):
        inside = vertices[((vertices[:, :2] >= 0) & (vertices[:, :2] < 800)).all(axis=1)]
        pixels = inside[:, 1].astype(int), inside[:, 0].astype(int)
        self.assertGreater((output.layer("water")[pixels] > 0).mean(), 0.99)
        # On a cascade, the nearest pixel can be well upstream.
        self.assertGreater((output.layer("height")[pixels] < inside[:, 2]).mean(), 0.98)

    def assert_trees_are_dry(self, output, corner):
        """No shipped tree asks for water. One is in it if all four pixels around it are."""
        trees = worlds.points(output)
        self.assertGreater(trees.size, 20)
        columns, rows = (numpy.clip(trees[axis] - start - 0.5, 0, 798).astype(int)
                         for axis, start in zip("xz", corner))
        depth = numpy.min([output.layer("water")[rows + k // 2, columns + k % 2]
                           for k in range(4)], axis=0)
        self.assertEqual(trees["species"][depth > 0].tolist(), [])
