# For choosing biomes: 1, or white, is ideal, and 0, or black, is the worst.
gradients:
  wilds/any: {keys: [[0, 1]]}
  wilds/low: {keys: [[0.2, 1], [0.65, 0]]}
  wilds/middling: {keys: [[0, 0], [0.42, 1], [0.58, 1], [1, 0]]}
  wilds/high: {keys: [[0.35, 0], [0.8, 1]]}

  # Of elevation, on which the sea stands at 0.36. Steps keep the sea's biomes in the water.
  wilds/abyss: {mode: stepped, keys: [[0, "#ffffff"], [0.2, "#000000"]]}
  wilds/shallows: {mode: stepped, keys: [[0, "#000000"], [0.2, "#ffffff"], [0.36, "#000000"]]}
  wilds/shore: {keys: [[0.35, 0], [0.36, 0.98], [0.372, 0.98], [0.395, 0]]}
  wilds/lowland: {keys: [[0.35, 0], [0.36, 0.98], [0.45, 0.98], [0.58, 0]]}
  wilds/upland: {keys: [[0.35, 0], [0.36, 0.7], [0.4, 0.98], [0.7, 0.98], [0.86, 0]]}
  wilds/highland: {keys: [[0.62, 0], [0.78, 1], [0.86, 1], [1, 0.3]]}
  wilds/summit: {keys: [[0.76, 0], [0.92, 1]]}
