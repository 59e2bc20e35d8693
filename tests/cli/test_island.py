"""The island against its published rules, worked out again in NumPy, and the stages under it."""

import heapq
import re

import numpy
from PIL import Image

import harness
from harness import saved
from meshes import DUMP, NONE, Mesh

BIOMES = {"deep_ocean", "shallow_ocean", "beach", "desert", "grassland", "forest", "tundra",
          "taiga", "snow"}


def biome_of(elevation, moisture):
    e, m, limit = elevation, moisture, numpy.float32
    low, high = e < limit(0.3), e < limit(0.6)
    rules = [(e < -0.5, "deep_ocean"), (e < 0, "shallow_ocean"), (e < limit(0.01), "beach"),
             (low & (m < limit(0.3)), "desert"), (low & (m < limit(0.6)), "grassland"),
             (low, "forest"), (high & (m < limit(0.33)), "tundra"), (high, "taiga")]
    return numpy.select(*map(list, zip(*rules)), "snow")


def color_of(elevation, moisture):
    e = elevation.astype(float).clip(-1, 1)[..., None]
    wet = moisture.astype(float).clip(0, 1)[..., None] * (1 - e)
    land = 255 * e + ([210, 185, 139] - wet * [100, 45, 45]) * (1 - e)
    channels = numpy.where(e < 0, (1 + e) * [48, 64, 127], land)
    return numpy.concatenate([channels, numpy.full_like(e, 255)], axis=-1).astype(numpy.uint8)


def around(values):
    """Each value as a float32, and the floats on both sides of it."""
    values = numpy.float32(values)
    return numpy.concatenate([numpy.nextafter(values, numpy.float32(-9)), values,
                              numpy.nextafter(values, numpy.float32(9))])


class Island(harness.Case):
    plugins = None

    def layers(self, names, *arguments, pixels=200):
        return self.generate("island", "--pixels", pixels, "--export", "npy", "--layers", names,
                             *arguments)

    def baked(self, *arguments, world="island", **options):
        """The mesh, and the output with rivers.geojson."""
        self.plugins = self.plugins or self.plugin(DUMP)
        output = self.generate(world, "--pixels", 4, "--export", "dump,geojson", "--plugins",
                               self.plugins, *arguments, **options)
        return Mesh(output.folder), output

    def assert_equal(self, actual, expected):
        numpy.testing.assert_array_equal(actual, expected)


