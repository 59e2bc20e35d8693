worlds:
  planet:
    help: A map that tiles, with frozen poles, a hot middle, and rivers from springs
    size: 20480
    wrap: true                    # noise repeats with the map, and so does everything else
    sites: {grid: 640}
    height_range: [-600, 1900]
    params:
      rains:
        default: dry_middle
        choices: [dry_middle, earth]
        help: Rain by latitude; `earth` has a wet equator, and is dry near 30°
    stages:
      - name: base
        use: noise
        out: height
        with: {wavelength: 5120, octaves: 4, gain: 0.43, range: [-640, 960]}
      # Deeper than the noise is high, so that every border is sea.
      - {name: falloff, use: falloff, with: {size: 20480, depth: 1050, breadth: 4.5}}
      - name: coves               # ragged near the sea, and smooth where valleys are to be cut
        use: formula
        out: height
        with: {lua: "height + 55 * noise('coves', 512, 4) * math.smoothstep(170, 20, height)"}
      - {name: plains, use: curve, in: height, out: height, with: {gradient: planet_heights}}
      - name: crests
        use: noise
        out: crests
        with: {fractal: ridged, wavelength: 2048, octaves: 2, gain: 0.3, range: [-0.5, 0.4]}
      - name: ranges              # the higher the ground, the more it is ridged
        use: formula
        out: height
        with: {lua: "height + crests * math.max(height - 130, 0)"}
      - {name: valleys, use: gullies, with: {spacing: 640, octaves: 3, depth: 0.8, gentle: 0.02}}
      # Read back from the sites, the ground has no creases, and no dips that rivers cannot see.
      - {name: ground, use: resample, in: height, out: height}
      - {name: gullies, use: gullies, with: {spacing: 80, depth: 0.45}}
      - name: fray                # from thickets down to tufts
        use: noise
        out: fray
        with: {wavelength: 160, octaves: 7, gain: 0.7, range: [-1, 1]}
      - {name: bumps, use: formula, out: height, with: {lua: "height + 0.7 * fray"}}

      - name: latitude            # degrees from the middle row
        use: formula
        out: latitude
        with: {lua: "math.abs(180 * (z / 20480 % 1) - 90)"}
      - name: warmth
        use: noise
        out: anomaly
        with: {wavelength: 2560, octaves: 8, gain: 0.55, range: [-7, 7]}
      - {name: frayed, use: formula, out: anomaly, with: {lua: "anomaly + 1.2 * fray"}}
      - {name: temperature, use: temperature, with: {curve: planet_warmth, lapse: 12}}
      - {name: belts, use: curve, in: latitude, out: rain, with: {gradient: $rains}}
      - name: wetness
        use: noise
        out: wetness
        with: {wavelength: 2560, octaves: 8, gain: 0.55, range: [0.25, 1.75]}
      - name: rain                # a third less for each kilometre up
        use: formula
        out: rain
        with: {lua: "rain * (wetness + 0.16 * fray) / (1 + math.max(height, 0) / 2000)"}

      - {name: lie, use: slope, with: {step: 20}}
      - {name: springs, use: springs, with: {spacing: 520, min_height: 90, chance: 0.5}}
      - {name: rivers, use: rivers, with: {width: 20, lake_area: 60000, meander: 0.4}}

      - {name: climates, use: table, with: {table: planet}}
      - {name: biomes, use: biomes, with: {blend: 106, edge: 0.6}}
      - {name: slope, use: slope}
      - name: mottle              # paler and browner where it is drier than its belt
        use: paint
        with: {color: "#9c958c", tint: true, share: "0.5 * (1 - wetness) - 0.6 * fray"}
      - name: sand
        use: paint
        with:
          color: "#d9cba0"
          share: >
            temperature > 4 and water_level < 0.3 and water_distance < 50
            and math.smoothstep(1.5, 1, height + 2 * fray) or 0
      - {name: trees, use: scatter}
      - {name: pack_ice, use: formula, out: ice, with: {lua: "math.smoothstep(-13, -14.5, temperature)"}}
      - {name: shores, use: shores}
      - name: map
        use: shade
        with: {canopy: true, grain: 0.14, clarity: 1.6, surf: 0.9}

gradients:
  planet_heights:                 # shelves and coastal plains, below steeper mountains
    keys: [[-1700, -600], [-300, -110], [0, 0], [200, 70], [400, 240], [600, 560], [1000, 1350]]
  planet_warmth:                  # °C at sea level, by latitude
    keys: [[0, 32], [20, 27], [40, 15], [60, 1], [75, -12], [90, -26]]
  planet/dry_middle:              # mm a year, by latitude
    keys: [[0, 300], [15, 520], [35, 1150], [55, 1300], [90, 1350]]
  planet/earth:
    keys: [[0, 2300], [10, 1700], [22, 420], [32, 330], [48, 1150], [62, 900], [90, 200]]

tables:
  planet:
    rows:
      layer: temperature
      bands: {frozen: -6, polar: 0, cold: 7, cool: 14, warm: 22, hot: rest}
    columns:
      layer: rain
      bands: {arid: 330, dry: 560, fair: 820, moist: 1150, wet: 1600, soaked: rest}
    cells:
      frozen: glacier
      polar: tundra
      cold: {arid: tundra, dry: tundra, fair: taiga, moist: taiga, wet: taiga, soaked: taiga}
      cool: {arid: steppe, dry: steppe, fair: grassland, moist: forest, wet: forest, soaked: rainforest}
      warm: {arid: desert, dry: shrubland, fair: grassland, moist: woodland, wet: forest, soaked: rainforest}
      hot: {arid: desert, dry: savanna, fair: savanna, moist: woodland, wet: jungle, soaked: jungle}

biomes:
  mountain:
    worlds: [planet]
    color: "#8a857a"
    where: {height: {min: 480}}
    patches:                      # turf, on the lower slopes
      - {color: "#83895a", share: "math.smoothstep(600, 490, height + 200 * fray)"}
  snowcap:
    worlds: [planet]
    color: "#dfe4ea"
    priority: 1
    where: {height: {min: 480}, temperature: {max: -1}}
