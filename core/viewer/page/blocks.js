/**
 * Joins tiles into rectangles. A request costs a browser as much as the engine takes to redraw a
 * tile, so neighbours share one.
 */

/**
 * @typedef {{x: number, y: number}} Cell a tile's column and row
 */

/**
 * Each block lists its tiles row by row. Blocks grow around the tiles in the order given.
 * @template {{coords: Cell}} Tile
 * @param {Tile[]} tiles
 * @param {number} longest the most tiles along a side
 * @param {number} most in all
 */
export function blocksOf(tiles, longest, most) {
  const free = new Map(tiles.map((tile) => [`${tile.coords.x} ${tile.coords.y}`, tile]));
  /** Empty unless they are all free, and few enough. @param {number[]} edges */
  const within = ([west, north, east, south]) => {
    const [columns, rows] = [east - west + 1, south - north + 1];
    const found = Array.from(
      { length: columns * rows },
      (_, i) => free.get(`${west + (i % columns)} ${north + Math.floor(i / columns)}`) ?? [],
    ).flat();
    const fits = Math.max(columns, rows) <= longest && found.length <= most;
    return fits && found.length === columns * rows ? /** @type {Tile[]} */ (found) : [];
  };
  const blocks = [];
  for (const { coords } of free.values()) {
    let edges = [coords.x, coords.y, coords.x, coords.y];
    for (const side of [0, 2, 1, 3]) {
      const widened = () => edges.with(side, edges[side] + (side < 2 ? -1 : 1));
      while (within(widened()).length > 0) {
        edges = widened();
      }
    }
    const block = within(edges);
    block.forEach((tile) => free.delete(`${tile.coords.x} ${tile.coords.y}`));
    blocks.push(block);
  }
  return blocks;
}
