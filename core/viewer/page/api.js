/** Talks to the server. docs/viewer.md lists its requests. */

/**
 * @typedef {{x: number, z: number, width: number, depth: number}} Area
 * @typedef {Area & {columns: number, rows: number}} Grid
 * @typedef {{file?: string, line?: number, column?: number}} Place
 * @typedef {Place & {severity: string, text: string}} Message
 * @typedef {{name: string, help?: string}} Entry
 * @typedef {{name: string, type: string, scattered: boolean}} Layer
 *
 * @typedef {object} Param
 * @property {string} name
 * @property {string} type
 * @property {string} [help]
 * @property {string} [range] as "[0, 1]" or "(0, inf)"
 * @property {string} [unit]
 * @property {string} [choices] with spaces between them
 * @property {string} [kind] of the definition that it names
 * @property {any} [value]
 *
 * @typedef {Entry & {use: string, added: boolean, params: Param[], layers: Layer[]}} Stage
 *
 * @typedef {object} Scene a world, as opened for one seed and settings at one revision of the files
 * @property {number} id
 * @property {string} world
 * @property {string} seed
 * @property {string} fingerprint equal ones give equal pictures
 * @property {Area} area
 * @property {number[]} [size] of a bounded world
 * @property {number[]} [grid] of its sites
 * @property {number} region the width of an endless world's regions, or 0
 * @property {[number, number]} heights
 * @property {Record<string, any>} [params]
 * @property {Stage[]} stages
 * @property {Entry[]} worlds
 * @property {Entry[]} exports
 * @property {{world: string, folders: string[], settings: string[]}} command the viewer's own words
 * @property {Message[]} warnings
 *
 * @typedef {Record<string, string | number | string[] | undefined>} Query
 */

/** A request that the server refused, with its reasons. */
export class Failure extends Error {
  /** @param {number} status @param {{messages: Message[], [key: string]: any}} reply */
  constructor(status, reply) {
    super(reply.messages[0]?.text);
    this.status = status;
    this.reply = reply;
  }
}

/** The status for a scene that the server has closed. */
export const GONE = 410;

/** @param {Query} query */
export function encode(query) {
  const pairs = Object.entries(query).flatMap(([name, value]) =>
    [value ?? []].flat().map((item) => `${name}=${encodeURIComponent(item)}`),
  );
  return pairs.join("&").replace(/%(2C|3D|40)/g, decodeURIComponent);
}

/** @param {string} route @param {Query} query @param {AbortSignal} [signal] */
export async function request(route, query, signal) {
  const response = await fetch(`api/${route}?${encode(query)}`, {
    signal,
    priority: route === "tile" ? "low" : "high",
  });
  if (!response.ok) {
    /* A request that is too long is refused before it reaches a route, and not in JSON. */
    const bare = { messages: [{ severity: "error", text: response.statusText }] };
    const reply = await response.json().catch(() => bare);
    signal?.throwIfAborted();
    throw new Failure(response.status, reply);
  }
  return response;
}

/**
 * @param {string} route
 * @param {Query} query
 * @param {AbortSignal} [signal]
 * @returns {Promise<any>}
 */
export async function ask(route, query, signal) {
  return (await request(route, query, signal)).json();
}

/** @param {Query} query @param {Grid} grid @param {AbortSignal} signal */
export async function fetchPicture(query, grid, signal) {
  const bytes = await (await request("tile", { ...query, ...grid }, signal)).arrayBuffer();
  return new ImageData(new Uint8ClampedArray(bytes), grid.columns, grid.rows);
}

/** An area with so many pixels along its longer side. @param {Area} area @param {number} pixels */
export function gridOf(area, pixels) {
  const longer = Math.max(area.width, area.depth);
  const count = (/** @type {number} */ span) => Math.max(1, Math.round((span / longer) * pixels));
  return { ...area, columns: count(area.width), rows: count(area.depth) };
}
