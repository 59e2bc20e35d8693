"""`verify-stage` passes what is shipped, and names what is wrong with plugins that break a rule."""

import re

import small_world

FLAWED = r"""
#include <ecotone/plugin.h>
#include <stdatomic.h>
#include <threads.h>

#define RUN(name) static bool name(eco_call *call, const void *state)
#define EACH for (size_t i = 0; i < call->batch.count; i++)
#define IN ((const float *)call->in[0])
#define OUT ((float *)call->out[0])

RUN(sound) { EACH { OUT[i] = 2 * IN[i]; } return true; }
RUN(counting) {
    static atomic_int calls;
    float offset = (float)calls++;
    EACH { OUT[i] = IN[i] + offset; }
    return true;
}
RUN(remembering) {
    float *first = (float *)state;
    if (*first == 0) { *first = (float)call->batch.x[0]; }
    EACH { OUT[i] = IN[i] + *first; }
    return true;
}
RUN(normalising) {
    float top = 1;
    EACH { top = fmaxf(top, IN[i]); }
    EACH { OUT[i] = IN[i] / top; }
    return true;
}
RUN(grid_only) { EACH { OUT[i] = call->batch.columns > 0 ? 1 : 2; } return true; }
RUN(far) {
    double origin = call->batch.x[0] < -1e7 ? call->batch.x[0] : 0;
    EACH { OUT[i] = (float)(call->batch.x[i] - origin); }
    return true;
}
RUN(skipping) { EACH { if (eco_batch_x(&call->batch, i) < 1000) { OUT[i] = IN[i]; } } return true; }
RUN(tailless) { EACH { if (i < call->batch.count / 8 * 8) { OUT[i] = IN[i]; } } return true; }
RUN(capped) { EACH { if (i < 8000) { OUT[i] = IN[i]; } } return true; }
RUN(adding) { EACH { OUT[i] += 1000; } return true; }
RUN(stale) {
    const float *room = ECO_TAKE(call->scratch, float, call->batch.count);
    EACH { OUT[i] = IN[i] + room[i]; }
    return true;
}
RUN(chunked) {
    size_t chunk = call->batch.count / (size_t)call->parallel->threads + 1;
    EACH { OUT[i] = IN[i / chunk * chunk]; }
    return true;
}
RUN(sharing) {
    static _Atomic float buffer[8192];
    EACH { buffer[i] = IN[i]; }
    thrd_sleep(&(struct timespec){.tv_nsec = 100000}, NULL);
    EACH { OUT[i] = buffer[i]; }
    return true;
}
RUN(tile_edges) { EACH { OUT[i] = (float)call->area.x; } return true; }
RUN(heightless) {
    eco_shapes *points = eco_call_emit(call, 0, 1, 0);
    points->x[0] = call->area.x + 9;
    points->z[0] = call->area.z + 9;
    return true;
}
RUN(drifting) {
    static int calls;
    eco_positions *sites = eco_call_place_sites(call, 3);
    for (int i = 0; i < 3; i++) {
        sites->x[i] = 10 * i + calls;
        sites->z[i] = 10 * i * i;
    }
    return ++calls;
}
RUN(stamping) {
    static int calls;
    eco_file_print(eco_call_create(call, "stamp.txt"), "run %d", calls++);
    return true;
}
RUN(poisoned) { EACH { OUT[i] = NAN; } return true; }

#define HEIGHT ECO_PORTS({"height", ECO_FIELD, "Metres"})
#define STAGE(title, sort, function, ...) \
    &(const eco_stage){.name = title, .help = "A test", .kind = ECO_STAGE_##sort, .run = function, \
                       .state_size = sizeof(float), __VA_ARGS__}
#define ON(sort, function) STAGE(#sort "_" #function, sort, function, .inputs = HEIGHT, \
                                 .outputs = HEIGHT)
ECO_PLUGIN("flawed", .stages = ECO_STAGES(
    ON(FIELD, sound), ON(FIELD, counting), ON(FIELD, remembering), ON(FIELD, normalising),
    ON(FIELD, grid_only), ON(FIELD, far), ON(FIELD, skipping), ON(FIELD, tailless),
    ON(FIELD, adding), ON(FIELD, stale), ON(FIELD, poisoned), ON(DRAW, tile_edges),
    ON(REGION, sound), ON(REGION, normalising), ON(REGION, counting), ON(REGION, skipping),
    ON(REGION, chunked), ON(FIELD, capped), ON(FIELD, sharing),
    STAGE("heightless", FEATURE, heightless, .outputs = ECO_PORTS({"rocks", ECO_POINTS, "Rocks"})),
    STAGE("drifting", SITES, drifting, .outputs = ECO_PORTS({"sites", ECO_SITES, "Sites"})),
    STAGE("stamping", EXPORT, stamping),
    STAGE("stepped", REGION, sound, .inputs = HEIGHT, .outputs = HEIGHT,
          .next = ON(FIELD, normalising)),
    STAGE("needy", FIELD, sound, .outputs = HEIGHT,
          .inputs = ECO_PORTS({"sand", ECO_FIELD, "Sand"}, {"cells", ECO_SITES, "Sites"}),
          .params = ECO_PARAMS({"share", ECO_NUMBER, "A share", .range = "(0, 1)",
                                .flags = ECO_REQUIRED},
                               {"mode", ECO_CHOICE, "A mode", .choices = "soft hard",
                                .flags = ECO_REQUIRED}))));
"""

