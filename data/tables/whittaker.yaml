tables:
  # After Whittaker's diagram. Each number is the limit that a band's values stay below.
  whittaker:
    rows:
      layer: temperature          # °C
      bands: {polar: 0, cold: 6.5, cool: 12, mild: 17, warm: 21, hot: rest}
    columns:
      layer: rain                 # mm a year
      bands: {arid: 500, dry: 680, fair: 880, moist: 1120, wet: 1480, soaked: rest}
    cells:
      polar: tundra
      cold: {arid: tundra, dry: tundra, fair: taiga, moist: taiga, wet: taiga, soaked: taiga}
      cool: {arid: steppe, dry: steppe, fair: grassland, moist: forest, wet: forest, soaked: rainforest}
      mild: {arid: steppe, dry: shrubland, fair: grassland, moist: woodland, wet: forest, soaked: rainforest}
      warm: {arid: desert, dry: shrubland, fair: savanna, moist: grassland, wet: woodland, soaked: jungle}
      hot: {arid: desert, dry: desert, fair: savanna, moist: savanna, wet: woodland, soaked: jungle}
