"""The viewer's server, over plain HTTP. tests/browser has the tests of its page."""

import concurrent.futures
import contextlib
import http.client
import io
import json
import os
import re
import shutil
import socket
import urllib.parse
import zipfile
from pathlib import Path

import numpy

import harness
import small_world

CORNER = {"x": 0, "z": 0, "width": 64, "depth": 64, "columns": 16, "rows": 16}

# Flat ground that, far to the east, never finishes unless it is cancelled.
PLATEAU = """
#define _DEFAULT_SOURCE
#include <ecotone/plugin.h>
#include <unistd.h>
static bool run(eco_call *call, const void *state) {
    while (call->batch.x[0] > 1e6 && eco_call_progress(call, 0)) {
        usleep(1000);
    }
    for (size_t i = 0; i < call->batch.count; i++) {
        ((float *)call->out[0])[i] = HEIGHT;
    }
    return true;
}
static const eco_stage stage = {.name = "plateau", .help = "Flat", .kind = ECO_STAGE_FIELD,
                                .outputs = ECO_PORTS({"height", ECO_FIELD, "m"}), .run = run};
ECO_PLUGIN("plateau", .stages = ECO_STAGES(&stage));
"""


class Client:
    """One connection to a viewer, and the scene that it last opened."""

    def __init__(self, port, scene=None):
        self.port = port
        self.connection = http.client.HTTPConnection("127.0.0.1", port, timeout=harness.PATIENCE)
        self.scene = scene
        self.revision = 0

    def send(self, route, **query):
        query = urllib.parse.urlencode({"scene": self.scene, **query}, doseq=True)
        self.connection.request("GET", f"/api/{route}?{query}")

    def fetch(self, route, status=200, **query):
        self.send(route, **query)
        response = self.connection.getresponse()
        body = response.read()
        assert response.status == status, f"{response.status}: {body[:500]}"
        return body

    def ask(self, route, status=200, **query):
        return json.loads(self.fetch(route, status, **query))

    def open(self, status=200, **query):
        reply = self.ask("scene", status, **query)
        self.scene, self.revision = reply["scene"]["id"], reply["revision"]
        return reply

    def tile(self, layer, grid, **query):
        body = self.fetch("tile", layer=layer, **grid, **query)
        return numpy.frombuffer(body, numpy.uint8).reshape(grid["rows"], grid["columns"], 4)

    def height(self):
        return self.ask("explain", x=1, z=1)["layers"]["height"]

    def follow(self, reached):
        """Opens each new revision, as the page does, until `reached` holds of the reply."""
        while True:
            revision = self.ask("changes", revision=self.revision)["revision"]
            assert revision != self.revision, "the edit went unseen"
            self.send("scene")
            reply = json.loads(self.connection.getresponse().read())
            self.scene, self.revision = reply["scene"]["id"], reply["revision"]
            if reached(reply):
                return reply

    def await_height(self, height):
        self.follow(lambda reply: not reply["messages"] and self.height() == height)


def flat(height):
    return ("worlds: {flat: {area: [0, 0, 9, 9], stages: "
            f"[{{name: base, use: formula, out: height, with: {{lua: '{height}'}}}}]}}}}\n")


def raised(height):
    return f"patch: {{worlds: {{flat: {{stages: {{base: {{with: {{lua: '{height}'}}}}}}}}}}}}\n"


class Case(small_world.Case):
    def view(self, *arguments, **options):
        """Starts the viewer, and returns a client that has opened its first scene."""
        self.server = self.start("view", "--port", 0, *arguments, **options)
        address = self.server.stdout.readline()
        self.assertRegex(address, r"^http://127\.0\.0\.1:\d+/\n$",
                         address or self.server.stderr.read())
        self.addCleanup(self.stop, self.server)
        client = self.connect(urllib.parse.urlparse(address).port)
        client.open()
        return client

    def connect(self, port, scene=None):
        client = Client(port, scene)
        self.addCleanup(client.connection.close)
        return client

    def stop(self, server):
        server.terminate()
        _, stderr = server.communicate(timeout=harness.PATIENCE)
        self.assertEqual((server.returncode, stderr), (0, ""))

    def generated(self, grid, *arguments):
        area = ",".join(str(grid[key]) for key in ["x", "z", "width", "depth"])
        return self.generate(*arguments, "--area", area, "--pixels",
                             f"{grid['columns']}x{grid['rows']}")


