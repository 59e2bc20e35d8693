species:
  apple: {color: "#5a8f3c"}
trees:
  orchard: &orchard
    density: 40
    min_spacing: 6
    scale_variation: [0.8, 1.2]
    species: {apple: {weight: 3}, stump: {max_height: 90}}
  grove: {<<: *orchard, density: 1e2}
gradients:
  shore: {keys: [[-20, "#1b3a5c"], [0, "#d8c99b"]], mode: stepped}
biomes:
  farm/field:
    where: {slope: {max: .1}, water_kind: [none]}
    suits: rain > 0 and height < 200
    relief: 2 * noise("bumps", 9)
    trees: {extends: orchard, species: {stump: null}}
worlds:
  farm:
    extends: continent
    params: {count: {default: 32, range: [16, 64]}}
    sites: {grid: $count}
    stages:
      drain: {use: drainage, after: base}
      rocks: {use: scatter, after: trees, out: rocks, with: {default: grove, keep_clear: {trees: 3}}}
patch:
  worlds:
    continent:
      stages: {base: {with: {octaves: 3, range: [-40, 160]}}}
