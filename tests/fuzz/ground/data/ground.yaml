# Stands in for the shipped content, which would take most of each run to load.
worlds:
  continent:
    size: 1000
    sites: {grid: 16}
    stages:
      - {name: base, use: noise, out: height}
      - {name: warmth, use: noise, out: temperature}
      - {name: wetness, use: noise, out: rain}
      - {use: slope}
      - {use: sea}
      - {use: biomes, with: {default: ground}}
      - {name: trees, use: scatter}
biomes:
  ground: {trees: {density: 10, species: {stump: {}}}}
species:
  stump: {color: "#553311"}
# The defaults of the shipped stages and exports name these.
gradients:
  height_tint: {keys: [[0, "#000"], [1, "#fff"]]}
  sea_water: {extends: height_tint}
  fresh_water: {extends: height_tint}
  field_ramp: {extends: height_tint}
  rain_ramp: {extends: height_tint}
