-- Ground that cold and steepness shape.
local worlds = { "continent" }

biome "glacier" {
  worlds = worlds,
  color = "#f1f4f8",
  priority = 8,
  where = { temperature = { max = 0 }, height = { min = 300 } },
  -- Snow slides off steep faces, unless they are very cold.
  suits = function(site)
    return site.temperature < 1.5 - 3 * site.slope
  end,
}

biome "cliffs" {
  worlds = worlds,
  color = "#8a8177",
  priority = 7,
  where = { slope = { min = 0.85 } },
  -- Forest clings to steeper ground than turf does.
  suits = function(site)
    return site.slope > 0.85 + 0.035 * math.clamp(site.temperature, 0, 10)
  end,
}

biome "scree" {
  worlds = worlds,
  color = "#9c9385",
  priority = 2,
  where = { temperature = { max = 1.5 }, slope = { min = 0.25 } },
}

biome "alpine_meadow" {
  worlds = worlds,
  color = "#8fa168",
  priority = 1,
  where = { temperature = { max = 4 }, rain = { min = 500 }, height = { min = 450 } },
  trees = "krummholz",
}
