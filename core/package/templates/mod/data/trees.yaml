# yaml-language-server: $schema=../.ecotone/ecotone.schema.json
# `ecotone list kinds trees` shows every key.
species:
  gorse: {color: "#b9a832", height: 2, width: 3}
trees:
  heather:
    density: 12       # per hectare
    min_spacing: 5    # metres
    clustering: true
    species:
      gorse: {weight: 4}
      birch: {weight: 1, max_height: 400}
