"""A world that takes no time to generate, for tests that are not about terrain."""

import harness

HILLS = """
worlds:
  hills:
    area: [0, 0, 2000, 1000]
    stages:
      - name: base
        use: noise
        out: height
        with: {kind: perlin, wavelength: 900, octaves: 3, range: [-40, 160]}
      - name: tilt
        use: formula
        out: height
        with: {lua: "height - 0.01 * math.abs(x - 1000)"}
      - {name: sea, use: sea}
"""

# A slope with one biome and one species.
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


class Case(harness.Case):
    """`self.hills` is the arguments that name the world, and `self.quick` a small run of it."""

    def setUp(self):
        super().setUp()
        self.hills = ["hills", "--mod", self.mod({"data/hills.yaml": HILLS}, "hills")]
        self.quick = [*self.hills, "--pixels", 16, "--export", "npy", "--layers", "height"]

    def patched(self, stages):
        """The arguments that load a mod which patches the world's stages, on its line 4."""
        patch = f"patch:\n  worlds:\n    hills:\n      stages: {stages}\n"
        return ["--mod", self.mod({"mod.yaml": "depends: [hills]\n", "data/patch.yaml": patch})]

    def keep_earlier_output(self):
        """Fills out/hills, and checks when the test ends that out/ is exactly as it is now."""
        self.ecotone("generate", *self.quick, "--seed", "earlier")
        (self.folder / "out/hills/notes.txt").write_text("mine")
        earlier = harness.snapshot(self.folder / "out")
        self.addCleanup(lambda: self.assertEqual(harness.snapshot(self.folder / "out"), earlier))
