/** Which layer each display mode draws. */

/**
 * @typedef {import("./api.js").Scene} Scene
 * @typedef {import("./api.js").Layer & {stage: string}} Version a layer as one stage leaves it
 */

/** Every version of every layer that can be drawn, from the top. @param {Scene} scene */
export function versionsOf(scene) {
  return scene.stages
    .flatMap((stage) => stage.layers.map((layer) => ({ ...layer, stage: stage.name })))
    .filter((layer) => layer.type !== "sites");
}

/** @param {Scene} scene @param {string} name as "height" or "height@erosion" */
export function findLayer(scene, name) {
  return versionsOf(scene).findLast(
    (layer) => layer.name === name || `${layer.name}@${layer.stage}` === name,
  );
}

/** @param {Scene} scene @param {string} name @param {string} type */
export function hasLayer(scene, name, type) {
  return findLayer(scene, name)?.type === type;
}

/**
 * The layer of each mode; undefined where the world has none for it.
 * @param {Scene} scene
 * @param {string} chosen for the mode "layer"
 * @returns {Record<string, string | undefined>}
 */
export function layersByMode(scene, chosen) {
  const either = (/** @type {string} */ name, type = "colours") =>
    hasLayer(scene, name, type) ? name : undefined;
  const versions = versionsOf(scene);
  const layer = [chosen, chosen.split("@")[0], "height"].find((name) => findLayer(scene, name));
  return {
    map: either("map"),
    biome: either("biome", "labels"),
    rivers: either("river_view"),
    layer: layer ?? versions.at(-1)?.name,
    mesh: versions.findLast((version) => version.type === "mesh")?.name,
  };
}

/** The colours in which biomes are seen, with water and unshaded. @param {Scene} scene */
export function unshadedOf(scene) {
  return ["river_view", "color"].find((name) => hasLayer(scene, name, "colours"));
}

/** A bounded world's bounds. @param {Scene} scene @returns {import("./api.js").Area | undefined} */
export function boundsOf({ size }) {
  return size && { x: 0, z: 0, width: size[0], depth: size[size.length - 1] };
}
