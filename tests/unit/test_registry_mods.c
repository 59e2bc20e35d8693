/* Mod folders, `extends`, patches and scopes. */
#include "modding.h"

#include <sys/stat.h>
#include <unistd.h>

static void write_base(void) {
    write_text("base/data/trees.yaml", "species: {oak: {}, elm: {}}\n"
                                       "trees:\n"
                                       "  forest:\n"
                                       "    density: 15\n"
                                       "    max_slope: 1.5\n"
                                       "    scale_variation: [0.8, 1.2]\n"
                                       "    species: {oak: {weight: 4, max_height: 9}, elm: {}}\n"
                                       "  thin: {extends: forest, density: 3}\n");
}

static void a_patch_comes_before_what_extends(void **state) {
    workshop *shop = *state;
    write_base();
    write_text("a/data/p.yaml", "patch:\n  trees:\n"
                                "    forest:\n"
                                "      species: {oak: {weight: 80}, elm: null}\n"
                                "      scale_variation: [1, 2]\n"
                                "    thin: {max_slope: null}\n");
    load_mods(shop, NAMES("a", "base"));
    assert_no_messages(shop->report);
    assert_number_at(shop, "trees.thin.density", 3);
    assert_number_at(shop, "trees.thin.species.oak.weight", 80);
    assert_number_at(shop, "trees.thin.species.oak.max_height", 9);
    assert_number_at(shop, "trees.thin.scale_variation.1", 2);
    assert_null(value_at(shop, "trees.thin.species.elm"));
    assert_null(value_at(shop, "trees.thin.max_slope"));
    assert_number_at(shop, "trees.forest.max_slope", 1.5);
    const eco_value *oak = value_at(shop, "trees.thin.species.oak");
    assert_string_equal(eco_get(oak, "weight")->place.file, "a/data/p.yaml");
    assert_int_equal(eco_get(oak, "weight")->place.line, 4);
    assert_string_equal(eco_get(oak, "max_height")->place.file, "base/data/trees.yaml");
}

static void a_definition_in_place_may_extend(void **state) {
    workshop *shop = *state;
    write_base();
    write_text("a/data/b.yaml", "biomes: {bog: {trees: {extends: thin, species: {oak: null}}}}");
    load_mods(shop, NAMES("a", "base"));
    assert_no_messages(shop->report);
    assert_int_equal(value_at(shop, "biomes.bog.trees")->type, ECO_RECORD);
    assert_number_at(shop, "biomes.bog.trees.density", 3);
    assert_int_equal(value_at(shop, "biomes.bog.trees.species")->count, 1);
}

static void patches_that_disagree_need_a_dependency(void **state) {
    workshop *shop = *state;
    write_base();
    write_text("z/data/p.yaml", "patch: {trees: {forest: {density: 20, min_spacing: 1e1}}}");
    write_text("b/data/p.yaml", "patch: {trees: {forest: {density: 30, min_spacing: 10}}}");
    load_mods(shop, NAMES("z", "b", "base"));
    assert_only_message(shop, "z/data/p.yaml:1:26: error: trees.forest.density: this patch "
                              "disagrees with the one at b/data/p.yaml:1:26");

    write_text("both/mod.yaml", "depends: [b, z]");
    write_text("both/data/p.yaml", "patch: {trees: {forest: {density: 25}}}");
    load_mods(shop, NAMES("both", "z", "b", "base"));
    assert_no_messages(shop->report);
    assert_number_at(shop, "trees.forest.density", 25);

    write_text("between/mod.yaml", "name: link\ndepends: z");
    write_text("b/mod.yaml", "depends: [link]");
    load_mods(shop, NAMES("b", "between", "z", "base"));
    assert_no_messages(shop->report);
    assert_number_at(shop, "trees.forest.density", 30);

    write_text("gone/data/p.yaml", "patch: {trees: {thin: null}}");
    write_text("edit/data/p.yaml", "patch: {trees: {thin: {density: 1}}}");
    load_mods(shop, NAMES("gone", "edit", "base"));
    assert_only_message(shop, "trees.thin: this patch disagrees");
}

