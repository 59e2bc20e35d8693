-- A name with "frontier/" before it is what that name means in the frontier.

-- Relief grows from nothing at the shore, so that the sea stays where claims saw it.
local function inland(site)
  return math.smoothstep(0, 11, site.height)
end

biome "frontier/forest" {
  color = "#648c46",
  -- Rolling hills, whose tops pass 60 m.
  relief = function(site)
    local hills = math.smoothstep(-0.25, 0.85, site:noise("hills", 380, 2))
    return inland(site) * (52 * hills + 1.2 * site:noise("knolls", 60, 2))
  end,
  patches = {
    {
      color = "#969c5a", -- the hilltops are drier
      share = function(site) return 0.7 * math.smoothstep(18, 75, site.height + 30 * site.fray) end,
    },
  },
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
  color = "#c9a677",
  -- Mesas, with desert valleys along the lines where the noise passes through 0.
  relief = function(site)
    local from_valley = math.abs(site:noise("valleys", 400, 2) + 0.06 * site:noise("spurs", 80, 3))
    local rise = math.smoothstep(0.02, 0.42, from_valley) * inland(site)
    local buttresses = 4 * site:noise("buttresses", 21, 3) * math.min(4 * rise, 1)
    return terraced(56 * rise + buttresses, 14)
  end,
  patches = {
    {
      color = "#b08560", -- the mesas are redder than the sand between them
      share = function(site) return 0.8 * math.smoothstep(8, 60, site.height + 12 * site.fray) end,
    },
    {
      color = "#96563c", -- beds of rock, which show on the risers
      share = function(site)
        local bed = math.abs((site.height / 4.5 + 0.5 * site.fray) % 1 - 0.5)
        return math.smoothstep(0.4, 1, site.slope) * (0.15 + 1.5 * bed)
      end,
    },
  },
  trees = "canyon",
  scatter = { rocks = "canyon_rocks", ores = "ores", grass = "sparse_grass", mobs = "canyon_mobs" },
}

biome "frontier/tundra" {
  color = "#d9e0e5",
  -- A raised plain, with drifts.
  relief = function(site)
    local swells = 7 + 7 * site:noise("swells", 430, 2)
    return inland(site) * (swells + 0.35 * site:noise("drifts", 24, 2))
  end,
  patches = {
    {
      color = "#8f9178", -- turf, where the snow has blown off or melted
      share = function(site)
        local thaw = math.smoothstep(-1, 3, site.temperature)
        return 0.85 * math.smoothstep(0.5, 0.75, 0.75 * thaw + 0.6 * site.slope - 0.8 * site.fray)
      end,
    },
  },
  trees = "tundra",
  scatter = { rocks = "boulders", ores = "ores", grass = "sparse_grass", mobs = "tundra_mobs" },
}
