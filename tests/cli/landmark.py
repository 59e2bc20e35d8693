"""A world whose every value is known, and that looks different under any flip or turn."""

import harness
import numpy

# The name of the summit's biome must never become a path or a tag.
SUMMIT = "Top..<b>\\ \"é\""
WORLD = r"""
species:
  mast: {color: "#ff00ff", shape: column, width: 4}
biomes:
  plain: {color: "#40a040"}
  'Top..<b>\ "é"':
    worlds: [landmark]
    color: "#ff0000"
    where: {height: {min: 200}}
    trees: {density: 60, min_spacing: 5, species: {mast: {}}}
worlds:
  landmark:
    area: [1000, 2000, 1024, 512]
    height_range: [-60, 340]
    stages:
      - name: base
        use: formula
        out: height
        with:
          lua: >
            math.max(30 - 0.03 * (x - 1000) - 0.06 * (z - 2000),
                     math.min(300, 360 - 3 * math.sqrt((x - 1200) ^ 2 + (z - 2150) ^ 2)))
      - {name: sea, use: sea}
      - {name: biomes, use: biomes, with: {default: plain, blend: 0}}
      - {name: trees, use: scatter, out: trees}
"""
PEAK = (1200, 2150)
RANGE = 400


def height(x, z):
    """A cone in the north-west, level at 300 m, on a plain that sinks toward the south-east."""
    cone = numpy.minimum(300, 360 - 3 * numpy.hypot(x - PEAK[0], z - PEAK[1]))
    return numpy.maximum(30 - 0.03 * (x - 1000) - 0.06 * (z - 2000), cone)


class Case(harness.Case):
    """`self.world` is the arguments that name the world."""

    def setUp(self):
        super().setUp()
        self.world = ["landmark", "--mod", self.mod({"data/landmark.yaml": WORLD}, "landmark")]

    def bake(self, *arguments):
        """Bakes the world as tiles of 512 m, and returns the folder."""
        folder = self.new_folder("baked-")
        self.ecotone("bake", *self.world, "--tile", 512, *arguments, "-o", folder)
        return folder