class Answers(Case):
    def test_tiles_equal_the_pixels_of_generate(self):
        client = self.view(harness.SMALL_CONTINENT)
        for world, seed, width in [("continent", "1", 8192), ("continent", "x", 256),
                                   ("cells", "3", 4096)]:
            whole = {"x": 4096, "z": 6144, "width": width, "depth": width / 2, "columns": 128,
                     "rows": 64}
            output = self.generated(whole, world, "--seed", seed, harness.SMALL_CONTINENT,
                                    "--layers", "color,river_view,biome,height")
            low, high = client.open(world=world, seed=seed)["scene"]["heights"]
            for layer in ["map", "color", "river_view", "biome", "height", "map"]:
                halves = [client.tile(layer, {**whole, "x": x, "width": width / 2, "columns": 64},
                                      low=low, high=high) for x in [4096, 4096 + width / 2]]
                expected = output.picture(layer)
                expected = expected[..., None] >> 8 if layer == "height" else expected
                self.assertTrue((numpy.hstack(halves)[..., :3] == expected).all(), (world, layer))

    def test_an_edit_reruns_no_simulation_and_leaves_nothing_stale(self):
        mod = self.mod({"mod.yaml": "name: edits\n"})
        client = self.view("--mod", mod, harness.SMALL_CONTINENT)
        grid = {"x": 7680, "z": 9728, "width": 384, "depth": 384, "columns": 128, "rows": 128}

        def stages_run():
            return set(client.ask("export", format="png", file="manifest.json", **grid)["timings"])

        # A stage is charged for reading its results too, but only simulations read these two.
        simulated = {"erosion", "coarse_shape"}
        self.assertLessEqual(simulated, stages_run())
        before = client.tile("map", grid)
        everywhere = "biomes: {bog: {worlds: [continent], priority: 10, suits: 'x > 7800', "
        for edit in [everywhere + "color: '#ff00ff', trees: taiga}}",
                     everywhere + "color: '#00ffff', relief: 'x / 9', trees: taiga}}",
                     everywhere + "color: '#00ffff', relief: 'x / 9', trees: taiga}}\n"
                     "patch: {trees: {taiga: {density: 20}}}",
                     everywhere.replace("7800", "8000")
                     + "color: '#00ffff', relief: 'x / 9', trees: taiga}}\n"
                     "patch: {trees: {taiga: {density: 20}}}"]:
            self.mod({"data/edit.yaml": edit}, mod.name)
            output = self.generated(grid, "--mod", mod, harness.SMALL_CONTINENT)
            client.follow(lambda reply: not reply["messages"]
                          and reply["scene"]["fingerprint"] == output.manifest["fingerprint"])
            self.assertEqual(stages_run() & simulated, set())
            after = client.tile("map", grid)
            self.assertTrue((after[..., :3] == output.picture()).all())
            self.assertTrue((after != before).any())
            before = after

    def test_it_explains_locates_and_counts_as_the_commands_do(self):
        client = self.view("frontier")
        explained = client.ask("explain", x=700, z=900)
        expected = self.ask("explain", "frontier", "--at", "700,900")
        self.assertEqual(explained["biome"], expected["biome"])
        self.assertEqual([finding["reason"] for finding in explained["findings"]],
                         [finding["reason"] for finding in expected["findings"]])
        found = client.ask("locate", biome="tundra", x=700, z=900)
        expected = self.ask("locate", "frontier", "tundra", "--from", "700,900")
        self.assertEqual((found["x"], found["z"]), (expected["x"], expected["z"]))
        labels = client.ask("survey", layer="biome", **{**CORNER, "width": 200, "depth": 200})
        expected = self.ask("stats", "frontier", "--area", "0,0,200,200", "--pixels", 16)
        self.assertEqual({label["name"]: label["pixels"] for label in labels["labels"]},
                         {biome["name"]: biome["pixels"] for biome in expected["biomes"]})

    def test_points_and_meshes_are_drawn_where_they_are(self):
        client = self.view("cells", "--set", "count=100")
        grid = {"x": 4000, "z": 4000, "width": 256, "depth": 256, "columns": 256, "rows": 256}
        client.open(world="frontier")
        rows = client.fetch("export", format="csv", file="trees.csv", **grid).splitlines()[1:]
        x, z = numpy.array([row.split(b",")[:2] for row in rows], float).T.astype(int) - 4000
        inked = client.tile("trees", grid)[..., 0] < 100
        self.assertTrue(len(rows) > 10 and inked[z, x].all())
        self.assertLess(inked.sum(), 30 * len(rows))
        client.open()
        whole = {**grid, "x": 0, "z": 0, "width": 8192, "depth": 8192}
        self.assertTrue(0.02 < (client.tile("mesh", whole)[..., 0] < 170).mean() < 0.4)

    def test_every_format_downloads_and_nothing_is_written(self):
        home = self.new_folder("home-")
        grid = {"x": 4096, "z": 4096, "width": 512, "depth": 512, "columns": 64, "rows": 64}
        arguments = ["island", "--set", "count=2000"]
        expected = self.generated(grid, *arguments, "--export", "png,csv,glb")
        before = harness.snapshot(self.folder)
        client = self.view(*arguments, env={"HOME": str(home), "TMPDIR": str(home)})
        for export in client.open()["scene"]["exports"]:
            archive = zipfile.ZipFile(io.BytesIO(client.fetch("export", format=export["name"],
                                                              loose=1, **grid)))
            files = json.loads(archive.read("manifest.json"))["files"]
            self.assertCountEqual(archive.namelist(), [*files, "manifest.json"])
            for name in files if export["name"] in ["png", "csv", "glb"] else []:
                self.assertEqual(archive.read(name), (expected.folder / name).read_bytes())
        self.assertEqual(harness.snapshot(self.folder), before)


