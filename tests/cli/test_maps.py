"""The exports `tiled`, `xyz` and `gif`."""

import os

import harness
import landmark
import numpy
from PIL import Image


def middle_of(mask, pixel):
    """Where the marked pixels of a picture of the landmark's area lie, in the world."""
    rows, columns = numpy.nonzero(mask)
    return 1000 + (columns.mean() + 0.5) * pixel, 2000 + (rows.mean() + 0.5) * pixel


class Tiled(landmark.Case):
    def test_tiled_draws_the_landmark(self):
        output = self.generate(*self.world, "--export", "tiled,npy,csv", "--pixels", 64,
                               "--layers", "biome,water")
        document = output.json("tiled/map.tmj")
        ground, water, trees = document["layers"]
        names = numpy.array([None] + [tile["type"] for tile in document["tilesets"][0]["tiles"]])
        numpy.testing.assert_array_equal(names[ground["data"]].reshape(32, 64),
                                         output.labels("biome"))
        depth = output.layer("water").ravel()
        numpy.testing.assert_array_equal(
            names[water["data"]], numpy.where(depth > 20, "deep_sea",
                                              numpy.where(depth > 0, "sea", None)))
        # A cell is 16 m and 16 pixels.
        feet = [(1000 + tree["x"] + tree["width"] / 2, 2000 + tree["y"])
                for tree in trees["objects"]]
        true = numpy.loadtxt(output.folder / "trees.csv", delimiter=",", skiprows=1,
                             usecols=(0, 1), encoding="utf-8")
        numpy.testing.assert_allclose(feet, true, atol=0.011)
        self.assertEqual({names[tree["gid"]] for tree in trees["objects"]}, {"mast"})

        self.tool("pngcheck", "-q", output.folder / "tiled/tileset.png")
        self.tool("tmxrasterizer", "tiled/map.tmj", "drawn.png", cwd=output.folder,
                  env={**os.environ, "QT_QPA_PLATFORM": "offscreen",
                       "XDG_RUNTIME_DIR": str(self.folder), "HOME": str(self.folder)})
        drawn = output.picture("drawn").astype(int)
        self.assertEqual(drawn.shape[:2], (512, 1024))
        numpy.testing.assert_allclose(middle_of(drawn[..., 1] == 0, 1), landmark.PEAK, atol=5)
        masts = (drawn[..., 1] == 0) & (drawn[..., 2] > 100)
        numpy.testing.assert_allclose(middle_of(masts, 1), true.mean(axis=0) - [0, 8], atol=2)
        self.assertEqual(drawn[500, 1000, :3].argmax(), 2)
        self.assertEqual(drawn[10, 500, :3].argmax(), 1)

    def test_the_tileset_follows_the_season(self):
        def tileset(season):
            output = self.generate("--set", "worlds.continent.sites.grid=64", "--export", "tiled",
                                   "--area", "8000,8000,64,64", "--pixels", 8,
                                   "--set", f"season={season}")
            tiles = {tile["type"]: tile
                     for tile in output.json("tiled/map.tmj")["tilesets"][0]["tiles"]}
            row, column = divmod(tiles["forest"]["id"], 8)
            with Image.open(output.folder / "tiled/tileset.png") as picture:
                pixels = numpy.array(picture)[16 * row:, 16 * column:][:16, :16]
            looks = [tiles[name]["properties"][0]["value"] for name in ("oak", "larch", "fir")]
            return pixels[..., :3].mean(axis=(0, 1)).argmax(), looks
        red, green = 0, 1
        self.assertEqual(tileset("summer"), (green, ["round", "cone", "cone"]))
        self.assertEqual(tileset("autumn"), (red, ["round", "cone", "cone"]))
        self.assertEqual(tileset("winter")[1], ["bare", "bare", "cone"])

    def test_patterns_come_from_the_biome_or_its_colour(self):
        def looks(*arguments):
            output = self.generate(*arguments, "--export", "tiled", "--set", "tiled.max_points=0")
            self.assertEqual(output.manifest["exports"]["tiled"]["cells"][0], 256)
            return {tile["type"]: tile["properties"][0]["value"]
                    for tile in output.json("tiled/map.tmj")["tilesets"][0]["tiles"]}
        wilds = looks("wilds")
        self.assertEqual((wilds["swamp"], wilds["savanna"], wilds["tundra"]),
                         ("mud", "grass", "grass"))
        for color, look in (("#f0f4f8", "snow"), ("#888480", "rock"), ("#3060a0", "water"),
                            ("#305828", "leaves"), ("#e0d0a0", "sand"), ("#705030", "mud")):
            found = looks(*self.world, f'--set=biomes.plain.color="{color}"')
            self.assertEqual(found["plain"], look)

    def test_rivers_are_unbroken(self):
        output = self.generate("planet", "--set", "worlds.planet.sites.grid=128", "--export",
                               "tiled,geojson", "--pixels", 64, "--set", "tiled.least_river=0",
                               "--set", "tiled.max_points=0")
        water = numpy.reshape(output.json("tiled/map.tmj")["layers"][1]["data"], (64, 64))
        cell = output.manifest["exports"]["tiled"]["cell_metres"][0]
        points = numpy.concatenate([line for line, _ in output.rivers()])[:, :2] / cell
        near = points[numpy.hypot(*(points % 1 - 0.5).T) < 0.59].astype(int)
        self.assertTrue(water[near[:, 1], near[:, 0]].all())

    def test_thinning_is_warned_of(self):
        result = self.ecotone("generate", *self.world, "--export", "tiled", "--pixels", 8,
                              "--set", "tiled.max_points=7", "-o", "few")
        self.assertIn("only 7 of the points", result.stderr)
        document = harness.Output(self.folder / "few").json("tiled/map.tmj")
        self.assertEqual(len(document["layers"][2]["objects"]), 7)


