"""`stats` and `locate`, against what NumPy works out and what `generate` writes."""

import collections

import numpy

import worlds

ABSENT = """
biome "test/east" { priority = 2, suits = function(site) return site.x > 600 end }
biome "test/south" { priority = 1, suits = function(site) return site.z > 500 end }
biome "test/buried" { where = { height = { min = 50 } },
  suits = function(site) return site.z > 500 end }
biome "test/lofty" { where = { rain = { max = 2000 },
  height = { min = 500 } } }
biome "test/torn" { where = { height = { min = 80 }, rain = { max = 100 } } }
biome "test/fussy" { where = { height = { min = 80 } }, suits = function() return false end }
biome "idle" { worlds = "test" }
"""

SMALL = """
biome "test/speck" { suits = function(site)
  return (site.x - 1730) ^ 2 + (site.z + 410) ^ 2 < 9 or site.x < -3000 end }
biome "test/thread" { suits = function(site) return math.abs(site.x - 3210.4) < 0.2 end }
biome "test/slant" { suits = function(site) return 3 * site.x + 4 * site.z > 50000 end }
biome "test/nowhere" { suits = function() return false end }
"""


def counted(values):
    return dict(collections.Counter(values.tolist()))


class Case(worlds.Case):
    def plain(self, lua, bounds=None):
        stages = [*worlds.formulas(height="x / 10", rain="x"),
                  {"name": "biomes", "use": "biomes", "with": {"default": "plain"}}]
        return ["test", "--mod", self.world(stages, lua, bounds, biomes={"plain": {}})]


class Stats(Case):
    def test_areas_and_counts_are_those_of_the_exported_files(self):
        where = ["frontier", "--area", "0,0,2000,1500", "--pixels", 200]
        output = self.generate(*where, "--export", "npy,csv", "--layers",
                               "biome,height,trees,trees_rejected,rocks,rocks_rejected")
        stats = self.ask("stats", *where)
        biomes = output.labels("biome")
        self.assertEqual({each["name"]: each["pixels"] for each in stats["biomes"]},
                         counted(biomes.ravel()))
        self.assertAlmostEqual(sum(each["hectares"] for each in stats["biomes"]), 300)
        layers = {each["layer"]: each for each in stats["scattered"]}
        self.assertEqual(len(layers), 6)
        for name in "trees", "rocks":
            placed, lost = worlds.points(output, name), worlds.points(output, f"{name}_rejected")
            self.assertEqual(layers[name]["asked"], len(placed) + len(lost))
            self.assertEqual(layers[name]["rejected"], counted(lost["cause"]))
            self.assertAlmostEqual(layers[name]["nominal"] / layers[name]["asked"], 1, delta=0.1)
            for each in layers[name]["biomes"]:
                own = placed[placed["biome"] == each["name"]]
                self.assertEqual((each["placed"], each["species"], each["rejected"]),
                                 (len(own), counted(own["species"]),
                                  counted(lost["cause"][lost["biome"] == each["name"]])))
        height = output.layer("height")
        gap, = [each for each in layers["trees"]["gaps"] if each["subject"] == "forest"]
        self.assertEqual((gap["values"], gap["pixels"]),
                         ({"above": 25, "below": 30},
                          ((biomes == "forest") & (height > 25) & (height < 30)).sum()))
        self.assertRegex(self.ecotone("stats", *where).stdout,
                         r"table forest, .* no species fits between 25 and 30 m \(.*yaml:\d+\)")

    def test_why_a_biome_never_appears(self):
        world = [*self.plain(ABSENT), "--pixels", 200]
        absent = {each["name"]: each for each in self.ask("stats", *world)["absent"]}
        self.assertEqual(set(absent), {"buried", "lofty", "torn", "fussy", "idle"})
        x, z = worlds.centres((0, 0, 1000, 1000), 200)
        self.assertEqual({each["name"]: each["pixels"] for each in absent["buried"]["covered_by"]},
                         counted(numpy.where(x > 600, "east", "south")[(x >= 500) & (z > 500)]))
        text = self.ecotone("stats", *world).stdout
        for lines in [
                r"buried never appears: .* 25.00% .* covered by east \(80.00%\), south \(20.00%\)",
                r"lofty never appears: .*\n.*100.00%.* 99.75, below its min of 500 \(.*lua:6\)\n\n",
                r"torn never appears: its conditions never hold together\n.*height.*\n.*rain",
                r"fussy never appears: its `suits` declines.*\n.*20.00%.*lua:8\)",
                r"idle never appears: .*\n.*no `where` or `suits`"]:
            self.assertRegex(text, lines)

    def test_requests_past_the_limits(self):
        self.assert_error(["stats", "frontier", "--pixels", 60000], "outside the limits")
        self.assert_error(["stats", "frontier", "--pixels", 4, "--area", "0,0,1e7,1e7"],
                          "ask for a smaller area")


class Locate(Case):
    def test_small_thin_and_far_biomes(self):
        world = self.plain(SMALL)
        for biome, distance in [("speck", numpy.hypot(1730, 410) - 3), ("thread", 3210.2),
                                ("slant", 10000)]:
            found = self.ask("locate", *world, biome, "--from", "0,0")
            self.assertAlmostEqual(found["distance"], numpy.hypot(found["x"], found["z"]))
            self.assertAlmostEqual(found["distance"], distance + 1, delta=1.01, msg=biome)
            place = f"{found['x']},{found['z']}"
            self.assertEqual(self.ask("explain", *world, "--at", place)["biome"], biome)
        self.assertEqual(self.ecotone("locate", *world, "plain", "-q").stdout, "500,500\n")

    def test_no_pixel_is_nearer(self):
        biomes = self.generate("frontier", "--pixels", 500, "--export", "npy").labels("biome")
        x, z = worlds.centres((0, 0, 2000, 2000), 500)
        nearest = numpy.hypot(x - 1000, z - 1000)[biomes == "tundra"].min()
        self.assertAlmostEqual(self.ask("locate", "frontier", "tundra")["distance"], nearest - 2,
                               delta=4)

    def test_bounds_and_seams(self):
        lua = 'biome "test/west" { suits = function(site) return site.x % 100 < 10.5 end }'
        for wrap, place in [(False, [10, 50]), (True, [0, 50])]:
            found = self.ask("locate", *self.plain(lua, {"size": 100, "wrap": wrap}), "west",
                             "--from", "90,50")
            self.assertEqual([found["x"], found["z"]], place)

    def test_none(self):
        world = ["locate", *self.plain(SMALL)]
        self.assertFalse(self.ask(*world, "speck", "--radius", 100, status=1)["found"])
        self.assert_error([*world, "nowhere", "--radius", 1e300], 'found no "nowhere"')
        self.assert_error([*world, "spek"], 'did you mean "speck"')
        self.assert_error([*world, "speck", "--radius", 0], "--radius must be", status=2)
        self.assert_error(world, "needs a world and a biome", status=2)
