# Scoped biomes join their world. Any other joins through `worlds: [wilds]`.
# By points, the sea meets the beach halfway between their elevations, at 0.36.
biomes:
  wilds/deep_ocean:
    color: "#27598f"
    tile: water
    point: {elevation: 0.07, moisture: 0.5, heat: 0.5}
    gradients: {elevation: abyss, moisture: any, heat: any}
    strength: 0.5
  wilds/ocean:
    color: "#6fa9b8"
    tile: water
    point: {elevation: 0.33, moisture: 0.5, heat: 0.5}
    gradients: {elevation: shallows, moisture: any, heat: any}
    strength: 0.5
  wilds/beach:                    # only where it is neither wet nor cold, so in broken stretches
    color: "#d9cba0"
    tile: sand
    point: {elevation: 0.39, moisture: 0.5, heat: 0.5}
    gradients:
      elevation: shore
      moisture: {keys: [[0.45, 1], [0.75, 0]]}
      heat: {keys: [[0.15, 0], [0.45, 1]]}
    trees: beach
  wilds/swamp:
    color: "#5c7a54"
    tile: mud
    point: {elevation: 0.42, moisture: 0.88, heat: 0.55}
    gradients: {elevation: lowland, moisture: high, heat: middling}
    trees: marsh
  wilds/desert:
    color: "#cdb583"
    tile: sand
    point: {elevation: 0.47, moisture: 0.15, heat: 0.8}
    gradients: {elevation: upland, moisture: low, heat: high}
    trees: desert
  wilds/savanna:
    color: "#a5a365"
    tile: grass
    point: {elevation: 0.5, moisture: 0.48, heat: 0.82}
    gradients: {elevation: upland, moisture: middling, heat: high}
    trees: savanna
  wilds/grassland:
    color: "#8aa05c"
    tile: grass
    point: {elevation: 0.53, moisture: 0.3, heat: 0.5}
    gradients: {elevation: upland, moisture: low, heat: middling}
    strength: 1.2
    trees: grassland
  wilds/jungle:
    color: "#457a3e"
    tile: leaves
    point: {elevation: 0.56, moisture: 0.82, heat: 0.82}
    gradients: {elevation: upland, moisture: high, heat: high}
    trees: jungle
  wilds/forest:
    color: "#5b8244"
    tile: leaves
    point: {elevation: 0.6, moisture: 0.62, heat: 0.5}
    gradients:
      elevation: upland
      moisture: {keys: [[0.1, 0], [0.55, 1], [0.75, 1], [1, 0.6]]}
      heat: middling
    trees: broadleaf
  wilds/taiga:
    color: "#4c7157"
    tile: leaves
    point: {elevation: 0.65, moisture: 0.68, heat: 0.2}
    gradients:
      elevation: upland
      moisture: {keys: [[0.15, 0], [0.55, 1]]}
      heat: low
    trees: taiga
  wilds/tundra:
    color: "#969878"
    tile: grass
    point: {elevation: 0.7, moisture: 0.25, heat: 0.18}
    gradients: {elevation: upland, moisture: low, heat: low}
    trees: krummholz
  wilds/mountain:
    color: "#8a857a"
    tile: rock
    point: {elevation: 0.82, moisture: 0.5, heat: 0.58}
    gradients: {elevation: highland, moisture: any, heat: any}
    strength: 0.8
    edge: 0
    patches:                      # turf, up the valleys, and higher where it is wet
      - color: "#7c8a56"
        share: math.smoothstep(230, 140, height + 1.3 * ribs + 220 * fray - 220 * moisture)
  wilds/snow:
    color: "#dfe4ea"
    tile: snow
    point: {elevation: 0.97, moisture: 0.5, heat: 0.35}
    gradients:
      elevation: summit
      moisture: any
      heat: {keys: [[0.5, 1], [1, 0.5]]}
    patches:                      # rock, on the ribs that the wind strips
      - color: "#8a857a"
        share: math.smoothstep(0, 10, ribs + 110 * fray - 0.3 * (height - 430))
