"""The world `cells`, and the stages and polygons that it is made of."""

import collections
import unittest

import numpy
from numpy.testing import assert_allclose, assert_array_equal

import harness
import meshes
import worlds

SIZE = 8192

# Rows by heat and columns by moisture, each with the limits that its bands stay below.
HEATS = numpy.float32([0.25, 0.5, 0.72])
MOISTURES = numpy.float32([0.28, 0.5, 0.72])
LOW = [["tundra", "tundra", "taiga", "taiga"], ["steppe", "grassland", "forest", "swamp"],
       ["savanna", "grassland", "forest", "jungle"], ["desert", "savanna", "jungle", "jungle"]]
HIGH = [["crags", "snow", "snow", "snow"], ["crags", "heath", "taiga", "taiga"],
        ["heath", "steppe", "woodland", "cloud_forest"],
        ["badlands", "badlands", "woodland", "cloud_forest"]]


def area(ring):
    """Above 0 if the ring is counter-clockwise in the file's axes."""
    return sum(a[0] * b[1] - b[0] * a[1] for a, b in zip(ring, ring[1:])) / 2


def sides(ring):
    return [(tuple(a[:2]), tuple(b[:2])) for a, b in zip(ring, ring[1:]) if a != b]


def centres(output):
    return worlds.centres(output.manifest["area"], *output.manifest["pixels"])


def inside(rings, x, z):
    """Whether each position is within an odd number of the rings."""
    odd = numpy.zeros(x.shape, bool)
    for (x0, z0), (x1, z1) in (side for ring in rings for side in sides(ring)):
        rows = (z0 > z[:, 0]) != (z1 > z[:, 0])
        if rows.any():
            odd[rows] ^= x[rows] < x0 + (z[rows] - z0) * (x1 - x0) / (z1 - z0)
    return odd


def distance_to(start, end, x, z):
    way = complex(*end) - complex(*start)
    offset = x + 1j * z - complex(*start)
    return abs(offset - numpy.clip((offset / way).real, 0, 1) * way)


class Cells:
    """cells.geojson, with the neighbours that its shared sides imply."""

    def __init__(self, output):
        features = output.json("cells.geojson")["features"]
        self.rings = [feature["geometry"]["coordinates"][0] for feature in features]
        self.values = [feature["properties"] for feature in features]
        self.owners = {side: cell for cell, ring in enumerate(self.rings) for side in sides(ring)}
        self.neighbours = [{self.owners.get(side[::-1]) for side in sides(ring)}
                           for ring in self.rings]
        self.outer = {cell for cell, beside in enumerate(self.neighbours) if None in beside}
        for beside in self.neighbours:
            beside.discard(None)

    def having(self, kind):
        return {cell for cell, values in enumerate(self.values) if values["water_kind"] == kind}

    def patches(self, cells):
        left = set(cells)
        while left:
            patch = [left.pop()]
            for cell in patch:
                patch += self.neighbours[cell] & left
                left -= self.neighbours[cell]
            yield set(patch)

    def expected_biome(self, cell):
        values = self.values[cell]
        elevation = numpy.float32(values["elevation"])
        if values["water"] > 0:
            return {"sea": "ocean", "lake": "lake"}[values["water_kind"]]
        if any(self.values[other]["biome"] == "ocean" for other in self.neighbours[cell]):
            return "cliffs" if elevation > 0.75 else "beach"
        row = (numpy.float32(values["heat"]) >= HEATS).sum()
        column = (numpy.float32(values["moisture"]) >= MOISTURES).sum()
        return (LOW if elevation < 0.5 else HIGH)[row][column]


class Case(harness.Case):
    def world(self, *arguments, count=1024, pixels=8, layers="height"):
        return self.generate("cells", "--set", f"count={count}", "--pixels", pixels,
                             "--export", "npy,geojson", "--layers", layers, *arguments)

    def assert_polygons(self, found):
        for outer, *holes in found:
            self.assertGreater(area(outer), 0)
            self.assertTrue(all(area(hole) < 0 for hole in holes))
            for ring in (outer, *holes):
                self.assertEqual(ring[0], ring[-1])


