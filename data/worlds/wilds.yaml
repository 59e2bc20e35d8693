worlds:
  wilds:
    help: Endless country whose biome is the nearest in elevation, moisture and heat
    area: [0, 0, 10000, 10000]
    height_range: [-120, 700]
    params:
      method:
        default: gradients
        choices: [gradients, points, axis]
        help: Nearness by each biome's gradients, by its point, or by its point's elevation alone
    stages:
      # Summed octaves crowd around the middle. Stretched, they reach 0 and 1 here and there.
      - name: elevation
        use: noise
        out: elevation
        with: {kind: simplex, wavelength: 5200, octaves: 10, gain: 0.49, stretch: 1.25, range: [0, 1]}
      - name: moisture
        use: noise
        out: moisture
        with: {kind: simplex, wavelength: 4200, octaves: 8, stretch: 1.45, range: [0, 1]}
      - name: heat
        use: noise
        out: heat
        with: {kind: simplex, wavelength: 7000, octaves: 8, stretch: 1.45, range: [0, 1]}

      # The same three in the units that every world shares.
      - {name: height, use: curve, in: elevation, out: height, with: {gradient: wilds_heights}}
      - {name: rain, use: formula, out: rain, with: {lua: "2000 * moisture"}}
      - name: temperature
        use: formula
        out: temperature
        with: {lua: "-8 + 40 * heat - 0.02 * math.max(height, 0)"}
      - {name: sea, use: sea}
      - {name: slope, use: slope}

      - {name: nearest, use: nearest, with: {axes: [elevation, moisture, heat], method: $method}}
      - {name: biomes, use: biomes, with: {blend: 51, edge: 0.6}}
      - {name: final_slope, use: slope}
      - {name: trees, use: scatter}
      - {name: map, use: shade, with: {strength: 0.7}}
