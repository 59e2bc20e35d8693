/* YAML as people save it, and as they get it wrong. */
#include "modding.h"

#include <ecotone/hash.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const char clean[] = "species:\n"
                            "  oak: {color: \"#55aa33\"}\n"
                            "trees:\n"
                            "  forêt 森:\n"
                            "    density: 1000\n"
                            "    min_spacing: 0.5\n"
                            "    enabled: true\n"
                            "    species:\n"
                            "      oak: {weight: 1, max_height: 0}\n";

static void values_get_types_defaults_and_places(void **state) {
    workshop *shop = *state;
    load_yaml(shop, clean);
    assert_no_messages(shop->report);
    const eco_value *density = value_at(shop, "trees.forêt 森.density");
    assert_int_equal(density->type, ECO_NUMBER);
    assert_true(density->number == 1000 && !density->defaulted);
    assert_string_equal(density->place.file, "m/data/a.yaml");
    assert_int_equal(density->place.line, 5);
    assert_int_equal(density->place.column, 14);
    assert_int_equal(density->key_place.column, 5);
    assert_number_at(shop, "trees.forêt 森.scale_variation.1", 1);
    assert_true(value_at(shop, "trees.forêt 森.scale_variation")->defaulted);
    assert_null(value_at(shop, "trees.forêt 森.max_slope"));
    assert_memory_equal(&value_at(shop, "species.oak.color")->color, "\x55\xaa\x33\xff", 4);
}

static void other_spellings_mean_the_same(void **state) {
    static const char *const spellings[] = {
        "\xef\xbb\xbf---\r\nspecies:  \r\n  oak: {color: '#5A3'}\r\ntrees:\r\n  forêt 森:\r\n"
        "    density: 1e3 \r\n    min_spacing: .5\r\n    enabled: True\r\n"
        "    species: {oak: {max_height: -0}}\r\n...\r\n",
        "%YAML 1.1\n---\ntrees:\n  \"forêt 森\": {density: \"1000\", min_spacing: +5E-1, enabled: "
        "yes,\n    max_slope: ~, species: {oak: {max_height: !!float 0.}}}\n"
        "species: {oak: {color: \"#55AA33ff\"}} # the end\n---\n",
        "{\"species\": {\"oak\": {\"color\": \"#55aa33\"}}, \"trees\": {\"for\\u00eat 森\": "
        "{\"density\": 1000.0, \"min_spacing\": 0.5, \"species\": {\"oak\": {\"max_height\": "
        "0}}}}}",
        "species: {&tree oak: {color: \"#55aa33\"}}\nbiomes:\npatch:\ntrees:\n  forêt 森:\n"
        "    <<: [&a {density: 1000, enabled: off}, {density: 2, min_spacing: 0.5}, *a]\n"
        "    enabled:\ton\n    species:\n      *tree : {max_height: 0}\n"};
    workshop *shop = *state;
    load_yaml(shop, clean);
    eco_digest expected = digest_definitions(shop);
    for (size_t i = 0; i < ECO_COUNT(spellings); i++) {
        load_yaml(shop, spellings[i]);
        assert_no_messages(shop->report);
        assert_true(eco_digest_equal(digest_definitions(shop), expected));
    }
}

static void utf16_is_read(void **state) {
    workshop *shop = *state;
    const char *text = "trees: {a: {density: 7}}";
    char wide[64] = "\xff\xfe";
    for (size_t i = 0; text[i]; i++) {
        wide[2 + 2 * i] = text[i];
    }
    write_bytes("m/data/a.yml", wide, 2 + 2 * strlen(text));
    load_mods(shop, NAMES("m"));
    assert_number_at(shop, "trees.a.density", 7);
}