class Island(Case):
    def test_cells_tile_the_map_and_none_is_lost(self):
        for count in (100, 1024, 6000):
            output = self.world(count=count)
            cells = Cells(output)
            self.assertEqual(len(cells.rings), count)
            self.assert_polygons(output.polygons("cells"))
            self.assertAlmostEqual(sum(map(area, cells.rings)), SIZE * SIZE, delta=0.01)
            for start, end in cells.owners:
                if (end, start) not in cells.owners:
                    self.assertTrue(any(a == b and a in (0, SIZE) for a, b in zip(start, end)))

    def test_water_and_biomes(self):
        seen = set()
        for seed, count in [(1, 100), (2, 100), (3, 1024), (4, 2048), (5, 3000), (6, 3000)]:
            cells = Cells(self.world("--seed", seed, count=count))
            sea, lakes = cells.having("sea"), cells.having("lake")
            rim = cells.outer.union(*(cells.neighbours[i] for i in cells.outer))
            self.assertLessEqual(rim, sea)
            self.assertEqual([patch for patch in cells.patches(sea | lakes) if patch & sea], [sea])
            for patch in cells.patches(lakes):
                levels = [cells.values[i]["height"] + cells.values[i]["water"] for i in patch]
                banks = set().union(*(cells.neighbours[i] for i in patch)) - patch
                lowest = min(cells.values[i]["height"] for i in banks)
                assert_allclose(levels, lowest - 1, atol=1e-3)
            for cell, values in enumerate(cells.values):
                self.assertEqual(values["biome"], cells.expected_biome(cell))
                self.assertEqual(values["water"] > 0, values["water_kind"] != "none")
                self.assertTrue(all(0 <= values[axis] <= 1
                                    for axis in ("elevation", "moisture", "heat")))
                seen.add(values["biome"])
        self.assertEqual(seen, {"ocean", "lake", "beach", "cliffs"}.union(*LOW, *HIGH))

    def test_every_rule_at_its_boundary(self):
        def stripes(limits, position):
            """Lua for each limit and the floats on both sides of it, in narrow stripes."""
            values = [float(numpy.nextafter(limit, numpy.float32(toward)))
                      for limit in limits for toward in (0, limit, 1)]
            listed = ", ".join(map(repr, values))
            return f"({{{listed}}})[1 + math.floor({position}) % {len(values)}]"

        mod = self.mod({"data/limits.yaml": f"""
            patch:
              worlds:
                cells:
                  stages:
                    uplands: {{with: {{lua: "{stripes(numpy.float32([0.5, 0.75]), 'x')}"}}}}
                    climate: {{with: {{lua: "{stripes(HEATS, 'z')}"}}}}
                    damp: {{use: formula, with: {{lua: "{stripes(MOISTURES, 'x * 37')}"}}}}
            """})
        cells = Cells(self.world("--mod", mod, count=8000))
        by_elevation = collections.defaultdict(set)
        for cell, values in enumerate(cells.values):
            self.assertEqual(values["biome"], cells.expected_biome(cell))
            by_elevation[values["elevation"]].add(values["biome"])
        self.assertEqual(len(by_elevation), 6)
        self.assertEqual(by_elevation[0.49999997], {"ocean", "lake", "beach"}.union(*LOW))
        self.assertEqual(by_elevation[0.5], {"ocean", "lake", "beach"}.union(*HIGH))
        self.assertEqual(by_elevation[0.75] ^ by_elevation[0.75000006], {"beach", "cliffs"})

    def test_ponds_islets_and_on_some_seeds_a_lake(self):
        large = []
        for seed in range(1, 4 if harness.SANITIZERS else 9):
            output = self.generate("cells", "--seed", seed, "--set", "count=4000", "--pixels", 8,
                                   "--export", "geojson")
            *islets, island = sorted(area(rings[0]) for rings in output.polygons("coasts"))
            self.assertTrue(0.25 < island / SIZE**2 < 0.5)
            self.assertTrue(len(islets) >= 3 and islets[-1] < island / 30)
            *ponds, largest = sorted(area(rings[0]) for rings in output.polygons("lakes"))
            self.assertLess(ponds[-1], 5e5)
            large.append(largest > 8e5)
        self.assertEqual(set(large), {True, False})

    def test_layers_are_flat_over_each_polygon(self):
        names = ("elevation", "moisture", "heat", "height", "temperature", "rain")
        output = self.world(count=150, pixels=96, layers=",".join(names) + ",biome,color")
        cells = Cells(output)
        layers = {name: output.layer(name) for name in (*names, "color")}
        biomes = output.labels("biome")
        for ring, values in zip(cells.rings, cells.values):
            within = inside([ring], *centres(output))
            for name in names:
                self.assertEqual(set(layers[name][within]), {numpy.float32(values[name])})
            self.assertEqual(set(biomes[within]), {values["biome"]})
            self.assertEqual(len(numpy.unique(layers["color"][within], axis=0)), 1)

    def test_the_nearest_water(self):
        output = self.world("--seed", 3, pixels=200, layers="water,water_level,water_distance")
        cells = Cells(output)
        x, z = centres(output)
        distance, level = numpy.full(x.shape, 256.0), numpy.zeros(x.shape)
        for (start, end), cell in cells.owners.items():
            values = cells.values[cell]
            beyond = cells.values[cells.owners.get((end, start), cell)]
            if values["water"] > 0 and beyond["water"] == 0:
                found = distance_to(start, end, x, z)
                level[found < distance] = values["height"] + values["water"]
                distance = numpy.minimum(distance, found)
        dry = output.layer("water") == 0
        assert_allclose(output.layer("water_distance"), distance * dry, atol=0.002)
        assert_allclose(output.layer("water_level")[dry], level[dry], atol=0.002)

    def test_a_mod_claims_ground(self):
        mod = self.mod({"data/moor.yaml": """
            biomes:
              moor: {worlds: [cells], color: "#123456", priority: 10, where: {moisture: {min: 0.6}}}
            """})
        layers = "biome,color,moisture,water"
        before = self.world(pixels=128, layers=layers)
        after = self.world("--mod", mod, pixels=128, layers=layers)
        claimed = (after.layer("moisture") >= numpy.float32(0.6)) & (after.layer("water") == 0)
        self.assertGreater(claimed.sum(), 100)
        assert_array_equal(after.labels("biome"),
                           numpy.where(claimed, "moor", before.labels("biome")))
        assert_array_equal(after.layer("color"),
                           numpy.where(claimed[..., None], [18, 52, 86, 255],
                                       before.layer("color")))

    @unittest.skipIf(harness.SANITIZERS, "too slow under a sanitizer")
    def test_a_million(self):
        output = self.generate("cells", "--set", "count=1000000", "--pixels", 300,
                               "--export", "npy", "--layers", "biome,heat")
        biomes = output.labels("biome")
        self.assertTrue(0.3 < (biomes != "ocean").mean() < 0.5)
        self.assertGreater(len(numpy.unique(output.layer("heat"))), 80000)
        self.assertEqual(set(biomes[[0, -1]].flat) | set(biomes[:, [0, -1]].flat), {"ocean"})


