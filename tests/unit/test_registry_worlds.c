/* Worlds, their pipelines and parameters, and settings. */
#include "modding.h"

#include <stdio.h>
#include <string.h>

#define LAND \
    "trees: {forest: {density: 15}, v1.2: {density: 1}}\n" \
    "worlds:\n" \
    "  land:\n" \
    "    size: [2400, 1440]\n" \
    "    sites: {grid: $count}\n" \
    "    params:\n" \
    "      count: {default: 64, range: [2, 512]}\n" \
    "      style: {default: perlin, choices: [perlin, simplex], help: The noise}\n" \
    "      depth: 6\n" \
    "    stages:\n" \
    "      - {name: base, use: noise, out: height, with: {kind: $style, octaves: $depth}}\n" \
    "      - {name: tilt, use: formula, with: {lua: height - 0.01 * x}}\n" \
    "      - {use: drainage, in: {height: h}, sites: {grid: [8, 4]}, read: nearest}\n" \
    "      - {name: trees, use: paint}\n"

static const eco_blueprint *world_named(const workshop *shop, const char *name) {
    const eco_blueprint *world = eco_registry_world(shop->registry, name, shop->report);
    assert_non_null(world);
    return world;
}

static void assert_pipeline(const workshop *shop, const char *name, const char *expected) {
    const eco_blueprint *world = world_named(shop, name);
    char names[256] = "";
    for (size_t i = 0; i < world->use_count; i++) {
        size_t length = strlen(names);
        (void)snprintf(names + length, sizeof names - length, "%s%s", i ? " " : "",
                       world->uses[i].name);
    }
    assert_string_equal(names, expected);
}

static void a_blueprint_says_what_was_written(void **state) {
    workshop *shop = *state;
    load_yaml(shop, LAND "  open: {area: [-5, 6, 70, 80], height_range: [-1, 2], stages: []}\n"
                         "defaults: {map: {use: paint}}\n");
    assert_no_messages(shop->report);
    const eco_blueprint *land = eco_registry_blueprint(shop->registry, 0);
    assert_true(land->bounded && !land->wraps && land->size[0] == 2400 && land->area.depth == 1440);
    assert_pipeline(shop, "land", "base tilt drainage trees");
    const eco_use *base = &land->uses[0];
    assert_string_equal(base->provider->entry.stage->name, "noise");
    assert_int_equal(base->place.line, 11);
    assert_string_equal(base->out->text, "height");
    assert_true(eco_number(base->with, "kind") == 1 && eco_number(base->with, "octaves") == 6);
    assert_true(eco_number(base->with, "wavelength") == 100);
    assert_true(eco_get(base->sites, "grid")->items[0]->number == 64);
    assert_non_null(eco_get(land->uses[1].with, "lua")->function);
    assert_string_equal(eco_text(land->uses[2].in, "height"), "h");
    assert_true(eco_get(land->uses[2].sites, "grid")->items[1]->number == 4);
    assert_true(land->uses[2].read->number == ECO_NEAREST);
    assert_int_equal(land->default_count, 1);
    assert_string_equal(land->defaults[0].name, "map");

    const eco_blueprint *open = eco_registry_blueprint(shop->registry, 1);
    assert_true(!open->bounded && open->area.x == -5 && open->height_range[1] == 2);
    assert_null(eco_registry_blueprint(shop->registry, 2));
    assert_null(eco_registry_world(shop->registry, "lnad", shop->report));
    assert_only_message(shop, "unknown world \"lnad\" (did you mean \"land\"?)");
}

static void pipelines_are_patched_by_name(void **state) {
    workshop *shop = *state;
    write_text("m/data/a.yaml", LAND "  child:\n"
                                     "    extends: land\n"
                                     "    params: {style: simplex}\n"
                                     "    stages: {a: null, base: {after: trees}}\n"
                                     "  anew: {extends: land, stages: [{use: sea}]}\n");
    write_text("p/data/a.yaml", "patch:\n  worlds:\n    land:\n      stages:\n"
                                "        base: {with: {wavelength: 9}}\n"
                                "        tilt: {use: noise}\n"
                                "        drainage: null\n"
                                "        z: {use: sea, after: base}\n"
                                "        first: {use: sea, before: base}\n");
    write_text("q/data/a.yaml", "patch:\n  worlds:\n    land:\n      stages:\n"
                                "        a: {use: sea, after: base}\n"
                                "        b: {use: sea, before: z}\n"
                                "        late: {use: sea, after: drainage}\n"
                                "    child: {stages: {late: null}}\n");
    load_mods(shop, NAMES("q", "p", "m"));
    assert_no_messages(shop->report);
    assert_pipeline(shop, "land", "first base a b z tilt late trees");
    assert_pipeline(shop, "child", "first b z tilt trees base");
    assert_pipeline(shop, "anew", "sea");
    assert_number_at(shop, "worlds.land.stages.1.with.wavelength", 9);
    assert_number_at(shop, "worlds.land.stages.1.with.octaves", 6);
    assert_null(value_at(shop, "worlds.land.stages.5.with.lua"));
    assert_text_at(shop, "worlds.child.stages.5.with.kind", "simplex");
    assert_text_at(shop, "worlds.child.params.style.help", "The noise");
    assert_string_equal(world_named(shop, "child")->scopes[1], "land");
}

