"""The frontier's tree tables as Hyperscape published them, apart from the shipped YAML."""

# density, min_spacing, scale_variation, max_slope, species
FRONTIER = {
    "forest": (15, 8, [0.8, 1.2], 1.5, {
        "knotwood": {"weight": 40, "max_height": 25},
        "maple": {"weight": 40, "max_height": 25},
        "oak": {"weight": 20, "max_height": 25},
        "birch": {"weight": 20, "max_height": 25},
        "fir": {"weight": 15, "max_height": 25},
        "pine": {"weight": 15, "max_height": 25},
        "china_pine": {"weight": 15, "min_height": 30, "max_height": 60},
        "bamboo": {"weight": 15, "min_height": 35}}),
    "canyon": (15, 18, [0.7, 1.3], 2.0, {
        "cactus": {"weight": 20, "avoids_water_below": 3},
        "dead": {"weight": 20, "min_height": 20},
        "palm": {"weight": 20, "water_affinity": 0.3, "water_proximity_height": 9,
                 "max_height": 15},
        "coconut": {"weight": 10, "water_affinity": 0.6, "water_proximity_height": 9,
                    "max_height": 15}}),
    "tundra": (10, 12, [0.6, 1.0], 1.5, {
        "wind_pine": {"weight": 40, "min_height": 15},
        "fir": {"weight": 30, "min_height": 10},
        "pine": {"weight": 25, "min_height": 8},
        "birch": {"weight": 10}}),
}
