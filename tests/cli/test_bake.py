"""`ecotone bake`: tiles, shards, and carrying on after every kind of stop."""

import json
import os
import pty
import random
import shutil
import signal
import time

import numpy
from PIL import Image

import harness
import small_world

# Says where it is, in its own folder and in the shared tree.
MOSAIC = r"""
#include <ecotone/plugin.h>
static bool run(eco_call *call, const void *state) {
    const eco_tiling *at = &call->order->tiling;
    eco_file *own = eco_call_create(call, "deep/down/place.txt");
    eco_file *shared = eco_call_create_shared(
        call, eco_arena_format(call->scratch, "9/%zu/%zu.txt", at->column, at->row));
    if (!own || !shared) {
        return false;
    }
    eco_file_print(own, "%g", call->area.x);
    eco_file_close(own);
    eco_file_print(shared, "%g %g", call->area.z, eco_number(call->with, "mark"));
    eco_call_note(call, "the mosaic has %zu x %zu pieces", at->columns, at->rows);
    double whole[] = {at->whole.x, at->whole.z, at->whole.width, at->whole.depth};
    return eco_manifest_numbers(call, "whole", whole, 4) &&
           eco_manifest_number(call, "scale", 1 / eco_number(call->with, "mark")) &&
           eco_manifest_text(call, "order", "little") &&
           eco_manifest_texts(call, "maps", (const char *[]){"a", "b"}, 2);
}
static const eco_stage mosaic = {
    .name = "mosaic", .help = "A test", .kind = ECO_STAGE_EXPORT, .run = run,
    .params = ECO_PARAMS({"mark", ECO_NUMBER, "Any number", "2"})};
ECO_PLUGIN("mosaic", .stages = ECO_STAGES(&mosaic));
"""


class Case(small_world.Case):
    def setUp(self):
        super().setUp()
        self.small = [*self.hills, "--area", "-300,-200,600,400", "--tile", 200, "--pixels", 16,
                      "--export", "npy,png", "--layers", "height"]
        self.long = [*self.small, "--tile", 40, "--pixels", 64]

    def bake(self, *arguments, into="baked", **options):
        """Returns what --json prints."""
        return self.ask("bake", *arguments, "-o", into, **options)

    def tree(self, name="baked"):
        return harness.snapshot(self.folder / name)

    def tiles(self):
        return list(self.folder.glob("baked/tiles/*/[0-9]*"))

    def start_until(self, count, *arguments):
        """Starts a bake, and returns when it has `count` tiles or has ended."""
        process = self.start("bake", *arguments, "-o", "baked")
        deadline = time.monotonic() + harness.PATIENCE
        while len(self.tiles()) < count and process.poll() is None:
            self.assertLess(time.monotonic(), deadline, "the bake hangs")
            time.sleep(0.001)
        return process

    def mosaic(self):
        return ["--plugins", self.plugin(MOSAIC), "--export", "mosaic"]