#define STAGES(lines) "worlds:\n  w:\n    size: 1\n    stages: [" lines "]\n"
#define PATCHED(lines) LAND "patch: {worlds: {land: {stages: {" lines "}}}}\n"

static void mistakes_in_worlds(void **state) {
    static const mistake mistakes[] = {
        {"worlds: {w: {stages: []}}", "1:10: error: the world \"w\" needs a \"size\", or else"},
        {"worlds: {w: {size: 1}}", "the key \"stages\" is missing"},
        {"worlds: {w: {size: 0, stages: []}}", "size: must be above 0 and at most 10000000000"},
        {"worlds: {w: {area: [0, 0, 1, 0], stages: []}}", "width and depth must be above 0"},
        {"worlds: {w: {area: [0, 0, 1, 1], wrap: yes, stages: []}}", "only a world with a"},
        {"worlds: {w: {size: 1, height_range: [1, 1], stages: []}}", "with low below high"},
        {"worlds: {w: {size: 1, sites: {grid: 1}, stages: []}}", "grid: must be at least 2 and"},
        {"worlds: {w: {size: 1, stages: {a: {use: sea}}}}", "expected a list of stages"},
        {"worlds: {w: {size: 1, params: {a: {help: b}}, stages: []}}", "needs a default"},
        {"worlds: {w: {size: 1, params: {a: {default: 1, range: 5}}, stages: []}}", "its range as"},
        {STAGES("{use: nois}"), "4:20: error: worlds.w.stages.nois: unknown stage \"nois\" (did "
                                "you mean \"noise\"?)"},
        {STAGES("{use: png}"), "\"png\" is an export, not a stage"},
        {STAGES("sea"), "worlds.w.stages[1]: expected a map, but found \"sea\""},
        {STAGES("{name: a}"), "worlds.w.stages.a: the key \"use\" is missing"},
        {STAGES("{use: sea}, {use: sea}"), "the stage at m/data/a.yaml:4:14 is called \"sea\" too"},
        {STAGES("{use: sea, after: a}"), "\"after\" is for stages that a patch adds"},
        {STAGES("{use: sea, with: {a: 1}}"), "stages.sea.with: unknown key \"a\": it takes none"},
        {STAGES("{use: formula}") "  v: {extends: w}", "with: the key \"lua\" is missing"},
        {STAGES("{use: noise, with: {octaves: 1.5}}"), "expected a whole number"},
        {STAGES("{use: noise, with: {kind: Perlin}}"),
         "expected simplex or perlin, but found \"Perlin\" (did you mean \"perlin\"?)"},
        {STAGES("{use: noise, with: {octaves: $n}}"), "the world has no parameter \"n\""},
        {LAND "  v: {extends: land, params: {style: cubic}}", "worlds.v.params.style: expected"},
        {LAND "  v: {extends: lan, stages: {base: null}}", "unknown world \"lan\" (did you mean"},
        {PATCHED("bas: {with: {octaves: 1}}"),
         "15:34: error: worlds.land.stages has no stage called \"bas\" (did you mean \"base\"?)"},
        {PATCHED("bas: null"), "has no stage called \"bas\""},
        {PATCHED("new: {use: sea}"), "to add one, say where with \"after\" or \"before\""},
        {PATCHED("a: {use: sea, after: tlit}, b: {use: sea, after: a}"), "called \"tlit\" (did"},
        {PATCHED("a: {use: sea, after: b}, b: {use: sea, before: a}"), "placed next to itself"},
        {PATCHED("a: {use: sea, after: base, before: tilt}"), "has both \"after\" and \"before\""},
        {"defaults: {map: {use: shade}}", "defaults.map: unknown stage \"shade\""},
    };
    assert_mistakes(*state, load_yaml, mistakes, ECO_COUNT(mistakes));
}

static void a_world_with_wrong_stages_can_still_be_wired(void **state) {
    workshop *shop = *state;
    load_yaml(shop, STAGES("{use: nois, out: h}, {use: noise, with: {octaves: 0}}, {use: sea}"));
    assert_int_equal(eco_report_count(shop->report), 2);
    assert_null(value_at(shop, "worlds.w"));
    const eco_use *uses = world_named(shop, "w")->uses;
    assert_null(uses[0].provider);
    assert_string_equal(uses[0].out->text, "h");
    assert_true(uses[1].provider && !uses[1].with && uses[2].with);
}