static void ambiguous_forms_name_cause_and_cure(void **state) {
    static const mistake mistakes[] = {
        {"trees:\n  a:\n    density: 0,5\n",
         "a.yaml:3:14: error: trees.a.density: expected a number, but found \"0,5\": write "
         "decimals with a point"},
        {"trees:\n  a: {density: 0,5, min_spacing: 2}\n",
         "a.yaml:2:16: error: \"0,5\" is not a number: write decimals with a point"},
        {"trees:\n  a: {density: 1, scale_variation: [0,8, 1,2]}\n",
         "2:36: error: trees.a.scale_variation: the number of items must be 2, but is 4: write "
         "decimals with a point"},
        {"gradients:\n  a: {keys: [[0,5, 1]]}\n",
         "keys[1]: expected a list [at, value], but found 3 items: write decimals"},
        {"trees:\n\ta: {density: 1}\n", "a.yaml:2:1: error: YAML does not allow a tab here"},
        {"trees:\n  a:\n    density: 1\n\tmin_spacing: 2\n", "a.yaml:4:1: error: YAML does not"},
        {"species:\n  a:\n    color: #ff0000\n", "a.yaml:3:12: error: an unquoted # starts a"},
        {"species:\n  a: {color: #ff0000}\n  b: {}\n", "a.yaml:2:14: error: an unquoted #"},
        {"species:\n  a: {color: #f00,\n  }\n", "a.yaml:2:14: error: an unquoted #"},
        {"gradients:\n  a:\n    keys:\n    - [0, #ff0000]\n    - [1, 0]\n",
         "a.yaml:4:11: error: an unquoted #"},
        {"species: {a: {color: \"#fff\"}}\npatch:\n  species:\n    a:\n      color: #ff0000\n",
         "a.yaml:5:14: error: an unquoted #"},
        {"species: {a: {color: ff0000}}", "found \"ff0000\": put a # before it"},
        {"trees:\n  a:\n    density: 1\n    density: 2\n",
         "a.yaml:4:5: error: duplicate key \"density\", first written at m/data/a.yaml:3:5"},
        {"species: {a: {}}\ntrees: {t: {density: 1, species: {b: {}}}}\nspecies: {b: {}}",
         "a.yaml:3:1: error: duplicate key \"species\""},
        {"trees:\n  a: {density: 1, minSpacing: 2}\n",
         "2:19: error: trees.a: unknown key \"minSpacing\" (did you mean \"min_spacing\"?)"},
        {"trees:\n  a: {density:1}\n", "unknown key \"density:1\": put a space after the colon"},
        {"species: {a: {}}\n---\nspecies: {b: {}}\n", "a.yaml:2:1: error: a second YAML document"},
        {"species:\n  caf\xe9: {}\n", "a.yaml:2:1: error: invalid trailing UTF-8 octet: save the"},
        {"trees:\n  a:\n    density:\u00a01\n    max_slope: 2\n",
         "error: this line has a no-break space"},
        {"species:\n  a: {}\n  b:\n    color: '#fff'\n    extends:\u00a0a\n",
         "a.yaml:5:13: error: this line has a no-break space"},
        {"species:\n\u00a0\u00a0oak: {}\n", "a.yaml:2:1: error: this line has a no-break space"},
        {"trees: {a: {density: 5 m}}", "found \"5 m\": write the number alone"},
        {"trees:\n  a:\n    density: 1\n    scale_variation: 1, 2\n", "a list needs [brackets]"},
        {"trees:\n  a:\n    density:\n", "3:5: error: trees.a.density: expected a number, but "
                                         "found nothing"},
    };
    assert_mistakes(*state, load_yaml, mistakes, ECO_COUNT(mistakes));
}

static void schema_mistakes_are_located(void **state) {
    static const mistake mistakes[] = {
        {"biome:\n  a: {}\ntrees: {b: {density: 1}}",
         "1:1: error: unknown kind \"biome\" (did you"},
        {"- a\n", "a.yaml:1:1: error: a file must be a map from kinds"},
        {"trees: [a]", "1:8: error: trees must be a map from names to definitions"},
        {"trees:\n  a: {}",
         "2:3: error: trees.a: the key \"density\" is missing: give it a number"},
        {"trees:\n  a: {densty: 1}", "unknown key \"densty\" (did you mean \"density\"?)"},
        {"species: {a: {zzz: 1}}", "unknown key \"zzz\": the keys are extends, color"},
        {"trees: {a: {density: -1}}", "trees.a.density: must be at least 0, but is -1"},
        {"trees: {a: {density: .nan}}", "expected a number, but found \".nan\""},
        {"trees: {a: {density: 1e999}}", "expected a number, but found \"1e999\""},
        {"trees: {a: {density: 1, enabled: maybe}}", "expected true or false"},
        {"trees: {a: {density: 1, scale_variation: [2, 1]}}", "1:42: error: the scales must rise"},
        {"species: {oak: {}}\ntrees: {a: {density: 1, species: {oka: {}}}}",
         "2:35: error: trees.a.species: unknown species \"oka\" (did you mean \"oak\"?)"},
        {"biomes: {a: {trees: {density: 1, scale_variation: [2, 1]}}}", "the scales must rise"},
        {"biomes: {a: {trees: [1]}}", "expected the name of one of the trees, or a map"},
        {"biomes: {a: {where: {rain: {mn: 1}}}}", "where.rain: unknown key \"mn\" (did you mean"},
        {"biomes:\n  a: {suits: \"1 +\"}", "a.yaml:2:"},
        {"species: {\"a\\nb\": {}}", "a name may not hold control characters"},
        {"species: {a/b/c: {}}", "a name may hold one \"/\""},
        {"species: {\"a\\0\": {}}", "text may not hold a zero character"},
        {"species: {a: *b}", "1:14: error: the alias *b has no anchor above it"},
        {"species: &a {b: *a}", "the alias *a is inside its own anchor"},
        {"species: {a: {<<: 3}}", "<< takes a map or a list of maps"},
        {"species: {a: !include b}", "tags mean nothing here"},
        {"species: {[a]: {}}", "a key must be a name"},
        {"species:\n  a: {}\n b: {}\n", "a.yaml:3:2: error: this is not valid YAML"},
    };
    assert_mistakes(*state, load_yaml, mistakes, ECO_COUNT(mistakes));
}