class Range(harness.Case):
    def test_the_deepest_sea_is_within_the_height_range(self):
        for seed in (4, 9, 11, 12):
            output = self.generate("cells", "--seed", seed, "--pixels", 64, "--export", "npy")
            deepest = output.layer("height").min()
            self.assertTrue(output.manifest["height_range"][0] < deepest < -250)


class Views(Case):
    def test_outlines_lie_on_the_cells_sides(self):
        common = {"count": 100, "pixels": 512, "layers": "map"}
        plain, outlined = self.world(**common), self.world("--set", "outlines=true", **common)
        inked = (plain.layer("map") != outlined.layer("map")).any(axis=2)
        x, z, inked = (values[8:-8:4, 8:-8:4] for values in (*centres(plain), inked))
        near = numpy.min([distance_to(*side, x, z) for side in Cells(plain).owners], axis=0) / 16
        self.assertTrue(inked[near < 0.8].all())
        self.assertFalse(inked[near > 1.11].any())

    def test_each_round_of_lloyd_spreads_the_points(self):
        def dots(picture):
            """The pixels that have ink all round them, as no line's do."""
            dark = picture[..., 0] < 60
            around = [numpy.roll(dark, (i, j), (0, 1)) for i in (-1, 0, 1) for j in (-1, 0, 1)]
            return numpy.argwhere(numpy.logical_and.reduce(around)) @ [1j, 1]

        views = ("points", "triangles", "voronoi", "lloyd_1", "lloyd_2")
        output = self.generate("cells", "--set", "count=100", "--pixels", 512,
                               "--layers", ",".join(views))
        inks = {name: output.picture(name)[..., 0] < 200 for name in views}
        for name in ("triangles", "voronoi"):
            self.assertTrue(inks[name][inks["points"]].all())
            self.assertGreater(inks[name].sum(), 2 * inks["points"].sum())
        probes = (numpy.arange(0, 512, 16)[:, None] * 1j + numpy.arange(0, 512, 16)).reshape(-1, 1)
        gaps = [(abs(probes - dots(output.picture(name))).min(axis=1) ** 2).mean()
                for name in views[2:]]
        self.assertTrue(gaps[0] > 1.2 * gaps[1] > 1.25 * gaps[2], gaps)