static void load_setting(workshop *shop, const char *setting) {
    shop->sources = (eco_sources){.settings = &setting, .setting_count = 1, .world = "land"};
    load_yaml(shop, LAND);
    shop->sources = (eco_sources){0};
}

static void settings_come_last(void **state) {
    static const char *const settings[] = {
        "depth=2",
        "depth=3",
        "count=100",
        "base.range=[1, 2]",
        "tilt.lua=x > 1 and z % 2 or #'a: b'",
        "trees.color=#ff0000",
        "trees.note=a=b",
        "trees.forest.density=7",
        "trees.v1.2.density=8",
        "worlds.land.stages.base.with.wavelength=1e3",
        "worlds.land.stages.map={use: heightmap, before: base, with: {file: here.asc}}"};
    workshop *shop = *state;
    write_text("here.asc", "");
    shop->sources =
        (eco_sources){.settings = settings, .setting_count = ECO_COUNT(settings), .world = "land"};
    load_yaml(shop, LAND "patch: {trees: {forest: {density: 2}}}");
    assert_no_messages(shop->report);
    assert_number_at(shop, "worlds.land.stages.1.with.octaves", 3);
    assert_number_at(shop, "worlds.land.sites.grid.0", 100);
    assert_number_at(shop, "worlds.land.stages.1.with.range.1", 2);
    assert_number_at(shop, "worlds.land.stages.1.with.wavelength", 1000);
    assert_memory_equal(&value_at(shop, "worlds.land.stages.4.with.color")->color, "\xff\0\0\xff",
                        4);
    assert_text_at(shop, "worlds.land.stages.4.with.note", "a=b");
    assert_number_at(shop, "trees.forest.density", 7);
    assert_true(eco_number(eco_get(value_at(shop, "trees"), "v1.2"), "density") == 8);
    assert_string_equal(value_at(shop, "trees.forest.density")->place.file,
                        "--set trees.forest.density=7");
    load_setting(shop, "trees.forest=null");
    assert_null(value_at(shop, "trees.forest"));
}

static void mistakes_in_settings(void **state) {
    static const mistake mistakes[] = {
        {"depth", "--set depth: error: a setting is PARAM=VALUE"},
        {"dept=1", "--set dept=1: error: the world \"land\" has no parameter \"dept\" (did you"},
        {"count=1000", "--set count=1000: error: worlds.land.params.count: must be at least 2"},
        {"style=cubic", "expected perlin or simplex"},
        {"depth=99", "--set depth=99: error: worlds.land.stages.base.with.octaves: must be"},
        {"depth=", "has no value"},
        {"bas.octaves=1", "--set bas.octaves=1: error: worlds.land.stages has no stage called"},
        {"base.octave=1", "unknown key \"octave\" (did you mean \"octaves\"?)"},
        {"base.range=[1, 2", "--set base.range=[1, 2: error: this is not valid YAML"},
        {"base..range=1", "has an empty step"},
        {"trees.forst.density=1", "unknown trees \"forst\" (did you mean \"forest\"?)"},
        {"tree.forest.density=1", "unknown kind \"tree\" (did you mean \"trees\"?)"},
    };
    workshop *shop = *state;
    assert_mistakes(shop, load_setting, mistakes, ECO_COUNT(mistakes));
    shop->sources = (eco_sources){.settings = NAMES("depth=1"), .setting_count = 1};
    load_yaml(shop, LAND);
    assert_only_message(shop, "this setting needs a world");
}

static void exports_have_their_defaults(void **state) {
    workshop *shop = *state;
    load_yaml(shop, "");
    eco_use use;
    assert_true(
        eco_registry_export(shop->registry, &(eco_blueprint){0}, "png", &use, shop->report));
    assert_true(eco_number(use.with, "level") == 1);
    assert_false(
        eco_registry_export(shop->registry, &(eco_blueprint){0}, "pgn", &use, shop->report));
    assert_only_message(shop, "unknown export \"pgn\" (did you mean \"png\"?)");
    assert_false(
        eco_registry_export(shop->registry, &(eco_blueprint){0}, "noise", &use, shop->report));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        WORKSHOP_TEST(a_blueprint_says_what_was_written),
        WORKSHOP_TEST(pipelines_are_patched_by_name),
        WORKSHOP_TEST(mistakes_in_worlds),
        WORKSHOP_TEST(a_world_with_wrong_stages_can_still_be_wired),
        WORKSHOP_TEST(settings_come_last),
        WORKSHOP_TEST(mistakes_in_settings),
        WORKSHOP_TEST(exports_have_their_defaults),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
