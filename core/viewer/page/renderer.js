/** Draws a model from a camera that circles a point on it. */

/**
 * @typedef {object} Camera
 * @property {number[]} target x, height and z, from the area's north-west corner
 * @property {number} distance
 * @property {number} turn radians from looking north
 * @property {number} tilt radians down from level
 * @property {number} lift how many times too high the ground is
 */

const VERTEX_SHADER = `#version 300 es
layout(location = 0) in vec3 position;
layout(location = 1) in vec3 normal;
layout(location = 2) in vec4 color;
layout(location = 3) in vec3 translation;
layout(location = 4) in vec4 rotation;
layout(location = 5) in vec3 scale;
uniform vec3 target;
uniform vec4 orbit; // distance, turn, tilt, lift
uniform vec2 lens;
uniform float farthest;
uniform bool standing;
out vec3 place;
out vec3 facing;
out vec3 paint;

vec3 turned(vec3 v) {
  return v + 2.0 * cross(rotation.xyz, cross(rotation.xyz, v) + rotation.w * v);
}

vec2 spun(vec2 v, float angle) {
  return vec2(cos(angle) * v.x - sin(angle) * v.y, sin(angle) * v.x + cos(angle) * v.y);
}

void main() {
  // Trees rise with the ground, but are not stretched.
  vec3 lift = vec3(1, orbit.w, 1);
  vec3 stretch = standing ? vec3(1) : lift;
  place = turned(position * scale) * stretch + (translation - target) * lift;
  facing = turned(normal / stretch);
  paint = color.rgb;
  vec3 seen = place;
  seen.xz = spun(seen.xz, -orbit.y);
  seen.yz = spun(seen.yz, orbit.z);
  float depth = orbit.x - seen.z;
  float nearest = orbit.x / 20.0;
  float ranked = (depth * (farthest + nearest) - 2.0 * farthest * nearest) / (farthest - nearest);
  gl_Position = vec4(seen.xy * lens, ranked, depth);
}`;

const FRAGMENT_SHADER = `#version 300 es
precision highp float;
in vec3 place;
in vec3 facing;
in vec3 paint;
uniform vec4 material;
uniform bool wet;
out vec4 result;

void main() {
  vec3 flat_normal = normalize(cross(dFdx(place), dFdy(place)));
  vec3 normal = wet ? vec3(0, 1, 0) : facing == vec3(0) ? flat_normal : normalize(facing);
  float sun = max(dot(normal, normalize(vec3(-0.75, 0.62, 0.25))), 0.0);
  vec3 light = vec3(1.12, 1.04, 0.9) * sun + vec3(0.28, 0.33, 0.42) * (0.65 + 0.35 * normal.y);
  result = vec4(pow(paint * material.rgb * light, vec3(1.0 / 2.2)), 1);
}`;

/* The cotangent of half the field of view. */
export const LENS = 2.6;

export class Renderer {
  #program;

  /** @param {WebGL2RenderingContext} gl */
  constructor(gl) {
    this.gl = gl;
    this.#program = gl.createProgram();
    this.#compile(gl.VERTEX_SHADER, VERTEX_SHADER);
    this.#compile(gl.FRAGMENT_SHADER, FRAGMENT_SHADER);
    gl.linkProgram(this.#program);
    gl.useProgram(this.#program);
    gl.enable(gl.DEPTH_TEST);
    gl.enable(gl.POLYGON_OFFSET_FILL);
  }

  /** @param {number} kind @param {string} source */
  #compile(kind, source) {
    const shader = /** @type {WebGLShader} */ (this.gl.createShader(kind));
    this.gl.shaderSource(shader, source);
    this.gl.compileShader(shader);
    this.gl.attachShader(this.#program, shader);
  }

  /**
   * @param {import("./glb.js").Model} model
   * @param {Camera} camera
   * @param {number} span of the model
   */
  draw(model, camera, span) {
    const { gl } = this;
    const uniform = (/** @type {string} */ name) => gl.getUniformLocation(this.#program, name);
    const [width, height] = [gl.drawingBufferWidth, gl.drawingBufferHeight];
    const shorter = Math.min(width, height);
    gl.viewport(0, 0, width, height);
    gl.clear(gl.COLOR_BUFFER_BIT | gl.DEPTH_BUFFER_BIT);
    gl.uniform3fv(uniform("target"), camera.target);
    gl.uniform4f(uniform("orbit"), camera.distance, camera.turn, camera.tilt, camera.lift);
    gl.uniform2f(uniform("lens"), (LENS * shorter) / width, (LENS * shorter) / height);
    gl.uniform1f(
      uniform("farthest"),
      camera.distance + 2 * span + camera.lift * (model.heights[1] - model.heights[0]),
    );
    const [material, standing, wet] = ["material", "standing", "wet"].map(uniform);
    for (const part of model.parts) {
      const { count, type, offset } = part.indices;
      gl.bindVertexArray(part.arrays);
      gl.uniform4fv(material, part.color);
      gl.uniform1i(standing, Number(part.instances > 0));
      gl.uniform1i(wet, Number(part.wet));
      /* Shallow water lies too near its bed for the depth buffer to tell them apart. */
      gl.polygonOffset(0, part.wet ? -4 : 0);
      if (type) {
        gl.drawElementsInstanced(gl.TRIANGLES, count, type, offset, part.instances || 1);
      } else {
        gl.drawArraysInstanced(gl.TRIANGLES, 0, count, part.instances || 1);
      }
    }
  }
}
