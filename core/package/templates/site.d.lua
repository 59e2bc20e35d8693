---@meta
-- Annotations for the Lua Language Server. `ecotone list --luals` prints them all.
-- luacheck: no unused, ignore 122

---A position, and the layers there: a field is a number, and labels are a string.
---@class Site
---@field x number Metres east
---@field z number Metres south
---@field height number Metres above sea level
---@field slope number Rise over run
---@field water number Depth in metres; 0 on dry ground
---@field water_kind "none"|"sea"|"lake"|"river"
---@field water_level number The surface of the nearest water, or else sea level
---@field water_distance number Metres to the nearest water
---@field temperature number Degrees Celsius
---@field rain number Millimetres a year
---@field biome string
---@field [string] any Any other layer
local Site = {}

---Smooth noise from -1 to 1.
---@param name string Each name gives its own pattern
---@param wavelength number Metres
---@param octaves? integer 1 to 24; 1 by default
---@return number
function Site:noise(name, wavelength, octaves) end

---The nearest of centres that are scattered over the world: for craters, groves and the like.
---@param name string Each name gives its own pattern
---@param spacing number Metres between centres, on average
---@return number distance Metres to the centre
---@return number random From 0 to 1, and the same all around that centre
function Site:cell(name, spacing) end

---`value`, held between `low` and `high`.
---@param value number
---@param low number
---@param high number
---@return number
function math.clamp(value, low, high) end

---`from` at share 0 and `to` at 1, along a straight line.
---@param from number
---@param to number
---@param share number
---@return number
function math.mix(from, to, share) end

---0 at `from`, 1 at `to`, an S-curve between them and flat beyond.
---@param from number
---@param to number
---@param value number
---@return number
function math.smoothstep(from, to, value) end