class Mesh(Case):
    def test_level_tops_and_upright_walls_leave_no_gap(self):
        output = self.world("--plugins", self.plugin(meshes.DUMP), "--export", "dump,geojson,npy",
                            count=300, layers="biome")
        mesh = meshes.Mesh(output.folder)
        starts = numpy.column_stack([mesh.x, mesh.height, mesh.z])[mesh.corners]
        paired = mesh.twins != meshes.NONE
        faces = starts.reshape(-1, 3, 3)
        ends = numpy.roll(faces, -1, axis=1).reshape(-1, 3)
        normals = numpy.cross(faces[:, 1] - faces[:, 0], faces[:, 2] - faces[:, 0]) / 2
        level = (faces[:, :, 1] == faces[:, :1, 1]).all(axis=1)
        self.assertTrue((normals[level, 1] > 0).all() and (normals[~level, 1] == 0).all())
        assert_array_equal(starts[paired], ends[mesh.twins[paired]])
        upright = (starts[:, ::2] == ends[:, ::2]).all(axis=1)
        border = ((starts == ends) & numpy.isin(starts, (0, SIZE)))[:, ::2].any(axis=1)
        assert_array_equal(~paired, upright | border)
        cells = Cells(output)
        self.assertEqual(mesh.labels["biome"], output.manifest["labels"]["biome"])
        for name in mesh.labels["biome"]:
            assert_allclose(normals[mesh.biome == name, 1].sum(),
                            sum(area(ring) for ring, values in zip(cells.rings, cells.values)
                                if values["biome"] == name), rtol=1e-5)


# Rings about the middle: an islet within 100 m, a lake to 200 m, land to 400 m, and then sea.
RINGS = """
    worlds:
      rings:
        size: 1000
        sites: {grid: 50}
        stages:
          - name: away
            use: formula
            out: away
            with: {lua: "math.sqrt((x - 500) ^ 2 + (z - 500) ^ 2)"}
          - {name: ground, use: formula, out: height, with: {lua: "20 + x / 100"}}
          - name: depth
            use: formula
            out: depth
            with: {lua: "math.max(away - 400, 50 - math.abs(away - 150))"}
          - {name: hops, use: hops, with: {most: 9}}
          - {name: pools, use: pools, sites: {grid: 1000}, with: {bank: 2}}
          - {name: shores, use: shores}
          - {name: polygons, use: polygons, with: {layers: [hops]}}
    """


