# A storybook palette. `inland` counts the cells to the ocean.
biomes:
  cells/ocean: {color: "#2f74ad", tile: water}
  cells/lake: {color: "#58b4d6", tile: water, priority: 9, where: {water_kind: lake}}
  cells/beach:
    color: "#f5e3a8"
    tile: sand
    priority: 1
    where: {inland: {max: 1}}
    trees: beach
  cells/cliffs:
    color: "#77677d"
    tile: rock
    priority: 2
    where: {inland: {max: 1}}
    suits: elevation > 0.75

  cells/tundra: {color: "#b5cdbb", trees: krummholz}
  cells/taiga: {color: "#3a7d6e", tile: leaves, trees: taiga}
  cells/swamp: {color: "#5c7d5a", tile: mud, trees: marsh}
  cells/steppe: {color: "#c9c97f", trees: steppe}
  cells/grassland: {color: "#9ccb63", trees: grassland}
  cells/forest: {color: "#55a24f", tile: leaves, trees: broadleaf}
  cells/savanna: {color: "#dcc463", trees: savanna}
  cells/jungle: {color: "#248a52", tile: leaves, trees: jungle}
  cells/desert: {color: "#eebd75", tile: sand, trees: desert}

  cells/crags: {color: "#b9b7c6", tile: rock}
  cells/snow: {color: "#f1f4fb", tile: snow}
  cells/heath: {color: "#ab9cb4", trees: shrubland}
  cells/woodland: {color: "#8fa648", tile: leaves, trees: woodland}
  cells/cloud_forest: {color: "#4fa98c", tile: leaves, trees: rainforest}
  cells/badlands: {color: "#c98a66", tile: rock, trees: desert}
