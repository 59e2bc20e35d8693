worlds:
  continent:
    help: Eroded ranges, plains, rivers and lakes, with a climate from tundra to desert
    size: 16384
    sites: {grid: 1024}           # 16 m apart
    height_range: [-250, 1800]
    params:
      season: {default: summer, choices: [spring, summer, autumn, winter],
               help: Changes the colours and the snow line}
    exports:
      glb: {season: $season}
      tiled: {season: $season}
    stages:
      # ---- Landforms: a rough shape, which rivers then carve ----

      - name: radius              # 0 in the middle of the map, 1 halfway along each edge
        use: formula
        out: radius
        with: {lua: "math.sqrt((x - 8192) * (x - 8192) + (z - 8192) * (z - 8192)) / 8192"}
      - name: edge                # 1 all along the edge, with rounded contours inside
        use: formula
        out: edge
        with: {lua: "math.sqrt(math.sqrt((x - 8192) ^ 4 + (z - 8192) ^ 4)) / 8192"}

      # Ranges follow the lines where `folds` is 0. Its value over its slope is the distance to
      # them, so every seed gets ranges of much the same width, and therefore height.
      - name: folds
        use: noise
        out: folds
        with: {wavelength: 9000, octaves: 2, gain: 0.3, range: [-1000, 1000],
               warp: 900, warp_wavelength: 5000, warp_octaves: 1}
      - {name: fold_slope, use: slope, in: folds, out: fold_slope, with: {step: 60}}
      - name: ranges              # 1 on a crest, 0 from 3.4 km away; broken up toward the coast
        use: formula
        out: ranges
        with:
          lua: >
            math.smoothstep(3400, 300, math.abs(folds) / math.sqrt(fold_slope * fold_slope + 0.002)
                                       + 800 * noise("spurs", 2200, 2))
            * math.smoothstep(-0.25, 0.35, noise("gaps", 6000)
                                           + 0.75 * math.smoothstep(0.7, 0.15, radius))

      # Above 0, the continent: 0.77 makes about half the map land. Bays fade toward the middle,
      # which stays whole; ranges run out into headlands; the last line keeps it off the frame.
      - name: mass
        use: formula
        out: mass
        with:
          lua: >
            math.min(0.77 - radius + 0.15 * ranges
                     + 0.62 * noise("bays", 6000, 2) * math.min(1, 0.1 + 2 * radius * radius),
                     0.8 - edge + 0.25 * math.min(noise("capes", 3600), 0))
      - name: land                # above 0: that mass with a ragged coast, and islands off it
        use: formula
        out: land
        with:
          lua: >
            math.max(mass + 0.22 * noise("coast", 2200, 5),
                     0.3 * noise("islands", 1900, 4) + 0.35 * math.min(mass, -0.1) - 0.035)
            - 0.3 * math.smoothstep(0.85, 1.05, edge)

      # Harder and softer rock, times: plains, foothills, downs, ranges and lone hills. Streams
      # gather in the soft rock, and the hard stands out as shoulders. Ranges are cubed to leave
      # room for plains, and split by passes; 1.22 puts the highest peak near 1250 m.
      - name: uplift
        use: formula
        out: uplift
        with:
          lua: >
            0.005 + (1.1 + math.clamp(2.2 * noise("rock", 1000, 2), -0.75, 0.8))
            * (0.009 + 0.06 * ranges * ranges
              + 0.03 * math.smoothstep(-0.05, 0.5, noise("downs", 1900, 2))
              + 1.22 * ranges * ranges * ranges * (0.1 + 0.9 * math.smoothstep(0, 0.25, land))
                * (0.25 + 0.75 * math.smoothstep(0, 0.22, math.abs(noise("passes", 3600, 2))))
              + 0.2 * math.smoothstep(0.05, 0.9, noise("hills", 3500, 3)))
      # The land before erosion, and the sea floor: shallows, a shelf, then the deep at -200 m. It
      # has no kink at the coast, where the coarse sites below would show.
      - name: shape
        use: formula
        out: height
        with:
          lua: >
            17 * land / (0.05 + math.abs(land))
            + math.smoothstep(0, 0.15, land) * (38 + 47 * noise("swells", 2000, 3))
            + math.smoothstep(0.02, 0.22, land) * 780 * uplift
            - math.smoothstep(0, -0.14, land)
              * (22 * math.smoothstep(0.2, -0.05, mass) + 165 * math.smoothstep(0, -0.4, mass))
      # Neither holds anything finer than 64 m, so each is worked out on a sixteenth of the sites.
      - {name: coarse_uplift, use: resample, in: uplift, out: uplift, sites: {grid: 256}}
      - {name: coarse_shape, use: resample, in: height, out: height, sites: {grid: 256}}

      - name: coves               # shoals, from which erosion raises points and skerries
        use: formula
        out: height
        with:
          lua: >
            height + 6 * noise("coves", 210, 3) * math.smoothstep(-14, -7, height)
                       * math.smoothstep(10, 0, height)

      # Rivers cut down to a sea 5 m lower than today's, which has drowned their mouths. The stages
      # below need only `height` from this one, so any other source of heights can replace it.
      - name: erosion
        use: erosion
        with: {base_level: -5, least_slope: 0.42, max_slope: 1.65, hillslope_area: 700,
               floodplain: 60, beds: 150}
      - {name: basins, use: basins, with: {share: 0.02}}   # lakes, on 2% of the land
      # Biomes go by the lie of the land, not by every bump and river bank.
      - {name: lie, use: slope, with: {step: 12}}
      - {name: exposure, use: exposure, with: {step: 56}}
      - {name: smooth_height, use: formula, out: smooth_height, with: {lua: height}}
      # What is finer than the sites, for close views. It roughens steep coasts too.
      - {name: gullies, use: gullies, with: {floor: -6, depth: 0.38, gentle: 0.1}}

      # ---- Climate: a whole continent's, squeezed into 16 km ----

      - {name: altitude, use: altitude, sites: {grid: 64}}
      - name: latitude            # 0 in the north, 1 in the south
        use: formula
        out: latitude
        with: {lua: "z / 16384"}
      - name: ribs                # m: above 0 between gullies, below 0 in them
        use: formula
        out: ribs
        with: {lua: "height - smooth_height"}
      - name: fray                # from thickets down to tufts: it makes every border ragged
        use: noise
        out: fray
        with: {wavelength: 90, octaves: 7, gain: 0.72, range: [-1, 1]}
      - name: patchiness          # clearings where it is high, and copses where it is low
        use: noise
        out: patchiness
        with: {wavelength: 850, octaves: 3, gain: 0.8, range: [-1, 1]}
      - name: anomaly             # °C: warm and cold districts, and sunny and shady slopes
        use: formula
        out: anomaly
        with: {lua: "3.2 * noise('districts', 2600, 2) + 1.3 * sunward + 0.9 * fray"}
      - name: temperature         # twice Earth's lapse, so that these low peaks hold snow
        use: temperature
        in: {height: altitude}
        with: {curve: continent_latitudes, lapse: 15}
      - name: wind
        use: rain
        in: {height: altitude}
        sites: {grid: 160}
        with: {wind: 250, raininess: 1250, uplift_rain: 2600, ceiling: 1700, rain_shadow: 0.8,
               drying: 26000}
      - name: showers             # the warm south has districts of drought
        use: formula
        out: rain
        with:
          lua: >
            rain * (1.1 + 0.35 * noise("broad", 2800, 2)
                    - math.clamp(4 * latitude - 1.8, 0, 1)
                      * math.clamp(2 * noise("drought", 5200, 2) + 0.2, 0, 0.68))

      # ---- Water and life ----

      - {name: rivers, use: rivers, with: {width: 11, widening: 0.52, source_area: 130000}}
      - name: shelter             # hollows and shady slopes keep their rain, and so their woods
        use: formula
        out: rain
        with: {lua: "rain * (1 + 0.2 * hollow - 0.16 * sunward + 0.22 * fray)"}
      - {name: whittaker, use: table, with: {table: whittaker}}
      - {name: biomes, use: biomes, with: {blend: 102, edge: 0.5, season: $season}}

      # ---- The look of the ground. Nothing here moves a biome, a tree or a river ----

      - name: mottle              # paler and browner in patches, and lusher between them
        use: paint
        with:
          color: "#9c958c"
          tint: true
          share: "0.6 * patchiness - 0.55 * fray"
      - name: scour               # snow lingers in gullies, and blows off the ribs between them
        use: formula
        out: scour
        with: {lua: "0.55 * ribs + fray"}
      - {name: snow, use: snow, with: {season: $season}}

      - {name: slope, use: slope}
      - {name: trees, use: scatter}
      - {name: shores, use: shores}
      - name: map
        use: shade
        with: {season: $season, canopy: true, grain: 0.14, clarity: 1.6, surf: 0.9,
               shadow: "#4c596e"}