class OnGrids(Case):
    def rings(self, *arguments):
        return self.generate("rings", "--mod", self.mod({"data/rings.yaml": RINGS}), "--pixels", 50,
                             "--export", "npy,geojson", "--layers", "hops", *arguments)

    def test_shores_are_smooth_and_have_holes(self):
        output = self.rings()
        [[coast]], [[lake, islet]] = output.polygons("coasts"), output.polygons("lakes")
        self.assert_polygons([[coast], [lake, islet]])
        for ring, radius in ((coast, 400), (lake, 200), (islet, 100)):
            x, z, height = numpy.array(ring).T
            assert_allclose(numpy.hypot(x - 500, z - 500), radius, atol=0.8)
            assert_allclose(height, 0 if ring is coast else 20 + 2.995 - 2, atol=1e-4)

    def test_hops_and_squares(self):
        output = self.rings()
        edge = numpy.minimum(numpy.arange(50), numpy.arange(50)[::-1]).clip(0, 9)
        assert_array_equal(output.layer("hops"), numpy.minimum.outer(edge, edge))
        self.assertEqual([area(rings[0]) for rings in output.polygons("cells")], [400] * 2500)

    def test_land_that_meets_the_maps_edge(self):
        [[outer]] = self.rings("--set", "depth.lua=0").polygons("coasts")
        self.assertEqual(area(outer), 1000 * 1000)

    def test_an_area_gets_the_whole_of_each_polygon_around_it(self):
        output = self.rings("--area", "495,495,2,2")
        self.assertEqual([[len(rings) for rings in output.polygons(name)]
                          for name in ("coasts", "lakes", "cells")], [[1], [2], [1]])

    def test_the_shores_of_each_bounded_world(self):
        for world, least in (("cells", 1), ("planet", 0.97), ("island", 0.97), ("continent", 0.97)):
            with self.subTest(world=world):
                output = self.generate(world, "--pixels", 150, "--export", "npy,geojson",
                                       "--layers", "water_kind")
                kinds = output.labels("water_kind")
                for name, wanted in (("coasts", kinds != "sea"), ("lakes", kinds == "lake")):
                    found = output.polygons(name)
                    self.assert_polygons(found)
                    within = inside(sum(found, []), *centres(output))
                    agreed = (within & wanted).sum()
                    self.assertGreaterEqual(agreed, least * (within | wanted).sum())


OPEN_RING = """
#include <ecotone/plugin.h>

static bool run(eco_call *call, const void *state) {
    eco_shapes *ring = eco_call_emit(call, 0, 4, 1);
    for (uint32_t i = 0; ring && i < 4; i++) {
        ring->x[i] = i;
        ring->z[i] = i * i;
        ring->height[i] = 0;
        ring->first[1] = 4;
    }
    return ring;
}
static const eco_stage gap = {"gap", "Leaves a ring open", ECO_STAGE_REGION, .run = run,
                              .outputs = ECO_PORTS({"lakes", ECO_LINES, "Rings", ECO_RINGS})};
ECO_PLUGIN("gap", .stages = ECO_STAGES(&gap));
"""


class Mistakes(Case):
    def test_an_open_ring(self):
        mod = self.mod({"data/a.yaml": "patch: {worlds: {cells: {stages: {shores: {use: gap}}}}}"})
        self.assert_error(["generate", "cells", "--mod", mod, "--plugins", self.plugin(OPEN_RING),
                           "--export", "geojson"], '"lakes"', "end it where it starts")

    def check(self, stage, *fragments):
        mod = self.mod({"data/bad.yaml": f"""
            worlds:
              bad:
                size: 100
                sites: {{grid: 4}}
                stages:
                  - {{use: noise, out: temperature}}
                  - {{name: wet, use: noise, out: rain}}
                  - {{name: base, use: noise, out: height}}
                  - {stage}
            """})
        self.assert_error(["check", "bad", "--mod", mod], "bad.yaml:9:", *fragments)

    def test_messages(self):
        self.check("{use: table, with: {table: whittaker, when: rain > 0}}", 'needs a "default"')
        self.check("{use: table, with: {table: whittaker, default: desert}}", 'without "when"')
        self.check("{use: polygons, with: {layers: [rain, rain]}}", 'attribute "rain" already')
        self.check("{use: polygons, with: {layers: [rian]}}", 'did you mean "rain"')
        self.assert_error(["generate", "cells", "--set", "count=99"], "count", "100")
