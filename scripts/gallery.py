#!/usr/bin/python3
"""Makes the pictures in docs/pictures with build/bin/ecotone: all of them, or those named."""

import argparse
import functools
import re
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy
from PIL import Image

ROOT = Path(__file__).resolve().parent.parent
GAP = 6
QUALITY = 66


def generate(folder, *arguments):
    """Runs the command in `folder`, and returns its map."""
    subprocess.run([ROOT / "build/bin/ecotone", "generate", *map(str, arguments), "-o", ".",
                    "--quiet"], cwd=folder, check=True)
    with Image.open(Path(folder) / "map.png") as picture:
        return picture.convert("RGB")


@functools.cache
def draw(*arguments, pixels=1000):
    """A map with about twice the pixels that it is shown at, which smooths its edges."""
    with tempfile.TemporaryDirectory() as folder:
        return generate(folder, *arguments, "--pixels", pixels)


def around(x, z, side):
    return f"--area={x - side // 2},{z - side // 2},{side},{side}"


def sheet(maps, columns, side):
    pitch = side + GAP
    page = Image.new("RGBA", (columns * pitch - GAP, len(maps) // columns * pitch - GAP))
    for index, picture in enumerate(maps):
        page.paste(picture.resize((side, side), Image.LANCZOS),
                   (index % columns * pitch, index // columns * pitch))
    return page


def sample(grid, x, z):
    """Bilinear, at positions in pixels. Beyond its edges a grid goes on as it ends."""
    x, z = (numpy.clip(along - 0.5, 0, len(grid) - 1.001)[..., None] for along in (x, z))
    column, row = x[..., 0].astype(int), z[..., 0].astype(int)
    north, south = (grid[line, column] * (1 - x % 1) + grid[line, column + 1] * (x % 1)
                    for line in (row, row + 1))
    return north * (1 - z % 1) + south * (z % 1)


def perspective(colors, heights, eye, heading, size):
    """Drapes `colors` over `heights`. Lengths are in their pixels, and `heading` is in radians.

    Each column of the picture is one line over the ground, and each of its pixels shows the first
    place on that line that rises as high.
    """
    width, height = size
    focus, horizon = 0.85 * width, 0.08 * height
    distances = len(heights) * numpy.geomspace(0.1, 3, 3400)
    rows = numpy.arange(height)
    haze = numpy.array([205, 219, 232])
    sky = haze + numpy.clip(1 - rows / horizon, 0, 1)[:, None] * [-38, -24, -6]
    picture = numpy.empty((height, width, 3), "u1")
    for column in range(width):
        aside = (column + 0.5 - width / 2) / focus
        x = eye[0] + distances * (numpy.sin(heading) + aside * numpy.cos(heading))
        z = eye[2] - distances * (numpy.cos(heading) - aside * numpy.sin(heading))
        rises = focus * (sample(heights, x, z)[:, 0] - eye[1]) / distances - horizon
        seen = numpy.searchsorted(numpy.maximum.accumulate(rises), -rows).clip(0, len(x) - 1)
        clear = numpy.exp(-(distances[seen, None] / len(heights) / 1.25) ** 2)
        picture[:, column] = sky + clear * (sample(colors, x[seen], z[seen]) - sky)
    return Image.fromarray(picture)


def landscape():
    """The continent in spring, from over its north coast."""
    eye, heading = (10700, 1250, 800), -133
    pixels = 6144
    scale = pixels / 16384
    with tempfile.TemporaryDirectory() as folder:
        colors = generate(folder, "--pixels", pixels, "--export", "png,npy", "--layers",
                          "height,water", "--set=season=spring", "--set=map.sun=115",
                          "--set=map.marks_below=0")
        surface = sum(numpy.load(f"{folder}/{layer}.npy") for layer in ("height", "water"))
    return perspective(numpy.asarray(colors), scale * surface[..., None], scale * numpy.array(eye),
                       numpy.radians(heading), (2800, 1040)).reduce(2)


def scales():
    closer = [draw(around(9000, 11500, 2000)), draw(around(9740, 12170, 200))]
    return sheet([draw(), *closer], 3, 460)


def seasons():
    return sheet([draw(around(6900, 4900, 800), f"--set=season={season}")
                  for season in ("spring", "summer", "autumn", "winter")], 4, 320)


def far_and_wide():
    return draw("endless", around(0, 0, 100000), pixels=1600)


def worlds():
    return sheet([far_and_wide(), draw("planet"), draw("island", "--seed=3"),
                  draw("wilds", "--seed=2"), draw("frontier", around(700, 1250, 900)),
                  draw("cells")], 3, 400)


def endless():
    return far_and_wide().resize((640, 640), Image.LANCZOS)


def volcano():
    """From the tutorial's own scripts, at the places that its commands name."""
    text = (ROOT / "docs/tutorial-modder.md").read_text(encoding="utf-8")
    with tempfile.TemporaryDirectory() as folder:
        (Path(folder) / "scripts").mkdir()
        for name, script in re.findall(r"`tropics/(\S+)`:\n\n```lua\n(.*?)```", text, re.S):
            (Path(folder) / name).write_text(script, encoding="utf-8")
        views = re.findall(r"generate (\w+ )?--mod tropics (--area \S+)", text)
        return sheet([draw(*"".join(view).split(), "--mod", folder) for view in views], 3, 340)


def main():
    makers = {maker.__name__: maker
              for maker in (landscape, scales, seasons, volcano, worlds, endless)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME", help=", ".join(makers))
    names = parser.parse_args().names or makers
    for name in names:
        if name not in makers:
            parser.error(f'there is no picture "{name}": choose from {", ".join(makers)}')
    if not (ROOT / "build/bin/ecotone").exists():
        sys.exit("error: build/bin/ecotone is missing: scripts/run.sh builds it")
    for name in names:
        path = ROOT / f"docs/pictures/{name}.webp"
        makers[name]().save(path, quality=QUALITY, method=6)
        print(f"{path}: {path.stat().st_size // 1000} KB")


if __name__ == "__main__":
    main()
