"""The JSON Schema, the Lua annotations, the man page and bash completion."""

import json
import os
import re
import subprocess

import jsonschema
import yaml

import harness

DUNES = """
#include <ecotone/plugin.h>
static bool run(eco_call *call, const void *state) { return true; }
static const eco_param tree[] = {{"inner", ECO_RECORD, "Itself", .fields = tree}, {0}};
static const eco_kind winds = {"winds", "wind", "Moving air",
    ECO_PARAMS({"speed", ECO_NUMBER, "How fast", NULL, "(0, 90]", "m/s", ECO_REQUIRED},
               {"gusts", ECO_RECORD, "Without end", .fields = tree})};
static const eco_stage drift = {"drift", "Moves sand", ECO_STAGE_FIELD,
    .outputs = ECO_PORTS({"height", ECO_FIELD, "Metres"}), .run = run,
    .params = ECO_PARAMS({"wind", ECO_REFERENCE, "Which", .flags = ECO_IN_PLACE, .kind = "winds"})};
ECO_PLUGIN("dunes", .stages = ECO_STAGES(&drift), .kinds = ECO_KINDS(&winds));
"""


def world(line):
    return f"worlds: {{w: {{size: 9, params: {{n: 3}}, stages: [{line}]}}}}"


def patched(stages):
    return f"patch: {{worlds: {{continent: {{stages: {{{stages}}}}}}}}}"


RIGHT = [
    "",
    "biomes: {a: {priority: '3', color: '#abc'}, b: {priority: 1e3}, c: }",
    "trees: {a: {extends: forest, clustering: 'Yes', species: {oak: null}}}",
    "biomes: {a: {trees: {extends: forest, min_spacing: 12}}}",
    "biomes: {a: {worlds: continent, where: {water_kind: sea}, suits: 1}}",
    "gradients: {a: {keys: [[0, '#000'], {at: 1, value: .5}]}}",
    "patch: {trees: {forest: {species: {oak: {weight: 80}}}}}",
    "patch: {tables: {whittaker: {cells: {hot: {dry: savanna}}}}}",
    "worlds: {w: {extends: frontier, stages: {base: {with: {octaves: 3}}, mobs: null}}}",
    world("{use: noise, out: height, with: {octaves: $n}}"),
    patched("erosion: {with: {base_level: 0}}, shores: null"),
    patched("erosion: {use: formula, out: height, with: {lua: height}}"),
]
WRONG = [
    "boimes: {}",
    "biomes: {a: {colour: '#abc'}}",
    "biomes: {a: {color: green}}",
    "biomes:\n  a:\n    color: #ff0000",
    "biomes: {a: {priority: '0,5'}}",
    "biomes: {a: {priority: $n}}",
    "biomes: {a: {trees: {density: many}}}",
    "biomes: {a: {gradients: {heat: {mode: stepped}}}}",
    "trees: {a: {density: -1, species: {}}}",
    "trees: {a: {density: 1, minSpacing: 2, species: {}}}",
    "trees: {a: {extends: forest, scale_variation: [1, 2, 3]}}",
    "gradients: {a: {keys: [[0, 1, 2]]}}",
    "patch: {trees: {forest: {species: {oak: {wieght: 80}}}}}",
    "worlds: {w: {size: 9}}",
    "worlds: {w: {size: 9, stages: {base: {use: noise}}}}",
    world("{use: noise, with: {octavs: 3}}"),
    world("{use: noise, with: {octaves: 2.5}}"),
    world("{use: noise, with: {kind: perlyn}}"),
    world("{use: noise, with: {wavelength: 0}}"),
    world("{use: formula}"),
    world("{name: base}"),
    patched("erosion: {with: {base_levle: 0}}"),
    patched("erosion: {use: noise, with: {base_level: 0}}"),
]


