# The mod takes its folder's name, unless you give it a `name` here.
version: "0.1"
description: Heather moors on the continent's cooler ground
depends: []   # mods that must be loaded too, and whose patches this one overrides