def mosaic(folder, zoom):
    """All the tiles of one zoom, as one picture."""
    def read(path):
        with Image.open(path) as image:
            return numpy.array(image.convert("RGBA"))

    def numbered(parent):
        return sorted(parent.iterdir(), key=lambda path: int(path.stem))
    return numpy.hstack([numpy.vstack([read(path) for path in numbered(column)])
                         for column in numbered(folder / str(zoom))])


def terrarium(folder, zoom):
    return mosaic(folder / "terrarium", zoom)[..., :3] @ [256, 1, 1 / 256] - 32768


class Xyz(landmark.Case):
    def test_the_pyramid(self):
        output = self.generate(*self.world, "--export", "xyz,png", "--pixels", 2048,
                               "--area", "1000,2000,1024,200")
        folder = output.folder / "xyz"
        entry = output.manifest["exports"]["xyz"]
        self.assertEqual((entry["min_zoom"], entry["max_zoom"], entry["square"]),
                         (0, 3, [1000, 2000, 1024, 1024]))
        self.tool("pngcheck", "-q", *folder.rglob("*.png"))
        deepest = mosaic(folder / "map", 3)
        self.assertEqual(deepest.shape[:2], (512, 2048))
        numpy.testing.assert_array_equal(deepest[:400, :, :3], output.picture())
        self.assertFalse(deepest[400:].any())
        truth = landmark.height(*numpy.meshgrid(1000.25 + numpy.arange(2048) / 2,
                                                2000.25 + numpy.arange(400) / 2))
        for zoom in (3, 2, 1, 0):
            metres = terrarium(folder, zoom)[:len(truth)]
            self.assertLess(abs(metres - truth).max(), 0.51 / 256)
            self.assertEqual(metres.max(), 300)
            truth = truth.reshape(len(truth) // 2, 2, -1, 2).mean(axis=(1, 3))
        self.assertEqual(self.tool("gdallocationinfo", "-valonly", folder / "terrarium/0/0/0.png",
                                   50, 37).split(), ["129", "44", "0"])

    def test_a_bake_makes_one_tree(self):
        area = ["--area", "1000,2000,1536,512", "--export", "xyz"]
        folder = self.bake(*area, "--pixels", 256) / "shared/xyz"
        self.assertEqual([path.name for path in (folder / "map").iterdir()], ["2"])
        folder = self.bake(*area, "--pixels", 256, "--set", "xyz.overviews=true") / "shared/xyz"
        whole = self.generate(*self.world, "--area", "1000,2000,2048,512", "--export", "xyz",
                              "--pixels", 1024).folder / "xyz"
        for zoom in range(3):
            columns = 192 << zoom
            numpy.testing.assert_array_equal(mosaic(folder / "map", zoom)[:, :columns],
                                             mosaic(whole / "map", zoom)[:, :columns])
        numpy.testing.assert_array_equal(terrarium(folder, 2), terrarium(whole, 2)[:, :768])
        self.assertIn("maxZoom = 2", (folder / "index.html").read_text())
        self.assertNotIn("//", (folder / "index.html").read_text())


class Gif(landmark.Case):
    def test_the_world_forms(self):
        output = self.generate(*self.world, "--export", "gif")
        self.assertEqual(output.manifest["exports"]["gif"],
                         {"pixels": [512, 256], "frames": ["height: base", "biome: biomes", "map"]})
        pictures, delays = zip(*harness.frames(output.folder / "world.gif"))
        self.assertEqual(delays, (900, 900, 3000))
        numpy.testing.assert_allclose(middle_of(pictures[1][..., 1] < 10, 2), landmark.PEAK, atol=1)
        self.assertEqual(list(pictures[0][-1, 0]), [24, 24, 24])

    def test_the_palette_is_close(self):
        output = self.generate("wilds", "--export", "gif,png", "--pixels", 200, "--layers",
                               "map,height@height", "--set", "gif.captions=false")
        self.assertEqual(output.manifest["exports"]["gif"]["frames"], ["map", "height"])
        true = output.picture()
        error = harness.frames(output.folder / "world.gif")[0][0] - true
        peer = numpy.array(Image.fromarray(true).quantize(dither=0).convert("RGB"), int) - true
        self.assertLess((error ** 2).mean(), 0.8 * (peer ** 2).mean())

    def test_frames_are_checked(self):
        self.assert_error(["generate", *self.world, "--export", "gif", "--set",
                           "gif.frames=[hieght]"], "hieght", 'did you mean "height"')
        self.assert_error(["generate", *self.world, "--export", "gif", "--layers", "trees"],
                          "no frames")
