std = "lua54"
max_line_length = 100

-- What the sandbox gives a mod: a function for each kind of definition, and a little more maths.
read_globals = {
  "biome", "default", "gradient", "lookup", "patch", "remove", "species", "stage", "trees", "world",
  math = { fields = { "clamp", "mix", "smoothstep" } },
}