class Schema(harness.Case):
    def validator(self, *arguments):
        schema = json.loads(self.ecotone("list", "--schema", *arguments).stdout)
        return jsonschema.Draft7Validator(schema)

    def test_the_shipped_files_and_the_manuals_examples_are_valid(self):
        validator = self.validator()
        validator.check_schema(validator.schema)
        files = [*harness.REPOSITORY.glob("data/**/*.yaml"),
                 *harness.REPOSITORY.glob("core/package/templates/*/data/*.yaml")]
        texts = [path.read_text(encoding="utf-8") for path in files]
        for page in harness.REPOSITORY.glob("docs/*.md"):
            blocks = re.findall(r"```yaml\n(.*?)```", page.read_text(encoding="utf-8"), re.S)
            texts += [block for block in blocks
                      if block.split(":")[0] in validator.schema["properties"]]
        self.assertGreater(len(texts), 30)
        for text in texts:
            validator.validate(yaml.safe_load(text))

    def test_it_agrees_with_check(self):
        validator = self.validator()
        for text in RIGHT + WRONG:
            with self.subTest(text):
                self.assertEqual(validator.is_valid(yaml.safe_load(text)), text in RIGHT)
                self.ecotone("list", "--mod", self.mod({"data/a.yaml": text}),
                             status=int(text in WRONG))

    def test_a_plugins_kinds_and_stages_are_covered(self):
        plugins = self.plugin(DUNES)
        validator = self.validator("--plugins", plugins)
        for speed, valid in [(90, True), (0, False)]:
            for text in [f"winds: {{a: {{speed: {speed}, gusts: {{inner: {{inner: {{}}}}}}}}}}",
                         world(f"{{use: drift, with: {{wind: {{speed: {speed}}}}}}}")]:
                self.assertEqual(validator.is_valid(yaml.safe_load(text)), valid, text)
        annotations = self.ecotone("list", "--luals", "--plugins", plugins).stdout
        self.assertIn("---How fast (m/s)\n---@field speed? number\n", annotations)
        self.assertIn("fun(definition: ecotone.winds)\nfunction wind(name) end\n", annotations)


class Annotations(harness.Case):
    def test_every_kind_has_its_function_and_keys(self):
        text = self.ecotone("list", "--luals").stdout
        self.assertIn("function Site:noise(", text)
        for kind in self.ask("list")["kinds"]:
            self.assertIn(f"\nfunction {kind['function']}(name) end\n", text)
            for key in kind["keys"]:
                self.assertIn(f"---@field {key['name'].split('.')[-1]}? ", text)

    def test_one_form_at_a_time(self):
        for more in ["--schema", "--json", "biomes"]:
            self.assert_error(["list", "--luals", more], "a whole file", status=2)


class Usage(harness.Case):
    def complete(self, *words):
        script = ('source <("$1" list --completion); COMP_WORDS=("$@"); COMP_CWORD=$(($# - 1));'
                  '_ecotone; printf "%s\\n" "${COMPREPLY[@]}"')
        result = subprocess.run(["bash", "-c", script, "bash", harness.COMMAND, *words],
                                cwd=self.folder, capture_output=True, encoding="utf-8", check=True,
                                timeout=harness.PATIENCE)
        self.assertEqual(result.stderr, "")
        return sorted(filter(None, result.stdout.splitlines()))

    def test_the_man_page_and_completion_have_all_that_help_has(self):
        page = self.ecotone("list", "--man").stdout.replace("\\-", "-")
        commands = re.findall(r"^  ([a-z][\w-]+) ", self.ecotone("--help").stdout, re.M)
        self.assertEqual(self.complete(""), sorted(commands))
        for command in commands:
            self.assertIn(f".SS {command} ", page)
            options = re.findall(r"^  (?:-\w,|   ) (--[\w-]+)",
                                 self.ecotone(command, "--help").stdout, re.M)
            self.assertEqual(self.complete(command, "--"), sorted(options))
            self.assertEqual([name for name in options if f"\\fB{name}" not in page], [])

    def test_names_complete_from_list(self):
        for words, names in [
                (["generate", "--seed", "7", "fron"], ["frontier"]),
                (["generate", "--export", "png,np"], ["png,npy"]),
                (["generate", "--export", "=", "np"], ["npy"]),
                (["generate", "frontier", "--layers", "mob"], ["mobs", "mobs_rejected"]),
                (["list", "stages", "noi"], ["noise"]),
                (["list", "biomes", "tai"], ["taiga"]),
                (["locate", "continent", "tai"], ["taiga"]),
                (["verify-stage", "noi"], ["noise"]),
                (["new", ""], ["mod", "plugin"])]:
            self.assertEqual([name.replace("\\", "") for name in self.complete(*words)], names)

    def test_a_mods_names_complete_as_text(self):
        mod = self.mod({"data/a.yaml": "biomes: {'zz $(touch ran)': {}}"})
        self.assertEqual(self.complete("list", "--mod", mod, "biomes", "zz"),
                         [r"zz\ \$\(touch\ ran\)"])
        self.assertNotIn("ran", os.listdir(self.folder))
