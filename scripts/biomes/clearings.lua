-- Open ground among the woods, and woods in the open.
local worlds = { "continent" }

biome "moorland" {
  worlds = worlds,
  color = "#77714f",
  seasons = { summer = "#746f52", autumn = "#86633f" }, -- heather, then bracken
  priority = 0.5,
  where = { temperature = { min = 2, max = 9 }, rain = { min = 680 }, slope = { max = 0.45 } },
  suits = function(site)
    return site:noise("moors", 1100) + 0.4 * (site.patchiness + site.fray - site.hollow) > 0.2
  end,
  trees = "moorland",
}

biome "glade" {
  worlds = worlds,
  color = "#799254",
  edge = 0.75,
  where = { biome = { "forest", "woodland", "taiga" }, slope = { max = 0.5 } },
  suits = function(site)
    return site.patchiness + 0.4 * site.fray - 0.5 * site.slope > 0.16
  end,
  trees = "glade",
}

biome "copse" {
  worlds = worlds,
  color = "#5f8244",
  where = { biome = { "grassland", "woodland" } },
  suits = function(site)
    return 0.5 * site.hollow + 0.4 * site.fray - site.patchiness > 0.27
  end,
  trees = "copse",
}
