-- Lua works in doubles and fields are floats, so the channels are truncated here: rounded to a
-- float first, one just short of a whole number would reach it.
local floor = math.floor

stage "colormap" {
  help = "Channels for `rgb`: sand that moisture greens and height whitens, and a darkening sea",
  inputs = { "elevation", "moisture" },
  outputs = { "red", "green", "blue" },
  run = function(site)
    local e = math.clamp(site.elevation, -1, 1)
    if e < 0 then
      return floor(48 * (1 + e)), floor(64 * (1 + e)), floor(127 * (1 + e))
    end
    local wet = math.clamp(site.moisture, 0, 1) * (1 - e)
    local function channel(sand, loss)
      return floor(255 * e + (sand - loss * wet) * (1 - e))
    end
    return channel(210, 100), channel(185, 45), channel(139, 45)
  end,
}
