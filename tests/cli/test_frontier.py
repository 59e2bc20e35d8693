"""The frontier's trees.csv, checked against the published tables and the sampled ground."""

import numpy
from numpy.testing import assert_array_equal

import worlds
from published import FRONTIER
from worlds import close_pairs, points, positions

SPECIES = {name for *_, species in FRONTIER.values() for name in species}


class Frontier(worlds.Case):
    def check(self, seed, corner):
        """Checks every rule on 4 km², and returns the trees."""
        trees = points(self.generate("frontier", "--seed", seed, "--export", "csv", "--layers",
                                     "trees", "--area", f"{corner},{corner},2000,2000"))
        places = positions(trees)
        beside = numpy.concatenate([places + step for step in (0, -1, 1, -1j, 1j)])
        height, west, east, north, south = worlds.probe(
            "frontier", "height", beside, seed).astype("f8").reshape(5, -1)
        slope = numpy.hypot(east - west, south - north) / 2
        assert_array_equal(trees["height"], height)
        assert_array_equal(trees["biome"], numpy.array(sorted(FRONTIER))[
            worlds.probe("frontier", "biome", places, seed, dtype="u2")])
        # The sea is the only water, so heights are heights above the water.
        self.assertGreaterEqual(height.min(), 0)
        assert_array_equal(worlds.probe("frontier", "water", places, seed), 0)

        spacing = numpy.zeros(len(trees))
        for biome, (_, min_spacing, scale, max_slope, species) in FRONTIER.items():
            here = trees["biome"] == biome
            spacing[here] = min_spacing
            self.assertTrue((slope[here] <= max_slope).all())
            assert_array_equal(trees["scale"][here].clip(*scale), trees["scale"][here])
            self.assertLessEqual(set(trees["species"][here]), set(species))
            for name, rules in species.items():
                heights = height[here & (trees["species"] == name)]
                lowest = max(rules.get("min_height", 0), rules.get("avoids_water_below", 0))
                assert_array_equal(heights.clip(lowest, rules.get("max_height")), heights, name)
        first, second, gaps = close_pairs(places, 18)
        self.assertTrue((gaps >= numpy.minimum(spacing[first], spacing[second])).all())
        self.assertGreater(len(trees), 2500)
        return trees

    def test_no_rule_is_broken_and_all_species_occur(self):
        self.assertEqual(len(SPECIES), 13)
        for seed, corner in ((1, 0), (2, 0), (3, -1000), ("text", 0), (5, 10 ** 9)):
            with self.subTest(seed=seed):
                self.assertEqual(set(self.check(seed, corner)["species"]), SPECIES)
