# Densities are per hectare. Spacings are a little under a crown's width, so that woods close over.
# No table comes near the most that its spacing allows, where it would slow the trees of every biome.
trees:
  krummholz:
    density: 6
    min_spacing: 5
    max_slope: 0.7
    clustering: true
    scale_variation: [0.5, 1]
    species: {juniper: {weight: 3}, wind_pine: {weight: 1}}
  taiga:
    density: 260
    min_spacing: 3.8
    max_slope: 2
    scale_variation: [0.6, 1.2]
    species: {spruce: {weight: 5}, fir: {weight: 3}, larch: {weight: 1}, birch: {weight: 1}}
  steppe:
    density: 12
    min_spacing: 5
    max_slope: 1.3
    clustering: true
    scale_variation: [0.7, 1.2]
    species: {scrub: {weight: 5}, juniper: {weight: 1}}
  grassland:
    density: 6
    min_spacing: 8
    max_slope: 1.3
    clustering: true
    scale_variation: [0.7, 1.3]
    species: {oak: {weight: 2}, birch: {weight: 1}, scrub: {weight: 3}}
  woodland:
    density: 42
    min_spacing: 7
    max_slope: 2
    clustering: true
    cluster_size: 45
    scale_variation: [0.7, 1.25]
    species: {oak: {weight: 5}, maple: {weight: 1}, birch: {weight: 2}, pine: {weight: 1}}
  broadleaf:
    density: 140
    min_spacing: 5.7
    max_slope: 2
    scale_variation: [0.75, 1.25]
    species:
      beech: {weight: 5}
      oak: {weight: 4}
      maple: {weight: 2}
      birch: {weight: 1}
      fir: {weight: 2}
  rainforest:
    density: 130
    min_spacing: 6
    max_slope: 2
    scale_variation: [0.75, 1.3]
    species: {cedar: {weight: 4}, fir: {weight: 3}, beech: {weight: 2}}
  shrubland:
    density: 35
    min_spacing: 4
    max_slope: 2
    clustering: 0.7
    scale_variation: [0.7, 1.3]
    species: {scrub: {weight: 6}, olive: {weight: 2}, juniper: {weight: 1}}
  savanna:
    density: 9
    min_spacing: 12
    max_slope: 0.7
    clustering: 0.6
    scale_variation: [0.7, 1.2]
    species: {acacia: {weight: 3}, scrub: {weight: 2}}
  desert:
    density: 5
    min_spacing: 10
    max_slope: 0.6
    scale_variation: [0.6, 1.2]
    species: {cactus: {weight: 3}, scrub: {weight: 2}, dead: {weight: 0.3}}
  jungle:
    density: 130
    min_spacing: 6
    max_slope: 2
    scale_variation: [0.7, 1.25]
    species: {fig: {weight: 6}, kapok: {weight: 1}, palm: {weight: 2}, bamboo: {weight: 1}}
  beach:
    density: 4
    min_spacing: 4
    clustering: true
    scale_variation: [0.6, 1]
    species: {scrub: {avoids_water_below: 0.8}}
  marsh:
    density: 160
    min_spacing: 2.7
    clustering: true
    scale_variation: [0.7, 1.2]
    species: {reed: {weight: 40}, alder: {weight: 1}}
  riverside:
    density: 110
    min_spacing: 5.3
    max_slope: 1.3
    clustering: 0.4
    scale_variation: [0.7, 1.2]
    species:
      willow: {weight: 4, max_water_distance: 25}
      alder: {weight: 3}
      poplar: {weight: 2}
  palm_grove:
    density: 120
    min_spacing: 5
    clustering: 0.4
    scale_variation: [0.7, 1.2]
    species: {palm: {weight: 5}, coconut: {weight: 2}, fig: {weight: 1}}
  dunes:
    density: 1
    min_spacing: 8
    max_slope: 0.2
    clustering: true
    scale_variation: [0.7, 1.2]
    species: {dry_grass: {weight: 4}, dead: {weight: 1}}
  red_rock:
    density: 10
    min_spacing: 6
    max_slope: 1
    scale_variation: [0.7, 1.2]
    species: {scrub: {weight: 3}, juniper: {weight: 2}, dead: {weight: 1}}
  ledges:
    density: 8
    min_spacing: 5
    max_slope: 1.2
    scale_variation: [0.5, 1]
    species: {wind_pine: {weight: 2}, juniper: {weight: 3}}
  scree:
    density: 2
    min_spacing: 5
    max_slope: 0.9
    scale_variation: [0.5, 0.9]
    species: {juniper: {}}
  alpine_meadow:
    density: 9
    min_spacing: 5
    max_slope: 1.1
    clustering: true
    scale_variation: [0.5, 1]
    species: {juniper: {weight: 4}, larch: {weight: 1}, wind_pine: {weight: 1}}
  moorland:
    density: 25
    min_spacing: 4
    clustering: true
    scale_variation: [0.6, 1.1]
    species: {broom: {weight: 8}, birch: {weight: 1}, pine: {weight: 0.5}}
  glade:
    density: 4
    min_spacing: 8
    scale_variation: [0.7, 1.2]
    species: {hawthorn: {weight: 3}, birch: {weight: 1}}
  copse:
    density: 130
    min_spacing: 6
    scale_variation: [0.7, 1.25]
    species: {oak: {weight: 4}, maple: {weight: 2}, birch: {weight: 2}, hawthorn: {weight: 1}}