class Watching(Case):
    def test_every_way_of_saving_is_seen(self):
        mod = self.mod({"data/flat.yaml": flat(1)})
        client = self.view("flat", "--mod", mod)
        file = mod / "data/flat.yaml"
        file.write_text(flat(2))
        client.await_height(2)
        (mod / "data/.new").write_text(flat(3))
        (mod / "data/.new").rename(file)
        client.await_height(3)
        file.rename(mod / "data/flat.yaml~")
        file.write_text(flat(4))
        client.await_height(4)
        for height in [5, 6]:
            self.mod({"data/new/folder/raise.yaml": raised(height)}, mod.name)
            client.await_height(height)
        shutil.rmtree(mod / "data/new")
        client.await_height(4)
        for height in range(100):
            file.write_text(flat(height))
        client.await_height(99)
        shutil.rmtree(mod)
        client.follow(lambda reply: "cannot open the mod" in str(reply["messages"]))
        self.mod({"data/flat.yaml": flat(7)}, mod.name)
        client.await_height(7)

    def test_a_mistake_leaves_the_last_good_world(self):
        mod = self.mod({"data/flat.yaml": flat(1)})
        client = self.view("flat", "--mod", mod)
        good = client.scene
        self.mod({"data/flat.yaml": "# One\n" + flat(2).replace("formula", "formla")}, mod.name)
        (message,) = client.follow(lambda reply: "formla" in str(reply["messages"]))["messages"]
        self.assertEqual((Path(message["file"]).name, message["line"]), ("flat.yaml", 2))
        self.assertIn('did you mean "formula"', message["text"])
        self.assertEqual((client.scene, client.height()), (good, 1))

    def test_a_moved_package_serves_its_page_and_watches_what_it_ships(self):
        prefix = self.install()
        file = prefix / "share/ecotone/data/flat.yaml"
        file.write_text(flat(1))
        client = self.view("flat", executable=prefix / "bin/ecotone")
        for name in ["", "main.js", "leaflet.js"]:
            client.connection.request("GET", f"/{name}")
            self.assertGreater(len(client.connection.getresponse().read()), 1000)
        file.write_text(flat(2))
        client.await_height(2)
        (plugin,) = prefix.rglob("npy.so")
        plugin.write_bytes(b"half")
        client.follow(lambda reply: "npy.so" in str(reply["messages"]))

    def test_a_rebuilt_plugin_is_used_and_abandoned_work_is_dropped(self):
        folder = self.plugin(PLATEAU, flags=["-DHEIGHT=1"])
        world = "worlds: {flat: {area: [0, 0, 9, 9], stages: [{use: plateau}]}}"
        client = self.view("flat", "--mod", self.mod({"data/flat.yaml": world}), "--plugins",
                           folder)
        self.assertEqual(client.height(), 1)
        shutil.copy(self.plugin(PLATEAU, flags=["-DHEIGHT=2"]) / "plugin.so", folder)
        client.await_height(2)

        # More than may work at once, so that the last tile has a turn only if they are dropped.
        stale = [self.connect(client.port, client.scene) for _ in range(12)]
        for other in stale:
            other.send("tile", layer="map", **{**CORNER, "x": 2e6})
        client.open()
        for other in stale:
            other.connection.close()
        self.assertEqual(client.tile("height", CORNER, low=0, high=2).min(), 255)
        # Nor does such work keep the viewer from stopping.
        stale[0].send("tile", layer="map", **{**CORNER, "x": 2e6})
        client.open()
        self.server.terminate()
        self.server.wait(harness.PATIENCE)


