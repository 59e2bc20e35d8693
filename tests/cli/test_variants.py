"""`sheet` and `sweep`, against what `generate` writes for each variant."""

import numpy

import harness
import small_world


class Sheet(small_world.Case):
    def test_each_tile_is_that_seeds_map_and_has_its_own_label(self):
        view = [*self.hills, "--pixels", 40, "--area", "100,0,800,400"]
        result = self.ask("sheet", *view, "--seeds=-1-1,alps",
                          "--seeds", "north-é and a name that is too long")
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
        farm = ["farm", "--mod", self.mod({"data/farm.yaml": small_world.FARM})]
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


class Sweep(harness.Case):
    def test_a_sweep_shows_each_variant(self):
        view = ["wilds", "--pixels", 48, "--area", "0,0,9000,9000"]
        for options, settings in (
                (["--seeds", "3-4,alps"], [["--seed", seed] for seed in (3, 4, "alps")]),
                (["--vary", "heat.wavelength=1000:3000:3"],
                 [["--set", f"heat.wavelength={value}"] for value in (1000, 2000, 3000)]),
                (["--vary", "heat.range=[0, 0.3],[0.7, 1]"],
                 [["--set", f"heat.range={value}"] for value in ("[0, 0.3]", "[0.7, 1]")])):
            self.ecotone("sweep", *view, *options, "--set", "gif.captions=false")
            shown = harness.frames(self.folder / "out/wilds-sweep/sweep.gif")
            for (picture, _), setting in zip(shown, settings, strict=True):
                self.assertLess(abs(picture - self.generate(*view, *setting).picture()).mean(), 2)
        self.assertEqual(
            harness.Output(self.folder / "out/wilds-sweep").manifest["exports"]["gif"]["frames"],
            ["heat.range = [0, 0.3]", "heat.range = [0.7, 1]"])
        sheet = self.ask("sheet", *view, "--vary", "method=axis,points")
        self.assertEqual([tile["value"] for tile in sheet["tiles"]], ["axis", "points"])

    def test_mistakes_in_a_sweep(self):
        for vary in ("method", "=1,2", "method=axis", "a=1,,2", "a=0:1:1", "a=0:1:5000"):
            self.assert_error(["sweep", "--vary", vary], "--vary must be", status=2)
        self.assert_error(["sweep", "--seeds", "1-2", "--vary", "a=1,2"], "--seeds", status=2)
        self.assert_error(["sweep", "wilds", "--pixels", 8, "--vary", "method=axis,pionts"],
                          "pionts")
        self.assert_error(["sweep", "wilds", "--pixels", 9000], "limits")
        self.assertFalse((self.folder / "out").exists())
