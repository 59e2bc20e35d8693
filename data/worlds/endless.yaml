worlds:
  endless:
    help: The continent's country without edges, made region by region as it is asked for
    extends: continent
    size: null
    area: [-12288, -12288, 24576, 24576]
    regions: {size: 12288, ground: seaward}
    height_range: [-250, 2400]
    sites: {grid: 768}            # 16 m apart, as on the continent
    stages:
      # ---- Land and sea from noise alone, with no middle and no edge ----

      radius: {with: {lua: "0.75 - 0.85 * noise('lands', 19000, 2) - 0.16 * noise('oceans', 90000)"}}
      edge: null
      mass: {with: {lua: "0.8 - radius + 0.15 * ranges + 0.2 * noise('bays', 6000, 2)"}}
      land:
        with:
          lua: >
            math.max(mass + 0.22 * noise("coast", 2200, 5),
                     0.3 * noise("islands", 1900, 4) + 0.35 * math.min(mass, -0.1) - 0.055)
      seaward:
        use: formula
        after: land
        out: seaward
        with: {lua: "land > -0.08 and 3 - radius + 0.1 * ranges + 0.025 * noise('bends', 1500) or 0"}
      outline: {use: formula, after: shape, out: outline, with: {lua: "height"}}
      coarse_uplift: {sites: {grid: 192}}
      coarse_shape: {sites: {grid: 192}}

      altitude: {use: formula, sites: null, out: altitude, with: {lua: "math.max(height, 0)"}}
      latitude: {with: {lua: "0.55 + 0.6 * noise('latitude', 70000, 2)"}}
      wind: {in: {height: outline}, sites: {grid: 64, overlap: 9000}}
      shores: null