static void the_order_of_mods_changes_nothing(void **state) {
    static const char *const names[] = {"base", "a", "b", "c"};
    workshop *shop = *state;
    write_base();
    write_text("a/data/p.yaml", "patch: {trees: {forest: {density: 1, max_slope: 2}}}");
    write_text("b/data/p.yaml", "patch: {trees: {forest: {density: 2}, new: {density: 9}}}");
    write_text("b/mod.yaml", "depends: a");
    write_text("c/scripts/p.lua", "trees 'new' { extends = 'thin' }");
    load_mods(shop, NAMES("base", "a", "b", "c", "./a/"));
    assert_number_at(shop, "trees.new.max_slope", 2);
    eco_digest expected = digest_definitions(shop);
    for (unsigned code = 0; code < 256; code++) {
        unsigned at[] = {code & 3, code >> 2 & 3, code >> 4 & 3, code >> 6};
        if ((1U << at[0] | 1U << at[1] | 1U << at[2] | 1U << at[3]) == 15) {
            load_mods(shop, NAMES(names[at[0]], names[at[1]], names[at[2]], names[at[3]]));
            assert_no_messages(shop->report);
            assert_true(eco_digest_equal(digest_definitions(shop), expected));
        }
    }
}

static void each_mistake_is_told_once(void **state) {
    workshop *shop = *state;
    write_text("m/data/a.yaml", "trees:\n"
                                "  a: {density: x, minSpacing: 1}\n"
                                "  child: {extends: a}\n"
                                "  grandchild: {extends: child}\n"
                                "  sound: {density: 1}\n"
                                "biomes:\n"
                                "  one: {trees: a}\n"
                                "  two: {trees: {extends: child}}\n"
                                "  three: {trees: meadow}\n");
    write_text("m/data/b.yaml", "trees:\n  meadow: {density: 1\n");
    load_mods(shop, NAMES("m"));
    assert_reported(shop->report, "a.yaml:2:16: error: trees.a.density");
    assert_reported(shop->report, "a.yaml:2:19: error: trees.a: unknown key");
    assert_reported(shop->report, "b.yaml:3:1: error: this is not valid YAML");
    assert_int_equal(eco_report_count(shop->report), 3);
    assert_int_equal(value_at(shop, "trees")->count, 1);
}

static void mistakes_in_names_and_patches(void **state) {
    static const mistake mistakes[] = {
        {"trees:\n  a: {extends: frest}\n  forest: {density: 1}",
         "2:16: error: trees.a.extends: unknown trees \"frest\" (did you mean \"forest\"?)"},
        {"trees: {a: {extends: a}}", "\"a\" would extend itself"},
        {"trees: {a: {extends: b}, b: {extends: c}, c: {extends: a}}", "itself, through \"a\""},
        {"trees: {a: {extends: [b]}}", "trees.a.extends: expected the name of one of the trees"},
        {"species: {oak: {}}\npatch: {species: {oka: {}}}",
         "2:19: error: patch.species: unknown species \"oka\" (did you mean \"oak\"?)"},
        {"species: {oak: {}}\npatch: {species: {oak: {colr: null}}}", "unknown key \"colr\""},
        {"species: {oak: {}}\ntrees: {a: {density: 1, species: {oak: {}}}}\n"
         "patch: {trees: {a: {species: {oka: null}}}}",
         "3:31: error: trees.a.species has no \"oka\" to remove (did you mean \"oak\"?)"},
        {"trees: {a: {density: 1}}\npatch: {trees: {a: {density: }}}",
         "trees.a.density has no value: give it one, or write null"},
        {"trees: {a: {density: 1}}\nbiomes: {b: {trees: a}}\npatch: {trees: {a: null}}",
         "biomes.b.trees: unknown trees \"a\": it was removed by m/data/a.yaml:3:17"},
        {"worlds: {island: {size: 1, stages: []}}\nbiomes: {iland/a: {}}",
         "must be a world: unknown world \"iland\" (did you mean \"island\"?)"},
        {"worlds: {a/b: {size: 1, stages: []}}", "a name of this kind may not hold a \"/\""},
        {"patch: [1]", "patch must be a map from kinds"},
    };
    workshop *shop = *state;
    assert_mistakes(shop, load_yaml, mistakes, ECO_COUNT(mistakes));
    write_text("m/data/a.yaml", "species:\n  oak: {}");
    write_text("n/scripts/b.lua", "\n\nspecies 'oak' {}");
    load_mods(shop, NAMES("n", "m"));
    assert_only_message(shop, "n/scripts/b.lua:3: error: species.oak is defined twice, here and at "
                              "m/data/a.yaml:2:3");
}

