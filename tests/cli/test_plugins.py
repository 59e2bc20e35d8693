"""Plugins that are compiled outside the tree, against the public headers alone."""

import numpy

import small_world

STEPS = r"""
#include <ecotone/plugin.h>
#include <math.h>

static bool run(eco_call *call, const void *state) {
    const float *in = call->in[0];
    float *out = call->out[0];
    float step = (float)eco_number(call->with, "step");
    for (size_t i = 0; i < call->batch.count; i++) {
        out[i] = floorf(in[i] / step) * step;
#ifdef FLAW
        out[i] = call->batch.x[i] == 1937.5 && call->batch.z[i] == 62.5 ? FLAW : out[i];
#endif
    }
    return true;
}
static const eco_stage steps = {
    .name = "steps", .help = "Cuts the ground into steps", .kind = ECO_STAGE_FIELD,
    .inputs = ECO_PORTS({"height", ECO_FIELD, "Metres"}),
    .outputs = ECO_PORTS({"height", ECO_FIELD, "Metres"}),
    .params = ECO_PARAMS({"step", ECO_NUMBER, "Height of a step", "8", "(0, inf)", "m"}),
    .run = run};
ECO_PLUGIN("steps", .stages = ECO_STAGES(&steps));
"""

# Leaves a file in the working folder if any of its code runs.
TELLTALE = r"""
#include <stdio.h>
__attribute__((constructor)) static void tell(void) {
    fclose(fopen("loaded", "w"));
}
"""


class Plugins(small_world.Case):
    def setUp(self):
        super().setUp()
        self.stepped = [*self.quick, *self.patched("{tilt: {use: steps}}")]

    def test_one_line_of_yaml_replaces_a_stage(self):
        plugins = ["--plugins", self.plugin(STEPS)]
        base = self.generate(*self.quick, *self.patched("{tilt: null}")).layer("height")
        self.assertGreater(numpy.ptp(base), 32)
        for step, settings in [(8, []), (32, ["--set", "tilt.step=32"])]:
            height = self.generate(*self.stepped, *plugins, *settings).layer("height")
            numpy.testing.assert_array_equal(height, numpy.floor(base / step) * step)
        self.assert_error(["generate", *self.stepped, *plugins, "--set", "tilt.step=0"], "step",
                          "above 0")

    def test_it_replaces_the_continents_erosion(self):
        mod = self.mod(
            {"data/a.yaml": "patch: {worlds: {continent: {stages: {erosion: {use: steps}}}}}"})
        height = self.generate("--mod", mod, "--plugins", self.plugin(STEPS), "--pixels", 32,
                               "--set", "worlds.continent.sites.grid=64", "--export", "npy",
                               "--layers", "height@erosion").layer("height@erosion")
        self.assertGreater(numpy.ptp(height), 0)
        self.assertFalse((height % 8).any())

    def test_a_mods_native_code_runs_only_when_the_user_names_it(self):
        library = (self.plugin(STEPS + TELLTALE) / "plugin.so").read_bytes()
        mod = self.mod({"mod.yaml": "plugins: [steps]\n", "plugins/steps.so": library,
                        "data/steps.so": library, "steps.so": library})
        self.assert_error(["generate", *self.stepped, "--mod", mod], "steps", "--plugins")
        self.assertFalse((self.folder / "loaded").exists())
        self.generate(*self.stepped, "--mod", mod, "--plugins", mod / "plugins")
        self.assertTrue((self.folder / "loaded").exists())

    def test_the_fingerprint_follows_the_plugins_bytes_and_not_its_path(self):
        plugins = self.plugin(STEPS)
        copy = self.mod({"renamed.so": (plugins / "plugin.so").read_bytes()})
        first, moved, rebuilt = (
            self.generate(*self.stepped, "--plugins", folder).manifest["fingerprint"]
            for folder in (plugins, copy, self.plugin(STEPS.replace("floorf", "ceilf"))))
        self.assertEqual(first, moved)
        self.assertNotEqual(first, rebuilt)

    def test_a_value_that_is_not_finite_names_the_stage_and_position(self):
        self.keep_earlier_output()
        for flaw in ["NAN", "INFINITY"]:
            plugins = self.plugin(STEPS, flags=[f"-DFLAW={flaw}"])
            self.assert_error(["generate", *self.stepped, "--plugins", plugins], '"tilt"', "1937.5",
                              "62.5")

    def test_a_file_that_is_no_plugin(self):
        self.assert_error(["check", "--plugins", self.mod({"text.so": "not code"})], "text.so")
        self.assert_error(["check", "--plugins", self.plugin("int answer = 42;", "bare")],
                          "bare.so", "ECO_PLUGIN")

    def test_a_stage_that_is_defined_twice_cites_both_files(self):
        first = self.plugin(STEPS, "first")
        second = self.plugin(STEPS.replace('ECO_PLUGIN("steps"', 'ECO_PLUGIN("other"'), "second")
        self.assert_error(["check", "--plugins", first, "--plugins", second], '"steps"', "first.so",
                          "second.so")