class Tiles(Case):
    def test_they_are_what_generate_writes(self):
        for world, x, z in [("frontier", -70, -10**9), ("continent", 8000, 11000)]:
            common = [world, "--pixels", "24x16", "--export", "csv,glb,npy,png",
                      harness.SMALL_CONTINENT]
            result = self.bake(*common, "--area", f"{x},{z},100,90", "--tile", 64, into=world)
            self.assertEqual(result["bake"]["area"], [x, z, 128, 128])
            self.assertIn("grows east and south to 128 x 128 m", result["messages"][0]["text"])
            tile = harness.Output(self.folder / world / "tiles/1/0")
            alone = self.generate(*common, "--area", f"{x + 64},{z},64,64")
            for name in alone.manifest["files"]:
                self.assertEqual((tile.folder / name).read_bytes(),
                                 (alone.folder / name).read_bytes(), name)
            del alone.manifest["timings"], tile.manifest["checksum"], tile.manifest["bake"]
            self.assertEqual(tile.manifest, {**alone.manifest, "tile": [1, 0]})

    def test_they_join_into_the_whole_area(self):
        self.bake(*self.small)
        joined = numpy.block([[numpy.load(self.folder / f"baked/tiles/{column}/{row}/height.npy")
                               for column in range(3)] for row in range(2)])
        whole = self.generate(*self.quick, "--area", "-300,-200,600,400", "--pixels", "48x32")
        numpy.testing.assert_array_equal(joined, whole.layer("height"))

    def test_pictures_of_a_field_share_a_range(self):
        arguments = [*self.small, "--layers", "slope"]
        self.assert_error(["bake", *arguments], "--set 'png.ranges.slope=[LOW, HIGH]'")
        self.assert_error(["bake", *arguments, "--set", "png.ranges.slope=[2, 2]"], "low below")
        self.bake(*arguments, "--set", "png.ranges.slope=[0, 90]")
        for tile in self.tiles():
            with Image.open(tile / "slope.png") as picture:
                numpy.testing.assert_allclose(numpy.array(picture) / 65535 * 90,
                                              numpy.load(tile / "slope.npy"), atol=1e-3)
        clipped = self.bake(*arguments, "--set", "png.ranges.slope=[80, 90]", into="clipped")
        self.assertIn("slope.png is clipped", clipped["messages"][0]["text"])

    def test_notes_say_where_the_files_are(self):
        result = self.bake("frontier", "--area", "0,0,16,8", "--tile", 8, "--pixels", 256,
                           "--export", "xyz,unity,tiled")
        notes = " ".join(message["text"] for message in result["messages"])
        for path in ["shared/xyz/index.html", "tiles/COLUMN/ROW/tiled/map.tmj",
                     "tiles/COLUMN/ROW/unity/import.txt"]:
            self.assertIn(f" {path}", notes)
            self.assertTrue((self.folder / "baked" / path.replace("COLUMN/ROW", "1/0")).exists())

    def test_rounding_adds_no_tile(self):
        result = self.bake(*self.small, "--area", "0,0,2.1,0.3", "--tile", 0.3)
        self.assertEqual((result["bake"]["tiles"], result["messages"]), ([7, 1], []))

    def test_an_export_knows_its_tile_and_shares_a_tree(self):
        mosaic = self.mosaic()
        result = self.bake(*self.small, *mosaic)
        self.assertEqual([message["text"] for message in result["messages"]],
                         ["the mosaic has 3 x 2 pieces"])
        tree = self.tree()
        self.assertEqual(tree["tiles/2/1/deep/down/place.txt"], b"100")
        self.assertEqual(tree["shared/9/2/0.txt"], b"-200 2")
        manifest = json.loads(tree["tiles/2/1/manifest.json"])
        self.assertEqual(manifest["shared_files"], ["9/2/1.txt"])
        self.assertEqual(json.dumps(manifest["exports"]),
                         '{"mosaic": {"whole": [-300, -200, 600, 400], "scale": 0.5, '
                         '"order": "little", "maps": ["a", "b"]}}')
        (self.folder / "baked/shared/9/1/1.txt").unlink()
        self.assertEqual(self.bake(*self.small, *mosaic)["baked"], 1)
        self.assertEqual(self.tree(), tree)

        alone = self.generate(*self.hills, *mosaic)
        self.assertEqual(alone.manifest["files"], ["deep/down/place.txt", "9/0/0.txt"])
        self.assertEqual(alone.manifest["exports"]["mosaic"]["whole"], [0, 0, 2000, 1000])
        self.assert_error(["generate", *self.hills, *mosaic, "--set", "mosaic.mark=0"],
                          'cannot put "scale" in the manifest')

    def test_a_terminal_shows_progress(self):
        reader, writer = pty.openpty()
        self.addCleanup(os.close, reader)
        self.addCleanup(os.close, writer)
        printed = self.ecotone("bake", *self.small, stderr=writer).stdout
        self.assertIn(b"0% 0 of 6 tiles", os.read(reader, 4096))
        self.assertIn("3 x 2 tiles of 200 m at 16 x 16 pixels, in out/hills-bake", printed)
        self.assertIn("complete", self.ecotone("bake", *self.small, "--status").stdout)


