worlds:
  frontier:
    help: Endless forest, canyon and tundra, each with its own ground, trees and undergrowth
    area: [0, 0, 2000, 2000]
    height_range: [-40, 140]
    stages:
      - name: base                # the lie of the land, to which each biome adds its relief
        use: noise
        out: height
        with: {wavelength: 640, octaves: 5, gain: 0.42, range: [-16, 40]}
      # Warping makes the borders wind. A 2 km square holds some of all three biomes.
      - name: warmth
        use: noise
        out: temperature
        with: {kind: simplex, wavelength: 1500, octaves: 3, gain: 0.35, range: [-12, 30],
               warp: 150, warp_wavelength: 380}
      - name: wetness
        use: noise
        out: rain
        with: {kind: simplex, wavelength: 1300, octaves: 3, gain: 0.35, range: [0, 1500],
               warp: 150, warp_wavelength: 380}
      - {name: sea, use: sea}
      - {name: lie, use: slope}
      - {name: climates, use: table, with: {table: frontier}}
      - {name: biomes, use: biomes, with: {blend: 113, edge: 0.25}}
      - {name: slope, use: slope}

      - {name: trees, use: scatter, out: trees, with: {default: forest}}
      - {name: rocks, use: scatter, out: rocks, with: {keep_clear: {trees: 3}}}
      - {name: ores, use: scatter, out: ores, with: {keep_clear: {trees: 3, rocks: 3}}}
      - {name: grass, use: scatter, out: grass, with: {keep_clear: {rocks: 1.5}}}
      - {name: flowers, use: scatter, out: flowers, with: {keep_clear: {trees: 2, rocks: 1.5}}}
      - {name: mobs, use: scatter, out: mobs, with: {keep_clear: {trees: 2, rocks: 3}}}
      - name: map
        use: shade
        with: {exaggeration: 1, grain: 0.14, clarity: 1.6, surf: 0.3,
               undergrowth: [grass, flowers, rocks, ores, mobs]}

tables:
  frontier:
    rows: {layer: temperature, bands: {cold: 3, warm: rest}}
    columns: {layer: rain, bands: {dry: 680, wet: rest}}
    cells:
      cold: tundra
      warm: {dry: canyon, wet: forest}
