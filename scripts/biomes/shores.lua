-- Ground that water and wind shape.
local worlds = { "continent" }

biome "beach" {
  worlds = worlds,
  color = "#d9cba0",
  edge = 0.9,
  priority = 6,
  where = { height = { max = 4 }, water_level = { max = 1 }, water_distance = { max = 90 } },
  -- Wide in some bays and missing in others; and it tapers off up the mouths of rivers.
  suits = function(site)
    local width = 10 + 75 * site:noise("width", 1100) + 20 * (site.patchiness + site.fray)
    return site.water_distance < math.max(width, 3) * (1 - site.water_level)
      and site.height < 3 + 2 * site.fray
  end,
  patches = {
    {
      color = "#a89c7c", -- wet sand
      share = function(site)
        return 0.8 * math.smoothstep(0.35, 0.2, site.height + 0.1 * site.fray)
      end,
    },
  },
  trees = "beach",
}

biome "dunes" {
  worlds = worlds,
  color = "#d8bf8a",
  edge = 0.6,
  priority = 3,
  where = { temperature = { min = 15 }, rain = { max = 520 }, slope = { max = 0.2 } },
  suits = function(site)
    return site:noise("fields", 1300, 2) + 0.2 * site.fray + (520 - site.rain) / 400
      > 2.5 * site.slope
  end,
  -- Winding ridges across the wind: a long back, a sharp brink and a short slip face.
  relief = function(site)
    local downwind = (0.8 * site.x + 0.6 * site.z) / 70
    local phase = (downwind + 1.2 * site:noise("bends", 260) + 0.42 * site:noise("horns", 64)) % 1
    local rise = math.min(phase / 0.74, (1 - phase) / 0.26)
    return rise * rise * (2 - rise) * math.max(7 + 7 * site:noise("heights", 110), 0)
  end,
  trees = "dunes",
}

local function pools(site)
  return site:noise("pools", 26, 4) - 6 * math.max(site.slope - 0.025, 0)
    - 0.12 * math.max(site.height - site.water_level - 1.2, 0)
end

biome "marsh" {
  worlds = worlds,
  color = "#5c7546",
  edge = 0.75,
  priority = 5,
  where = { temperature = { min = 2 }, rain = { min = 650 }, slope = { max = 0.06 } },
  -- Barely above the water beside it, and only along some reaches.
  suits = function(site)
    return site.height - site.water_level < 2.5 + 2 * site.fray
      and site.water_distance < 240 * site:noise("reaches", 900, 2) + 40 + 50 * site.fray
  end,
  relief = function(site)
    return 0.1 + 0.1 * site:noise("tussocks", 7)
  end,
  patches = {
    {
      color = "#8f9458", -- sedge
      share = function(site) return math.smoothstep(0.05, -0.35, pools(site)) * 0.7 end,
    },
    {
      color = "#3d6468", -- puddles, too shallow to count as `water`
      share = function(site) return math.smoothstep(0.2, 0.25, pools(site)) end,
    },
  },
  trees = "marsh",
}

-- Fresh water, not the sea. The strip of growth narrows as the banks steepen.
local function banks(coldest)
  return {
    temperature = { min = coldest },
    water_level = { min = 0.01 },
    water_distance = { max = 110 },
    slope = { max = 0.6 },
  }
end

local function watered(site)
  local width = 38 - 55 * site.patchiness + 40 * site.fray
  return site.water_distance < width * (1 - 1.5 * site.slope)
end

-- The bars inside bends, which every flood covers.
biome "shingle" {
  worlds = worlds,
  color = "#b9b094",
  edge = 0.95,
  priority = 5.5,
  where = { water_level = { min = 0.01 }, water_distance = { max = 20 }, slope = { max = 0.12 } },
  suits = function(site)
    local rise = site.height - site.water_level
    return rise > 0 and rise < 0.17 + 0.1 * site.fray and site.water_distance < 15 + 10 * site.fray
  end,
  trees = "scree",
}

biome "riverside" {
  worlds = worlds,
  color = "#62904a",
  edge = 0.7,
  priority = 4,
  where = banks(4),
  suits = watered,
  trees = "riverside",
}

biome "palm_grove" {
  worlds = worlds,
  color = "#6f9446",
  evergreen = true,
  edge = 0.7,
  priority = 4.5,
  where = banks(19),
  suits = watered,
  trees = "palm_grove",
}