BOUNDED = ["--set", "worlds.hills.size=[2000, 1000]", "--set", "worlds.hills.sites.grid=[20, 10]"]

# Worlds in which every shipped stage that any world uses can be tried in little time.
SMALL = """
patch:
  worlds:
    continent:
      area: [6000, 6000, 4000, 4000]
      sites: {grid: 64}
      stages: {wind: {sites: {grid: 32}}}
    planet: {sites: {grid: 64}}
    island: {params: {count: {default: 2000}}, stages: {shores: {sites: {grid: 64}}}}
"""


class Shipped(small_world.Case):
    def test_every_stage_and_export_passes(self):
        small = ["--mod", self.mod({"data/small.yaml": SMALL})]
        homes = {"border_sites": "cells"}
        for world in ["continent", "planet", "island", "wilds", "cells"]:
            listed = self.ask("list", "worlds", world)
            homes.update({line["use"]: world for line in listed["definition"]["stages"]})
        listed = self.ask("list")
        for stage in listed["stages"] + listed["exports"]:
            name = stage["name"]
            with self.subTest(name):
                home = homes.get(name, "continent")
                result = self.ask("verify-stage", name, home, *small,
                                  env={"TMPDIR": str(self.folder)})
                self.assertEqual(result["messages"], [])
                self.assertEqual({step["kind"] for step in result["steps"] if step["passed"]},
                                 {step["kind"] for step in stage["steps"]})
        self.assertEqual(list(self.folder.glob("ecotone-*")), [])

    def test_every_use_in_every_world_is_tried(self):
        stdout = self.ecotone("verify-stage", "sea", *self.hills[1:]).stdout
        self.assertRegex(stdout, r"ok +hills: sea +field +\d+ values compared")
        self.assertRegex(stdout, r"ok +wilds: ")
        self.assertIn("sea passes", stdout)

    def test_wrong_names(self):
        self.assert_error(["verify-stage"], "NAME", status=2)
        self.assert_error(["verify-stage", "nosie"], 'did you mean "noise"')
        self.assert_error(["verify-stage", "dunes"], "--plugins")
        self.assert_error(["verify-stage", "noise", "wildz"], 'did you mean "wilds"')
        self.assert_error(["verify-stage", "noise", *self.hills, "--set", "octaves=0"], "octaves")


