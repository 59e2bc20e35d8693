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
