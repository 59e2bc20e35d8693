# The broad biomes, which lookup tables choose by climate.
biomes:
  tundra: {color: "#8c8a6a", trees: krummholz, seasons: {autumn: "#96744e"}}
  taiga: {color: "#4e6844", trees: taiga, seasons: {autumn: "#5c6440"}}
  steppe: {color: "#aaa26c", trees: steppe, seasons: {spring: "#96a562"}}
  grassland: {color: "#82955a", trees: grassland}
  woodland: {color: "#708a4c", trees: woodland}
  forest: {color: "#52763e", trees: broadleaf, seasons: {autumn: "#7a6634"}}
  rainforest: {color: "#41683e", trees: rainforest, evergreen: true}
  shrubland: {color: "#9f9a62", trees: shrubland, seasons: {spring: "#909e5a", winter: "#8c9260"}}
  # Its winter is the dry season.
  savanna: {color: "#aca75e", trees: savanna, seasons: {winter: "#b9a468"}}
  desert: {color: "#c2ad82", trees: desert}
  jungle: {color: "#426e38", trees: jungle, evergreen: true}