class Guards(Case):
    def status(self, port, request):
        with socket.create_connection(("127.0.0.1", port), harness.PATIENCE) as connection:
            with contextlib.suppress(ConnectionError):
                connection.sendall(request.encode("latin-1"))
            with connection.makefile("rb") as reply:
                return int(reply.readline().split()[1])

    def get(self, port, target, *headers, host="127.0.0.1:{}", method="GET"):
        lines = [f"{method} {target} HTTP/1.1", f"Host: {host}".format(port), *headers, "", ""]
        return self.status(port, "\r\n".join(lines))

    def test_it_listens_on_loopback_alone(self):
        port = self.view(*self.hills).port
        process = Path(f"/proc/{self.server.pid}")
        owned = set()
        for descriptor in (process / "fd").iterdir():
            with contextlib.suppress(FileNotFoundError):
                owned.add(os.readlink(descriptor))
        rows = [line.split() for table in process.glob("net/tcp*")
                for line in table.read_text().splitlines()[1:]]
        listening = [row[1] for row in rows if row[3] == "0A" and f"socket:[{row[9]}]" in owned]
        self.assertEqual(listening, [f"0100007F:{port:04X}"])
        self.assert_error(["view", *self.hills, "--port", port], f"cannot listen on port {port}")
        self.assert_error(["view", "--port", 65536], "from 0 to 65535", status=2)
        self.assert_error(["view", "continet"], 'did you mean "continent"')

    def test_other_sites_are_refused(self):
        port = self.view(*self.hills).port
        for host in ["127.0.0.1:{}", "localhost:{}"]:
            self.assertEqual(self.get(port, "/api/scene", f"Origin: http://{host.format(port)}",
                                      "Sec-Fetch-Site: same-origin", host=host), 200)
        for target in ["/", "/api/scene"]:
            for host in ["site.example:{}", "localhost.example", "127.0.0.1:{}.example", ""]:
                self.assertEqual(self.get(port, target, host=host), 403, host)
            for origin in ["http://site.example", "null", f"http://127.0.0.1:{port + 1}"]:
                self.assertEqual(self.get(port, target, f"Origin: {origin}"), 403, origin)
        self.assertEqual(self.get(port, "/api/scene", "Sec-Fetch-Site: cross-site"), 403)
        self.assertEqual(self.get(port, "/", "Sec-Fetch-Site: cross-site"), 200)

    def test_no_file_is_reached_but_those_of_the_page(self):
        (self.folder / "notes.asc").write_text("ncols 1\nnrows 1\n77\n")
        use = "worlds.hills.stages.base={use: heightmap, with: {file: %s, area: [0, 0, 9, 9]}}"
        client = self.view(*self.hills, "--set", use % "notes.asc")
        for target in ["/notes.asc", "/../notes.asc", f"/{self.folder}/notes.asc", "//main.js",
                       "/../data/defaults.yaml", "/%2e%2e/data/defaults.yaml", "/leaflet.min.js"]:
            self.assertEqual(self.get(client.port, target.replace(" ", "%20")), 404, target)
        for name in ["notes.asc", "absent.asc"]:
            (message,) = client.open(422, set=use % name)["messages"]
            self.assertIn("may not name a file", message["text"])

    def test_wrong_requests_get_a_4xx(self):
        client = self.view(*self.hills)
        port = client.port
        self.assertEqual(self.get(port, "/" + "a" * 40000), 414)
        self.assertEqual(self.get(port, "/", "Cookie: " + "a" * 40000), 431)
        self.assertEqual(self.get(port, "/", "Content-Length: 1000000000", method="POST"), 413)
        self.assertEqual(self.get(port, "/", "Transfer-Encoding: chunked"), 413)
        self.assertEqual(self.get(port, "/", method="DELETE"), 405)
        self.assertEqual(self.get(port, "/", "Content-Length: few"), 400)
        self.assertEqual(self.get(port, "/api/scene?seed=%ff"), 400)
        for head in ["GET / FTP/1.1", "GET /", "GET / HTTP/1.1\r\nHost"]:
            self.assertEqual(self.status(port, head + "\r\n\r\n"), 400, head)
        for wrong in [{"columns": 2049}, {"columns": 1025, "rows": 1024}, {"rows": 0},
                      {"rows": 1.5}, {"x": "nan"}, {"z": "1e11"},
                      {"width": -1}, {"depth": "1m"}, {"scene": ""}, {"layer": ""},
                      {"layer": "height", "low": 2, "high": 1}]:
            (message,) = client.ask("tile", 400, **{"layer": "map", **CORNER, **wrong})["messages"]
            self.assertIn(f'"{list(wrong)[-1]}"', message["text"])
        self.assertIn('did you mean "height"',
                      client.ask("tile", 422, layer="hieght", **CORNER)["messages"][0]["text"])
        client.ask("scene", 400, set=["base.octaves=2"] * 65)
        client.ask("export", 400, format="png", **{**CORNER, "columns": 5000})
        client.ask("export", 404, format="png", file="../map.png", **CORNER)
        client.ask("tile", 410, scene=1, layer="map", **CORNER)
        client.tile("map", CORNER)

    def test_memory_stays_level_under_16_clients(self):
        first = self.view(*self.hills)
        clients = [self.connect(first.port, first.scene) for _ in range(16)]
        grids = [{**CORNER, "x": 64 * i, "columns": 64, "rows": 64} for i in range(16)]
        expected = [first.tile("map", grid) for grid in grids]

        def browse(client):
            return all((client.tile("map", grid) == picture).all()
                       for grid, picture in zip(grids * 2, expected * 2))

        sizes = []
        with concurrent.futures.ThreadPoolExecutor(len(clients)) as pool:
            for _ in range(5):
                self.assertTrue(all(pool.map(browse, clients)))
                status = Path(f"/proc/{self.server.pid}/status").read_text()
                sizes.append(int(re.search(r"VmRSS:\s*(\d+)", status).group(1)) / 1024)
        # The last 2048 tiles come to 32 MiB. A sanitizer holds on to what is freed.
        if not harness.SANITIZERS:
            self.assertLess(sizes[-1] - sizes[0], 16, sizes)
