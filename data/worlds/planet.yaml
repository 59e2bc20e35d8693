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
        with: {wavelength: 5120, octaves: 6, gain: 0.43, range: [-640, 960]}
      # Deeper than the noise is high, so that every border is sea.
      - {name: falloff, use: falloff, with: {size: 20480, depth: 1050, breadth: 4.5}}
      - {name: plains, use: curve, in: height, out: height, with: {gradient: planet_heights}}
      - name: crests
        use: noise
        out: crests
        with: {fractal: ridged, wavelength: 1280, octaves: 3, gain: 0.45, range: [-0.5, 0.4]}
      - name: ranges              # the higher the ground, the more it is ridged
        use: formula
        out: height
        with: {lua: "height + crests * math.max(height - 130, 0)"}
      # Read back from the sites, the ground has no creases, and no dips that rivers cannot see.
      - {name: ground, use: resample, in: height, out: height}
      - {name: bumps, use: formula, out: height, with: {lua: "height + 1.6 * noise('bumps', 80, 6)"}}

      - name: latitude            # degrees from the middle row
        use: formula
        out: latitude
        with: {lua: "math.abs(180 * (z / 20480 % 1) - 90)"}
      - name: warmth
        use: noise
        out: anomaly
        with: {wavelength: 2560, octaves: 8, gain: 0.55, range: [-7, 7]}
      - {name: temperature, use: temperature, with: {curve: planet_warmth, lapse: 12}}
      - {name: belts, use: curve, in: latitude, out: rain, with: {gradient: $rains}}
      - name: wetness
        use: noise
        out: wetness
        with: {wavelength: 2560, octaves: 8, gain: 0.55, range: [0.25, 1.75]}
      - name: rain                # a third less for each kilometre up
        use: formula
        out: rain
        with: {lua: "rain * wetness / (1 + math.max(height, 0) / 2000)"}

      - {name: lie, use: slope, with: {step: 20}}
      - {name: springs, use: springs, with: {spacing: 520, min_height: 90, chance: 0.5}}
      - {name: rivers, use: rivers, with: {width: 20, lake_area: 60000, meander: 0.4}}

      - {name: climates, use: table, with: {table: planet}}
      - {name: biomes, use: biomes, with: {blend: 106, edge: 0.6}}
      - {name: slope, use: slope}
      - {name: trees, use: scatter}
      - {name: pack_ice, use: formula, out: ice, with: {lua: "math.smoothstep(-13, -14.5, temperature)"}}
      - {name: shores, use: shores}
      - name: map
        use: shade
        with: {strength: 0.75, exaggeration: 1, canopy: true, grain: 0.14, clarity: 1.6, surf: 0.9}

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
    color: "#968c80"
    where: {height: {min: 480}}
  snowcap:
    worlds: [planet]
    color: "#f1f4f8"
    priority: 1
    where: {height: {min: 480}, temperature: {max: -1}}