class Exact(Island):
    def test_every_face_has_its_means_and_their_biome_and_colour(self):
        found = set()
        for seed in range(1, 6):
            mesh, _ = self.baked("--seed", seed)
            for means, values in [(mesh.face_elevation, mesh.elevation),
                                  (mesh.face_moisture, mesh.moisture)]:
                numpy.testing.assert_allclose(means, values[mesh.faces].astype(float).mean(axis=1),
                                              rtol=1e-7, atol=1e-12)
            self.assert_equal(mesh.biome, biome_of(mesh.face_elevation, mesh.face_moisture))
            self.assert_equal(mesh.color, color_of(mesh.face_elevation, mesh.face_moisture))
            self.assert_equal(mesh.water == "water", mesh.face_elevation < 0)
            self.assertLessEqual(abs(mesh.elevation).max(), 1)
            self.assertTrue(0 <= mesh.moisture.min() and mesh.moisture.max() <= 1)
            found |= set(mesh.biome)
        self.assertEqual(found, BIOMES)

    def test_every_pixel_shows_a_face(self):
        mesh, _ = self.baked()
        output = self.layers("elevation,moisture,biome,color", "--area", "300,300,9400,9400",
                             pixels=600)
        elevation, moisture = output.layer("elevation"), output.layer("moisture")
        self.assert_equal(output.labels("biome"), biome_of(elevation, moisture))
        self.assert_equal(output.layer("color"), color_of(elevation, moisture))
        self.assertTrue(numpy.isin(elevation + 1j * moisture,
                                   mesh.face_elevation + 1j * mesh.face_moisture).all())

    def with_means(self, elevations, moistures):
        """The layers for each pair of the two: rows are moistures."""
        fields = numpy.meshgrid(numpy.float32(elevations), numpy.float32(moistures))
        files = {f"data/{name}.npy": saved(lambda file, field=field: numpy.save(file, field))
                 for name, field in zip("em", fields)}
        mod = self.mod({**files, "data/means.yaml": """
            patch:
              worlds:
                island:
                  stages:
                    face_elevation:
                      {use: heightmap, in: null, read: null, with: {file: e.npy, reading: nearest}}
                    face_moisture:
                      {use: heightmap, in: null, read: null, with: {file: m.npy, reading: nearest}}
            """})
        output = self.layers("elevation,moisture,biome,color", "--mod", mod, "--set", "count=500",
                             pixels=f"{len(elevations)}x{len(moistures)}")
        self.assert_equal([output.layer("elevation"), output.layer("moisture")], fields)
        return output, fields

    def test_at_the_limits_of_the_buckets(self):
        output, fields = self.with_means(around([-1, -0.5, 0, 0.01, 0.3, 0.6, 1]),
                                         around([0, 0.3, 0.33, 0.6, 1]))
        self.assert_equal(output.labels("biome"), biome_of(*fields))
        self.assertEqual(set(output.labels("biome").ravel()), BIOMES)

    def test_where_a_channel_reaches_a_whole_number(self):
        steps = [-k / sea for sea in (48, 64, 127) for k in range(sea + 1)]
        steps += [k / span for span in (45, 70, 116) for k in range(span + 1)]
        output, fields = self.with_means(around(steps + [-2, 2]),
                                         around([-1, 2] + [k / 45 for k in range(46)]))
        self.assert_equal(output.layer("color"), color_of(*fields))

    def test_the_published_colours(self):
        colors = self.with_means([-1, -0.5, 0, 0.5, 1], [0, 1])[0].layer("color")[..., :3].tolist()
        for row in colors:
            self.assertEqual([row[0], row[1], row[4]], [[0, 0, 0], [24, 32, 63], [255, 255, 255]])
        self.assertEqual([colors[0][2], colors[1][2], colors[1][3]],
                         [[210, 185, 139], [110, 140, 94], [207, 208, 185]])