class Flawed(small_world.Case):
    def verify(self, name, *arguments, status=1):
        return self.ask("verify-stage", name, *self.plugins, *arguments, status=status)

    def assert_fault(self, name, fault, words, *arguments, output="height"):
        with self.subTest(name):
            result = self.verify(name, *self.hills, *arguments)
            step = result["steps"][-1]
            self.assertEqual((step["fault"], step["output"]), (fault, output))
            self.assertTrue(result["messages"][0]["file"].endswith("plugin.so"))
            self.assertRegex(result["messages"][0]["text"], rf'^stage "{name}" {words}: .*' +
                             re.escape(f'"{output}" at x = {step["x"]:.10g}, z = {step["z"]:.10g}'))
            return step

    def test_plugins(self):
        self.plugins = ["--plugins", self.plugin(FLAWED)]
        self.check_faults()
        self.check_sound_stages()
        self.check_blame()

    def check_faults(self):
        for name in ["FIELD_counting", "FIELD_remembering"]:
            self.assert_fault(name, "state", "keeps state between calls")
        for name in ["FIELD_normalising", "FIELD_grid_only", "DRAW_tile_edges"]:
            self.assert_fault(name, "batch", "depends on the batch")
        for name in ["FIELD_adding", "FIELD_stale"]:
            self.assert_fault(name, "uninitialised", "reads memory that it has not written")
        self.assertLess(self.assert_fault("FIELD_far", "batch", "depends on the batch")["x"], -1e7)
        self.assertEqual(self.assert_fault("stepped", "batch", "depends on the batch",
                                           *BOUNDED)["step"], 2)

        unwritten = ["unwritten", "leaves output unwritten"]
        self.assert_fault("FIELD_tailless", *unwritten)
        self.assert_fault("FIELD_capped", *unwritten)
        self.assertGreater(self.assert_fault("FIELD_skipping", *unwritten)["x"], 1000)
        step = self.assert_fault("REGION_skipping", *unwritten, *BOUNDED)
        self.assertEqual((step["x"], step["z"]), (1050, 50))
        step = self.assert_fault("heightless", *unwritten, output="rocks")
        self.assertEqual((step["x"] % 256, step["z"] % 256), (9, 9))

        self.assert_fault("REGION_counting", "state", "keeps state between calls", *BOUNDED)
        self.assert_fault("drifting", "state", "keeps state between calls", *BOUNDED,
                          output="sites")
        for name in ["REGION_chunked", "FIELD_sharing"]:
            self.assert_fault(name, "threads", "depends on how its work is divided among threads",
                              *BOUNDED)
        self.assert_error(["verify-stage", "stamping", *self.hills, *self.plugins], "keeps state",
                          "stamp.txt", "byte 4")
        self.assert_error(["verify-stage", "FIELD_poisoned", *self.hills, *self.plugins], "NaN")

    def check_sound_stages(self):
        self.verify("FIELD_sound", *self.hills, status=0)
        self.assertEqual(self.verify("REGION_sound", status=0)["steps"][0]["world"], "continent")
        # A region is one batch, whatever is asked for.
        self.verify("REGION_normalising", *self.hills, *BOUNDED, status=0)

        result = self.verify("needy", "--set", "mode=hard", status=0)
        self.assertEqual(sorted(result["made_up"]), ["cells", "sand", "share"])
        self.assertEqual(result["made_up"]["share"], 0.5)
        self.assert_error(["verify-stage", "needy", *self.hills, *self.plugins], "layers")
        self.assert_error(["verify-stage", "needy", *self.plugins, "--set", "needy.share=2"],
                          "share", "below 1")

    def check_blame(self):
        patch = self.patched("{tilt: {use: FIELD_normalising}}")
        result = self.verify("FIELD_normalising", *self.hills[1:], *patch)
        self.assertEqual([(step["world"], step["name"]) for step in result["steps"]],
                         [("hills", "tilt")])
        messages = self.verify("sea", *self.hills, *patch)["messages"]
        self.assertIn('"sea" depends on what "tilt" writes', messages[-1]["text"])