static void scoped_names_follow_the_world(void **state) {
    workshop *shop = *state;
    load_yaml(shop, "worlds:\n"
                    "  island: {size: 1, stages: []}\n"
                    "  atoll: {extends: island}\n"
                    "  plain: {size: 1, stages: []}\n"
                    "biomes:\n"
                    "  forest: {priority: 1, color: '#fff', worlds: [plain]}\n"
                    "  island/forest: {extends: forest, priority: 2}\n"
                    "  atoll/reef: {extends: forest}\n"
                    "  bog: {worlds: island}\n"
                    "  broken: {worlds: island, priority: x}\n"
                    "  unused: {}\n");
    assert_only_message(shop, "biomes.broken.priority");
    assert_number_at(shop, "biomes.atoll/reef.priority", 2);
    const eco_blueprint *atoll = eco_registry_world(shop->registry, "atoll", shop->report);
    const eco_blueprint *plain = eco_registry_world(shop->registry, "plain", shop->report);
    bool wrong = true;
    const eco_value *forest = eco_registry_find(shop->registry, atoll, "biomes", "forest", &wrong);
    assert_string_equal(forest->key, "island/forest");
    forest = eco_registry_find(shop->registry, plain, "biomes", "forest", &wrong);
    assert_string_equal(forest->key, "forest");
    assert_null(eco_registry_find(shop->registry, plain, "biomes", "reef", &wrong));
    assert_false(wrong);
    assert_null(eco_registry_find(shop->registry, plain, "biomes", "broken", &wrong));
    assert_true(wrong);

    eco_arena *arena = eco_arena_create();
    eco_labels members;
    assert_true(eco_registry_members(shop->registry, atoll, "biomes", arena, &members));
    assert_int_equal(members.count, 3);
    assert_string_equal(members.names[0], "bog");
    assert_string_equal(members.names[1], "forest");
    assert_string_equal(members.names[2], "reef");
    assert_true(eco_registry_members(shop->registry, plain, "biomes", arena, &members));
    assert_int_equal(members.count, 1);
    eco_arena_destroy(arena);
}

static void hidden_and_backup_files_are_passed_over(void **state) {
    static const char *const ignored[] = {"my mód/data/.a.yaml",     "my mód/data/a.yaml~",
                                          "my mód/data/#a.yaml#",    "my mód/data/a.yaml.bak",
                                          "my mód/data/.git/a.yaml", "my mód/scripts/._a.lua"};
    workshop *shop = *state;
    for (size_t i = 0; i < ECO_COUNT(ignored); i++) {
        write_text(ignored[i], "{{");
    }
    write_text("my mód/data/deep/er/A.YML", "species: {oak: {}}");
    write_text("my mód/data/empty.yaml", "# nothing yet\n");
    assert_int_equal(symlink("nobody@nowhere", "my mód/data/.#a.yaml"), 0);
    assert_int_equal(symlink("deep/er/A.YML", "my mód/data/again.yaml"), 0);
    assert_int_equal(symlink("..", "my mód/data/deep/loop"), 0);
    load_mods(shop, NAMES("my mód"));
    assert_no_messages(shop->report);
    assert_non_null(value_at(shop, "species.oak"));

    write_text("my mód/bog.lua", "");
    load_mods(shop, NAMES("my mód"));
    assert_only_message(shop, "bog.lua: warning: this file is not read: move it into the mod's "
                              "scripts/ folder");
}

#define READING(path) "worlds: {w: {size: 1, stages: [{use: heightmap, with: {file: " path "}}]}}"

