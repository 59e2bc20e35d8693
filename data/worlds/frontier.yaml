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
      - name: fray                # from thickets down to tufts: it makes every border ragged
        use: noise
        out: fray
        with: {wavelength: 70, octaves: 6, gain: 0.68, range: [-1, 1]}
      - {name: drifts, use: formula, out: temperature, with: {lua: "temperature + 1.6 * fray"}}
      - {name: showers, use: formula, out: rain, with: {lua: "rain + 55 * fray"}}
      - {name: sea, use: sea}
      - {name: lie, use: slope}
      - {name: climates, use: table, with: {table: frontier}}
      - {name: biomes, use: biomes, with: {blend: 113, edge: 0.8}}
      - {name: slope, use: slope}
      - name: mottle              # paler and browner in patches, and lusher between them
        use: paint
        with: {color: "#928d86", tint: true, share: "-0.7 * fray"}
      - name: sand
        use: paint
        with:
          color: "#cdbf94"
          share: "temperature > 3 and math.smoothstep(1.1, 0.6, height + 1.6 * fray) or 0"

      - {name: trees, use: scatter, out: trees, with: {default: forest}}
      - {name: rocks, use: scatter, out: rocks, with: {keep_clear: {trees: 3}}}
      - {name: ores, use: scatter, out: ores, with: {keep_clear: {trees: 3, rocks: 3}}}
      - {name: grass, use: scatter, out: grass, with: {keep_clear: {rocks: 1.5}}}
      - {name: flowers, use: scatter, out: flowers, with: {keep_clear: {trees: 2, rocks: 1.5}}}
      - {name: mobs, use: scatter, out: mobs, with: {keep_clear: {trees: 2, rocks: 3}}}
      - name: map
        use: shade
        with: {exaggeration: 1, canopy: true, grain: 0.14, clarity: 1.6, surf: 0.06,
               undergrowth: [grass, flowers, rocks, ores, mobs]}

tables:
  frontier:
    rows: {layer: temperature, bands: {cold: 3, warm: rest}}
    columns: {layer: rain, bands: {dry: 680, wet: rest}}
    cells:
      cold: tundra
      warm: {dry: canyon, wet: forest}
