"""`ecotone list`."""

import harness
import small_world

DUNES = r"""
#include <ecotone/plugin.h>

static bool run(eco_call *call, const void *state) {
    return true;
}
static const eco_stage settle = {
    .kind = ECO_STAGE_FIELD, .inputs = ECO_PORTS({"sand", ECO_FIELD, "Depth"}),
    .outputs = ECO_PORTS({"ground", ECO_LABELS, "Surface", .labels = "rock sand"}), .run = run};
static const eco_stage dunes = {
    .name = "dunes", .help = "Blows sand about", .kind = ECO_STAGE_REGION,
    .inputs = ECO_PORTS({"rain", ECO_FIELD, "Damps it", ECO_OPTIONAL}),
    .outputs = ECO_PORTS({"sand", ECO_FIELD, "Depth"}),
    .params = ECO_PARAMS({"reach", ECO_NUMBER, "A hop | a <skip>", "12", "(0, 50]", "m"},
                         {"grain", ECO_CHOICE, "Size", .flags = ECO_REQUIRED,
                          .choices = "fine coarse"}),
    .run = run, .next = &settle};
static const eco_kind winds = {
    "winds", "wind", "Where sand goes",
    ECO_PARAMS({"gusts", ECO_LIST, "In turn",
                .item = ECO_ITEM(ECO_RECORD, .fields = ECO_PARAMS(
                    {"speed", ECO_NUMBER, "At the ground", "3", "[0, inf)", "m/s"}))})};
ECO_PLUGIN("dunes", .stages = ECO_STAGES(&dunes), .kinds = ECO_KINDS(&winds));
"""


class List(small_world.Case):
    def lines(self, *arguments):
        """The lines printed, without their alignment."""
        text = self.ecotone("list", *arguments).stdout
        return [" ".join(line.split()) for line in text.splitlines() if line]

    def test_overview(self):
        self.assertRegex(self.ecotone("list").stdout,
                         r"(?s)^Kinds.*\n  worlds .*\nStages:.*\n  noise .*\nExports:.*\n  png ")
        described = self.ask("list")
        self.assertIn("png", [entry["name"] for entry in described["exports"]])
        self.assertNotIn("png", [entry["name"] for entry in described["stages"]])

    def test_the_names_of_a_kind(self):
        mod = self.mod({"data/a.yaml": r'worlds: {a: {extends: continent, help: "One\e[2J"}}'})
        self.assertIn("a One [2J", self.lines("worlds", "--mod", mod))

    def test_a_definition_says_where_its_values_came_from(self):
        patch = self.patched("{base: {with: {octaves: 5}}}")
        lines = self.lines("worlds", *self.hills, *patch, "--set", "base.wavelength=0.1")
        self.assertEqual(lines[:3], [f"# {self.hills[2]}/data/hills.yaml:2", "worlds:", "hills:"])
        self.assertIn("area: [0, 0, 2000, 1000] # line 3", lines)
        self.assertIn("gain: 0.5 # default", lines)
        self.assertIn(f"octaves: 5 # {patch[1]}/data/patch.yaml:4", lines)
        self.assertIn("wavelength: 0.1 # --set base.wavelength=0.1", lines)
        described = self.ask("list", "worlds", *self.hills, *patch)
        self.assertEqual(described["definition"]["stages"][0]["with"]["octaves"], 5)
        self.assertEqual(described["origins"]["stages[0].with.octaves"]["line"], 4)

    def test_a_listed_definition_is_yaml_that_means_the_same(self):
        text = self.ecotone("list", "worlds", "continent").stdout
        copy = self.mod({"data/copy.yaml": text.replace("  continent:", "  copy:")})
        self.assertEqual(self.ask("list", "worlds", "copy", "--mod", copy)["definition"],
                         self.ask("list", "worlds", "continent")["definition"])

    def test_a_plugins_tables(self):
        plugins = ["--plugins", self.plugin(DUNES, "dunes")]
        self.assertEqual(self.lines("stages", "dunes", *plugins), [
            "dunes: Blows sand about", "Kind: region, then field.", f"From: {plugins[1]}/dunes.so",
            "Inputs of step 1:", "rain field; optional", "Damps it",
            "Outputs of step 1:", "sand field", "Depth",
            "Inputs of step 2:", "sand field", "Depth",
            "Outputs of step 2:", "ground labels: rock sand", "Surface",
            "Parameters:", "reach number in (0, 50], m; default 12", "A hop | a <skip>",
            "grain one of: fine coarse; required", "Size"])
        self.assertIn("gusts[].speed number in [0, inf), m/s; default 3",
                      self.lines("kinds", "winds", *plugins))
        self.assertIn(r"| `reach` | number in (0, 50], m; default 12 | A hop \| a \<skip> |",
                      self.lines("--markdown", *plugins))
        reach = self.ask("list", "stages", "dunes", *plugins)["params"][0]
        self.assertEqual([reach[key] for key in ("type", "default", "range", "unit", "required")],
                         ["number", "12", "(0, 50]", "m", False])

    def test_a_worlds_layers(self):
        self.assertIn("height field", self.lines("layers", *self.hills))
        entries = self.ask("list", "layers", *self.hills)["entries"]
        layers = {entry["name"]: entry for entry in entries}
        self.assertIn("sea", layers["water_kind"]["labels"])

    def test_unknown_names(self):
        self.assert_error(["list", "biome"], 'unknown kind "biome" (did you mean "biomes"?)')
        self.assert_error(["list", "stages", "nosie"], 'did you mean "noise"')
        self.assert_error(["list", "worlds", "contnent"], 'did you mean "continent"')
        self.assert_error(["list", "layers", "contnent"], 'did you mean "continent"')

    def test_the_reference_is_current(self):
        self.assertEqual((harness.REPOSITORY / "docs/reference.md").read_text(encoding="utf-8"),
                         self.ecotone("list", "--markdown").stdout,
                         "run: build/bin/ecotone list --markdown > docs/reference.md")
