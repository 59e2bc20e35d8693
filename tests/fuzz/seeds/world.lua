local weights = { none = 1, sea = 0.5 }

local function ripples(site, count)
  local sum = 0
  for i = 1, count do
    sum = sum + site:noise("ripple" .. i, 10 * i) ^ 2
  end
  return sum
end

biome "bog" {
  worlds = { "continent" },
  where = { temperature = { min = 2, max = 12 } },
  suits = function(site) return site.rain > 900 and weights[site.water_kind] end,
  relief = function(site) return ripples(site, 3) + math.min(site:cell("pits", 50), 4) end,
  trees = { density = 40, species = { stump = { weight = 3 } } },
}

stage "steps" {
  inputs = { "height" },
  outputs = { "height" },
  params = { step = { default = 10, range = "(0, inf)" } },
  run = function(site, params) return site.height // params.step * params.step end,
}

for i, name in ipairs { "a", "b" } do
  species(("%s%d"):format(name:upper():gsub("%a", "%0-"), i)) { color = "#123" }
end

patch { worlds = { continent = { stages = { steps = { use = "steps", after = "base" } } } } }
