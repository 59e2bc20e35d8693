worlds:
  endless:
    help: The continent's country without edges, made region by region as it is asked for
    extends: continent
    size: null
    area: [-12288, -12288, 24576, 24576]
    height_range: [-250, 2400]
    regions: {size: 12288, ground: seaward}
    sites: {grid: 768}            # 16 m apart, as on the continent
    stages:
      # ---- Land and sea from noise alone, with no middle and no edge ----

      radius:                     # as if from the middle of a continent: the coast is near 0.8
        with: {lua: "0.8 - 0.85 * noise('lands', 19000, 2) - 0.22 * noise('oceans', 90000)"}
      edge: null
      mass: {with: {lua: "0.8 - radius + 0.15 * ranges + 0.2 * noise('bays', 6000, 2)"}}
      land:
        with:
          lua: >
            math.max(mass + 0.22 * noise("coast", 2200, 5),
                     0.3 * noise("islands", 1900, 4) + 0.35 * math.min(mass, -0.1) - 0.055)
      # Regions meet on this ground's watersheds: along ranges, and down winding spurs to the sea.
      seaward:
        use: formula
        after: land
        out: seaward
        with:
          lua: "land > -0.08 and 3 - radius + 0.1 * ranges + 0.025 * noise('bends', 1500) or 0"
      # Borders keep the height that they have here, so it is about that of an eroded ridge.
      # Erosion makes land of all above -5 m, so shallows rise too, or borders would hold puddles.
      ridges:
        use: formula
        after: shape
        out: height
        with:
          lua: "math.max(math.min(height, 60 + 0.6 * height), math.min(4, 10 * (height + 5) - 5))"
      unworn: {use: formula, after: ridges, out: unworn, with: {lua: height}}
      coarse_uplift: {sites: {grid: 192}}
      coarse_shape: {sites: {grid: 192}}

      # ---- Climate that needs no neighbour's erosion ----

      altitude: {use: formula, sites: null, out: altitude, with: {lua: "math.max(height, 0)"}}
      latitude: {with: {lua: "0.5 + 0.75 * noise('latitude', 60000, 2)"}}
      wind:                       # lands are wider than the continent, so air dries more slowly
        in: {height: unworn}
        sites: {grid: 64}
        with: {drying: 40000}
      shores: null                # a coast here need never close into a polygon
