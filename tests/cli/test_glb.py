"""The glb export, read back from its bytes."""

import struct

import gltf
import harness
import numpy
import worlds
from PIL import Image

# A peak in the north-east, on ground that sinks into the sea to the south-west.
LAND = """
species:
  post: {color: "#204080", height: 9, width: 4}
biomes:
  low: {color: "#0a80c8", trees: {density: 12, scale_variation: [0.5, 2], species: {post: {}}}}
  high: {worlds: [land], color: "#f01e03", where: {height: {min: 70}}}
worlds:
  land:
    area: [0, 0, 600, 400]
    stages:
      - name: base
        use: formula
        out: height
        with:
          lua: >
            0.08 * (x % 1000) - 0.05 * (z % 1000) + 4 * noise("bumps", 90)
            + math.max(0, 120 - math.sqrt((x % 1000 - 450) ^ 2 + (z % 1000 - 100) ^ 2))
      - {name: moisture, use: formula, out: moisture, with: {lua: "z / 400"}}
      - {name: sea, use: sea}
      - {name: biomes, use: biomes, with: {default: low, blend: 0}}
      - {name: trees, use: scatter}
"""


class Case(harness.Case):
    def setUp(self):
        super().setUp()
        self.land = ["land", "--mod", self.mod({"data/land.yaml": LAND}, "land")]

    def glb(self, *arguments, **settings):
        options = [f"--set=glb.{key}={value}" for key, value in settings.items()]
        return gltf.File(self.generate(*arguments, "--export", "glb", *options))


class Validator(Case):
    def test_every_world(self):
        for world in sorted(path.stem for path in harness.REPOSITORY.glob("data/worlds/*.yaml")):
            with self.subTest(world):
                file = self.glb(world, "--pixels", 150, "--area", "3000,5000,2500,2500")
                self.assertEqual(file.complaints(), [])

    def test_options(self):
        for settings in [{"simplify": 1}, {"instancing": "false"}, {"max_cells": 1}]:
            with self.subTest(settings):
                file = self.glb(*self.land, "--pixels", 200, "--layers", "color,height@base",
                                **settings)
                self.assertEqual(file.complaints(), [])


class Terrain(Case):
    def test_vertices_agree_with_the_layers(self):
        # The pixels of this area are centred on the corners of the mesh's cells.
        layers = self.generate(*self.land, "--area", "-1,-1,602,402", "--pixels", "301x201",
                               "--export", "npy", "--layers", "height,color,biome,water,moisture")
        mesh = self.glb(*self.land, "--pixels", "300x200").mesh("terrain")
        x, y, z = mesh["POSITION"].T
        at = (z / 2).astype(int), (x / 2).astype(int)
        self.assertEqual((x[y.argmax()], z[y.argmax()]), (450, 100))
        numpy.testing.assert_array_equal(y, layers.layer("height")[at])
        numpy.testing.assert_array_equal(gltf.srgb(mesh["COLOR_0"]),
                                         layers.layer("color")[at][:, :3])
        numpy.testing.assert_array_equal(mesh["_MOISTURE"], layers.layer("moisture")[at])
        numpy.testing.assert_array_equal(mesh["_LAND"], layers.layer("water")[at] == 0)
        names = numpy.array(mesh.legend["_BIOME"]["labels"])[mesh["_BIOME"].astype(int)]
        numpy.testing.assert_array_equal(names, layers.labels("biome")[at])

        numpy.testing.assert_array_equal(mesh.crosses()[:, 1], numpy.full(2 * 300 * 200, 4))
        south, east = numpy.gradient(layers.layer("height").astype(float), 2)
        normals = numpy.dstack([-east, numpy.ones_like(east), -south])[at]
        normals /= numpy.linalg.norm(normals, axis=1, keepdims=True)
        inner = (x % 600 > 0) & (z % 400 > 0)
        numpy.testing.assert_allclose(mesh["NORMAL"][inner], normals[inner], atol=1e-6)

    def test_far_from_the_origin(self):
        file = self.glb(*self.land, "--area", "1000000440,-999999910,20,20", "--pixels", 80)
        self.assertEqual(file.root["translation"], [1000000440, 0, -999999910])
        x, y, z = file.mesh("terrain")["POSITION"].T
        numpy.testing.assert_array_equal(numpy.unique(x), numpy.arange(81) / 4)
        self.assertEqual((x[y.argmax()], z[y.argmax()]), (10, 10))

    def test_simplified_neighbours_share_their_border(self):
        borders = []
        for west, side in [(150, 300), (450, 0)]:
            mesh = self.glb(*self.land, "--area", f"{west},0,300,400", "--pixels", "150x200",
                            simplify=0.3).mesh("terrain")
            areas = mesh.crosses()[:, 1] / 2
            self.assertLess(len(areas), 2 * 150 * 200 / 5)
            self.assertGreaterEqual(areas.min(), 0)
            self.assertEqual(areas.sum(), 300 * 400)
            rows = numpy.hstack([mesh["POSITION"], mesh["NORMAL"], mesh["COLOR_0"]])
            borders.append(numpy.unique(rows[rows[:, 0] == side, 1:], axis=0))
        self.assertEqual(len(borders[0]), 201)
        numpy.testing.assert_array_equal(*borders)

    def test_simplifying_keeps_heights_and_outlines(self):
        whole, simple, loose = (
            self.glb(*self.land, "--pixels", "150x100", **settings).mesh("terrain")
            for settings in [{}, {"simplify": 0.3}, {"simplify": 0.3, "keep_outlines": "false"}])
        errors = [abs(simple.height_at(x, z) - y) for x, y, z in whole["POSITION"][::53]]
        self.assertLess(numpy.mean(errors), 0.3)
        self.assertLess(numpy.max(errors), 1.5)
        for name in ["_BIOME", "_LAND"]:
            across = [(numpy.ptp(mesh[name][mesh.faces], axis=1) > 0).sum()
                      for mesh in (whole, simple)]
            self.assertEqual(*across)
        self.assertLess(len(loose.faces), len(simple.faces))

    def test_threads_change_nothing(self):
        one, three = (self.glb(*self.land, "--pixels", 300, "--threads", threads, simplify=0.2)
                      for threads in (1, 3))
        self.assertEqual(one.path.read_bytes(), three.path.read_bytes())

    def test_a_bare_height_is_tinted(self):
        mod = self.mod({"data/bare.yaml": """
            worlds:
              bare: {size: 10, stages: [{use: formula, out: height, with: {lua: "300"}}]}
            """})
        file = self.glb("bare", "--mod", mod, "--pixels", 2)
        self.assertEqual([mesh["name"] for mesh in file.tree["meshes"]], ["terrain"])
        self.assertTrue((gltf.srgb(file.mesh("terrain")["COLOR_0"]) == [0xb9, 0xc1, 0x83]).all())


