# The frontier's rocks, ores, grass, flowers and mobs. Their tables have the shape of a tree table.
trees:
  boulders:
    density: 3
    min_spacing: 5
    clustering: true
    scale_variation: [0.5, 1.5]
    species: {boulder: {max_water_depth: 0.5}}
  canyon_rocks:
    density: 8
    min_spacing: 5
    max_slope: 0.9
    clustering: 0.7
    scale_variation: [0.5, 1.6]
    species: {sandstone: {weight: 5}, boulder: {weight: 1}}
  ores:
    density: 0.5
    min_spacing: 15
    clustering: true
    species:
      copper: {weight: 5}
      iron: {weight: 4, min_height: 15}
      gold: {weight: 1, min_height: 40}
  dense_grass:
    density: 500
    min_spacing: 1.5
    max_slope: 1
    clustering: 0.4
    scale_variation: [0.7, 1.4]
    species: {grass: {avoids_water_below: 0.5}}
  sparse_grass:
    density: 50
    min_spacing: 2
    max_slope: 0.6
    clustering: true
    scale_variation: [0.6, 1.2]
    species: {dry_grass: {avoids_water_below: 0.5}}
  flowers:
    density: 90
    min_spacing: 1
    max_slope: 0.7
    clustering: true
    cluster_size: 40
    species:
      daisy: {weight: 3}
      poppy: {weight: 2}
      bluebell: {weight: 2, water_affinity: 0.8, water_proximity_height: 12}
  forest_mobs: {density: 0.3, min_spacing: 40, max_slope: 0.6, species: {deer: {weight: 4}, wolf: {weight: 1}}}
  canyon_mobs: {density: 0.3, min_spacing: 40, max_slope: 0.6, species: {scorpion: {weight: 1}}}
  tundra_mobs: {density: 0.1, min_spacing: 80, max_slope: 0.6, species: {wolf: {weight: 1}}}
