/* What a game asks of a world by name: a biome's tree table, and a species' id. */
#include "testing.h"

#include <ecotone/ecotone.h>

static int set_up(void **state) {
    *state = open_frontier(eco_options_defaults().threads);
    return 0;
}

static int tear_down(void **state) {
    eco_world_close(*state);
    return 0;
}

static void a_biome_gives_its_table(void **state) {
    static const struct {
        const char *biome;
        double spacing;
        size_t species;
    } tables[] = {{"forest", 8, 8}, {"canyon", 18, 4}, {"tundra", 12, 4}};
    for (size_t i = 0; i < ECO_COUNT(tables); i++) {
        const eco_value *table = eco_world_lookup(*state, "trees", tables[i].biome);
        assert_non_null(table);
        assert_true(eco_number(table, "min_spacing") == tables[i].spacing);
        assert_int_equal(eco_count(eco_get(table, "species")), tables[i].species);
    }
}

static void an_unknown_name_gives_the_default_table(void **state) {
    const eco_value *forest = eco_world_lookup(*state, "trees", "forest");
    assert_non_null(forest);
    assert_ptr_equal(eco_world_lookup(*state, "trees", "moon"), forest);
    assert_ptr_equal(eco_world_lookup(*state, "trees", ""), forest);
}

static void without_a_default_there_is_no_table(void **state) {
    assert_non_null(eco_world_lookup(*state, "flowers", "forest"));
    assert_null(eco_world_lookup(*state, "flowers", "tundra"));
    assert_null(eco_world_lookup(*state, "flowers", "moon"));
    assert_null(eco_world_lookup(*state, "no such stage", "forest"));
}

static void a_species_resolves_to_the_id_that_its_trees_carry(void **state) {
    static const char *const names[] = {"bamboo", "birch", "cactus",   "china_pine", "coconut",
                                        "dead",   "fir",   "knotwood", "maple",      "oak",
                                        "palm",   "pine",  "wind_pine"};
    eco_report *report = eco_report_create();
    eco_arena *arena = eco_arena_create();
    const eco_layer *layer = eco_world_layer(*state, "trees", report);
    int species = eco_attribute_find(layer, "species");
    int biome = eco_attribute_find(layer, "biome");
    assert_true(species >= 0 && biome >= 0);
    const eco_labels *ids = &layer->attributes[species].labels;
    assert_int_equal(ids->count, ECO_COUNT(names));
    for (size_t i = 0; i < ECO_COUNT(names); i++) {
        assert_int_equal(eco_label_find(ids, names[i]), i);
    }
    assert_int_equal(eco_label_find(ids, "mapel"), -1);

    const eco_shapes *trees = eco_world_shapes(*state, "trees", (eco_area){0, 0, 1000, 1000}, arena,
                                               &(eco_listener){report});
    assert_no_messages(report);
    assert_true(trees->count > 100);
    for (size_t i = 0; i < trees->count; i++) {
        eco_label id = ((const eco_label *)trees->attributes[species])[i];
        eco_label home = ((const eco_label *)trees->attributes[biome])[i];
        const eco_value *table =
            eco_world_lookup(*state, "trees", layer->attributes[biome].labels.names[home]);
        assert_non_null(eco_get(eco_get(table, "species"), names[id]));
    }
    eco_arena_destroy(arena);
    eco_report_destroy(report);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_biome_gives_its_table),
        cmocka_unit_test(an_unknown_name_gives_the_default_table),
        cmocka_unit_test(without_a_default_there_is_no_table),
        cmocka_unit_test(a_species_resolves_to_the_id_that_its_trees_carry),
    };
    return cmocka_run_group_tests(tests, set_up, tear_down);
}
