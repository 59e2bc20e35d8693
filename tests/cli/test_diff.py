"""`diff` and `sheet`, against what `generate` writes for the same worlds."""

import json

import numpy

import harness
import small_world
import worlds

FARM = """
biomes:
  field: {color: "#77aa55", trees: {density: 8, min_spacing: 6, species: {oak: {weight: 1}}}}
worlds:
  farm:
    area: [0, 0, 1024, 512]
    stages:
      - {name: base, use: formula, out: height, with: {lua: "10 + x / 64"}}
      - {name: sea, use: sea}
      - {name: biomes, use: biomes, with: {default: field}}
      - {name: trees, use: scatter}
"""

# It sorts before "field", so that the numbers of the labels move. It takes x from 768 m.
BOG = """
biomes:
  bog:
    worlds: [farm]
    color: "#4f6b4a"
    where: {height: {min: 22}}
    trees: {density: 20, min_spacing: 15, species: {alder: {weight: 1}}}
"""


class Diff(harness.Case):
    def setUp(self):
        super().setUp()
        self.farm = self.mod({"data/farm.yaml": FARM}, "farm")

    def changing(self, text):
        return self.mod({"mod.yaml": "depends: [farm]\n", "data/a.yaml": text})

    def diff(self, mod, *arguments):
        return self.ecotone("diff", "farm", "--base", self.farm, "--mod", mod, "--pixels", 64,
                            *arguments).stdout

    def layers(self, result):
        return {layer["name"]: layer for layer in result["layers"]}

    def test_a_new_biome(self):
        mod = self.changing(BOG)
        # More than one band of rows.
        size = ["--pixels", "1024x512"]
        result = json.loads(self.diff(mod, *size, "--json"))
        self.assertEqual([(d["change"], d["kind"], d["name"], d["line"])
                          for d in result["definitions"]], [("added", "biomes", "bog", 2)])
        layers = self.layers(result)
        self.assertNotIn("height", layers)
        self.assertEqual(layers["biome"]["transitions"],
                         [{"from": "field", "to": "bog", "share": 0.25, "area": 256 * 512}])

        before, after = (
            self.generate("farm", "--mod", self.farm, *mods, *size, "--export", "png,npy,csv",
                          "--layers", "color") for mods in ([], ["--mod", mod]))
        recoloured = (before.layer("color") != after.layer("color")).any(axis=2)
        self.assertAlmostEqual(layers["color"]["share"], recoloured.mean())
        old, new = ({(tree["x"], tree["z"]) for tree in worlds.points(output)}
                    for output in (before, after))
        self.assertGreater(len(old - new), 0)
        self.assertEqual([layers["trees"][key] for key in ["before", "after", "added", "removed"]],
                         [len(old), len(new), len(new - old), len(old - new)])
        self.assertEqual(layers["trees"]["changed"]["species"],
                         sum(x >= 768 for x, _ in old & new))

        picture = harness.Output(self.folder / "out/farm-diff").picture("diff")[..., :3]
        numpy.testing.assert_array_equal(picture[recoloured], after.picture()[recoloured][:, :3])
        self.assertLess(picture[:, :512].max(), 86)
        self.assertRegex(self.diff(mod), r"field -> bog +25.00% +0.1311 km²")

    def test_a_weight_changes_species_and_no_position(self):
        mod = self.changing("patch: {biomes: {field: {trees: {species: {alder: {weight: 1}}}}}}")
        result = json.loads(self.diff(mod, "--json"))
        self.assertEqual(result["definitions"][0]["keys"], ["trees.species.alder"])
        trees = self.layers(result)["trees"]
        output = self.generate("farm", "--mod", self.farm, "--mod", mod, "--export", "csv")
        alders = (worlds.points(output)["species"] == "alder").sum()
        self.assertEqual((trees["added"], trees["removed"], trees["changed"]["species"]),
                         (0, 0, alders))
        self.assertIn(f"{alders} changed in species", self.diff(mod))

    def test_a_changed_stage_and_a_new_layer(self):
        mod = self.changing("""
            patch:
              worlds:
                farm:
                  stages:
                    base: {with: {lua: "10 + x / 64 + (z < 128 and 3 or 0)"}}
                    heat: {use: formula, out: heat, after: base, with: {lua: z}}
            """)
        result = json.loads(self.diff(mod, "--json"))
        self.assertEqual(result["definitions"][0]["keys"], ["stages.base.with.lua", "stages.heat"])
        layers = self.layers(result)
        self.assertEqual((layers["height"]["share"], layers["height"]["largest"]), (0.25, 3))
        self.assertEqual(layers["heat"]["change"], "added")

    def test_lines_and_meshes(self):
        fewer = "patch: {worlds: {cells: {params: {count: {default: 200}}}}}"
        mod = self.mod({"data/a.yaml": fewer})
        result = json.loads(self.ecotone("diff", "cells", "--mod", mod, "--pixels", 16, "--area",
                                         "3000,3000,900,900", "--json").stdout)
        for layer in map(self.layers(result).get, ["cells", "mesh"]):
            self.assertGreater(layer["before"], layer["after"])

    def test_nothing_changes(self):
        self.assertIn("Nothing changes in farm: the mod changes no definition",
                      self.diff(self.changing("patch: {biomes: {field: {color: '#7a5'}}}")))
        self.assertIn("Nothing changes in farm: it uses nothing that the mod changes",
                      self.diff(self.changing("biomes: {unused: {color: '#123'}}")))
        self.assertIn("Nothing changes in this area",
                      self.diff(self.changing(BOG), "--area", "0,0,256,256"))

    def test_a_world_that_only_the_mod_has(self):
        arguments = ["diff", "farm", "--mod", self.farm, "--pixels", 16, "-o", "seen",
                     "--set", "biomes.field.color='#123'"]
        process = self.ecotone(*arguments)
        self.assertIn("farm exists only in the mod", process.stdout)
        self.assertIn("needs the mod", process.stderr)
        result = json.loads(self.ecotone(*arguments, "--json").stdout)
        self.assertEqual({layer["change"] for layer in result["layers"]}, {"added"})
        self.assertEqual((result["new_world"], result["share"], result["picture"]),
                         (True, 1, "seen/diff.png"))

    def test_mistakes(self):
        self.assert_error(["diff"], "--mod", status=2)
        self.assert_error(["diff", "fram", "--mod", self.farm], 'did you mean "farm"')
        self.assert_error(["diff", "farm", "--mod", self.farm, "--pixels", "65536x65536"], "limits")
        self.mod({"diff.png": "mine"}, "taken")
        self.assert_error(["diff", "farm", "--mod", self.farm, "--pixels", 8, "-o", "taken"],
                          "diff.png is in the way")


