/* Definitions written in Lua. */
#include "modding.h"

static void both_spellings_mean_the_same(void **state) {
    workshop *shop = *state;
    load_yaml(shop,
              "species: {willow: {}, alder: {}}\n"
              "worlds: {w: {size: 10, stages: [{name: noise, use: noise, with: {octaves: 2}}]}}\n"
              "gradients: {g: {keys: [[0, '#000'], [0.1, 0.30000000000000004]]}}\n"
              "biomes:\n"
              "  bog:\n"
              "    worlds: []\n"
              "    where: {slope: {max: 0.1}, kind: [sea, lake]}\n"
              "    trees: {density: 40, enabled: no, species: {willow: {weight: 3}}}\n");
    eco_digest expected = digest_definitions(shop);
    load_lua(shop, "\xef\xbb\xbf"
                   "for _, name in ipairs { 'willow', 'alder' } do species(name, {}) end\r\n"
                   "world 'w' { size = 10, stages = { { use = 'sea' } } }\r\n"
                   "gradient 'g' { keys = { { 0, '#000' }, { at = 0.1, value = 0.1 + 0.2 } } }\r\n"
                   "biome 'bog' {\r\n"
                   "  worlds = {}, color = '#fff',\r\n"
                   "  where = { slope = { max = 0.1 }, kind = { 'sea', 'lake' } },\r\n"
                   "  trees = { density = 40, enabled = false,\r\n"
                   "            species = { willow = { weight = 3 } } },\r\n"
                   "}\r\n"
                   "patch { biomes = { bog = { color = remove } }, worlds = { w = { stages = {\r\n"
                   "  sea = remove, noise = { use = 'noise', after = 'sea',\r\n"
                   "  with = { octaves = 2 } } } } } }\r\n");
    assert_no_messages(shop->report);
    assert_true(eco_digest_equal(digest_definitions(shop), expected));
}

static void tables_are_copied_and_functions_see_later_helpers(void **state) {
    workshop *shop = *state;
    load_lua(shop, "local t = { priority = 1, suits = function(site) return wet(site) end }\n"
                   "biome 'a' (t)\n"
                   "t.priority = 2\n"
                   "biome 'b' (t)\n"
                   "function wet(site) return site.rain > 900 end\n");
    assert_no_messages(shop->report);
    assert_number_at(shop, "biomes.a.priority", 1);
    assert_number_at(shop, "biomes.b.priority", 2);
    assert_non_null(value_at(shop, "biomes.b.suits")->function);
    assert_int_equal(value_at(shop, "biomes.b.priority")->place.line, 4);
}

