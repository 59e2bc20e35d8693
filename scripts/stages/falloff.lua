-- A whole stage in Lua. `run` gets the site and the parameters, and returns one value an output.
stage "falloff" {
  help = "Sinks the ground toward the edges of a square, which repeats",
  inputs = { "height" },
  outputs = { "height" },
  params = {
    size = { default = 1000, range = "(0, inf)", unit = "m", help = "The side of the square" },
    depth = { default = 100, unit = "m", help = "How far the edges sink" },
    breadth = { default = 2.2, range = "(0, inf)", help = "Higher keeps more of the middle up" },
  },
  run = function(site, params)
    local east = math.abs(2 * (site.x / params.size % 1) - 1)
    local south = math.abs(2 * (site.z / params.size % 1) - 1)
    -- Rounder than the greater of the two, which would crease the ground along the diagonals.
    local outward = math.sqrt(math.sqrt(1 - (1 - east ^ 4) * (1 - south ^ 4)))
    local inward = params.breadth * (1 - outward)
    return site.height - params.depth * outward ^ 3 / (outward ^ 3 + inward ^ 3)
  end,
}
