# yaml-language-server: $schema=../.ecotone/ecotone.schema.json
patch:
  worlds:
    continent:
      stages:
        erosion: {use: terraces, with: {step: 40}}