class Shards(Case):
    def check_four(self, *arguments):
        whole = self.bake(*arguments, "--threads", 1, into="whole")
        runs = [self.start("bake", *arguments, "--shard", f"{shard}/4", "-o", "baked", "--json")
                for shard in range(4)]
        counts = [json.loads(run.communicate(timeout=harness.PATIENCE)[0])["baked"] for run in runs]
        self.assertEqual(sum(counts), whole["tiles"])
        self.assertLessEqual(max(counts) - min(counts), 1)
        self.assertEqual(self.tree(), self.tree("whole"))

    def test_four_at_once_equal_one_bake(self):
        self.check_four(*self.long, *self.mosaic())

    def test_four_blocks_of_an_endless_world_equal_one_bake(self):
        self.check_four("endless", "--area", "-9000,-6000,18000,12000", "--tile", 3000,
                        "--pixels", 16, "--export", "npy,geojson", *harness.SMALL_REGIONS)

    def test_folders_can_be_copied_together(self):
        self.bake(*self.small, into="whole")
        for shard in range(4):
            self.bake("--status", status=1)
            self.bake(*self.small, "--shard", f"{shard}/4", into="own")
            shutil.copytree(self.folder / "own", self.folder / "baked", dirs_exist_ok=True)
            shutil.rmtree(self.folder / "own")
        self.assertEqual(self.bake("--status")["intact"], 6)
        self.assertEqual(self.tree(), self.tree("whole"))
        self.assertEqual(self.bake(*self.small, "--shard", "8/9")["tiles"], 0)

    def test_status_judges_the_bake_and_the_shard_that_are_named(self):
        self.bake(*self.small, "--shard", "1/4")
        self.assertEqual(self.bake(*self.small, "--shard", "1/4", "--status")["tiles"], 2)
        self.assertEqual(self.bake(*self.small, "--shard", "2/4", "--status", status=1)["missing"],
                         1)
        self.assertEqual(self.bake(*self.small, "--status", status=1)["missing"], 4)
        self.bake(*self.small)
        status = ["bake", "--status", "-o", "baked"]
        self.assert_error([*status, *self.small, "--seed", 2], 'has the seed "1", not "2"')
        for part in [["--seed", 2], ["frontier"], ["--shard", "0/2"], ["--export", "csv"]]:
            self.assert_error([*status, *part], "whole command, or only -o", status=2)
        self.assert_error(["bake", "-o", "baked"], "repeat its original command", status=2)

    def test_another_bakes_tiles_are_told_from_damaged_ones(self):
        self.bake(*self.small, "--shard", "0/2", "--seed", 2)
        self.bake(*self.small, "--shard", "1/2", into="own")
        shutil.copytree(self.folder / "own", self.folder / "baked", dirs_exist_ok=True)
        found = self.bake("--status", status=1)
        self.assertEqual([found[key] for key in ["intact", "damaged", "foreign"]], [3, 0, 3])
        self.assertEqual(found["messages"][0]["text"], "baked/tiles/0/0 belongs to another bake")
        self.assertIn("3 of 6 tiles belong to another bake", found["messages"][-1]["text"])
        self.assertEqual(self.bake(*self.small)["foreign"], 3)
        self.bake("--status")

    def test_the_order_of_formats_and_layers_changes_nothing(self):
        common = [*self.hills, "--tile", 1000, "--pixels", 4]
        one = [*common, "--export", "npy,png", "--layers", "height,map"]
        self.bake(*one, into="whole")
        self.bake(*one, "--shard", "0/2")
        self.bake(*common, "--export", "png,npy,png", "--layers", "map,height")
        self.assertEqual(self.tree(), self.tree("whole"))

    def test_the_same_shard_twice_at_once_bakes_each_tile_once(self):
        runs = [self.start("bake", *self.long, "-o", "baked", "--json") for _ in range(2)]
        counts = [json.loads(run.communicate(timeout=harness.PATIENCE)[0])["baked"] for run in runs]
        self.assertEqual((sum(counts), self.bake("--status")["intact"]), (150, 150))


class CarryingOn(Case):
    def test_killed_at_random_moments(self):
        arguments = [*self.long, *self.mosaic()]
        self.bake(*arguments, into="whole")
        whole = self.tree("whole")
        chance = random.Random(6)
        for count in [0, *sorted(chance.sample(range(1, 140), 9))]:
            process = self.start_until(count, *arguments)
            time.sleep(chance.uniform(0, 0.002 if count else 0.03))
            process.kill()
            process.communicate(timeout=harness.PATIENCE)
            for tile in self.tiles():
                self.assertEqual(len(harness.snapshot(tile)), 7, tile)
        self.bake(*arguments)
        self.assertEqual(self.tree(), whole)

    def test_a_signal_stops_it_tidily(self):
        process = self.start_until(3, *self.long, "--tile", 1)
        process.send_signal(signal.SIGINT)
        stderr = process.communicate(timeout=harness.PATIENCE)[1]
        self.assertRegex(stderr, "^error: cancelled\nnote: finished tiles")
        self.assertEqual(process.returncode, -signal.SIGINT)
        self.assertEqual(list(self.folder.glob("baked/tiles/*/.*")), [])

    def test_a_failed_write(self):
        for limit, name in [(100, "bake.json"), (4000, "tiles/0/0/height.npy")]:
            self.assert_error(
                ["bake", *self.long, "-o", "baked", "--threads", 1], f"cannot write baked/{name}",
                preexec_fn=harness.limit_files_to(limit))
            self.assertEqual([path for path, content in self.tree().items() if content],
                             ["bake.json"] if limit > 100 else [])
        self.assertEqual(self.bake(*self.long)["baked"], 150)

    def test_damage_is_found_and_mended(self):
        self.bake(*self.small, "--tile", 100)
        tiles = self.folder / "baked/tiles"
        (tiles / "0/0/height.npy.meta").write_text("mine")
        whole = self.tree()
        untouched = (tiles / "5/3/map.png").stat().st_ino
        heights = bytearray(whole["tiles/0/0/height.npy"])
        heights[-1] ^= 1
        (tiles / "0/0/height.npy").write_bytes(heights)
        (tiles / "0/1/map.png").write_bytes(b"")
        (tiles / "0/2/map.png").unlink()
        (tiles / "0/3/manifest.json").unlink()
        (tiles / "1/0/manifest.json").write_bytes(bytes(500))
        (tiles / "1/1/manifest.json").write_bytes(
            whole["tiles/1/1/manifest.json"].replace(b"-200.0", b"-201.0"))
        shutil.copytree(tiles / "5/0", tiles / "1/2", dirs_exist_ok=True)
        (tiles / "1/3").rename(tiles / "1/.3.part")
        shutil.copytree(tiles / "2/0", tiles / "2/.0.part")

        found = self.bake("--status", status=1)
        self.assertEqual([found[key] for key in ["intact", "damaged", "missing"]], [16, 7, 1])
        self.assertEqual(found["messages"][7]["text"], "baked/tiles/1/3 is missing")
        mended = self.bake(*self.small, "--tile", 100)
        self.assertEqual([mended[key] for key in ["intact", "damaged", "baked"]], [16, 7, 8])
        self.assertEqual(self.tree(), whole)
        self.assertEqual((tiles / "5/3/map.png").stat().st_ino, untouched)

    def test_an_installed_copy_carries_on_from_the_build(self):
        self.bake(*self.small, "--shard", "0/2")
        printed = self.tool(self.install() / "bin/ecotone", "bake", *self.small, "-o", "baked")
        self.assertIn("3 baked and 3 there already", printed)


