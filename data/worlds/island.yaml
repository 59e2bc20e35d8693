worlds:
  island:
    help: An island of triangles, with peaks, wind, rain, and rivers along their edges
    size: 10000
    height_range: [-510, 510]
    params:
      count: {default: 25500, range: [100, 20000000], help: About how many sites}
      wind:
        default: 270
        range: [-360, 360]
        unit: °
        help: Where it blows from, clockwise from north
    exports:
      glb: {ground: ground}       # the map's colours: `color` has sea on faces that are half dry
      unity: {ground: ground}
      unreal: {ground: ground}
      godot: {ground: ground}
      gif: {frames: [paint@canvas, height@height, rain, biome@biomes, color@color, map]}
    stages:
      - {name: sites, use: poisson_sites, with: {count: $count, peak_spacing: 350}}
      - {name: points, use: wireframe, out: points, with: {points: true, outlines: false}}
      - name: triangles
        use: wireframe
        out: triangles
        with: {points: true, triangles: true, outlines: false}

      # ---- The paint map: below 0 is sea, and near 1 are mountains ----

      - name: outline
        use: noise
        out: outline
        with: {kind: simplex, wavelength: 5000, octaves: 5}
      - name: folds               # ranges follow the lines where it is 0
        use: noise
        out: folds
        with: {kind: simplex, wavelength: 5000, octaves: 2, gain: 1}
      - name: dome
        use: formula
        out: dome
        with:
          lua: >
            (outline + 0.5 * (0.75 - 2 * math.max(math.abs(x / 5000 - 1),
                                                  math.abs(z / 5000 - 1)) ^ 2)) / 2
      - name: paint               # a painted picture replaces this stage
        use: formula
        out: paint
        with:
          lua: >
            dome <= 0 and dome or
            math.max(dome, math.min(3.4 * dome,
                                    math.min(1, 5 * dome) * (1 - 1.7 * math.abs(folds))))
      - name: border              # whatever was painted, the outer kilometre or so sinks into the sea
        use: formula
        out: paint
        with:
          lua: >
            math.mix(paint, math.clamp(paint, -1, -0.35),
                     math.smoothstep(1000 + 500 * noise("bays", 1400), 50,
                                     math.min(x, z, 10000 - x, 10000 - z)))
      - {name: canvas, use: resample, in: paint, out: paint, sites: {grid: 128}, read: linear}

      # ---- Elevation, from -1 to 1 ----

      - name: ripples             # octaves that weigh 1, a half and a quarter
        use: noise
        out: ripples
        with: {kind: simplex, wavelength: 312, octaves: 3, range: [-1.75, 1.75]}
      - {name: rim, use: hops, out: rim, with: {most: 2}}
      - name: coast               # however large the faces are, those on the border are sea
        use: formula
        out: coast
        with: {lua: "math.min(paint + 0.01 * (1 - paint ^ 4) * ripples, rim < 2 and -0.1 or 2)"}
      - name: peak_distance       # cones are flat from about 550 m on
        use: distance
        in: peaks
        out: peak_distance
        with: {jitter: 0, reach: 550}
      - name: hills               # too low to notice, but they make rivers wind
        use: formula
        out: hills
        with: {lua: "math.max(0.01, 0.02 * (1 + noise('hills', 1250, 3)))"}
      - name: cones               # 1 at each peak, with spurs on its sides
        use: formula
        out: cones
        with:
          lua: math.max(0.01, 1 - 0.0018 * peak_distance * (1 + 0.6 * noise("spurs", 230, 3)))
      - name: mountains
        use: formula
        out: mountains
        with:
          lua: >
            math.clamp(coast > 0 and math.mix(hills, cones, coast ^ 2)
                       or coast * (1.4 + noise("deeps", 2500)), -1, 1)
      - {name: valleys, use: carve, in: mountains, out: site_elevation}
      - {name: height, use: formula, out: height, with: {lua: "500 * site_elevation"}}

      # ---- Rain and rivers ----

      - name: rain                # air holds 1 - elevation, so the ceiling is the full height
        use: rain
        with: {wind: $wind, ceiling: 500, raininess: 1900, uplift_rain: 2500, rain_shadow: 1,
               evaporation: 1500, drying: 8000, fall: 60}
      - name: showers             # without them, biomes would lie in stripes along the wind
        use: formula
        out: rain
        with: {lua: "rain * (1 + 0.4 * noise('showers', 1500, 4))"}
      - {name: moisture, use: formula, out: site_moisture, with: {lua: "math.min(rain / 2000, 1)"}}
      - {name: runoff, use: formula, out: runoff, with: {lua: "1000 * site_moisture ^ 2"}}
      - name: rivers
        use: rivers
        in: {rain: runoff}
        with: {along_edges: true, source_area: 21000, source_sites: 0.3, width: 31, max_width: 60}
      - {name: bedded, use: formula, out: bedded, with: {lua: height}}
      - name: temperature
        use: formula
        out: temperature
        with: {lua: "24 - 40 * math.max(site_elevation, 0)"}
      - {name: lie, use: slope}

      # ---- Faces: each has the means of its corners, and from those a biome and a colour ----

      - {name: face_elevation, use: resample, in: site_elevation, out: elevation, read: facets}
      - {name: face_moisture, use: resample, in: site_moisture, out: moisture, read: facets}
      - {name: buckets, use: table, out: bucket, with: {table: island}}
      - {name: biomes, use: biomes, in: {biome: bucket}, out: {color: biome_color}}
      - {name: channels, use: colormap}
      - {name: color, use: rgb}
      - {name: slope, use: slope}
      - {name: trees, use: scatter}
      - {name: shores, use: shores, sites: {grid: 1000}}   # finer than the faces, whose water it follows
      - name: mesh_height         # with the biomes' relief, but not the narrow river beds
        use: formula
        out: mesh_height
        with: {lua: "500 * site_elevation + (height - bedded)"}
      - name: bake
        use: bake
        in: mesh_height
        with:
          vertices: {elevation: site_elevation, moisture: site_moisture}
          faces: {face_elevation: elevation, face_moisture: moisture, biome: biome, color: color}
          sea: elevation

      # ---- Views ----

      - {name: strokes, use: stroke, in: rivers, out: ink}
      - name: ink
        use: formula
        out: ink
        with: {lua: "elevation < 0 and 0 or water_kind == 'river' and 1 or ink"}
      - name: ink_color
        use: ramp
        in: ink
        out: ink_color
        with: {gradient: {keys: [[0, "#4f8fe6"]]}}
      - name: river_view
        use: mix
        in: {over: ink_color, share: ink}
        out: river_view
        with: {multiply: true}

      - {name: across, use: formula, out: across, with: {lua: "x / 5000 - 1"}}
      - {name: down, use: formula, out: down, with: {lua: "z / 10000"}}
      - {name: chart, use: colormap, in: {elevation: across, moisture: down}}
      - {name: colormap, use: rgb, out: colormap}

      # The map's coast runs through faces, so its ground takes the colours between the sites.
      - {name: ashore, use: formula, out: ashore, with: {lua: "math.max(site_elevation, 0)"}}
      - {name: blend, use: colormap, in: {elevation: ashore, moisture: site_moisture}}
      - {name: ground, use: rgb, out: ground}
      - name: tint                # a little of the biome's colour; all of it where one laid a claim
        use: formula
        out: tint
        with:
          lua: >
            biome ~= bucket and 1
            or 0.35 * math.smoothstep(0, 0.01, elevation) * math.smoothstep(0.45, 0.1, elevation)
      - {name: tinted, use: mix, in: {color: ground, over: biome_color, share: tint}, out: ground}
      - {name: map, use: shade, in: {color: ground}, with: {canopy: true, grain: 0.14, clarity: 1.6, surf: 0.5}}

