"""The sea, drainage and rivers stages, through the command."""

import harness
import numpy

WATER = ["height", "water", "water_kind", "water_level", "water_distance"]

WORLDS = """
    worlds:
      beach:
        area: [0, 0, 4, 1]
        stages:
          - {name: base, use: formula, out: height, with: {lua: "x - 2.5"}}
          - {name: sea, use: sea}
      gutter:
        size: [50, 60]
        sites: {grid: [5, 3]}
        stages:
          - name: base
            use: formula
            out: height
            with: {lua: "(x == 25 and 1 or x) + 10 * math.abs(z - 30)"}
          - {name: drain, use: drainage}
      hills:
        size: 4096
        sites: {grid: 256}
        stages:
          - {name: base, use: noise, out: height,
             with: {wavelength: 2200, octaves: 7, range: [-50, 110]}}
          - {name: rivers, use: rivers, with: {source_area: 60000, width: 12}}
      spring:
        size: 1600
        sites: {grid: 100}
        stages:
          - {name: base, use: formula, out: height, with: {lua: "(x - 200) / 20"}}
          - {name: mark, use: formula, out: springs, with: {lua: "x == 1208 and z == 808"}}
          - {name: rivers, use: rivers}
"""

SURVEY = """
    worlds:
      survey:
        size: 16384
        sites: {grid: 144}
        stages:
          - {name: base, use: heightmap, out: height, with: {file: survey.asc}}
          - {name: drain, use: drainage}
          - {name: rivers, use: rivers}
"""


class Water(harness.Case):
    def setUp(self):
        super().setUp()
        self.worlds = self.mod({"data/worlds.yaml": WORLDS})

    def layers(self, world, names, *arguments, **options):
        return self.generate(world, "--mod", self.worlds, "--export", "npy",
                             "--layers", ",".join(names), *arguments, **options)

    def rivers(self, world, *arguments):
        return self.generate(world, "--mod", self.worlds, "--export", "geojson",
                             *arguments).rivers()

    def close_up(self, world, vertex):
        """160 m around a vertex, at 1 m a pixel."""
        area = f"{round(vertex[0]) - 80},{round(vertex[1]) - 80},160,160"
        return self.layers(world, WATER, "--area", area, "--pixels", 160)

    def test_the_sea_covers_what_is_below_zero(self):
        output = self.layers("beach", WATER[1:4], "--pixels", "4x1")
        self.assertEqual(output.layer("water").tolist(), [[2, 1, 0, 0]])
        self.assertEqual(output.labels("water_kind").tolist(), [["sea", "sea", "none", "none"]])
        self.assertEqual(output.layer("water_level").tolist(), [[0, 0, 0, 0]])

    def test_drainage_fills_a_pit_and_counts_square_metres(self):
        output = self.layers("gutter", ["filled", "area"], "--pixels", "5x3")
        self.assertEqual(output.layer("filled")[1].tolist(), [5, 15, 15, 35, 45])
        self.assertEqual(output.layer("area")[1].tolist(), [800, 600, 400, 200, 200])

    def test_a_survey_fills_as_published_and_its_rivers_leave_by_the_edge(self):
        survey = harness.public_data("terrain/srtm_colorado_a.asc").read_bytes()
        self.worlds = self.mod({"data/survey.yaml": SURVEY, "data/survey.asc": survey})
        height = numpy.loadtxt(self.worlds / "data" / "survey.asc", skiprows=6)
        raised = self.layers("survey", ["filled"], "--pixels", 144).layer("filled") - height
        self.assertEqual(((raised > 0).sum(), raised.sum(), raised.max()), (194, 518, 9))
        rivers = self.rivers("survey")
        self.assertEqual({ends for _, ends in rivers}, {"edge", "lake", "river"})
        self.assert_rivers_behave(rivers, 16384, 16384)
        for line, _ in rivers[::20]:
            self.assert_banks_hold(self.close_up("survey", line[-1]))

    def test_rivers_fall_and_end_in_water(self):
        for seed in range(1, 6):
            rivers = self.rivers("hills", "--seed", seed)
            self.assertGreater(len(rivers), 10)
            self.assert_rivers_behave(rivers, 4096, 4096)

    def test_rivers_meet_lakes_and_the_sea_at_their_level(self):
        rivers = self.rivers("hills")
        for kind in ("lake", "sea"):
            mouths = [line[-1] for line, ends in rivers if ends == kind][:4]
            self.assertTrue(mouths)
            for mouth in mouths:
                output = self.close_up("hills", mouth)
                self.assert_banks_hold(output)
                self.assertEqual(output.labels("water_kind")[80, 80], kind)
                self.assertAlmostEqual(output.layer("water_level")[80, 80], mouth[2], delta=0.001)

    def test_a_springs_layer_decides_where_rivers_start(self):
        [(line, ends)] = self.rivers("spring")
        self.assertEqual((line[0, 0], line[0, 1], ends), (1208, 808, "sea"))

    def test_layers_do_not_depend_on_threads_vectors_or_area(self):
        whole = self.layers("hills", WATER, "--pixels", 512, "--threads", 1)
        variants = [self.layers("hills", WATER, "--pixels", 512, "--threads", 7)]
        variants += [self.layers("hills", WATER, "--pixels", 512, env={"ECOTONE_SIMD": level})
                     for level in ("sse2", "avx2")]
        part = self.layers("hills", WATER, "--area", "808,1208,2008,1608", "--pixels", "251x201")
        for name in WATER:
            for variant in variants:
                self.assertEqual(whole.layer(name).tobytes(), variant.layer(name).tobytes(), name)
            self.assertEqual(whole.layer(name)[151:352, 101:352].tobytes(),
                             part.layer(name).tobytes(), name)

    def test_a_width_of_zero_is_refused_with_its_line(self):
        mod = self.mod({"data/worlds.yaml": WORLDS.replace("width: 12", "width: 0")})
        self.assert_error(["check", "hills", "--mod", mod], "worlds.yaml:22:", "width")
