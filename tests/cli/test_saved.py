"""Files as people save them give the world that clean ones do, or a message with the cure."""

import csv
import itertools
import json
import subprocess
from pathlib import Path

import harness

YAML = """\
species:
  apple:
    color: "#ff0000"
trees:
  orchard:
    density: 1000
    min_spacing: 0.5
    species: {apple: {weight: 3}}
  grove:
    density: 1000
    min_spacing: 1.5
    species: {apple: {weight: 3}}
worlds:
  farm:
    size: 40
    wrap: true
    stages:
      - {name: base, use: noise, out: height, with: {wavelength: 20, range: [1.5, 9]}}
      - {name: tilt, use: formula, out: height, with: {lua: height + 0.25}}
      - {use: biomes, with: {default: field}}
      - {name: trees, use: scatter}
"""
LUA = """\
biome "field" { color = "#77aa55", trees = "orchard" }
biome "farm/knoll" {
  suits = function(site) return site.height > tonumber("5.5") end,
  trees = "grove",
}
"""
GROVE = "    density: 1000\n    min_spacing: 1.5\n    species: {apple: {weight: 3}}\n"

# The command keeps the C locale, so this plugin adopts the user's, as a game might.
ADOPT_LOCALE = """
#include <ecotone/plugin.h>
#include <locale.h>
#include <stdlib.h>
__attribute__((constructor)) static void adopt(void) {
    if (!setlocale(LC_NUMERIC, "comma")) {
        abort();
    }
}
ECO_PLUGIN("locale");
"""
COMMA = 'LC_NUMERIC\ndecimal_point ","\nthousands_sep "."\ngrouping 3\nEND LC_NUMERIC\n'


def files(yaml=YAML, lua=LUA):
    return {"data/farm.yaml": yaml.encode(), "scripts/farm.lua": lua.encode()}


def both(change):
    return files(change(YAML), change(LUA))


def edited(old, new):
    assert old in YAML
    return files(YAML.replace(old, new, 1))


SAME = {
    "CRLF": both(lambda text: text.replace("\n", "\r\n")),
    "a byte-order mark": both(lambda text: "\ufeff" + text),
    "trailing spaces": both(lambda text: text.replace("\n", "  \n")),
    "no last line break": both(str.rstrip),
    "document marks": files(f"---\n{YAML}...\n"),
    "anchors and merges": files(YAML.replace("orchard:", "orchard: &rows").replace(
        GROVE, "    <<: *rows\n    min_spacing: 1.5\n")),
    "quoted numbers": edited("0.5", '"0.5"'),
    "an exponent": edited("1000", "1e3"),
    "no leading zero": edited("0.5", ".5"),
    "True": edited("true", "True"),
    "yes": edited("true", "yes"),
    "other paths": {"data/vergers d'été/果樹 園.yml": YAML, "scripts/мои поля/a b.lua": LUA},
    "backups": {**files(), **dict.fromkeys(
        ["data/farm.yaml~", "data/.farm.yaml.swp", "data/#farm.yaml#", "data/._farm.yaml",
         "data/farm.yaml.bak", "data/.git/a.yaml", "scripts/.#farm.lua", "scripts/farm.lua.orig",
         ".DS_Store"], b"\0{")},
}
AMBIGUOUS = [
    (edited("0.5", "0,5"), "farm.yaml:7:", "write decimals with a point"),
    (edited("    density", "\tdensity"), "farm.yaml:6:", "tab"),
    (edited('"#ff0000"', "#ff0000"), "farm.yaml:3:", "an unquoted # starts a comment"),
    (edited("min_spacing", "density"), "farm.yaml:7:", 'duplicate key "density"'),
    (edited("min_spacing", "minSpacing"), "farm.yaml:7:", '(did you mean "min_spacing"?)'),
    (files(f"```yaml\n{YAML}```\n"), "farm.yaml:1:", "remove any ``` fence"),
    (files(lua=LUA.replace('"grove"', "“grove”")), "farm.lua:4:", "a curly quote"),
    (files(lua=LUA.replace("  suits", "\u00a0 suits")), "farm.lua:3:", "a no-break space"),
]