static void mistakes_give_line_and_path(void **state) {
    static const mistake mistakes[] = {
        {"biome 'bog' {\n"
         "  -- colour = {\n"
         "  suits = function(site)\n"
         "    local a, colour = '}', [==[ ]] { \\]==] --[[ } ]]\n"
         "    if a == colour then return { 1, 2 } end\n"
         "  end,\n"
         "  colour = '#fff',\n"
         "}",
         "a.lua:7: error: biomes.bog: unknown key \"colour\" (did you mean \"color\"?)"},
        {"biome 'bog'\n{\n  where = {\n    ['slope'] = {\n      max = 'x' } } }",
         "a.lua:5: error: biomes.bog.where.slope.max: expected a number, but found \"x\""},
        {"world 'w' { size = 1, stages = {\n  { use = 'sea' },\n  { use = 'nois' } } }",
         "a.lua:3: error: worlds.w.stages.nois: unknown stage"},
        {"biome 'a' {\n  priority = 1,\n  priority = 2 }",
         "a.lua:3: error: duplicate key \"priority\", first written at m/scripts/a.lua:2"},
        {"biome 'a' { priority = 0, 5 }", "biomes.a: a table must be a list or have names as keys, "
                                          "not both"},
        {"biome 'a' { priority = 1 / 0 }", "biomes.a.priority: expected a number"},
        {"biome 'a' { priority = function() end }", "expected a number, but found a function"},
        {"biome 'a' { worlds = { [2] = 'w' } }", "biomes.a.worlds: a list must have no nil in it"},
        {"biome 'a' { color = '\\xff' }", "biomes.a.color: text must be UTF-8"},
        {"local t = {}\nt.a = t\nt.b = t\nbiome 'a' (t)", "a.lua:4: error: tables are nested more"},
        {"\nbiome 'a'\nbiome 'b' {}", "a.lua:2: error: biome \"a\" must be followed by a table"},
        {"biome { color = '#fff' }", "a.lua:1: error: biome needs a name"},
        {"patch 'a' {}", "patch takes one table"},
        {"patch {\n  biome = {} }", "a.lua:2: error: unknown kind \"biome\" (did you mean"},
        {"biome 'a' { trees = 'late' }\nerror('stop')\ntrees 'late' {}", "a.lua:2: error: stop"},
        {"biome 'a' {\n  color = '#fff'\n  priority = 1 }", "a.lua:3: error:"},
        {"stage 's' { outputs = { 'a', 'a' }, run = 'x' }", "\"a\" is among the outputs twice"},
        {"stage 'sea' { outputs = 'a', run = 'x' }",
         "a.lua:1: error: the stage \"sea\" is defined twice, here and in basics"},
        {"stage 's' { outputs = 'a', run = 'x', params = { n = { default = 0, range = '(0, 1)' } } "
         "}"
         "world 'w' { size = 1, stages = { { use = 's' } } }",
         "stages.s.params.n: must be above 0 and below 1, but is 0"},
    };
    assert_mistakes(*state, load_lua, mistakes, ECO_COUNT(mistakes));
}

static void a_stage_in_lua_gets_ports_and_parameters(void **state) {
    workshop *shop = *state;
    load_lua(shop,
             "stage 'terraces' {\n"
             "  help = 'Cuts steps', inputs = { 'height' }, outputs = { 'height', 'riser' },\n"
             "  params = {\n"
             "    step = { default = 10, range = '(0, inf)', unit = 'm', help = 'Of a step' },\n"
             "    edge = { default = 'soft', choices = { 'hard', 'soft' } },\n"
             "    flat = true, note = 'a \"b\": \\\\', bands = { 1, 2 }, needed = {},\n"
             "  },\n"
             "  run = function(site, params) return site.height // params.step, 0 end }\n"
             "world 'w' { size = 1, stages = { { use = 'terraces', with = { needed = 2 } } } }\n");
    assert_no_messages(shop->report);
    const eco_use *use = eco_registry_blueprint(shop->registry, 0)->uses;
    const eco_stage *stage = use->provider->entry.stage;
    assert_string_equal(use->provider->entry.origin, "m/scripts/a.lua");
    assert_non_null(use->provider->function->function);
    assert_string_equal(stage->inputs[0].name, "height");
    assert_string_equal(stage->outputs[1].name, "riser");
    assert_null(stage->outputs[2].name);
    assert_string_equal(stage->params[5].unit, "m");
    assert_int_equal(stage->params[3].flags, ECO_REQUIRED);
    assert_true(eco_number(use->with, "step") == 10 && eco_number(use->with, "edge") == 1);
    assert_int_equal(eco_get(use->with, "flat")->type, ECO_BOOLEAN);
    assert_string_equal(eco_text(use->with, "note"), "a \"b\": \\");
    assert_number_at(shop, "worlds.w.stages.0.with.bands.1", 2);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        WORKSHOP_TEST(both_spellings_mean_the_same),
        WORKSHOP_TEST(tables_are_copied_and_functions_see_later_helpers),
        WORKSHOP_TEST(mistakes_give_line_and_path),
        WORKSHOP_TEST(a_stage_in_lua_gets_ports_and_parameters),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
