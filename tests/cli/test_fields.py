"""The general field stages, the climate stages, and stages written in Lua."""

import numpy
from numpy.testing import assert_allclose, assert_array_equal

import worlds
from worlds import beside, centres, formula, formulas, strips

KILOMETRE = (0, 0, 1000, 1000)


def noise(name="value", **keys):
    return {"name": name, "use": "noise", "out": name, "with": {"wavelength": 100, **keys}}


def gridded(size, sites):
    return {"size": size, "sites": {"grid": sites}}


class Case(worlds.Case):
    def field(self, stages, layer="value", area=KILOMETRE, pixels=64, more=(), **options):
        return self.sample(self.world(stages, **options), layer, area, pixels, more).layer(layer)


class Noise(Case):
    def test_every_kind_stays_in_its_range_and_uses_it(self):
        for kind in ("perlin", "simplex", "cellular"):
            for fractal in ("sum", "ridged", "billow"):
                values = self.field([noise(kind=kind, fractal=fractal, octaves=3, range=[10, 30])])
                self.assertTrue(values.min() >= 10 and values.max() <= 30, (kind, fractal))
                self.assertGreater(values.max() - values.min(), 8, (kind, fractal))

    def test_range_and_stretch_rescale_the_same_pattern(self):
        plain = self.field([noise()])
        assert_allclose(self.field([noise(range=[-40, 160])]), 60 + 100 * plain, atol=1e-4)
        assert_array_equal(self.field([noise(stretch=4)]), numpy.clip(4 * plain, -1, 1))

    def test_the_wavelength_scales_the_pattern(self):
        assert_allclose(self.field([noise(wavelength=400)], area=(0, 0, 4000, 4000)),
                        self.field([noise()]), atol=1e-3)

    def test_the_stream_comes_from_the_seed_and_the_name_alone(self):
        plain = self.field([noise()])
        mod = self.world([noise("earlier"), noise()], worlds={"renamed": {"extends": "test"}})
        output = self.sample(mod, "value,earlier", pixels=64, world="renamed")
        assert_array_equal(output.layer("value"), plain)
        for other in (output.layer("earlier"), self.field([noise()], more=["--seed", 2])):
            self.assertLess(abs(numpy.corrcoef(other.ravel(), plain.ravel())[0, 1]), 0.25)

    def test_a_period_and_a_wrapping_world_repeat(self):
        keys = {"octaves": 3, "warp": 30}
        for stage, bounds in ((noise(period=[500, 250], **keys), None),
                              (noise(**keys), {"size": [500, 250], "wrap": True})):
            values = self.field([stage], pixels=200, bounds=bounds)
            assert_allclose(values[50:, 100:], values[:-50, :100], atol=1e-4)
            self.assertLess(abs(numpy.diff(values, axis=0)).max(), 0.5)


class Formulas(Case):
    def test_positions_are_pixel_centres_and_arithmetic_is_double(self):
        area = (1e9, -300, 70, 50)
        x, z = centres(area, 7, 5)
        assert_array_equal(self.field(formulas(value="(x - 1e9) / 3 + z * z"), area=area,
                                      pixels="7x5"), ((x - 1e9) / 3 + z * z).astype("f4"))

    def test_writing_a_layer_again_makes_a_version_for_the_stages_below(self):
        stages = [*formulas(value=2, copy="value"), {**formula("value", "value * 5"), "name": "b"},
                  formula("sum", "value + copy + (copy > 1 and 100 or 0)")]
        assert_array_equal(self.field(stages, "sum", pixels=2), 112)

    def test_a_value_that_is_not_finite_names_the_stage_and_the_position(self):
        for lua in ("0 / (x - 750)", "1 / (x - 750)", "x > 700 and 1e39 or 0"):
            result = self.ecotone("generate", "test", "--mod", self.world(formulas(broken=lua)),
                                  "--pixels", "2x1", "--export", "npy", "--layers", "broken",
                                  status=1)
            self.assertRegex(result.stderr, "error: .*750.*500")
            self.assertIn('stage "broken"', result.stderr)

    def test_slope_is_by_central_differences(self):
        x, z = centres((0, 0, 40, 40), 8)

        def height(x, z):
            return (x * x * x / 100 + x * z / 7).astype("f4").astype("f8")

        for step, keys in ((1, {}), (12, {"step": 12})):
            stages = [formula("height", "x * x * x / 100 + x * z / 7"),
                      {"use": "slope", "with": keys}]
            expected = numpy.hypot(height(x + step, z) - height(x - step, z),
                                   height(x, z + step) - height(x, z - step)) / (2 * step)
            assert_array_equal(self.field(stages, "slope", (0, 0, 40, 40), 8),
                               expected.astype("f4"))

    def test_resample_is_exact_at_the_sites_and_smooth_between_them(self):
        stages = [formula("value", "math.sin(x / 100) + math.cos(z / 130)"), {"use": "resample"}]
        bounds = gridded(1000, 40)
        assert_array_equal(self.field(stages, pixels=40, bounds=bounds),
                           self.field(stages[:1], pixels=40))
        inner = (100, 100, 800, 800)
        x, z = centres(inner, 64)
        error = self.field(stages, area=inner, bounds=bounds) - numpy.sin(x / 100) \
            - numpy.cos(z / 130)
        # Straight lines between the sites would be out by 0.012.
        self.assertTrue(1e-6 < abs(error).max() < 0.008, abs(error).max())


