#!/usr/bin/python3
"""Checks that every layer of every shipped world has the same bits however Ecotone is built.

It builds with gcc and clang at -O0 and -O3, and runs each vector width. With --sysroot it also
builds with aarch64-linux-gnu-gcc and runs under qemu-aarch64. It takes several minutes.
"""

import argparse
import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

REPOSITORY = Path(__file__).resolve().parents[1]
PIXELS = "97x83"
# Metres across. Wider views of an endless world simulate too many regions for the slow builds.
CLOSE_UP = 400
WIDE = 4000
EXPORT_OF_TYPE = {"field": "npy", "labels": "npy", "colours": "npy", "points": "csv",
                  "lines": "geojson", "polygons": "geojson"}


def run(command, **variables):
    done = subprocess.run([str(word) for word in command], env={**os.environ, **variables},
                          stdout=subprocess.PIPE, text=True)
    if done.returncode != 0:
        sys.exit(f"{done.stdout}failed: {' '.join(map(str, command))}")
    return done.stdout


def build(folder, compiler, level, options=(), **variables):
    run(["cmake", "-G", "Ninja", "-S", REPOSITORY, "-B", folder, "-DECOTONE_TESTS=OFF",
         "-DECOTONE_WERROR=ON", f"-DCMAKE_C_COMPILER={compiler}",
         f"-DCMAKE_C_FLAGS_RELEASE={level}", *options], **variables)
    run(["cmake", "--build", folder, "--parallel", os.cpu_count()], **variables)
    return [folder / "bin" / "ecotone"]


def commands(folder, sysroot):
    """Yields a name and a command for each way to run Ecotone. The first is the reference."""
    for compiler in ("gcc", "clang"):
        command = build(folder / f"{compiler}-O3", compiler, "-O3")
        yield f"{compiler}-O3", command
        for width in ("avx2", "sse2"):
            yield f"{compiler}-O3-{width}", ["env", f"ECOTONE_SIMD={width}", *command]
        yield f"{compiler}-O0", build(folder / f"{compiler}-O0", compiler, "-O0")
    if sysroot:
        emulator = ["qemu-aarch64", "-L", str(sysroot)]
        options = ["-DCMAKE_SYSTEM_NAME=Linux", "-DCMAKE_SYSTEM_PROCESSOR=aarch64",
                   f"-DCMAKE_SYSROOT={sysroot}", "-DCMAKE_FIND_ROOT_PATH_MODE_PROGRAM=NEVER",
                   f"-DCMAKE_CROSSCOMPILING_EMULATOR={';'.join(emulator)}"]
        libraries = f"{sysroot}/usr/lib/aarch64-linux-gnu/pkgconfig:{sysroot}/usr/share/pkgconfig"
        yield "aarch64-O3", emulator + build(
            folder / "aarch64-O3", "aarch64-linux-gnu-gcc", "-O3", options,
            PKG_CONFIG_SYSROOT_DIR=str(sysroot), PKG_CONFIG_LIBDIR=libraries)


def listed(command, *what):
    return json.loads(run([*command, "list", *what, "--json"]))["entries"]


def export(layers):
    return ["--pixels", PIXELS, "--layers", ",".join(layer["name"] for layer in layers),
            "--export", ",".join(sorted({EXPORT_OF_TYPE[layer["type"]] for layer in layers}))]


def square(x, z, side):
    return f"--area={x - side / 2},{z - side / 2},{side},{side}"


def plan_views(command, folder):
    """The arguments for a wide view of each world, without points, and a close-up of a tree."""
    views = {}
    for world in (entry["name"] for entry in listed(command, "worlds")):
        layers = [layer for layer in listed(command, "layers", world)
                  if layer["type"] in EXPORT_OF_TYPE]
        run([*command, "generate", world, "--export", "csv", "--layers", "trees", "-o", folder])
        rows = (folder / "trees.csv").read_text(encoding="utf-8").splitlines()
        x, z = map(float, rows[len(rows) // 2].split(",")[:2])
        definition = json.loads(run([*command, "list", "worlds", world, "--json"]))["definition"]
        wide = [world] if "size" in definition else [world, square(x, z, WIDE)]
        views[world] = [*wide, *export([layer for layer in layers if layer["type"] != "points"])]
        close = [world, square(x, z, CLOSE_UP)]
        views[f"{world}-close"] = [*close, *export(layers)]
        views[f"{world}-files"] = [*close, "--pixels", PIXELS, "--export", "png,glb"]
    return views


def generate(command, views, folder):
    """The files by name. Manifests are left out: a fingerprint hashes the plugins' own bytes."""
    for name, arguments in views.items():
        run([*command, "generate", *arguments, "--quiet", "-o", folder / name])
    return {str(path.relative_to(folder)): path.read_bytes()
            for path in folder.glob("*/*") if path.name != "manifest.json"}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--folder", type=Path, default=REPOSITORY / "build-same-bits",
                        help="where the builds and their output go")
    parser.add_argument("--sysroot", type=Path,
                        help="a tree with the arm64 packages of the libraries that a build needs")
    options = parser.parse_args()
    folder = options.folder.resolve()
    output = folder / "same-bits-output"
    shutil.rmtree(output, ignore_errors=True)
    views = reference = None
    same = True
    for name, command in commands(folder, options.sysroot and options.sysroot.resolve()):
        views = views or plan_views(command, output / "plan")
        files = generate(command, views, output / name)
        reference = reference or files
        odd = sorted(key for key in {*reference, *files} if reference.get(key) != files.get(key))
        print(f"{name}: {len(files)} files, {len(odd)} differ", *odd, sep="\n  ", flush=True)
        same &= not odd
    return 0 if same else 1


if __name__ == "__main__":
    sys.exit(main())