class Water(Case):
    def test_the_sea_covers_what_is_below_it(self):
        for simplify in (0, 0.3):
            file = self.glb(*self.land, "--pixels", "150x100", simplify=simplify)
            water, ground = file.mesh("water"), file.mesh("terrain")
            self.assertFalse(water["POSITION"][:, 1].any())
            self.assertGreaterEqual(water.crosses()[:, 1].min(), 0)
            for x, z in numpy.random.default_rng(1).uniform(0, [300, 400], (60, 2)):
                self.assertEqual(water.height_at(x, z) == 0, ground.height_at(x, z) < 0)

    def test_lakes_are_level_and_rivers_fall_above_the_ground(self):
        file = self.glb("planet", "--pixels", 128, max_points=0)
        water, rivers, ground = file.mesh("water"), file.mesh("rivers"), file.mesh("terrain")
        levels = water["POSITION"][water.faces][..., 1]
        self.assertGreater(levels.max(), 0)
        self.assertEqual(numpy.ptp(levels, axis=1).max(), 0)
        self.assertGreater(rivers.crosses()[:, 1].min(), 0)
        # A ribbon's vertices are in pairs, from source to mouth.
        heights = rivers["POSITION"][numpy.sort(rivers.faces), 1]
        self.assertLessEqual(numpy.diff(heights).max(), 0)
        middles = rivers["POSITION"].reshape(-1, 2, 3).mean(1)
        for x, y, z in middles[::len(middles) // 40]:
            self.assertGreater(y, ground.height_at(x, z))


class Baked(Case):
    def test_faces_carry_their_values(self):
        mesh = self.glb("island", max_points=0).mesh("terrain")
        self.assertGreater(mesh.crosses()[:, 1].min(), 0)
        self.assertEqual({entry["per"] for entry in mesh.legend.values()},
                         {"vertex", "face", "edge"})
        for name, entry in mesh.legend.items():
            if entry["per"] == "face" and name in mesh:
                self.assertFalse(numpy.ptp(mesh[name][mesh.faces], axis=1).any(), name)
        numpy.testing.assert_allclose(mesh["_ELEVATION"][mesh.faces].mean(1),
                                      mesh["_FACE_ELEVATION"][::3], atol=1e-6)
        # Both faces of an edge agree on what it is.
        ends = mesh["POSITION"][mesh.faces]
        middles = (ends + numpy.roll(ends, -1, 1)).reshape(-1, 3)
        for name in (name for name, entry in mesh.legend.items() if entry["per"] == "edge"):
            self.assertGreater(numpy.ptp(mesh[name]), 0)
            self.assertEqual(len(numpy.unique(numpy.column_stack([middles, mesh[name]]), axis=0)),
                             len(numpy.unique(middles, axis=0)))

    def test_ribbons_show_and_fall_and_end_at_the_shore(self):
        file = self.glb("island", "--seed", 4, "--area", "1800,5800,1500,1200", max_points=0)
        rivers, ground = file.mesh("rivers"), file.mesh("terrain")
        corners = rivers["POSITION"].astype(float)[rivers.faces]
        self.assertGreater(len(corners), 500)
        for x, y, z in corners.mean(1)[::3]:
            self.assertGreater(y, max(ground.height_at(x, z), 0))
        # Each station has three vertices, so those three apart are on one rail.
        edges = numpy.sort(rivers.faces)[:, [0, 1, 1, 2, 0, 2]].reshape(-1, 2)
        along = edges[edges[:, 1] - edges[:, 0] == 3]
        self.assertLessEqual(numpy.diff(rivers["POSITION"][along, 1]).max(), 0)
        middles = rivers["POSITION"][numpy.unique(along[along % 3 == 1])]
        self.assertAlmostEqual(min(ground.height_at(x, z) for x, _, z in middles), 0, delta=0.02)

    def test_dry_ground_has_the_colours_of_the_map(self):
        mod = self.mod({"data/heath.yaml": """
            biomes:
              heath: {worlds: [island], color: "#c020c0", where: {elevation: {min: 0.1}}}
            """})
        mesh = self.glb("island", "--set", "count=3000", "--set", "biomes.blend=0", "--mod", mod,
                        max_points=0).mesh("terrain")
        shown, exact = gltf.srgb(mesh["COLOR_0"]), gltf.srgb(mesh["_COLOR"])
        awash = (mesh["POSITION"][:, 1] > 0) & (mesh["_FACE_ELEVATION"] < 0)
        self.assertTrue(awash.any() and (exact[awash, 2] > exact[awash, 1]).all())
        self.assertTrue((shown[awash, 2] < shown[awash, 1]).all())
        heath = mesh["_BIOME"] == mesh.legend["_BIOME"]["labels"].index("heath")
        self.assertEqual(numpy.median(shown[heath], axis=0).tolist(), [0xc0, 0x20, 0xc0])

    def test_the_mesh_reaches_the_border_and_no_point_is_off_it(self):
        mesh = self.glb("island", "--area", "0,0,10,10").mesh("terrain")
        self.assertAlmostEqual(mesh.crosses()[:, 1].sum() / 2, 100, 2)
        mod = self.mod({"mod.yaml": "depends: [land]\n", "data/few.yaml": """
            worlds:
              few:
                size: [600, 400]
                stages:
                  - {use: random_sites, with: {count: 12}}
                  - {use: border_sites}
                  - {use: formula, out: height, with: {lua: "5"}}
                  - {use: sea}
                  - {use: biomes, with: {default: low}}
                  - {name: trees, use: scatter}
                  - {use: bake}
              bitten: {extends: few, stages: {border_sites: null}}
            """})
        for world in ("few", "bitten"):
            file = self.glb(world, *self.land[1:], "--mod", mod)
            ground = file.mesh("terrain")
            self.assertEqual(round(ground.crosses()[:, 1].sum() / 2) == 600 * 400, world == "few")
            numpy.testing.assert_allclose(
                [ground.height_at(x, z) for x, _, z in file.points("trees")["post"][:, :3]], 5)

    def test_walls_are_kept(self):
        mesh = self.glb("cells", "--area", "3000,3000,2000,1500", max_points=0).mesh("terrain")
        crosses = mesh.crosses()
        self.assertAlmostEqual(crosses[:, 1].sum() / 2, 2000 * 1500, -1)
        walls = abs(mesh["NORMAL"][::3, 1]) < 1e-3
        self.assertGreater(walls.sum(), 100)
        self.assertGreater((crosses * mesh["NORMAL"][::3]).sum(1).min(), 0)

    def test_it_is_cut_to_the_area(self):
        area = ["island", "--area", "4000,4500,900,600", "--pixels", "9x6"]
        layers = self.generate(*area, "--export", "npy", "--layers", "color")
        whole = self.glb("island", max_points=0).mesh("terrain")
        mesh = self.glb(*area).mesh("terrain")
        self.assertAlmostEqual(mesh.crosses()[:, 1].sum() / 2, 900 * 600, 0)
        self.assertEqual(mesh["POSITION"].max(0)[::2].tolist(), [900, 600])
        for x, y, z in mesh["POSITION"][::150]:
            self.assertAlmostEqual(whole.height_at(x + 4000.0, z + 4500.0), y, 2)
        mesh["POSITION"][:, 1] = gltf.srgb(mesh["_COLOR"])[:, 0]
        for (row, column), red in numpy.ndenumerate(layers.layer("color")[..., 0]):
            self.assertAlmostEqual(mesh.height_at(100 * column + 50, 100 * row + 50), red)


class Points(Case):
    def test_they_are_those_of_the_csv_and_stand_on_the_exported_ground(self):
        # Clear of the shore, which coarse terrain moves.
        self.land.append("--set=biomes.low.trees.species.post.min_height=8")
        output = self.generate(*self.land, "--export", "csv")
        rows = worlds.points(output)
        x, z, scale, angle = (rows[key] for key in ("x", "z", "scale", "rotation"))
        self.assertGreater(len(x), 100)
        expected = numpy.array([x, z, 0 * x, numpy.sin(angle / 2), 0 * x, numpy.cos(angle / 2),
                                scale, scale, scale]).T
        for settings in [{"max_cells": 7}, {"simplify": 3, "instancing": "false"}]:
            file = self.glb(*self.land, "--pixels", 100, **settings)
            self.assertEqual("extensionsUsed" in file.tree, "instancing" not in settings)
            trees, ground = file.points("trees")["post"], file.mesh("terrain")
            numpy.testing.assert_allclose(numpy.delete(trees, 1, 1), expected, atol=1e-4)
            numpy.testing.assert_allclose(
                trees[:, 1], [ground.height_at(*at) for at in trees[:, [0, 2]]], atol=1e-4)

    def test_coarse_terrain_sinks_none_into_the_sea(self):
        def heights(pixels):
            trees = self.glb("frontier", "--pixels", pixels).points("trees")
            return numpy.concatenate([points[:, 1] for points in trees.values()])

        coarse, fine = heights(12), heights(200)
        self.assertGreaterEqual(coarse.min(), 0)
        self.assertTrue(0.9 * len(fine) < len(coarse) < len(fine))

    def test_shapes_are_closed_and_of_the_size_and_colour_given(self):
        for shape in "round cone palm column bare rock tuft".split():
            file = self.glb(*self.land, "--pixels", 4, f"--set=species.post.shape={shape}")
            mesh = file.mesh("post")
            x, y, z = mesh["POSITION"].T
            self.assertAlmostEqual(y.max(), 9, delta=0.5)
            self.assertLess(y.min(), 0)
            self.assertAlmostEqual(numpy.hypot(x, z).max(), 2, 3)
            self.assertIn([0x20, 0x40, 0x80], gltf.srgb(mesh["COLOR_0"]).tolist())
            numpy.testing.assert_allclose(mesh.crosses().sum(0), 0, atol=1e-4)
            self.assertGreater((mesh.crosses() * mesh["POSITION"][::3]).sum(), 0)

    def test_what_is_left_out_is_said(self):
        run = self.ecotone("generate", *self.land, "--export", "glb", "--pixels", "60x40",
                           "--set", "glb.max_points=50", "--set", "glb.max_cells=30")
        self.assertRegex(run.stderr, r'note: world.glb has 50 of the \d+ points of "trees"')
        self.assertIn("note: world.glb has 30 x 20 cells", run.stderr)
        trees = gltf.File(harness.Output(self.folder / "out/land")).points("trees")["post"]
        self.assertEqual(len(trees), 50)
        self.assertGreater(numpy.ptp(trees[:, 2]), 300)


class Models(Case):
    def setUp(self):
        super().setUp()
        self.picture = harness.saved(lambda file: Image.new("RGB", (2, 2), "red").save(file, "PNG"))

    def model(self, corners=(0, 1, 2), **changes):
        """A textured triangle with interleaved attributes, in a mirrored node in a turned one."""
        vertices = struct.pack("<24f", 0, 0, 0, 0, 0, 1, 0, 0, 1, 0, 0, 0, 0, 1, 1, 0,
                               0, 2, 0, 0, 0, 1, 0, 1)
        floats = {"bufferView": 0, "componentType": 5126, "count": 3, "type": "VEC3"}
        return gltf.pack({
            "scenes": [{"nodes": [0]}],
            "nodes": [{"children": [1], "translation": [0, 5, 0],
                       "rotation": [0, 0.5 ** 0.5, 0, 0.5 ** 0.5]},
                      {"mesh": 0, "matrix": [-3, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, 1, 1]}],
            "meshes": [{"primitives": [{"indices": 3, "material": 0, "attributes": {
                "POSITION": 0, "NORMAL": 1, "TEXCOORD_0": 2}}]}],
            "accessors": [floats, {**floats, "byteOffset": 12},
                          {**floats, "byteOffset": 24, "type": "VEC2"},
                          {"bufferView": 1, "componentType": 5121, "count": 3, "type": "SCALAR"}],
            "bufferViews": [{"buffer": 0, "byteLength": 96, "byteStride": 32},
                            {"buffer": 0, "byteOffset": 96, "byteLength": 3},
                            {"buffer": 0, "byteOffset": 99, "byteLength": len(self.picture)}],
            "materials": [{"name": "leaf",
                           "pbrMetallicRoughness": {"baseColorTexture": {"index": 0}}}],
            "textures": [{"source": 0, "sampler": 0}],
            "samplers": [{"magFilter": 9728}],
            "images": [{"bufferView": 2, "mimeType": "image/png"}],
            **changes}, vertices + bytes(corners) + self.picture)

    def arguments(self, model):
        return [*self.land, "--pixels", 4, "--mod", self.mod({
            "mod.yaml": "depends: [land]\n", "data/post.glb": model,
            "data/post.yaml": "patch:\n  species:\n    post: {model: post.glb}\n"})]

    def test_a_model_keeps_its_pose_and_its_picture(self):
        file = self.glb(*self.arguments(self.model()))
        mesh = file.mesh("post")
        numpy.testing.assert_allclose(mesh["POSITION"], [[1, 5, 0], [1, 5, 3], [1, 7, 0]],
                                      atol=1e-6)
        numpy.testing.assert_allclose(mesh["NORMAL"], [[1, 0, 0]] * 3, atol=1e-6)
        numpy.testing.assert_allclose(mesh.crosses(), [[6, 0, 0]], atol=1e-6)
        self.assertEqual(mesh["TEXCOORD_0"].tolist(), [[0, 0], [1, 0], [0, 1]])
        material = file.named("meshes", "post")["primitives"][0]["material"]
        self.assertEqual(file.tree["materials"][material]["name"], "leaf")
        self.assertEqual(file.view(file.tree["images"][0]["bufferView"]), self.picture)
        self.assertEqual(file.complaints(), [])

    def test_wrong_models(self):
        for model, message in [
                (b'{"asset": {}}', "not binary glTF"),
                (self.model()[:-8], "cut short"),
                (self.model().replace(b"{", b"?"), "JSON is damaged"),
                (self.model(corners=(0, 1, 3)), "a vertex that is missing"),
                (self.model(nodes=[{"children": [0]}]), "nodes loop"),
                (self.model(nodes=[{}]), "has no mesh"),
                (self.model(textures=[]), "one of its textures is missing"),
                (self.model(images=[{"uri": "leaf.png"}]), "a picture is outside it"),
                (self.model(bufferViews=[{"buffer": 0, "byteLength": 12}]), "outside its buffer"),
                (self.model(bufferViews=[{"buffer": 0, "byteLength": -1}]), "outside its data"),
                (self.model(extensionsRequired=["KHR_draco"]), "needs the extension KHR_draco")]:
            self.assert_error(["generate", *self.arguments(model), "--export", "glb"],
                              "post.yaml:3:19", 'the model of "post"', message)


class Parameters(Case):
    def test_a_world_gives_them_and_a_setting_wins(self):
        mod = self.mod({"mod.yaml": "depends: [land]\n", "data/coarse.yaml": """
            patch: {worlds: {land: {exports: {glb: {max_cells: 3, instancing: false}}}}}
            """})
        for settings, cells in [({}, 3), ({"max_cells": 5}, 5)]:
            file = self.glb(*self.land, "--mod", mod, "--pixels", "9x9", **settings)
            self.assertEqual(len(file.mesh("terrain").faces), 2 * cells * cells)
            self.assertNotIn("extensionsUsed", file.tree)

    def test_mistakes(self):
        command = ["generate", *self.land, "--export", "glb"]
        self.assert_error([*command, "--set", "glb.simplfy=1"], 'did you mean "simplify"')
        self.assert_error([*command, "--set", "glb.simplify=-1"], "exports.glb.simplify", "0")
        self.assert_error([*command, "--set", "glb.max_cells=16384", "--pixels", 16384],
                          "the format ends at 4 GiB", "glb.max_cells")
        self.assertFalse((self.folder / "out").exists())
