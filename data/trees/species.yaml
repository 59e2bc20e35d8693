# Heights and widths are in metres, at a scale of 1.
species:
  oak: {color: "#4c7a34", height: 18, width: 11}
  beech: {color: "#58883a", height: 22, width: 10}
  birch: {color: "#86ab4c", height: 15, width: 6.5}
  maple: {color: "#74913a", height: 16, width: 9}
  knotwood: {color: "#3f6b3a", height: 12, width: 10}
  willow: {color: "#7fa35c", height: 12, width: 10}
  alder: {color: "#43733d", height: 15, width: 7}
  poplar: {color: "#6a9a44", height: 24, width: 5}
  olive: {color: "#7c8f5c", height: 6, width: 6}
  acacia: {color: "#77893c", height: 8, width: 11}
  kapok: {color: "#3b8238", height: 40, width: 18}
  fig: {color: "#2c6e35", height: 22, width: 12}

  fir: {color: "#2c5a3c", shape: cone, height: 24, width: 7}
  spruce: {color: "#2b5344", shape: cone, height: 22, width: 6}
  pine: {color: "#3d6a38", shape: cone, height: 20, width: 7.5}
  larch: {color: "#6d8c42", shape: cone, height: 18, width: 6}
  cedar: {color: "#2f6140", shape: cone, height: 38, width: 11}
  china_pine: {color: "#386b4c", shape: cone, height: 14, width: 9}
  wind_pine: {color: "#3a5c4a", shape: cone, height: 9, width: 7}
  juniper: {color: "#4b6a4b", shape: cone, height: 3, width: 3.5}

  palm: {color: "#5a9440", shape: palm, height: 12, width: 9}
  coconut: {color: "#6ea23c", shape: palm, height: 18, width: 10}
  bamboo: {color: "#8bb648", shape: tuft, height: 10, width: 5}
  cactus: {color: "#5b8a55", shape: column, height: 6, width: 3}
  dead: {color: "#6b5844", shape: bare, height: 8, width: 7}
  scrub: {color: "#7a8450", height: 1.5, width: 3}
  reed: {color: "#94a657", shape: tuft, height: 2, width: 3}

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
