# Whittaker's diagram twice: for the ground below an elevation of 0.5, and for the rest.
tables:
  cells/low:
    rows: &heat
      layer: heat
      bands: {cold: 0.25, cool: 0.5, warm: 0.72, hot: rest}
    columns: &moisture
      layer: moisture
      bands: {arid: 0.28, dry: 0.5, moist: 0.72, wet: rest}
    cells:
      cold: {arid: tundra, dry: tundra, moist: taiga, wet: taiga}
      cool: {arid: steppe, dry: grassland, moist: forest, wet: swamp}
      warm: {arid: savanna, dry: grassland, moist: forest, wet: jungle}
      hot: {arid: desert, dry: savanna, moist: jungle, wet: jungle}
  cells/high:
    rows: *heat
    columns: *moisture
    cells:
      cold: {arid: crags, dry: snow, moist: snow, wet: snow}
      cool: {arid: crags, dry: heath, moist: taiga, wet: taiga}
      warm: {arid: heath, dry: steppe, moist: woodland, wet: cloud_forest}
      hot: {arid: badlands, dry: badlands, moist: woodland, wet: cloud_forest}
