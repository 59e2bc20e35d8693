/** Reads what the glb export writes into WebGL's buffers. Textures are left out. */

/**
 * @typedef {object} Part what one call draws
 * @property {WebGLVertexArrayObject} arrays
 * @property {{count: number, type: number, offset: number}} indices
 * @property {number} instances 0 for the ground and water
 * @property {number[]} color
 * @property {boolean} wet
 *
 * @typedef {{parts: Part[], buffers: WebGLBuffer[], heights: number[]}} Model
 */

/** The vertex shader's inputs, in the order of their locations, each with its value if absent. */
const INPUTS = Object.entries({
  POSITION: [0, 0, 0, 1],
  NORMAL: [0, 0, 0, 0],
  COLOR_0: [1, 1, 1, 1],
  TRANSLATION: [0, 0, 0, 1],
  ROTATION: [0, 0, 0, 1],
  SCALE: [1, 1, 1, 1],
});

/** @type {Record<string, number>} */
const SIZES = { VEC3: 3, VEC4: 4 };

/** @param {ArrayBuffer} bytes */
function split(bytes) {
  const [fileHeader, chunkHeader] = [12, 8];
  const length = new DataView(bytes).getUint32(fileHeader, true);
  const text = new Uint8Array(bytes, fileHeader + chunkHeader, length);
  return {
    gltf: JSON.parse(new TextDecoder().decode(text)),
    start: text.byteOffset + length + chunkHeader,
  };
}

/** @param {WebGL2RenderingContext} gl @param {ArrayBuffer} bytes @returns {Model} */
export function loadModel(gl, bytes) {
  const { gltf, start } = split(bytes);
  /** @type {Map<number, WebGLBuffer>} */
  const buffers = new Map();
  const heights = [Infinity, -Infinity];

  /**
   * Binds the view of an accessor, and returns both.
   * @param {number} target
   * @param {number} index
   */
  function bind(target, index) {
    const accessor = gltf.accessors[index];
    const view = gltf.bufferViews[accessor.bufferView];
    const known = buffers.get(accessor.bufferView);
    const buffer = known ?? gl.createBuffer();
    gl.bindBuffer(target, buffer);
    if (!known) {
      buffers.set(accessor.bufferView, buffer);
      gl.bufferData(
        target,
        new Uint8Array(bytes, start + (view.byteOffset ?? 0), view.byteLength),
        gl.STATIC_DRAW,
      );
    }
    return { ...accessor, offset: accessor.byteOffset ?? 0, stride: view.byteStride ?? 0 };
  }

  /** @param {any} node @param {any} primitive @returns {Part} */
  function partOf(node, primitive) {
    const each = node.extensions?.EXT_mesh_gpu_instancing.attributes ?? {};
    const arrays = gl.createVertexArray();
    gl.bindVertexArray(arrays);
    INPUTS.forEach(([name, absent], location) => {
      const index = primitive.attributes[name] ?? each[name];
      gl.vertexAttrib4fv(location, absent);
      if (index !== undefined) {
        const { type, componentType, normalized, stride, offset } = bind(gl.ARRAY_BUFFER, index);
        gl.enableVertexAttribArray(location);
        gl.vertexAttribPointer(
          location,
          SIZES[type],
          componentType,
          Boolean(normalized),
          stride,
          offset,
        );
        gl.vertexAttribDivisor(location, name in each ? 1 : 0);
      }
    });
    const { min, max, count } = gltf.accessors[primitive.attributes.POSITION];
    if (!node.extensions) {
      heights.splice(0, 2, Math.min(heights[0], min[1]), Math.max(heights[1], max[1]));
    }
    const indices =
      primitive.indices === undefined
        ? { count }
        : bind(gl.ELEMENT_ARRAY_BUFFER, primitive.indices);
    return {
      arrays,
      indices: { count: indices.count, type: indices.componentType, offset: indices.offset },
      instances: gltf.accessors[each.TRANSLATION]?.count ?? 0,
      color: gltf.materials?.[primitive.material]?.pbrMetallicRoughness?.baseColorFactor ?? [
        1, 1, 1, 1,
      ],
      wet: node.name === "water" || node.name === "rivers",
    };
  }

  const parts = gltf.nodes.flatMap((/** @type {any} */ node) =>
    (gltf.meshes?.[node.mesh]?.primitives ?? []).map((/** @type {any} */ primitive) =>
      partOf(node, primitive),
    ),
  );
  return { parts, buffers: [...buffers.values()], heights };
}

/** @param {WebGL2RenderingContext} gl @param {Model} model */
export function releaseModel(gl, model) {
  model.parts.forEach(({ arrays }) => gl.deleteVertexArray(arrays));
  model.buffers.forEach((buffer) => gl.deleteBuffer(buffer));
}
