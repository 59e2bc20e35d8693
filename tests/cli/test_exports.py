"""The png, npy, geojson and csv exports, read back by Pillow, NumPy, json and csv."""

import csv

import numpy
from numpy.testing import assert_allclose, assert_array_equal
from PIL import Image

import harness

# In sorted order, as the labels that the plugin below gives them.
NAMES = ["=1+1", 'a "b", c\\', "forêt", "two\nlines"]

# Layers of every type, whose values follow from their positions.
PLUGIN = r"""
#include <ecotone/plugin.h>
#include <math.h>

static const char *const names[] = {"=1+1", "a \"b\", c\\", "for\xc3\xaat", "two\nlines"};

static bool name_zones(eco_setup *setup, void *state) {
    size_t skipped = (size_t)eco_number(setup->with, "skip");
    return eco_setup_labels(setup, 0, NULL, names + skipped, 4 - skipped);
}

static bool paint(eco_call *call, const void *state) {
    eco_label *zone = call->out[0];
    eco_color *tint = call->out[1];
    for (size_t i = 0; i < call->batch.count; i++) {
        int x = (int)fmod(call->batch.x[i], 256);
        int z = (int)fmod(call->batch.z[i], 256);
        zone[i] = (eco_label)(x / 10 % (4 - (int)eco_number(call->with, "skip")));
        tint[i] = (eco_color){x, z, 7, 255 - z};
    }
    return true;
}

static bool name_kinds(eco_setup *setup, void *state) {
    return eco_setup_labels(setup, 0, "kind", names, 4);
}

static void put(eco_shapes *shapes, size_t i, double x, double z, int number) {
    shapes->x[i] = x;
    shapes->z[i] = z;
    shapes->height[i] = (float)(number / -7.0);
    ((eco_label *)shapes->attributes[0])[i] = (eco_label)(number % 4);
    ((float *)shapes->attributes[1])[i] = (float)(number / 3.0);
}

static bool plant(eco_call *call, const void *state) {
    size_t side = (size_t)call->area.width;
    eco_shapes *points = eco_call_emit(call, 0, side * side, 0);
    for (size_t i = 0; points && i < side * side; i++) {
        double x = call->area.x + (double)(i % side);
        double z = call->area.z + (double)(i / side);
        put(points, i, x + 0.001, z + 0.25, (int)(fmod(x, 1000) + fmod(z, 1000)));
    }
    return points;
}

static bool trace(eco_call *call, const void *state) {
    size_t count = (size_t)eco_number(call->with, "lines");
    eco_shapes *lines = eco_call_emit(call, 0, 3 * count, count);
    for (size_t i = 0; lines && i < 3 * count; i++) {
        put(lines, i, 1e9 + (double)i + 0.001, 10.5 * (double)i, (int)i);
    }
    for (size_t i = 0; lines && i <= count; i++) {
        lines->first[i] = (uint32_t)(3 * i);
    }
    return lines;
}

static const eco_port marks[] = {
    {"kind", ECO_LABELS, "A name"}, {"girth", ECO_FIELD, "A number"}, {0}};
static const eco_stage zones = {
    "zones", "Paints", ECO_STAGE_FIELD, .prepare = name_zones, .run = paint,
    .outputs = ECO_PORTS({"zone", ECO_LABELS, "Bands"}, {"tint", ECO_COLORS, "Ramps"}),
    .params = ECO_PARAMS({"skip", ECO_INTEGER, "Names left out", "0"})};
static const eco_stage posts = {
    "posts", "Plants", ECO_STAGE_FEATURE, .prepare = name_kinds, .run = plant,
    .outputs = ECO_PORTS({"posts", ECO_POINTS, "One a square metre", .attributes = marks})};
static const eco_stage paths = {
    "paths", "Traces", ECO_STAGE_REGION, .prepare = name_kinds, .run = trace,
    .outputs = ECO_PORTS({"paths", ECO_LINES, "Three vertices each", .attributes = marks}),
    .params = ECO_PARAMS({"lines", ECO_INTEGER, "How many", "4"})};
ECO_PLUGIN("shapes", .stages = ECO_STAGES(&zones, &posts, &paths));
"""