class Gradients(Case):
    KEYS = [[-1, "#ff0000"], [0.25, "#00ff00"], [0.5, 0.2], [2, "#0000ff"]]
    VALUES = [-1e30, -1, 0, beside(0.25, -1), 0.25, 0.375, 0.5, 1.999, 2, 1e30]

    def through(self, use, layer, gradient, values=VALUES):
        mod = self.world([formula("value", strips(values)),
                          {"use": use, "with": {"gradient": gradient}}])
        return self.sample_strips(mod, layer, len(values)).layer(layer)[0]

    def test_a_curve_blends_or_steps_and_is_flat_past_its_ends(self):
        for mode in ("blended", "stepped"):
            gradient = {"keys": self.KEYS, "mode": mode}
            assert_allclose(self.through("curve", "value", gradient),
                            worlds.greys(gradient, self.VALUES), atol=1e-7)

    def test_white_is_exactly_1_and_one_key_is_flat(self):
        assert_array_equal(self.through("curve", "value", {"keys": [[0, "#fff"]]}), 1)

    def test_a_ramp_blends_each_channel(self):
        colors = numpy.array([[255, 0, 0, 255], [0, 255, 0, 255], [51, 51, 51, 255],
                              [0, 0, 255, 255]])
        expected = [numpy.interp(self.VALUES, [at for at, _ in self.KEYS], channel)
                    for channel in colors.T]
        assert_allclose(self.through("ramp", "color", {"keys": self.KEYS}),
                        numpy.transpose(expected), atol=0.501)

    def test_mistakes(self):
        self.assert_mistake("gradients:\n  mine:\n    keys: []\n", 3, "keys", "at least 1")
        self.assert_mistake("gradients:\n  mine:\n    keys:\n      - [1, 0]\n      - [1, 1]\n", 5,
                            "must rise")


class Climate(Case):
    # An island with a ridge from north to south along its middle.
    RIDGE = "1200 * math.exp(-((x - 8000) / 1500) ^ 2) + (math.abs(x - 8000) < 6000 and 9 or -50)"

    def rain(self, wind, sites=64, ridge=RIDGE):
        stages = [formula("height", ridge), {"use": "rain", "with": {"wind": wind}}]
        return self.field(stages, "rain", (0, 0, 16000, 16000), 32, bounds=gridded(16000, sites))

    def test_temperature_follows_latitude_and_falls_with_height(self):
        x, z = centres(KILOMETRE, 64)
        expected = numpy.interp(z, [100, 900], [-5, 30]) - 0.0065 * numpy.maximum(4 * x - 1000, 0)
        stage = {"use": "temperature", "with": {"curve": {"keys": [[100, -5], [900, 30]]}}}
        layers = formulas(height="4 * x - 1000", latitude="z")
        assert_allclose(self.field([*layers, stage], "temperature"), expected, atol=1e-4)
        assert_allclose(self.field([*layers, formula("anomaly", 3), stage], "temperature"),
                        expected + 3, atol=1e-4)

    def test_altitude_is_above_the_sea_or_else_the_lowest_site(self):
        x = centres(KILOMETRE, 10)[0]
        for height, expected in (("x - 500", numpy.maximum(x - 500, 0)), ("x + 3000", x - 50)):
            assert_array_equal(self.field([formula("height", height), {"use": "altitude"}],
                                          "altitude", pixels=10, bounds=gridded(1000, 10)),
                               expected)

    def test_the_lee_is_drier_and_swaps_with_the_wind(self):
        westerly = self.rain(270)
        self.assertLess(westerly[:, 18:26].mean(), 0.5 * westerly[:, 6:14].mean())
        assert_allclose(self.rain(90)[:, ::-1], westerly, rtol=0.01)
        assert_allclose(self.rain(0, ridge=self.RIDGE.replace("(x", "(z")).T, westerly, rtol=0.01)

    def test_rain_is_much_the_same_with_four_times_the_sites(self):
        for wind in (270, 235):
            coarse, fine = self.rain(wind), self.rain(wind, 128)
            self.assertLess(abs(coarse - fine).mean(), 0.04 * fine.mean())

    def test_over_open_sea_rain_is_the_raininess(self):
        assert_allclose(self.rain(250, ridge=-10), 1200, rtol=1e-5)


class LuaStages(Case):
    STEPS = """
        stage "steps" {
          inputs = { "height" },
          outputs = { "height", "riser" },
          params = { step = { default = 10, range = "(0, inf)" } },
          run = function(site, params)
            return site.height // params.step * params.step, site.height % params.step
          end,
        }
    """

    def steps(self, **keys):
        stage = {"name": "cut", "use": "steps", "in": {"height": "ground"},
                 "out": {"height": "stairs"}, "with": keys}
        return self.world([formula("ground", "x - 500"), stage], self.STEPS)

    def test_ports_and_parameters(self):
        ground = centres(KILOMETRE, 32)[0] - 500
        for step, keys, more in ((10, {}, []), (7, {"step": 7}, []),
                                 (3, {"step": 7}, ["--set", "cut.step=3"])):
            output = self.sample(self.steps(**keys), "stairs,riser", more=more)
            assert_array_equal(output.layer("stairs"), ground // step * step)
            assert_array_equal(output.layer("riser"), ground % step)

    def test_parameters_are_checked(self):
        for keys, fragment in (({"step": 0}, "above 0"), ({"stepp": 1}, 'did you mean "step"')):
            self.assert_error(["check", "test", "--mod", self.steps(**keys)], "test.yaml:1:",
                              fragment)
