-- What lies under water. The colours are those of the bed: the map draws the water over it.
local worlds = { "continent", "planet" }

biome "ocean" { worlds = worlds, color = "#b5b08a", priority = 9, where = { water_kind = "sea" } }
biome "lake" { worlds = worlds, color = "#7d9062", priority = 9, where = { water_kind = "lake" } }
biome "river" { worlds = worlds, color = "#6f8f58", priority = 9, where = { water_kind = "river" } }
