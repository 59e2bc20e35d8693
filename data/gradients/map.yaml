# What the stage `shade` uses unless it is given others.
gradients:
  sea_water:                      # by depth in metres
    keys:
      - [0, "#6fb3c8"]
      - [2, "#529ec0"]
      - [8, "#418cb7"]
      - [25, "#3279aa"]
      - [80, "#255f97"]
      - [220, "#1b4a80"]
  fresh_water:
    keys:
      - [0, "#3f86b8"]
      - [3, "#377cb0"]
      - [25, "#2a649b"]
  height_tint:                    # by height, for a world with no colours of its own
    keys:
      - [0, "#86ab6c"]
      - [300, "#b9c183"]
      - [900, "#d2bd8b"]
      - [2000, "#b3906e"]
      - [3000, "#b0a39b"]
      - [3800, "#f4f4f4"]