class Saved(harness.Case):
    def result(self, *arguments, **options):
        output = self.generate("farm", "--pixels", 8, "--export", "npy,csv", *arguments, **options)
        written = harness.snapshot(output.folder)
        del written["manifest.json"]
        return output.manifest["fingerprint"], output.manifest["area"], written

    def assert_all_forms(self, *arguments, **options):
        clean = self.result("--mod", self.mod(files()))
        self.assertGreater(clean[2]["trees.csv"].count(b"\n"), 50)
        for name, saved in SAME.items():
            with self.subTest(name):
                mod = self.mod(saved, f"my mod, {name}")
                self.assertEqual(self.result("--mod", mod, *arguments, **options), clean)
        for saved, *fragments in AMBIGUOUS:
            self.assert_error(["check", "farm", "--mod", self.mod(saved), *arguments], *fragments,
                              **options)

    def test_each_form(self):
        self.assert_all_forms()

    def test_each_form_where_decimals_have_a_comma(self):
        locales = self.new_folder("locales-")
        # It exits with 1 because the other categories are left out.
        subprocess.run(["localedef", "--force", "--quiet", locales / "comma"], input=COMMA,
                       encoding="ascii", timeout=harness.PATIENCE)
        self.assert_all_forms("--plugins", self.plugin(ADOPT_LOCALE),
                              env={"LOCPATH": str(locales), "LC_NUMERIC": "comma"})

    def test_mods_load_to_one_world_in_any_order(self):
        patch = "patch: {{trees: {{orchard: {{density: {}}}}}}}"
        mods = [self.mod(files(), "m"),
                self.mod({"mod.yaml": "depends: [m]", "data/a.yaml": patch.format(500)}, "z"),
                self.mod({"mod.yaml": "depends: [z]", "data/a.yaml": patch.format(700)}, "a")]
        whole = self.result("--mod", self.mod(edited("1000", "700")))
        for order in itertools.permutations(mods):
            arguments = [word for mod in order for word in ["--mod", mod]]
            self.assertEqual(self.result(*arguments), whole)

    def test_names_stay_text(self):
        for name, cell in [('a "b", c\\', None), ("épicéa 松", None), ("=1+1", "'=1+1"),
                           ("<b>%s%n", None)]:
            mod = self.mod(files(YAML.replace("apple", json.dumps(name))))
            output = self.generate("farm", "--mod", mod, "--pixels", 8, "--export", "csv")
            with open(output.folder / "trees.csv", encoding="utf-8", newline="") as table:
                self.assertEqual({row["species"] for row in csv.DictReader(table)}, {cell or name})
            listed = self.ask("list", "species", "--mod", mod)
            self.assertIn(json.dumps(name), json.dumps(listed))

    def test_names_cannot_steer_files_out_of_the_output_folder(self):
        inner = self.new_folder("inner-")
        for name in ["..", "../up", "../../up", "a/../../escape", str(self.folder / "up")]:
            stages = f"stages: [{{use: noise, out: {json.dumps(name)}}}]"
            for world, layer in [("w", name), (name, "height")]:
                line = stages if layer == name else "stages: [{use: noise, out: height}]"
                mod = self.mod({"data/w.yaml": f"worlds: {{{json.dumps(world)}: "
                                               f"{{size: 9, {line}}}}}"})
                before = set(harness.snapshot(self.folder))
                process = self.start("generate", world, "--mod", mod, "--pixels", 2, "--export",
                                     "npy", "--layers", layer, cwd=inner)
                process.communicate(timeout=harness.PATIENCE)
                self.assertIn(process.returncode, [0, 1, 2])
                made = set(harness.snapshot(self.folder)) - before
                for path in made:
                    self.assertRegex(path, rf"^{inner.name}/out(/[^/]+){{0,2}}$", (world, layer))
                self.assertEqual(list(filter(Path.is_file, inner.glob("out/*"))), [])
