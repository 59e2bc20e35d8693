-- A name with "frontier/" before it is what that name means in the frontier.

-- Relief grows from nothing at the shore, so that the sea stays where claims saw it.
local function inland(site)
  return math.smoothstep(0, 11, site.height)
end

biome "frontier/forest" {
  color = "#6f9d4e",
  -- Rolling hills, whose tops pass 60 m.
  relief = function(site)
    local hills = math.smoothstep(-0.25, 0.85, site:noise("hills", 380, 2))
    return inland(site) * (52 * hills + 1.2 * site:noise("knolls", 60, 2))
  end,
  trees = "forest",
  scatter = {
    rocks = "boulders", ores = "ores", mobs = "forest_mobs",
    grass = "dense_grass", flowers = "flowers",
  },
}

-- Flat treads between steep risers, each `step` metres above the last.
local function terraced(height, step)
  local level = math.floor(height / step)
  local rest = height / step - level
  return step * (level + 0.85 * math.smoothstep(0.3, 0.62, rest) + 0.15 * rest)
end

biome "canyon" {
  color = "#c99b6c",
  -- Mesas, with desert valleys along the lines where the noise passes through 0.
  relief = function(site)
    local from_valley = math.abs(site:noise("valleys", 400, 2) + 0.06 * site:noise("spurs", 80, 3))
    return terraced(56 * inland(site) * math.smoothstep(0.02, 0.42, from_valley), 14)
  end,
  trees = "canyon",
  scatter = { rocks = "canyon_rocks", ores = "ores", grass = "sparse_grass", mobs = "canyon_mobs" },
}

biome "frontier/tundra" {
  color = "#dde4e6",
  -- A raised plain, with drifts.
  relief = function(site)
    local swells = 7 + 7 * site:noise("swells", 430, 2)
    return inland(site) * (swells + 0.35 * site:noise("drifts", 24, 2))
  end,
  trees = "tundra",
  scatter = { rocks = "boulders", ores = "ores", grass = "sparse_grass", mobs = "tundra_mobs" },
}
