# Heights and widths are in metres, at a scale of 1. Round crowns turn and fall with the seasons,
# unless they are `evergreen`.
species:
  oak: {color: "#466634", height: 18, width: 11, seasons: {autumn: "#7d6c30"}}
  beech: {color: "#4e7238", height: 22, width: 10, seasons: {autumn: "#9c6a30"}}
  birch: {color: "#6a8a46", height: 15, width: 6.5, seasons: {autumn: "#c0a23e"}}
  maple: {color: "#5a7838", height: 16, width: 9, seasons: {autumn: "#9e4a2a"}}
  hawthorn: {color: "#527638", height: 6, width: 5.5, seasons: {spring: "#d9d8c0"}}
  knotwood: {color: "#3f6b3a", height: 12, width: 10}
  willow: {color: "#6f9254", height: 12, width: 10, seasons: {autumn: "#a5a048"}}
  alder: {color: "#3e6837", height: 15, width: 7, seasons: {autumn: "#6b7034"}}
  poplar: {color: "#5d8a3e", height: 24, width: 5, seasons: {autumn: "#d2b040"}}
  olive: {color: "#66784c", height: 6, width: 6, evergreen: true}
  acacia: {color: "#637636", height: 8, width: 11, evergreen: true}
  kapok: {color: "#4a7638", height: 40, width: 18, evergreen: true}
  fig: {color: "#335f32", height: 22, width: 12, evergreen: true}

  fir: {color: "#325233", shape: cone, height: 24, width: 7.5}
  spruce: {color: "#2f4c36", shape: cone, height: 22, width: 7}
  pine: {color: "#3d6a38", shape: cone, height: 20, width: 7.5}
  larch: {color: "#52723e", shape: cone, height: 18, width: 6.5, evergreen: false,
          seasons: {autumn: "#b8923a"}}
  cedar: {color: "#335637", shape: cone, height: 38, width: 11}
  china_pine: {color: "#386b4c", shape: cone, height: 14, width: 9}
  wind_pine: {color: "#3a5c4a", shape: cone, height: 9, width: 7}
  juniper: {color: "#4b6a4b", shape: cone, height: 3, width: 3.5}

  palm: {color: "#53823c", shape: palm, height: 12, width: 9}
  coconut: {color: "#628e3c", shape: palm, height: 18, width: 10}
  bamboo: {color: "#6a8f42", shape: tuft, height: 10, width: 5}
  cactus: {color: "#5b8a55", shape: column, height: 6, width: 3}
  dead: {color: "#6b5844", shape: bare, height: 8, width: 7}
  scrub: {color: "#667244", height: 1.5, width: 3, evergreen: true}
  broom: {color: "#56643a", height: 1.5, width: 3, evergreen: true, seasons: {spring: "#b8a834"}}
  reed: {color: "#8a9c52", shape: tuft, height: 2, width: 4,
         seasons: {autumn: "#b49c5c", winter: "#b09f78"}}

  # Not trees, but scattered in the same way.
  boulder: {color: "#8d8b86", shape: rock, height: 2, width: 3.2}
  sandstone: {color: "#b5744a", shape: rock, height: 2.5, width: 3.6}
  copper: {color: "#4fa08c", shape: rock, height: 1, width: 2}
  iron: {color: "#7a4a3c", shape: rock, height: 1, width: 2}
  gold: {color: "#d9b23c", shape: rock, height: 1, width: 1.6}
  grass: {color: "#79a548", shape: tuft, height: 0.5, width: 0.7}
  dry_grass: {color: "#b9a765", shape: tuft, height: 0.4, width: 0.7}
  poppy: {color: "#d8473a", shape: tuft, height: 0.4, width: 0.6}
  daisy: {color: "#f4f0d8", shape: tuft, height: 0.2, width: 0.5}
  bluebell: {color: "#6a73cf", shape: tuft, height: 0.3, width: 0.5}
  deer: {color: "#9a6b3f", shape: column, height: 1.4, width: 1.8}
  wolf: {color: "#62666c", shape: column, height: 0.9, width: 1.5}
  scorpion: {color: "#3d2f28", shape: column, height: 0.3, width: 1}
