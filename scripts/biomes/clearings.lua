-- Open ground among the woods, and woods in the open. They go by climate and not by the broad
-- biome, so that an edit to the lookup table moves none of them; and they yield to any other claim.
local worlds = { "continent" }

biome "moorland" {
  worlds = worlds,
  color = "#767f50",
  seasons = { autumn = "#8a7044" }, -- bracken
  priority = -1,
  where = { temperature = { min = 2, max = 9 }, rain = { min = 680 }, slope = { max = 0.45 } },
  suits = function(site)
    return site:noise("moors", 1100) + 0.4 * (site.patchiness + site.fray - site.hollow) > 0.2
  end,
  patches = {
    {
      color = "#675a50", -- heather
      share = function(site) return 0.7 * math.smoothstep(-0.05, 0.15, site.fray) end,
    },
  },
  trees = "moorland",
}

biome "glade" {
  worlds = worlds,
  color = "#799254",
  edge = 0.75,
  priority = -2,
  where = { temperature = { min = 2, max = 19 }, rain = { min = 900 }, slope = { max = 0.5 } },
  suits = function(site)
    return site.patchiness + 0.4 * site.fray - 0.5 * site.slope > 0.16
  end,
  trees = "glade",
}

biome "copse" {
  worlds = worlds,
  color = "#5f8244",
  priority = -3,
  where = { temperature = { min = 6.5, max = 19 }, rain = { min = 700, max = 1150 } },
  suits = function(site)
    return 0.5 * site.hollow + 0.4 * site.fray - site.patchiness > 0.27
  end,
  trees = "copse",
}