static void limits_are_refusals(void **state) {
    workshop *shop = *state;
    size_t size = ((size_t)16 << 20) + 1;
    char *text = test_calloc(size + 1, 1);
    load_yaml(shop, memset(text, '[', 100000));
    assert_only_message(shop, "a.yaml:1:66: error: maps and lists are nested more than 64 deep");

    int length = sprintf(text, "k0: &k0 [x, x]\n");
    for (int i = 1; i < 60; i++) {
        length += sprintf(text + length, "k%d: &k%d [*k%d, *k%d]\n", i, i, i - 1, i - 1);
    }
    load_yaml(shop, text);
    assert_only_message(shop, "more than 2000000 values once its aliases are written out");

    length = sprintf(text, "k0: &k0 x\n");
    for (int i = 1; i < 100; i++) {
        length += sprintf(text + length, "k%d: &k%d [*k%d]\n", i, i, i - 1);
    }
    load_yaml(shop, text);
    assert_only_message(shop, "nested more than 64 deep");

    load_yaml(shop, memset(text, ' ', size));
    assert_only_message(shop, "it is larger than the limit of 16 MiB");
    test_free(text);
}

/* Whatever is done to a file, it either loads or draws an error that says where. */
static void damaged_files_load_or_get_a_located_error(void **state) {
    static const char whole[] =
        "species: {oak: &s {color: '#fff'}, elm: {<<: *s}}\n"
        "trees:\n  a: {density: 1, species: {oak: {weight: 2}}}\n  w/b: {extends: a}\n"
        "biomes:\n  x: {worlds: w, trees: {extends: a}, where: {h: {min: 1}, k: [a]}}\n"
        "worlds:\n  w:\n    size: 9\n    params: {n: {default: 2, range: [1, 3]}}\n    stages:\n"
        "    - {name: a, use: noise, with: {octaves: $n}}\n    - {use: sea}\n"
        "  v: {extends: w, stages: {b: {use: sea, after: a}, sea: null}}\n"
        "patch: {trees: {a: {species: {oak: null}}}}\n";
    workshop *shop = *state;
    load_yaml(shop, whole);
    assert_no_messages(shop->report);
    for (uint64_t round = 0; round < 500; round++) {
        char text[sizeof whole];
        memcpy(text, whole, sizeof whole);
        for (uint64_t edit = 0; edit <= round % 3; edit++) {
            uint64_t bits = eco_hash(round, edit);
            text[bits % (sizeof whole - 1)] = whole[(bits >> 32) % (sizeof whole - 1)];
        }
        load_yaml(shop, text);
        for (size_t i = 0; i < eco_report_count(shop->report); i++) {
            assert_in_range(eco_report_message(shop->report, i)->place.line, 1, 20);
        }
        bool complete = eco_count(value_at(shop, "worlds")) == 2;
        assert_true(complete || eco_report_errors(shop->report) > 0 || !strstr(text, "\n  v: {"));
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        WORKSHOP_TEST(values_get_types_defaults_and_places),
        WORKSHOP_TEST(other_spellings_mean_the_same),
        WORKSHOP_TEST(utf16_is_read),
        WORKSHOP_TEST(ambiguous_forms_name_cause_and_cure),
        WORKSHOP_TEST(schema_mistakes_are_located),
        WORKSHOP_TEST(limits_are_refusals),
        WORKSHOP_TEST(damaged_files_load_or_get_a_located_error),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