static void files_stay_inside_their_mod(void **state) {
    static const mistake mistakes[] = {
        {READING("../../m2/secret.asc"), "\"../../m2/secret.asc\" is outside the mod \"m\""},
        {READING("link.asc"), "\"link.asc\" is outside the mod"},
        {READING("/"), "is outside the mod"},
        {READING("missing.asc"), "1:62: error: worlds.w.stages.heightmap.with.file: cannot find"},
    };
    workshop *shop = *state;
    write_text("m2/secret.asc", "species: {oak: {}}");
    write_text("m/maps/h.asc", "1 2 3");
    load_yaml(shop, READING("../maps/h.asc"));
    const eco_value *file = value_at(shop, "worlds.w.stages.0.with.file");
    eco_arena *arena = eco_arena_create();
    size_t size = 0;
    assert_string_equal(eco_registry_read_file(file, arena, &size, shop->report), "1 2 3");
    assert_int_equal(size, 5);
    eco_arena_destroy(arena);

    assert_int_equal(symlink("../../m2/secret.asc", "m/data/link.asc"), 0);
    assert_mistakes(shop, load_yaml, mistakes, ECO_COUNT(mistakes));
    assert_int_equal(symlink("../../m2/secret.asc", "m/data/link.yaml"), 0);
    load_yaml(shop, "");
    assert_only_message(shop, "m/data/link.yaml: error: this link leads outside the mod");
    assert_int_equal(unlink("m/data/link.yaml"), 0);
    assert_int_equal(mkfifo("m/data/pipe.yaml", 0600), 0);
    load_yaml(shop, "");
    assert_only_message(shop, "it is not a regular file");
}

static void mistakes_in_manifests(void **state) {
    workshop *shop = *state;
    load_mods(shop, NAMES("absent"));
    assert_only_message(shop, "cannot open the mod \"absent\": No such file or directory");
    write_text("a/mod.yaml", "depends: [forests]");
    write_text("a/data/p.yaml", "patch: {trees: {theirs: {density: 1}}}");
    load_mods(shop, NAMES("a"));
    assert_only_message(shop, "a/mod.yaml:1:11: error: this mod depends on \"forests\", which is "
                              "not loaded");
    write_text("forests/mod.yaml", "depends: [a]");
    write_text("forests/data/t.yaml", "trees: {theirs: {density: 2}}");
    load_mods(shop, NAMES("a", "forests"));
    assert_only_message(shop, "\"forests\" and \"a\" depend on each other");
    write_text("forests/mod.yaml", "nmae: forests");
    load_mods(shop, NAMES("forests"));
    assert_only_message(shop, "unknown key \"nmae\" (did you mean \"name\"?)");
    write_text("m/mod.yaml", "plugins: [dunes.so]");
    load_yaml(shop, "worlds: {w: {size: 1, stages: [{use: dunes}]}}");
    assert_only_message(shop, "unknown stage \"dunes\"; the mod \"m\" carries native code, which "
                              "is loaded only if you trust it and name its folder with --plugins");
}

static void thousands_of_definitions_load(void **state) {
    workshop *shop = *state;
    load_lua(shop, "for i = 1, 5000 do\n"
                   "  trees('t' .. i) { density = i }\n"
                   "  biome('b' .. i) { trees = 't' .. i }\n"
                   "  patch { trees = { ['t' .. i] = { max_slope = -i } } }\n"
                   "end\n");
    assert_no_messages(shop->report);
    assert_int_equal(value_at(shop, "biomes")->count, 5000);
    assert_number_at(shop, "trees.t4321.max_slope", -4321);
    load_lua(shop, "trees 't0' { density = 1 }\n"
                   "for i = 1, 300 do trees('t' .. i) { extends = 't' .. i - 1 } end");
    assert_only_message(shop, "more than 256 definitions extend each other in a chain");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        WORKSHOP_TEST(a_patch_comes_before_what_extends),
        WORKSHOP_TEST(a_definition_in_place_may_extend),
        WORKSHOP_TEST(patches_that_disagree_need_a_dependency),
        WORKSHOP_TEST(the_order_of_mods_changes_nothing),
        WORKSHOP_TEST(each_mistake_is_told_once),
        WORKSHOP_TEST(mistakes_in_names_and_patches),
        WORKSHOP_TEST(scoped_names_follow_the_world),
        WORKSHOP_TEST(hidden_and_backup_files_are_passed_over),
        WORKSHOP_TEST(files_stay_inside_their_mod),
        WORKSHOP_TEST(mistakes_in_manifests),
        WORKSHOP_TEST(thousands_of_definitions_load),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
