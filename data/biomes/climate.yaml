# The broad biomes, which lookup tables choose by climate.
biomes:
  tundra: {color: "#9a9b7f", trees: krummholz}
  taiga: {color: "#48694b", trees: taiga}
  steppe: {color: "#b7b27c", trees: steppe}
  grassland: {color: "#9db667", trees: grassland}
  woodland: {color: "#7da257", trees: woodland}
  forest: {color: "#578847", trees: broadleaf}
  rainforest: {color: "#3a7347", trees: rainforest}
  shrubland: {color: "#adaa69", trees: shrubland}
  savanna: {color: "#bfba6c", trees: savanna}
  desert: {color: "#d6c08b", trees: desert}
  jungle: {color: "#3c833e", trees: jungle}
