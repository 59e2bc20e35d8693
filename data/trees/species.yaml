# Heights and widths are in metres, at a scale of 1.
species:
  oak: {color: "#4c7a34", height: 18, width: 11}
  beech: {color: "#58883a", height: 22, width: 10}
  birch: {color: "#86ab4c", height: 15, width: 6.5}
  maple: {color: "#8f9636", height: 16, width: 9}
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