class Baked(Island):
    def test_the_mesh_is_whole_and_has_no_guard_ring(self):
        mesh, _ = self.baked()
        self.assertAlmostEqual(len(mesh.x) / 25500, 1, delta=0.02)
        self.assertEqual((min(*mesh.x, *mesh.z), max(*mesh.x, *mesh.z)), (0, 10000))
        self.assertAlmostEqual(mesh.lengths[mesh.twins == NONE].sum(), 40000)
        self.assertEqual(len(numpy.unique(mesh.corners)), len(mesh.x))
        inner = numpy.flatnonzero(mesh.twins != NONE)
        self.assert_equal(mesh.twins[mesh.twins[inner]], inner)
        self.assert_equal(mesh.corners[mesh.twins[inner]], mesh.ends[inner])
        edges = len(mesh.corners) - len(inner) // 2
        self.assertEqual(len(mesh.x) - edges + len(mesh.faces), 1)
        self.assertTrue((mesh.elevation[mesh.corners[mesh.twins == NONE]] < 0).all())
        self.assert_equal(mesh.height, 500 * mesh.elevation)

    def test_edges_are_coast_river_or_plain(self):
        mesh, _ = self.baked()
        own = numpy.arange(len(mesh.twins))
        twins = numpy.where(mesh.twins == NONE, own, mesh.twins)
        self.assert_equal(mesh.edge == "coast", mesh.water[own // 3] != mesh.water[twins // 3])
        self.assert_equal(mesh.edge == "river", mesh.flow > 0)
        self.assert_equal(mesh.flow, mesh.flow[twins])
        self.assertEqual(set(mesh.edge), {"coast", "plain", "river"})

    def test_the_same_bits_on_any_threads_and_vectors(self):
        meshes = [self.baked("--threads", threads, "--set", "count=70000", "--set",
                             "peak_distance.jitter=0.5", env={"ECOTONE_SIMD": level})[0]
                  for threads, level in [(1, "avx512"), (5, "sse2")]]
        for name, values in vars(meshes[0]).items():
            self.assert_equal(getattr(meshes[1], name), values)

    def test_mistakes(self):
        for setting, message in [
                ("bake.faces={biome: biom}", 'writes (did you mean "biome"?)'),
                ("bake.faces={flow: rain}", 'has an attribute "flow" already'),
                ("bake.vertices={wood: trees}", 'cannot carry an attribute of the type of "wood"'),
                ("bake.sea=biome", 'needs a layer of type field, but "biome"'),
                ("count=3", "100")]:
            with self.subTest(setting=setting):
                self.assert_error(["check", "island", "--set", setting], message)

    def test_a_grid_cannot_be_baked(self):
        mod = self.mod({"data/grid.yaml": """
            patch: {worlds: {island: {stages: {bake: {sites: {grid: 8}}}}}}
            """})
        self.assert_error(["generate", "island", "--mod", mod, "--plugins", self.plugin(DUMP),
                           "--export", "dump"], "a grid cannot be baked")


class Rivers(Island):
    def test_no_river_rises(self):
        for seed, count in [(1, 25500), (2, 2500), (3, 25500), (4, 250000)]:
            mesh, output = self.baked("--seed", seed, "--set", f"count={count}")
            vertices = {(round(x * 1000), round(z * 1000)): i
                        for i, (x, z) in enumerate(zip(mesh.x.tolist(), mesh.z.tolist()))}
            steps = set()
            for line, ends in output.rivers():
                path = [vertices.get((round(x * 1000), round(z * 1000))) for x, z, _ in line]
                if ends == "sea":
                    self.assertEqual(line[path.index(None), 2], 0)
                    path.remove(None)
                ground = mesh.height[path]
                self.assertTrue((numpy.diff(ground)[ground[:-1] > 0] < 0).all())
                self.assertTrue((numpy.diff(line[:, 2]) <= 0).all())
                self.assertEqual(ends, "river" if ground[-1] > 0 else "sea")
                steps |= set(zip(path, path[1:]))
            marked = mesh.edge == "river"
            halves = set(zip(mesh.corners[marked].tolist(), mesh.ends[marked].tolist()))
            self.assertEqual(len(halves & steps), len(halves) / 2)
            inland = (mesh.water == "land").repeat(3) & (mesh.edge == "plain")
            self.assertFalse(steps & set(zip(mesh.corners[inland].tolist(),
                                             mesh.ends[inland].tolist())))

    def test_flow_is_moisture_squared_by_area(self):
        """With every site a river, all that falls on the land reaches the sea."""
        mesh, output = self.baked("--set", "rivers.source_area=0.001",
                                  "--set", "rivers.source_sites=0")
        x, z = mesh.x[mesh.faces].T, mesh.z[mesh.faces].T
        areas = abs((x[1] - x[0]) * (z[2] - z[0]) - (x[2] - x[0]) * (z[1] - z[0])) / 2
        fallen = (areas * (mesh.moisture**2 * (mesh.elevation > 0))[mesh.faces].mean(axis=1)).sum()
        rivers = [properties for _, properties in output.lines("rivers")]
        delivered = sum(river["flow"] for river in rivers if river["ends"] == "sea")
        self.assertAlmostEqual(delivered / fallen, 1, delta=0.01)

    def test_beds_leave_the_rest_of_the_ground_alone(self):
        output = self.layers("height,site_elevation,water_distance", "--set", "count=2500")
        apart = output.layer("water_distance") > 100
        self.assert_equal(output.layer("height")[apart],
                          500 * output.layer("site_elevation")[apart])

    def test_without_carving_they_run_through_lakes(self):
        mod = self.mod({"data/lakes.yaml": """
            patch: {worlds: {island: {stages: {valleys: {use: resample, read: linear}}}}}
            """})
        rivers = self.baked("--mod", mod)[1].rivers()
        for line, _ in rivers:
            self.assertTrue((numpy.diff(line[:, 2]) <= 0).all())
        self.assertEqual({ends for _, ends in rivers}, {"lake", "river", "sea"})

    def test_they_keep_their_look_with_ten_times_the_sites(self):
        """They are as long in all, and the ground that their water covers is as large."""
        measures = []
        for count in (2500, 25000, 250000):
            mesh, _ = self.baked("--set", f"count={count}")
            measures.append([mesh.lengths[mesh.edge == "river"].sum(),
                             (mesh.lengths * numpy.sqrt(mesh.flow)).sum()])
        numpy.testing.assert_allclose(measures[1:], measures[:-1], rtol=0.2)


class Weather(Island):
    def test_the_lee_is_drier_and_turns_with_the_wind(self):
        for seed in (1, 2, 3):
            for wind, axis, sign in [(270, 1, 1), (90, 1, -1), (0, 0, 1), (180, 0, -1)]:
                output = self.layers("elevation,moisture", "--seed", seed, "--set", f"wind={wind}",
                                     pixels=100)
                land = output.layer("elevation") > 0
                # Each line of the wind has its own windward and lee half.
                passed = land.cumsum(axis) / land.sum(axis, keepdims=True).clip(1)
                lee = sign * (passed - 0.5) > 0
                moisture = output.layer("moisture")
                self.assertLess(moisture[land & lee].mean(), 0.97 * moisture[land & ~lee].mean())


class Mountains(Island):
    def distances(self, *arguments):
        mesh, _ = self.baked("--set", "count=3000", "--set", "bake.vertices={way: peak_distance}",
                             *arguments)
        return mesh

    def test_distance_is_the_shortest_way_along_edges(self):
        mesh = self.distances()
        neighbours = [[] for _ in mesh.x]
        for start, end, length in zip(mesh.corners, mesh.ends, mesh.lengths):
            neighbours[start].append((end, length))
        peaks = numpy.flatnonzero(mesh.way == 0)
        self.assertAlmostEqual(len(peaks), 0.88 * (10000 / 350)**2, delta=60)
        best, heap = {}, [(0, peak) for peak in peaks]
        while heap:
            way, vertex = heapq.heappop(heap)
            if vertex not in best:
                best[vertex] = way
                for other, length in neighbours[vertex]:
                    heapq.heappush(heap, (way + length, other))
        inner = numpy.flatnonzero(numpy.maximum(abs(mesh.x - 5000), abs(mesh.z - 5000)) < 4400)
        numpy.testing.assert_allclose(mesh.way[inner], [min(best[i], 550) for i in inner],
                                      rtol=1e-5)

    def test_jitter_stays_within_its_share(self):
        plain = self.distances().way
        rough = self.distances("--set", "peak_distance.jitter=0.25").way
        ratios = rough[plain > 0] / plain[plain > 0]
        self.assertTrue(0.7499 < ratios.min() < 0.8 and 1.2 < ratios.max() < 1.2501)

    def test_carving_only_lowers_and_leaves_no_pit(self):
        mesh, _ = self.baked("--set", "bake.vertices={before: mountains, after: site_elevation}")
        self.assertTrue((mesh.after <= mesh.before).all())
        self.assertTrue(0.01 < (mesh.after < mesh.before).mean() < 0.15)
        self.assert_equal(mesh.after > 0, mesh.before > 0)
        drains = mesh.corners[mesh.after[mesh.ends] < mesh.after[mesh.corners]]
        self.assertTrue(numpy.isin(numpy.flatnonzero(mesh.after > 0), drains).all())


class Mods(Island):
    def painted(self, picture, *arguments):
        """With the patch that the manual gives."""
        manual = (harness.REPOSITORY / "docs" / "island.md").read_text(encoding="utf-8")
        mod = self.mod({"data/paint.yaml": re.search(r"```yaml\n(.*?)```", manual, re.S).group(1),
                        "data/paint.png": saved(lambda file: picture.save(file, "PNG"))})
        return self.layers("elevation", "--mod", mod, *arguments).layer("elevation")

    def test_a_painted_map(self):
        picture = Image.new("L", (128, 128), 60)
        picture.paste(150, (20, 20, 64, 108))
        picture.paste(255, (30, 30, 50, 50))
        elevation = self.painted(picture)
        self.assertTrue((elevation[36:164, 36:95] > 0).all())
        self.assertTrue((elevation[:, 105:] < 0).all())
        self.assertGreater(elevation[50:75, 50:75].max(), 0.8)
        self.assertLess(elevation[90:].max(), 0.1)

    def test_the_border_is_sea_whatever_is_painted(self):
        elevation = self.painted(Image.new("RGB", (40, 30), "white"))
        self.assertTrue((elevation[25:-25, 25:-25] > 0).all())
        elevation[2:-2, 2:-2] = -1
        self.assertTrue((elevation < 0).all())

    def test_the_border_is_sea_with_few_sites(self):
        for count in (100, 300):
            elevation = self.painted(Image.new("L", (4, 4), 255), "--set", f"count={count}")
            self.assertGreater(elevation.max(), 0)
            elevation[2:-2, 2:-2] = -1
            self.assertLess(elevation.max(), 0)

    def test_the_recipe_for_a_mesh_world(self):
        manual = (harness.REPOSITORY / "docs" / "mods.md").read_text(encoding="utf-8")
        recipe = re.search(r"### A mesh world.*?```yaml\n(.*?)```", manual, re.S).group(1)
        mesh, _ = self.baked("--mod", self.mod({"data/isles.yaml": recipe}), world="isles")
        self.assertEqual(set(mesh.edge), {"coast", "plain", "river"})

    def test_a_biome_claims_faces_and_shows_on_the_map(self):
        mod = self.mod({"data/heath.yaml": """
            biomes:
              heath: {worlds: [island], color: "#c020c0", where: {elevation: {min: 0.1, max: 0.2}}}
            """})
        names = "biome,elevation,water,color,map"
        before, after = [self.layers(names, "--set", "biomes.blend=0", *more)
                         for more in ([], ["--mod", mod])]
        elevation = before.layer("elevation")
        claimed = (elevation >= 0.1) & (elevation <= 0.2) & (before.layer("water") == 0)
        self.assert_equal(after.labels("biome"),
                          numpy.where(claimed, "heath", before.labels("biome")))
        self.assert_equal(after.layer("color"), before.layer("color"))
        self.assert_equal(after.layer("map")[~claimed], before.layer("map")[~claimed])
        red, green, _, _ = after.layer("map")[claimed].mean(axis=0)
        self.assertGreater(red, 1.5 * green)
        self.assertIn("heath", self.baked("--mod", mod)[0].biome)


class Views(Island):
    def test_the_colormap(self):
        centres = (numpy.arange(64) + 0.5) / 64
        self.assert_equal(self.layers("colormap", pixels=64).layer("colormap"),
                          color_of(*numpy.meshgrid(2 * centres - 1, centres)))

    def test_rivers_are_multiplied_onto_the_colour(self):
        output = self.layers("color,river_view,ink,water_kind,elevation", pixels=700)
        ink = output.layer("ink")[..., None]
        tint = numpy.array([0x4f, 0x8f, 0xe6, 255]) / 255
        numpy.testing.assert_allclose(output.layer("river_view"),
                                      output.layer("color") * (1 + ink * (tint - 1)), atol=0.501)
        land = output.layer("elevation") >= 0
        self.assertTrue((ink[land & (output.labels("water_kind") == "river")] == 1).all())
        self.assertFalse(ink[~land].any())
        self.assertTrue(0.005 < ink.mean() < 0.05)

    def test_a_layer_that_is_no_picture_is_sent_to_its_exports(self):
        self.assert_error(["generate", "island", "--layers", "mesh"], "add to --export glb")
        self.assert_error(["generate", "island", "--layers", "sites"], "ecotone list exports")

    def test_every_layer_that_the_manual_lists_can_be_drawn(self):
        manual = (harness.REPOSITORY / "docs" / "island.md").read_text(encoding="utf-8")
        cells = re.findall(r"^\|.*\| (`.*`) \|$", manual, re.M)
        names = set(re.findall(r"`(\w+)`", " ".join(cells)))
        names -= {"mesh", "rivers", "map"}
        output = self.generate("island", "--pixels", 128, "--set", "count=1000",
                               "--layers", ",".join(names))
        self.assertGreater(len(names), 10)
        for name in names:
            self.assertGreater(len(numpy.unique(output.picture(name))), 5, name)
