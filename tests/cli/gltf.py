"""Reads, writes and validates GLB files, with none of Ecotone's code."""

import json
import struct
import subprocess
import unittest

import harness
import numpy

VALIDATOR = harness.REPOSITORY / "build/validator/node_modules/gltf-validator"
VALIDATE = """
const [validator, file] = process.argv.slice(1);
require(validator).validateBytes(new Uint8Array(require("fs").readFileSync(file)), {maxIssues: 0})
    .then(report => console.log(JSON.stringify(report.issues.messages)));
"""
COMPONENTS = {5121: "u1", 5123: "<u2", 5125: "<u4", 5126: "<f4"}
WIDTHS = {"SCALAR": 1, "VEC2": 2, "VEC3": 3, "VEC4": 4}


def pack(tree, binary):
    """The bytes of a GLB."""
    text = json.dumps({"asset": {"version": "2.0"}, "buffers": [{"byteLength": len(binary)}],
                       **tree}).encode()
    text += b" " * (-len(text) % 4)
    binary += bytes(-len(binary) % 4)
    return (struct.pack("<4sIII4s", b"glTF", 2, 28 + len(text) + len(binary), len(text), b"JSON")
            + text + struct.pack("<I4s", len(binary), b"BIN") + binary)


def srgb(colors):
    """The bytes of 16-bit linear colours, without alpha."""
    light = colors[..., :3] / 65535
    return numpy.rint(255 * numpy.where(light <= 0.0031308, 12.92 * light,
                                        1.055 * light ** (1 / 2.4) - 0.055))


class Mesh(dict):
    """A mesh's primitives joined: its attributes by name, and `faces`."""

    def crosses(self):
        """Each face's normal, as long as twice its area."""
        a, b, c = self["POSITION"].astype(float)[self.faces].transpose(1, 0, 2)
        return numpy.cross(b - a, c - a)

    def height_at(self, x, z):
        """The height of a face that holds the position; NaN if none does."""
        corners = self["POSITION"].astype(float)[self.faces] - [x, 0, z]
        weights = numpy.cross(numpy.roll(corners, -1, 1), numpy.roll(corners, -2, 1))[..., 1]
        for face in numpy.flatnonzero((weights >= 0).all(1) & (weights.sum(1) > 0)):
            return numpy.average(corners[face, :, 1], weights=weights[face])
        return numpy.nan


class File:
    """The world.glb of an Output."""

    def __init__(self, output):
        self.path = output.folder / "world.glb"
        data = self.path.read_bytes()
        length, = struct.unpack_from("<I", data, 12)
        self.tree = json.loads(data[20:20 + length])
        self.binary = memoryview(data)[28 + length:]
        self.root = self.tree["nodes"][self.tree["scenes"][0]["nodes"][0]]

    def complaints(self):
        """The errors and warnings of Khronos's validator."""
        if not VALIDATOR.is_dir():
            raise unittest.SkipTest("gltf-validator is missing: scripts/test.sh installs it")
        run = subprocess.run(["node", "-e", VALIDATE, VALIDATOR, self.path], check=True,
                             stdout=subprocess.PIPE, timeout=harness.PATIENCE)
        return [message for message in json.loads(run.stdout) if message["severity"] < 2][:5]

    def view(self, index):
        view = self.tree["bufferViews"][index]
        return self.binary[view["byteOffset"]:][:view["byteLength"]]

    def array(self, index):
        accessor = self.tree["accessors"][index]
        width = WIDTHS[accessor["type"]]
        values = numpy.frombuffer(self.view(accessor["bufferView"]),
                                  COMPONENTS[accessor["componentType"]], accessor["count"] * width)
        return values.reshape(-1, width) if width > 1 else values

    def named(self, array, name):
        return next(item for item in self.tree[array] if item.get("name") == name)

    def mesh(self, name):
        item = self.named("meshes", name)
        parts = item["primitives"]
        mesh = Mesh({key: numpy.concatenate([self.array(part["attributes"][key]) for part in parts])
                     for key in parts[0]["attributes"]})
        faces, first = [], 0
        for part in parts:
            count = self.tree["accessors"][part["attributes"]["POSITION"]]["count"]
            corners = self.array(part["indices"]) if "indices" in part else numpy.arange(count)
            faces.append(first + corners.astype(int))
            first += count
        mesh.faces = numpy.concatenate(faces).reshape(-1, 3)
        mesh.legend = item.get("extras", {}).get("attributes")
        return mesh

    def points(self, layer):
        """By species, rows of x, y, z, a quaternion and three scales."""
        found = {}
        for node in (self.tree["nodes"][i] for i in self.named("nodes", layer)["children"]):
            if "extensions" in node:
                given = node["extensions"]["EXT_mesh_gpu_instancing"]["attributes"]
                rows = numpy.hstack([self.array(given[key])
                                     for key in ("TRANSLATION", "ROTATION", "SCALE")]).tolist()
            else:
                rows = [node["translation"] + node["rotation"] + node["scale"]]
            found.setdefault(node["name"], []).extend(rows)
        return {species: numpy.array(rows) for species, rows in found.items()}