WORLDS = """
    worlds:
      ramp:
        area: [0, 0, 80, 50]
        height_range: [-100, 300]
        stages:
          - {name: base, use: formula, out: height, with: {lua: "x"}}
          - {name: tilt, use: formula, out: height, with: {lua: "height - z / 3"}}
          - {name: rain, use: formula, out: rain, with: {lua: "x * z / 7"}}
      dry:
        area: [0, 0, 80, 50]
        stages:
          - {name: rain, use: formula, out: rain, with: {lua: "0"}}
"""

SHAPED_WORLDS = """
    worlds:
      zoned:
        area: [0, 0, 80, 50]
        stages:
          - {name: base, use: formula, out: height, with: {lua: "x"}}
          - {name: zones, use: zones, out: {zone: biome}}
          - {name: posts, use: posts}
          - {name: poles, use: posts, out: poles}
      traced:
        size: [2e9, 1000]
        sites: {grid: 4}
        stages:
          - {name: paths, use: paths}
"""

Z, X = numpy.mgrid[0:50, 0:80] + 0.5
GRID = ("--pixels", "80x50")


class Exports(harness.Case):
    def plain(self, world):
        return [world, "--mod", self.mod({"data/worlds.yaml": WORLDS}), *GRID]

    def shaped(self, world):
        mod = self.mod({"data/worlds.yaml": SHAPED_WORLDS})
        return [world, "--mod", mod, "--plugins", self.plugin(PLUGIN), *GRID]

    def assert_files(self, output, *names):
        self.assertCountEqual(harness.snapshot(output.folder), ["manifest.json", *names])

    def text(self, output, name, keyword):
        with Image.open(output.folder / f"{name}.png") as image:
            return image.text[keyword]

    def test_npy_fields(self):
        output = self.generate(*self.plain("ramp"), "--export", "npy")
        self.assert_files(output, "height.npy")
        self.assertEqual(output.layer("height").dtype, numpy.float32)
        assert_array_equal(output.layer("height"), (X - Z / 3).astype("f4"))
        self.assertEqual(numpy.load(output.folder / "height.npy", mmap_mode="r").offset % 64, 0)

        output = self.generate(*self.plain("ramp"), "--export", "npy",
                               "--layers", "height@base,height@tilt,height,rain")
        self.assert_files(output, "height@base.npy", "height@tilt.npy", "height.npy", "rain.npy")
        assert_array_equal(output.layer("height@base"), X)
        assert_array_equal(output.layer("height@tilt"), output.layer("height"))
        assert_array_equal(output.layer("rain"), (X * Z / 7).astype("f4"))

    def test_png_fields(self):
        output = self.generate(*self.plain("ramp"), "--export", "png,npy",
                               "--layers", "height,height@base,rain,map")
        self.assertEqual(output.picture().shape, (50, 80, 3))
        assert_array_equal(output.picture(), output.layer("map")[:, :, :3])
        rain = output.layer("rain")
        for name, ends in [("height", (-100, 300)), ("height@base", (-100, 300)),
                           ("rain", (rain.min(), rain.max()))]:
            low, high = map(float, self.text(output, name, "Range").split())
            assert_array_equal(numpy.float32([low, high]), ends)
            assert_allclose(low + output.picture(name) / 65535 * (high - low), output.layer(name),
                            rtol=0, atol=0.501 * (high - low) / 65535)

    def test_png_warns_when_it_clips_heights(self):
        result = self.ecotone("generate", *self.plain("ramp"), "--area", "0,0,800,50",
                              "--layers", "height", "-o", "clipped")
        self.assertRegex(result.stderr, "warning: height.png is clipped.*`height_range`")
        self.assertEqual(harness.Output(self.folder / "clipped").picture("height").max(), 65535)

    def test_labels_and_colours(self):
        world = [*self.shaped("zoned"), "--export", "png,npy", "--layers", "biome,tint"]
        output = self.generate(*world)
        tint = numpy.dstack([X - 0.5, Z - 0.5, 0 * X + 7, 255.5 - Z])
        self.assertEqual(output.layer("tint").dtype, numpy.uint8)
        assert_array_equal(output.layer("tint"), tint)
        assert_array_equal(output.picture("tint"), tint)
        self.assertEqual(output.layer("biome").dtype, numpy.uint16)
        assert_array_equal(output.labels("biome"), numpy.array(NAMES)[(X // 10 % 4).astype(int)])

        palette = output.picture("biome")[0, :40:10]
        assert_array_equal(output.picture("biome"), palette[output.layer("biome")])
        self.assertEqual(len(numpy.unique(palette, axis=0)), 4)
        self.assertEqual(self.text(output, "biome", "Legend"),
                         "".join(f"#{bytes(rgb).hex()} {name}\n"
                                 for rgb, name in zip(palette, NAMES)))
        fewer = self.generate(*world, "--set", "zones.skip=1")
        assert_array_equal(fewer.picture("biome")[0, :30:10], palette[1:])

    def test_geojson(self):
        world = [*self.shaped("traced"), "--export", "geojson"]
        collection = self.generate(*world).json("paths.geojson")
        self.assertEqual(collection["type"], "FeatureCollection")
        self.assertEqual(len(collection["features"]), 4)
        for line, feature in enumerate(collection["features"]):
            numbers = numpy.arange(3 * line, 3 * line + 3)
            self.assertEqual((feature["type"], feature["geometry"]["type"]),
                             ("Feature", "LineString"))
            x, z, height = numpy.array(feature["geometry"]["coordinates"]).T
            assert_array_equal(x, 1e9 + numbers + 0.001)
            assert_array_equal(z, 10.5 * numbers)
            assert_array_equal(height.astype("f4"), (numbers / -7).astype("f4"))
            self.assertEqual(list(feature["properties"]), ["kind", "girth"])
            self.assertEqual(feature["properties"]["kind"], NAMES[numbers[-1] % 4])
            self.assertEqual(numpy.float32(feature["properties"]["girth"]),
                             numpy.float32(numbers[-1] / 3))
        self.assertEqual(self.generate(*world, "--set", "paths.lines=0").json("paths.geojson"),
                         {"type": "FeatureCollection", "features": []})

    def test_csv(self):
        # More rows than the export prints at a time.
        world = [*self.shaped("zoned"), "--export", "csv", "--area", "1000000000,0,300,260"]
        output = self.generate(*world, "--threads", 3)
        self.assert_files(output, "poles.csv", "posts.csv")
        with open(output.folder / "posts.csv", newline="", encoding="utf-8") as file:
            header, *rows = csv.reader(file, strict=True)
        self.assertEqual(header, ["x", "z", "height", "kind", "girth"])
        self.assertEqual(rows[1], ["1000000001.001", "0.25", "-0.14285715", NAMES[1], "0.33333334"])
        x, z, height, kind, girth = numpy.array(rows).T
        down, across = numpy.divmod(numpy.arange(300 * 260), 300)
        numbers = across + down
        assert_array_equal(x.astype(float), 1e9 + across + 0.001)
        assert_array_equal(z.astype(float), down + 0.25)
        assert_array_equal(height.astype("f4"), (numbers / -7).astype("f4"))
        assert_array_equal(girth.astype("f4"), (numbers / 3).astype("f4"))
        assert_array_equal(kind, numpy.array(["'=1+1", *NAMES[1:]])[numbers % 4])
        alone = self.generate(*world, "--threads", 1)
        self.assertEqual((alone.folder / "posts.csv").read_bytes(),
                         (output.folder / "posts.csv").read_bytes())

    def test_each_format_takes_the_layers_that_it_can_hold(self):
        output = self.generate(*self.shaped("zoned"), "--export", "png,npy,csv",
                               "--layers", "posts,biome")
        self.assert_files(output, "map.png", "biome.png", "biome.npy", "poles.csv", "posts.csv")

    def test_a_format_with_nothing_to_write_says_so(self):
        command = ["generate", *self.plain("dry"), "--export"]
        self.assert_error([*command, "npy"], 'neither "height" nor "biome"', "--layers")
        self.assert_error([*command, "geojson"], 'layers of lines, and world "dry" has none')
        self.assert_error([*command, "csv"], 'layers of points, and world "dry" has none')
