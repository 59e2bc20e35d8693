gradients:
  continent_latitudes:            # °C at sea level, from the north edge to the south
    keys: [[0, 1], [0.35, 11], [0.65, 18], [1, 29]]