class Refusals(Case):
    def test_bakes_do_not_mix(self):
        same = ["bake", *self.small, *self.mosaic(), "-o", "baked"]
        self.ecotone(*same, "--shard", "0/2")
        before = self.tree()
        for change, message in [
                (["--seed", 2], 'has the seed "1", not "2"'),
                (["--area", "0,0,600,400"], "has the area [-300.0, -200.0, 600.0, 400.0], not [0"),
                (["--tile", 100], "has the tile size 200.0, not 100.0"),
                (["--pixels", 8], "has the pixels [16, 16], not [8, 8]"),
                (["--export", "glb"], 'has the exports ["mosaic", "npy", "png"], not'),
                (["--layers", "map"], 'has the layers ["height"], not ["height", "map"]'),
                (["--set", "base.octaves=4"], "is of a different world, by its fingerprint"),
                (["--set", "mosaic.mark=3"], 'different settings for the export "mosaic"')]:
            self.assertEqual(len(self.assert_error([*same, *change], "bake in baked", message)), 1)
        self.assert_error(["bake", "frontier", *same[2:]], 'has the world "hills", not "frontier"')
        self.assertEqual(self.tree(), before)

        record = self.folder / "baked/bake.json"
        record.write_bytes(before["bake.json"].replace(b'"format": 1', b'"format": 2'))
        self.assert_error(same, "has format 2, and this Ecotone knows only 1")
        record.write_text("[]")
        self.assert_error(same, "baked/bake.json is damaged")
        record.unlink()
        self.assert_error(same, "baked/tiles is in the way")
        self.assertFalse(record.exists())

    def test_a_wrong_request_writes_nothing(self):
        for change, status, message in [
                (["--tile", 0], 2, "--tile must be metres, above 0"),
                (["--shard", "4/4"], 2, "I from 0 to N - 1"),
                (["--shard", "1"], 2, "--shard must be I/N"),
                (["--shard", "-1/4"], 2, "--shard must be I/N"),
                (["--tile", 0.1], 1, "6000 x 4000 tiles is more than the limit of 16777216"),
                (["--tile", "1e11"], 1, "of the origin"),
                (["--export", "pgn"], 1, 'did you mean "png"'),
                (["--layers", "hieght"], 1, 'did you mean "height"')]:
            self.assert_error(["bake", *self.small, *change], message, status=status)
        self.assert_error(["bake", *self.hills], "--tile METRES", status=2)
        self.assert_error(["bake", "--status", "-o", "out"], "cannot find a bake in out")
        self.assertFalse((self.folder / "out").exists())

    def test_a_stage_that_fails_names_its_tile(self):
        result = self.bake(*self.small, "--set", "tilt.lua=math.sqrt(200 - x)", "--threads", 1,
                           status=1)
        self.assertEqual(result["baked"], 2)
        self.assertIn("in the tile at column 2, row 0",
                      [message["text"] for message in result["messages"]])
