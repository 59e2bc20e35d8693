# The mod takes its folder's name, unless you give it a `name` here.
version: "0.1"
description: Terraces in place of the continent's erosion
plugins: [terraces]   # so that a user who forgets --plugins is told
