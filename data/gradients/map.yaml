# What the stage `shade` uses unless it is given others.
gradients:
  sea_water:                      # by depth in metres
    keys:
      - [0, "#68aaae"]
      - [1.5, "#4892a4"]
      - [5, "#347b9a"]
      - [14, "#2a688f"]
      - [40, "#225a84"]
      - [100, "#1c4a74"]
      - [220, "#173e66"]
  fresh_water:
    keys:
      - [0, "#4a8cae"]
      - [3, "#357398"]
      - [25, "#24557a"]
  height_tint:                    # by height, for a world with no colours of its own
    keys:
      - [0, "#86ab6c"]
      - [300, "#b9c183"]
      - [900, "#d2bd8b"]
      - [2000, "#b3906e"]
      - [3000, "#b0a39b"]
      - [3800, "#f4f4f4"]
  field_ramp:                     # for the export `gif`: any field, from its least to its greatest
    keys: [[0, "#2b2d6b"], [0.3, "#2e8496"], [0.6, "#8cc271"], [0.85, "#f0d264"], [1, "#fbf1c4"]]
  rain_ramp:
    keys: [[0, "#e3cf9a"], [0.2, "#b5c98f"], [0.45, "#58a9a4"], [1, "#243f94"]]
