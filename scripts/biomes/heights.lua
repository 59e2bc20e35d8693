-- Ground that cold and steepness shape.
local worlds = { "continent" }

-- Rock breaks through on the ribs between gullies first.
local function steepness(site)
  return site.slope + 0.09 * site.ribs - 0.2 * site.hollow + 0.35 * site.fray
end

-- From 0 at the foot of each bed of rock to 1 at its top. The beds are folded.
local function bed(site, thickness)
  local level = site.height / thickness + 1.8 * site.patchiness
  return level - math.floor(level)
end

-- 0 along the clefts that split a face into blocks.
local function block(site)
  return math.abs(site:noise("blocks", 19, 2) + 0.3 * site.fray)
end

local function crags(site)
  local within = bed(site, 37)
  return 7 * (math.smoothstep(0.2, 0.8, within) - within) * (0.5 + site.fray) + 4 * block(site) - 1
end

biome "glacier" {
  worlds = worlds,
  color = "#e4ebf2",
  edge = 0.9,
  priority = 8,
  where = { temperature = { max = 0 }, height = { min = 300 } },
  -- Ice gathers in hollows and slides off steep faces, unless they are very cold.
  suits = function(site)
    return site.temperature < 1.5 - 3.5 * steepness(site)
  end,
}

biome "cliffs" {
  worlds = worlds,
  color = "#837e70",
  edge = 0.85,
  priority = 7,
  where = { slope = { min = 0.72 } },
  -- Forest clings to steeper ground than turf does.
  suits = function(site)
    return steepness(site) > 1 + 0.065 * math.clamp(site.temperature, 0, 8)
  end,
  relief = crags,
  -- Clefts are dark whichever way the light falls.
  patches = {
    {
      color = "#58585a",
      tint = true,
      share = function(site) return math.max(0.4 - 4 * block(site), -0.1) end,
    },
  },
  trees = "ledges",
}

biome "red_rock" {
  worlds = worlds,
  color = "#a37f5e",
  edge = 0.7,
  priority = 7.5,
  where = { temperature = { min = 13 }, rain = { max = 560 }, slope = { min = 0.2 } },
  suits = function(site)
    return steepness(site) > site.rain / 800
  end,
  relief = crags,
  patches = {
    {
      color = "#c9b08a", -- pale beds
      share = function(site) return math.abs(bed(site, 74) - 0.5) * (1.2 + site.fray) end,
    },
  },
  trees = "red_rock",
}

biome "scree" {
  worlds = worlds,
  color = "#968f82",
  edge = 0.7,
  priority = 2,
  where = { temperature = { max = 2 }, slope = { min = 0.25 } },
  suits = function(site)
    return site.temperature < 2.5 * steepness(site) - 1
  end,
  relief = function(site)
    return 0.3 * site:noise("stones", 2.5, 2)
  end,
  trees = "scree",
}

biome "alpine_meadow" {
  worlds = worlds,
  color = "#83935a",
  priority = 1,
  where = { temperature = { max = 4 }, rain = { min = 500 }, height = { min = 300 } },
  trees = "alpine_meadow",
}