class Sheet(small_world.Case):
    def test_each_tile_is_that_seeds_map_and_has_its_own_label(self):
        view = [*self.hills, "--pixels", 40, "--area", "100,0,800,400"]
        result = json.loads(self.ecotone("sheet", *view, "--seeds=-1-1,alps", "--seeds",
                                         "north-é and a name that is too long", "--json").stdout)
        self.assertEqual([tile["seed"][:7] for tile in result["tiles"]],
                         ["-1", "0", "1", "alps", "north-é"])
        self.assertEqual(result["tile_pixels"], [40, 20])
        sheet = harness.Output(self.folder / "out/hills-sheet").picture("sheet")[..., :3]
        labels = set()
        for tile in result["tiles"]:
            shown = sheet[tile["top"]:, tile["left"]:tile["left"] + 40]
            alone = self.generate(*view, f"--seed={tile['seed']}").picture()[..., :3]
            numpy.testing.assert_array_equal(shown[:20], alone)
            labels.add(tuple("".join(".#"[int(dot > 128)] for dot in row[:7, 0])
                             for row in shown[21:26]))
        self.assertEqual(len(labels), 5)
        self.assertIn((".....#.", "....##.", "###..#.", ".....#.", "....###"), labels)

    def test_another_layer(self):
        farm = ["farm", "--mod", self.mod({"data/farm.yaml": FARM})]
        self.ecotone("sheet", *farm, "--seeds", 1, "--pixels", 8, "--layers", "color", "-o", "s")
        self.assertEqual(list(harness.Output(self.folder / "s").picture("sheet")[5, 5, :3]),
                         [0x77, 0xaa, 0x55])

    def test_mistakes(self):
        for seeds in ["9-3", "1,,2", "1-5000", "-9223372036854775808-9223372036854775807"]:
            self.assert_error(["sheet", f"--seeds={seeds}"], "--seeds must be", status=2)
        self.assert_error(["sheet", "--layers", "map,color"], "one layer", status=2)
        self.assert_error(["sheet", *self.hills, "--layers", "height"], "colours", "field")
        self.assert_error(["sheet", *self.hills, "--layers", "mpa"], "mpa")
        self.assert_error(["sheet", *self.hills, "--pixels", 30000], "limits")
        self.assertFalse((self.folder / "out").exists())
