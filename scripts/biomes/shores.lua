-- Ground that water shapes.
local worlds = { "continent" }

biome "beach" {
  worlds = worlds,
  color = "#e0d3a2",
  priority = 6,
  where = { height = { max = 3 }, water_level = { max = 1 }, water_distance = { max = 90 } },
  -- Wide in some bays and missing in others; and it tapers off up the mouths of rivers.
  suits = function(site)
    return site.water_distance < (35 + 80 * site:noise("width", 1100, 4)) * (1 - site.water_level)
  end,
  trees = "beach",
}

biome "dunes" {
  worlds = worlds,
  color = "#e2c98f",
  priority = 3,
  where = { temperature = { min = 16 }, rain = { max = 520 }, slope = { max = 0.08 } },
  suits = function(site)
    return site:noise("fields", 1300, 4) > 0
  end,
  -- Sharp crests, where the noise passes through 0.
  relief = function(site)
    local crest = 1 - math.abs(site:noise("crests", 110))
    return 5 * crest * crest * crest
  end,
}

biome "marsh" {
  worlds = worlds,
  color = "#76966a",
  priority = 5,
  where = { temperature = { min = 2 }, rain = { min = 650 }, slope = { max = 0.045 } },
  -- Barely above the water beside it, and only along some reaches.
  suits = function(site)
    return site.height - site.water_level < 2.5
      and site.water_distance < 240 * site:noise("reaches", 900, 4) + 40
  end,
  relief = function(site)
    return 0.15 + 0.15 * site:noise("tussocks", 7)
  end,
  trees = "marsh",
}

biome "riverside" {
  worlds = worlds,
  color = "#729b58",
  priority = 4,
  where = {
    temperature = { min = 4 },
    slope = { max = 0.2 },
    water_level = { min = 0.01 }, -- fresh water, not the sea
    water_distance = { max = 90 },
  },
  suits = function(site)
    return site.water_distance < 30 + 60 * site:noise("width", 420, 5)
  end,
  trees = "riverside",
}
