"""The erosion, basins and gullies stages, and the landforms of the continent."""

import numpy

import harness

# A slope that rises to the south, with a flat and then a sea floor to its north.
HILLSIDE = """
    worlds:
      hillside:
        area: [0, -200, 400, 400]
        stages:
          - name: base
            use: formula
            out: height
            with: {lua: "z < -100 and z + 100 or 20 + 0.5 * math.max(z, 0)"}
          - {name: gullies, use: gullies, with: {spacing: 32}}
"""


class Landforms(harness.Case):
    def height(self, *arguments, layer="height", **options):
        output = self.generate(*arguments, "--export", "npy", "--layers", layer, **options)
        return output.layer(layer)

    def test_gullies_run_down_slopes_and_spare_flats_and_the_sea(self):
        mod = self.mod({"data/hillside.yaml": HILLSIDE})
        arguments = ("hillside", "--mod", mod, "--pixels", 400)
        height = self.height(*arguments)
        cut = height - self.height(*arguments, layer="height@base")
        self.assertEqual(abs(cut[:195]).max(), 0)
        slope = cut[205:]
        self.assertTrue(0.3 < slope.std() < 1.5, slope.std())
        self.assertLess(abs(slope.mean()), 0.2)
        self.assertGreater(numpy.diff(slope, axis=1).std(), 1.5 * numpy.diff(slope, axis=0).std())
        # Water can still run off every pixel.
        uphill = numpy.minimum.reduce([height[205:-1, k:398 + k] for k in range(3)])
        self.assertTrue((uphill < height[206:, 1:-1]).all())

    def test_gullies_are_as_good_far_from_the_origin(self):
        mod = self.mod({"data/hillside.yaml": HILLSIDE})
        near, far = (self.height("hillside", "--mod", mod, "--pixels", 256,
                                 "--area", f"{x},10,256,256") for x in (0, -1e9))
        roughness = [numpy.diff(height, axis=1).std() for height in (near, far)]
        self.assertAlmostEqual(roughness[1] / roughness[0], 1, delta=0.2)

    def test_the_continent_is_a_mountainous_island(self):
        for seed in (1, 2):
            height = self.height("--seed", seed, "--pixels", 256, layer="height@gullies")
            self.assertTrue(0.35 < (height > 0).mean() < 0.65)
            self.assertTrue(850 < height.max() < 1800, height.max())
            self.assertTrue(-250 < height.min() < -150, height.min())
            self.assertLess(max(height[[0, -1]].max(), height[:, [0, -1]].max()), -20)

    def test_every_vector_width_gives_the_same_land(self):
        heights = {
            self.height("--pixels", 333, "--threads", threads, layer="height@gullies",
                        env={"ECOTONE_SIMD": level}).tobytes()
            for level, threads in (("sse2", 1), ("avx2", 2), ("avx512", 7))
        }
        self.assertEqual(len(heights), 1)

    def test_a_survey_in_place_of_erosion_keeps_its_heights(self):
        column, row = numpy.meshgrid(numpy.arange(64), numpy.arange(64))
        heights = (2700 + 500 * numpy.sin(column / 5) * numpy.cos(row / 7)).astype("f4")
        survey = harness.saved(lambda file: numpy.save(file, heights))
        mod = self.mod({"data/survey.npy": survey, "data/survey.yaml": """
            patch:
              worlds:
                continent:
                  stages:
                    erosion: {use: heightmap, with: {file: survey.npy}}
        """})
        output = self.generate("--mod", mod, "--pixels", 200, "--export", "npy",
                               "--layers", "height@erosion,height@gullies")
        change = output.layer("height@gullies") - output.layer("height@erosion")
        self.assertLess(abs(change).max(), 3)

    def test_a_range_in_the_wrong_order_is_an_error(self):
        mod = self.mod({"data/lakes.yaml": """
            patch:
              worlds:
                continent:
                  stages:
                    basins: {with: {depths: [60, 5]}}
        """})
        self.assert_error(["check", "continent", "--mod", mod], "lakes.yaml:5:", '"depths"',
                          "put the smaller number first")