tables:
  island:                         # each number is the limit that a band's values stay below
    rows:
      layer: elevation
      bands: {deep: -0.5, shallow: 0, shore: 0.01, low: 0.3, high: 0.6, summit: rest}
    columns:
      layer: moisture
      bands: {arid: 0.3, dry: 0.33, fair: 0.6, wet: rest}
    cells:
      deep: deep_ocean
      shallow: shallow_ocean
      shore: beach
      low: {arid: desert, dry: grassland, fair: grassland, wet: forest}
      high: {arid: tundra, dry: tundra, fair: taiga, wet: taiga}
      summit: snow

trees:                            # open woods, through which the colormap still shows
  open_broadleaf: {extends: broadleaf, density: 48, clustering: 0.2}
  open_taiga: {extends: taiga, density: 60, clustering: 0.2}

biomes:
  island/deep_ocean: {color: "#1b4a80", tile: water}
  island/shallow_ocean: {color: "#418cb7", tile: water}
  island/beach: {color: "#e0d3a4", tile: sand, trees: beach}
  island/desert: {color: "#d2bf8e", tile: sand, trees: desert}
  island/grassland: {color: "#9fb46e", trees: grassland}
  island/forest: {color: "#5f8a4e", tile: leaves, trees: open_broadleaf}
  island/tundra: {color: "#9a9b7f", tile: rock, trees: krummholz}
  island/taiga: {color: "#4f7152", tile: leaves, trees: open_taiga}
  island/snow: {color: "#f1f4f8", tile: snow}
