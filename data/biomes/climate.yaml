# The broad biomes, which lookup tables choose by climate.
biomes:
  tundra: {color: "#9a9b7f", trees: krummholz}
  taiga: {color: "#4f7152", trees: taiga}
  steppe: {color: "#b7b27c", trees: steppe}
  grassland: {color: "#9fb46e", trees: grassland}
  woodland: {color: "#7f9f5c", trees: woodland}
  forest: {color: "#5f8a4e", trees: broadleaf}
  rainforest: {color: "#46784d", trees: rainforest}
  shrubland: {color: "#adaa69", trees: shrubland}
  savanna: {color: "#b3b570", trees: savanna}
  desert: {color: "#d2bf8e", trees: desert}
  jungle: {color: "#4b8647", trees: jungle}
