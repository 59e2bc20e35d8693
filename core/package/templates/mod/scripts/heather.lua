-- A biome places itself. `ecotone list kinds biomes` shows every key.
biome "heather" {
  worlds = { "continent" },
  color = "#9a6f96",
  priority = 10, -- the shipped biomes stay below 10
  where = { temperature = { min = 3, max = 15 }, height = { min = 15 }, slope = { max = 0.3 } },
  -- In patches about 2 km apart, with ragged edges.
  suits = function(site) return site:noise("moors", 2000, 5) > 0.1 end,
  relief = function(site) return 0.5 * site:noise("hummocks", 14) end,
  trees = "heather", -- in data/trees.yaml
}
