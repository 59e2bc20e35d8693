"""`explain`, against what NumPy works out and what `generate` writes."""

import itertools
import re

import numpy

import harness
import worlds

WORLD = """
worlds:
  test:
    area: [0, 0, 1000, 1000]
    stages:
      - {name: base, use: formula, out: height, with: {lua: "x / 10 - 10"}}
      - {name: rain, use: formula, out: rain, with: {lua: "z"}}
      - {name: sea, use: sea}
      - {name: biomes, use: biomes, with: {default: plain, blend: 0}}
      - {name: trees, use: scatter}
biomes:
  plain: {trees: stand}
trees:
  stand:
    density: 20
    max_slope: 0.5
    species:
      oak: {weight: 3, water_affinity: 0.25}
      pine: {weight: 1, water_affinity: 0.5}
      fir: {weight: 2, max_height: 20}
      birch: {min_height: 60}
"""

CLAIMS = """
biome "test/high" { priority = 2,
  where = { height = { min = 70 } } }
biome "test/moist" { where = { rain = { min = 500 } },
  suits = function(site) return (site.rain - 600) / 100 end }
biome "test/wet" { where = { rain = { min = 650,
  max = 900 } } }
biome "test/wetter" { where = { rain = { min = 660, max = 900 } } }
"""

STEPS = """
static bool run(eco_call *call, const void *state) {
    float step = (float)eco_number(call->with, "step");
    for (size_t i = 0; i < call->batch.count; i++) {
        ((float *)call->out[0])[i] = ceilf(((const float *)call->in[0])[i] / step) * step;
    }
    return true;
}
static const eco_stage steps = {
    .name = "steps", .help = "Steps", .inputs = ECO_PORTS({"height", ECO_FIELD}),
    .outputs = ECO_PORTS({"height", ECO_FIELD}), .run = run, .explain = explain,
    .params = ECO_PARAMS({"step", ECO_NUMBER, "Metres", "40"})};
ECO_PLUGIN("steps", .stages = ECO_STAGES(&steps));
"""


def expected_claims(x, z):
    """By biome, the rules by which it wins or loses."""
    height = x / 10 - 10
    holds = {"high": height >= 70, "moist": z >= 500, "wet": 650 <= z <= 900,
             "wetter": 660 <= z <= 900}
    ranks = {name: (2 if name == "high" else 0, (z - 600) / 100 if name == "moist" else 1)
             for name in holds}
    rules = {name: ["dry_land"] * (height < 0) + ["where"] * (not holds[name]) for name in holds}
    for name in holds:
        rules[name] = rules[name] or ["suits"] * (ranks[name][1] <= 0)
    standing = [name for name in holds if not rules[name]]
    winner = max(standing, key=ranks.get, default=None)
    for name in standing:
        rules[name] = ["claim" if name == winner else
                       "priority" if ranks[name][0] < ranks[winner][0] else
                       "score" if ranks[name] < ranks[winner] else "name"]
    return winner or "plain", {**rules, "plain": ["claimed" if winner else "unclaimed"]}


