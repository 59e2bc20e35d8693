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
      # Summed octaves crowd around the middle. Stretched, they reach the extremes here and there.
      # Elevation starts smooth, and as steep as mountains, so that long valleys can be cut into it.
      - name: elevation
        use: noise
        out: smooth
        with: {kind: simplex, wavelength: 5200, octaves: 4, gain: 0.45, stretch: 1.15, range: [-720, 1280]}
      - {name: valleys, use: gullies, in: smooth, out: carved, with: {spacing: 520, octaves: 7, depth: 0.62}}
      - {name: ribs, use: formula, out: ribs, with: {lua: "carved - smooth"}}
      - name: coves
        use: noise
        out: coves
        with: {kind: simplex, wavelength: 640, octaves: 6, gain: 0.5, range: [-85, 85]}
      - name: coast               # from 0 to 1, with the sea at 0.36; ragged there, and less so inland
        use: formula
        out: elevation
        with:
          lua: >
            math.clamp(0.36 + (carved + coves * math.mix(1, 0.4, math.smoothstep(0, 400, smooth))) / 2000,
                       0, 1)
      - name: moisture
        use: noise
        out: moisture
        with: {kind: simplex, wavelength: 4200, octaves: 9, gain: 0.56, stretch: 1.55, range: [0, 1]}
      - name: heat
        use: noise
        out: heat
        with: {kind: simplex, wavelength: 7000, octaves: 9, gain: 0.56, stretch: 1.55, range: [0, 1]}

      # The same three in the units that every world shares.
      - {name: rise, use: formula, out: rise, with: {lua: "elevation - 0.36"}}
      - name: height              # plains, then ever steeper, with no kink for the shading to show
        use: formula
        out: height
        with: {lua: "rise * (rise < 0 and 305 or 120 + rise * (330 + 1650 * rise))"}
      - {name: rain, use: formula, out: rain, with: {lua: "2000 * moisture"}}
      - name: temperature
        use: formula
        out: temperature
        with: {lua: "-8 + 40 * heat - 0.02 * math.max(height, 0)"}
      - name: fray                # from woods down to tufts
        use: noise
        out: fray
        with: {wavelength: 420, octaves: 9, gain: 0.75, range: [-1, 1]}
      - {name: sea, use: sea}
      - {name: slope, use: slope}

      - {name: nearest, use: nearest, with: {axes: [elevation, moisture, heat], method: $method}}
      - {name: biomes, use: biomes, with: {blend: 102, edge: 0.6}}
      - {name: final_slope, use: slope}
      - name: mottle              # paler and browner in patches, and lusher between them
        use: paint
        with: {color: "#9c958c", tint: true, share: "-0.9 * fray"}
      - {name: trees, use: scatter}
      - {name: map, use: shade, with: {canopy: true, grain: 0.14, clarity: 1.6, surf: 0.5}}
