"""`diff`, against what `generate` writes for the same worlds."""

import numpy

import harness
import small_world
import worlds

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
        self.farm = self.mod({"data/farm.yaml": small_world.FARM}, "farm")

    def changing(self, text):
        return self.mod({"mod.yaml": "depends: [farm]\n", "data/a.yaml": text})

    def command(self, mod):
        return ["diff", "farm", "--base", self.farm, "--mod", mod, "--pixels", 64]

    def diff(self, mod, *arguments):
        return self.ecotone(*self.command(mod), *arguments).stdout

    def layers(self, result):
        return {layer["name"]: layer for layer in result["layers"]}

    def test_a_new_biome(self):
        mod = self.changing(BOG)
        # More than one band of rows.
        size = ["--pixels", "1024x512"]
        result = self.ask(*self.command(mod), *size)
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
        result = self.ask(*self.command(mod))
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
        result = self.ask(*self.command(mod))
        self.assertEqual(result["definitions"][0]["keys"], ["stages.base.with.lua", "stages.heat"])
        layers = self.layers(result)
        self.assertEqual((layers["height"]["share"], layers["height"]["largest"]), (0.25, 3))
        self.assertEqual(layers["heat"]["change"], "added")

    def test_lines_and_meshes(self):
        fewer = "patch: {worlds: {cells: {params: {count: {default: 200}}}}}"
        mod = self.mod({"data/a.yaml": fewer})
        result = self.ask("diff", "cells", "--mod", mod, "--pixels", 16,
                          "--area", "3000,3000,900,900")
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
        result = self.ask(*arguments)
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
