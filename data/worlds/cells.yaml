worlds:
  cells:
    help: An island of Voronoi cells, each flat and of one biome
    size: 8192
    height_range: [-500, 700]
    params:
      count: {default: 1024, range: [100, 4000000], help: How many cells}
      outlines: {default: false, help: Draws the sides of the cells on the map}
    exports:
      glb: {sea: cells_sea, fresh: cells_lakes}
      tiled: {sea: cells_sea, fresh: cells_lakes}
      gif:
        frames: [points, triangles, voronoi, lloyd_1, lloyd_2, height@pools, moisture@moisture,
                 heat@heat, map@map]
    stages:
      # ---- The cells. Each view is a layer, drawn only if it is asked for ----

      - {name: random, use: random_sites, with: {count: $count}}
      - {name: points, use: wireframe, out: points, with: {points: true, outlines: false}}
      - name: triangles
        use: wireframe
        out: triangles
        with: {points: true, triangles: true, outlines: false}
      - {name: voronoi, use: wireframe, out: voronoi, with: {points: true}}
      - {name: relax_1, use: relax}
      - {name: lloyd_1, use: wireframe, out: lloyd_1, with: {points: true}}
      - {name: relax_2, use: relax}
      - {name: lloyd_2, use: wireframe, out: lloyd_2, with: {points: true}}

      # ---- The island ----

      - name: radius              # 0 in the middle of the map, 1 halfway along each edge
        use: formula
        out: radius
        with: {lua: "math.sqrt((x - 4096) ^ 2 + (z - 4096) ^ 2) / 4096"}
      # Above 0, the island: a disc with bays, which fade toward the middle so that it stays whole.
      # The last line keeps its capes off the outer cells, which would cut them straight.
      - name: land
        use: formula
        out: land
        with:
          lua: >
            0.69 - radius + 0.36 * noise("bays", 2600, 2) * math.min(1, 0.2 + 2 * radius * radius)
            + 0.16 * noise("coves", 1000, 4) - 0.2 * math.smoothstep(0.7, 0.95, radius)
      - name: islets              # above 0: a few specks in a band off the coast
        use: formula
        out: islets
        with:
          lua: >
            noise("islets", 520) + 0.2 * noise("rocks", 170, 3) + 0.2 * noise("groups", 2400) - 0.47
            - 5 * math.max(math.abs(land + 0.15) - 0.07, 0) - math.smoothstep(0.86, 0.98, radius)
      # Above 0, the large lake. One huge `cell` holds the whole map, so its number is the seed's:
      # that is how two seeds in five get a lake, and where it lies.
      - name: lake
        use: formula
        out: lake
        with:
          lua: >
            select(2, cell("chance", 1e9)) < 0.4
            and math.min(1 + 0.7 * noise("shore", 900, 4)
                           - math.sqrt((x - 3300 - 1600 * select(2, cell("east", 1e9))) ^ 2
                                     + (z - 3300 - 1600 * select(2, cell("south", 1e9))) ^ 2) / 750,
                         6 * (land - 0.2))
            or -1
      - name: ponds               # above 0: small, and well inland
        use: formula
        out: ponds
        with:
          lua: >
            noise("ponds", 560) + 0.15 * noise("banks", 190, 3) + 0.3 * noise("fens", 2400) - 0.62
            - math.smoothstep(0.16, 0.06, land)
      - {name: rim, use: hops, out: rim, with: {most: 2}}
      - name: depth               # of water; the outer cells and their neighbours always have some
        use: formula
        out: depth
        with:
          lua: >
            (rim < 2 or land <= 0 and islets <= 0)
            and math.max(2 + 260 * math.max(-land, 0) ^ 1.5 * math.smoothstep(0, -0.5, islets),
                         rim == 0 and 30 or 0)
            or math.max(30 * lake, 12 * ponds)

      # ---- Each cell's three numbers, from Perlin noise at three scales ----

      - name: hills
        use: noise
        out: hills
        with: {wavelength: 1900, octaves: 3, lacunarity: 3.3, gain: 0.33}
      - name: damp
        use: noise
        out: moisture
        with: {wavelength: 2400, octaves: 3, lacunarity: 3.7, gain: 0.28, stretch: 1.5, range: [0, 1]}
      - name: warmth
        use: noise
        out: warmth
        with: {wavelength: 3700, octaves: 3, lacunarity: 4.3, gain: 0.25}
      - name: uplands             # higher inland, but the highest hills still reach the sea as cliffs
        use: formula
        out: elevation
        with: {lua: "math.clamp(0.4 + 0.9 * hills + 0.16 * math.smoothstep(0.1, 0.55, land), 0, 1)"}
      - name: climate             # colder to the north and up high, so that every seed has a range
        use: formula
        out: heat
        with:
          lua: >
            math.clamp(0.57 + 0.35 * warmth + 0.7 * (z / 8192 - 0.5)
                       - 0.7 * math.max(elevation - 0.6, 0), 0, 1)
      - {name: elevation, use: resample, in: elevation, out: elevation, read: nearest}
      - {name: moisture, use: resample, in: moisture, out: moisture, read: nearest}
      - {name: heat, use: resample, in: heat, out: heat, read: nearest}

      # ---- The same in metres, degrees and millimetres ----

      - name: ground              # it falls toward the coast, except to the top of a cliff
        use: formula
        out: height
        with:
          lua: >
            2 + math.smoothstep(0, 0.4, land) * (20 + 450 * elevation * elevation)
            + 60 * math.smoothstep(0.7, 0.78, elevation)
      - {name: tilt, use: slope, with: {step: 128}}
      - {name: lie, use: resample, in: slope, out: slope, read: nearest}   # what claims go by
      - {name: pools, use: pools}
      - name: temperature
        use: formula
        out: temperature
        with: {lua: "36 * heat - 2 - 0.015 * math.max(height, 0)"}
      - {name: rain, use: formula, out: rain, with: {lua: "150 + 1850 * moisture"}}

      # ---- Life ----

      - {name: salt, use: formula, out: salt, with: {lua: "water_kind == 'sea'"}}
      - {name: inland, use: hops, in: salt, out: inland}   # 1 next to the ocean
      - name: low
        use: table
        with: {table: low, when: "water == 0 and elevation < 0.5", default: ocean}
      - {name: high, use: table, with: {table: high, when: "water == 0 and elevation >= 0.5"}}
      - {name: biomes, use: biomes, with: {blend: 0}}
      - {name: slope, use: slope}
      - {name: trees, use: scatter}

      # ---- Pictures and shapes ----

      - name: map
        use: shade
        in: {water_level: height} # a cell's edge is a step, with no shore to be found between pixels
        with: {strength: 0, sea: cells_sea, fresh: cells_lakes}
      - name: outlines
        use: wireframe
        in: {under: map}
        out: map
        with: {outlines: $outlines, ink: "#1d183060"}
      - {name: shores, use: shores}
      - name: polygons
        use: polygons
        with: {layers: [biome, elevation, moisture, heat, height, water, water_kind, temperature, rain]}
      - {name: prisms, use: prisms, with: {layers: [biome, color, elevation, moisture, heat, water_kind]}}

gradients:
  cells_sea:                      # by depth in metres
    keys: [[2, "#62c4cf"], [8, "#3fa2c4"], [30, "#2f74ad"], [80, "#28508f"], [200, "#222f68"]]
  cells_lakes:
    keys: [[0, "#6cc6dc"], [30, "#3a8fc6"]]