class Explain(worlds.Case):
    def setUp(self):
        super().setUp()
        self.slope = ["test", "--mod", self.mod({"data/w.yaml": WORLD, "scripts/b.lua": CLAIMS})]

    def explain(self, x, z, *arguments):
        return self.ask("explain", *(arguments or self.slope), "--at", f"{x},{z}")

    def findings(self, result, topic, subject=None):
        return [finding for finding in result["findings"]
                if finding["topic"] == topic and subject in (None, finding["subject"])]

    def test_claims_win_and_lose_by_the_right_rule(self):
        seen = set()
        for x, z in itertools.product([50, 400, 900], [100, 550, 680, 800]):
            winner, rules = expected_claims(x, z)
            result = self.explain(x, z)
            self.assertEqual(result["biome"], winner)
            for name, expected in rules.items():
                found = self.findings(result, "biome", name)
                self.assertEqual([finding["rule"] for finding in found], expected, (x, z, name))
                self.assertEqual(found[0]["verdict"], "won" if name == winner else "lost")
                seen.update(expected)
        self.assertEqual(len(seen), 9, seen)

    def test_the_text_names_the_condition_its_line_and_the_value(self):
        text = self.ecotone("explain", *self.slope, "--at", "400,900.0001").stdout
        for line in [r"height +30 m\n",
                     r"wet +lost +rain is 900.0001, above its max of 900 \(.*b.lua:6\)",
                     r"high +lost +height@base is 30, below its min of 70 \(.*b.lua:2\)",
                     r"moist +cannot +the biome gives no table"]:
            self.assertRegex(text, line)

    def test_a_function_that_fails_only_where_it_is_outranked(self):
        mod = self.mod({"data/w.yaml": WORLD, "scripts/b.lua": CLAIMS + """
biome "test/frail" {
  suits = function(site) if site.height > 75 then error("no") end return false end }"""})
        found = self.findings(self.explain(900, 100, "test", "--mod", mod), "biome", "frail")
        self.assertEqual([finding["rule"] for finding in found], ["priority"])

    def test_species_rules_and_chances(self):
        result = self.explain(250, 100)
        weights = numpy.array([3, 1, 2])
        entries = numpy.array([0.75, 0.5, 1])
        chances = sum(numpy.where(runs, entries, 1 - entries).prod() * runs * weights
                      / (runs @ weights)
                      for runs in numpy.array([[0, 0, 1], [0, 1, 1], [1, 0, 1], [1, 1, 1]]))
        for name, chance in zip(["oak", "pine", "fir"], chances):
            self.assertAlmostEqual(self.findings(result, "species", name)[0]["values"]["chance"],
                                   chance, places=5)
        birch, = self.findings(result, "species", "birch")
        self.assertEqual((birch["verdict"], birch["rule"], birch["line"], birch["values"]),
                         ("cannot", "min_height", 20, {"value": 15, "limit": 60}))
        steep = self.explain(250, 100, *self.slope, "--set", "trees.stand.max_slope=0.05")
        self.assertEqual(self.findings(steep, "species", "oak")[0]["verdict"], "barred")
        self.assertAlmostEqual(self.findings(steep, "scatter")[1]["values"]["value"], 0.1, places=5)

    def test_it_agrees_with_the_rocks_that_are_placed_and_rejected(self):
        output = self.generate("frontier", "--area", "0,0,2000,2000", "--pixels", 1, "--export",
                               "csv", "--layers", "rocks,rocks_rejected")
        rejected = worlds.points(output, "rocks_rejected")
        for cause, rule in [("clearance", "keep_clear"), ("water", "max_water_depth")]:
            rock = rejected[rejected["cause"] == cause][0]
            found = self.explain(rock["x"], rock["z"], "frontier")["findings"]
            self.assertIn(("rocks", "cannot", rule),
                          [(each["layer"], each["verdict"], each["rule"]) for each in found])
        rock = worlds.points(output, "rocks")[0]
        result = self.explain(rock["x"], rock["z"], "frontier")
        self.assertEqual(self.findings(result, "species", rock["species"])[0]["verdict"], "can")
        weights = [each["values"]["weight"] for each in self.findings(result, "relief")
                   if each["verdict"] == "blends"]
        self.assertAlmostEqual(sum(weights), 1, places=5)

    def test_cells_and_distances(self):
        table = {"rows": {"layer": "a", "bands": {"low": 300, "high": "rest"}},
                 "columns": {"layer": "b", "bands": {"near": 500, "far": "rest"}},
                 "cells": {"low": "one", "high": {"near": "one", "far": "two"}}}
        ideals = {"one": (100, 100), "two": (700, 900)}
        mod = self.world(
            [*worlds.formulas(a="x", b="z"),
             {"name": "table", "use": "table", "with": {"table": table}},
             {"name": "near", "use": "nearest", "with": {"axes": ["a", "b"], "method": "points"}}],
            biomes={name: {"worlds": "test", "point": dict(zip("ab", ideal))}
                    for name, ideal in ideals.items()})
        found = {(each["stage"], each["subject"]): each
                 for each in self.explain(300, 520, "test", "--mod", mod)["findings"]}
        self.assertEqual((found["table", "two"]["verdict"], found["table", "two"]["values"]),
                         ("won", {"row": "high", "row_value": 300, "column": "far",
                                  "column_value": 520}))
        self.assertEqual(found["table", "one"]["verdict"], "lost")
        for name, ideal in ideals.items():
            self.assertAlmostEqual(found["near", name]["values"]["distance"],
                                   numpy.hypot(ideal[0] - 300, ideal[1] - 520))
        self.assertEqual(found["near", "two"]["values"]["axis"], "a")

    def test_every_shipped_world_gives_one_winner_which_is_its_biome(self):
        for world, *settings in [["continent", harness.SMALL_CONTINENT],
                                 ["planet", "--set", "worlds.planet.sites.grid=128"],
                                 ["island", "--set", "count=2000"], ["cells"], ["wilds"],
                                 ["frontier"], ["endless", *harness.SMALL_REGIONS]]:
            result = self.explain(4500, 5500, world, *settings)
            winners = [each["subject"] for each in self.findings(result, "biome")
                       if each["verdict"] == "won" and each["stage"] == "biomes"]
            place = numpy.array([4500 + 5500j])
            self.assertEqual(winners, [result["biome"]], world)
            self.assertEqual(result["units"]["height"], "m")
            if not settings:
                self.assertEqual(numpy.float32(result["layers"]["height"]),
                                 worlds.probe(world, "height", place)[0])

    def test_the_manuals_hook(self):
        text = (harness.REPOSITORY / "docs/plugins.md").read_text(encoding="utf-8")
        hook = next(block for block in re.findall(r"```c\n(.*?)```", text, re.S)
                    if "eco_call_tell" in block)
        plugins = self.plugin(f"#include <ecotone/plugin.h>\n{hook}{STEPS}")
        mod = self.world([worlds.formula("height", 25), {"name": "steps", "use": "steps"}])
        found, = self.explain(0, 0, "test", "--mod", mod, "--plugins", plugins)["findings"]
        self.assertEqual((found["reason"], found["values"]), ("by 15.0 m", {"rise": 15}))

    def test_wrong_usage(self):
        self.assert_error(["explain", "frontier"], "needs a position: --at X,Z", status=2)
        self.assert_error(["explain", "--at", "5"], "--at must be X,Z", status=2)
        self.assert_error(["explain", "frontier", "--at", "1e11,0"], "must lie within")
