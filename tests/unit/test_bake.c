/* Exports to a caller, and the order and shares of a bake's tiles. tests/cli/test_bake.py tries the
 * command. */
#include "engine/bake_route.h"
#include "modding.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

typedef struct inbox {
    size_t count;
    size_t wanted;
    char names[64];
} inbox;

static bool compare_with_folder(void *context, const char *name, const void *bytes, size_t size) {
    inbox *box = context;
    size_t length = strlen(box->names);
    (void)snprintf(box->names + length, sizeof box->names - length, "%s ", name);
    if (strcmp(name, "manifest.json") == 0) {
        assert_non_null(memmem(bytes, size, "\"height.npy\"", strlen("\"height.npy\"")));
    } else {
        static char written[1 << 16];
        FILE *file = fopen(name, "rb");
        assert_non_null(file);
        assert_int_equal(fread(written, 1, sizeof written, file), size);
        assert_int_equal(fclose(file), 0);
        assert_memory_equal(bytes, written, size);
    }
    return ++box->count < box->wanted;
}

static eco_world *open_frontier(workshop *shop) {
    shop->report = eco_report_create();
    eco_options options = eco_options_defaults();
    options.sources.world = "frontier";
    options.threads = 1;
    eco_world *world = eco_world_open(&options, shop->report);
    assert_no_messages(shop->report);
    return world;
}

static void a_caller_gets_the_files_that_a_folder_would(void **state) {
    workshop *shop = *state;
    eco_world *world = open_frontier(shop);
    eco_listener listener = {shop->report};
    eco_export request = {{{0, 0, 100, 100}, 32, 32}, ".", NAMES("png", "npy"), 2};
    assert_true(eco_world_export(world, &request, &listener));

    inbox box = {.wanted = SIZE_MAX};
    request.folder = "unused";
    request.receiver = (eco_receiver){compare_with_folder, &box};
    assert_true(eco_world_export(world, &request, &listener));
    assert_string_equal(box.names, "map.png height.npy biome.npy manifest.json ");
    assert_int_equal(access("unused", F_OK), -1);

    box = (inbox){.wanted = 1};
    assert_false(eco_world_export(world, &request, &listener));
    assert_string_equal(box.names, "map.png ");
    assert_only_message(shop, "cancelled");
    eco_world_close(world);
}

enum { TILE_METRES = 1000, REGION_METRES = 4000 };

/* Sets each tile's shard, from 1, and checks that it had none. */
static size_t *share_out(size_t columns, size_t rows, size_t shards, double region_size) {
    size_t *owners = calloc(columns * rows, sizeof *owners);
    assert_non_null(owners);
    eco_tiling tile = {.columns = columns, .rows = rows};
    for (size_t shard = 0; shard < shards; shard++) {
        eco_bake bake = {.tile_size = TILE_METRES, .shard = shard, .shard_count = shards};
        eco_route route = eco_route_plan(&bake, &tile, region_size);
        size_t count = 0;
        for (size_t step = 0; step < route.step_count; step++) {
            if (eco_route_step(&route, step, &tile)) {
                assert_true(tile.column < columns && tile.row < rows);
                assert_int_equal(owners[tile.row * columns + tile.column], 0);
                owners[tile.row * columns + tile.column] = shard + 1;
                count++;
            }
        }
        assert_int_equal(count, route.tile_count);
        assert_in_range(count, columns * rows / shards, (columns * rows + shards - 1) / shards);
    }
    return owners;
}

static void shards_take_every_tile_once_and_in_equal_numbers(void **state) {
    static const size_t sides[] = {1, 2, 3, 7, 13, 30};
    static const size_t counts[] = {1, 2, 3, 4, 5, 7, 16, 31, 200};
    for (size_t shape = 0; shape < ECO_COUNT(sides) * ECO_COUNT(sides); shape++) {
        size_t columns = sides[shape % ECO_COUNT(sides)];
        size_t rows = sides[shape / ECO_COUNT(sides)];
        for (size_t i = 0; i < 2 * ECO_COUNT(counts); i++) {
            size_t *owners = share_out(columns, rows, counts[i / 2], i % 2 ? REGION_METRES : 0);
            for (size_t tile = 0; tile < columns * rows; tile++) {
                assert_int_not_equal(owners[tile], 0);
            }
            free(owners);
        }
    }
}

/* N squares would have 2 (sqrt(N) - 1) borders as long as the area's side. */
static void the_shards_of_an_endless_world_have_short_borders(void **state) {
    enum { SIDE = 120 };
    for (size_t shards = 2; shards <= 40; shards++) {
        size_t *owners = share_out(SIDE, SIDE, shards, REGION_METRES);
        size_t border = 0;
        for (size_t tile = 0; tile < (size_t)SIDE * SIDE; tile++) {
            border += tile % SIDE > 0 && owners[tile] != owners[tile - 1];
            border += tile >= SIDE && owners[tile] != owners[tile - SIDE];
        }
        free(owners);
        assert_true((double)border <= 1.25 * 2 * (sqrt((double)shards) - 1) * SIDE);
    }
}

/* Counts the misses of a cache of twelve square regions, which lie askew of the strips. */
static void the_walk_seldom_returns_to_a_region(void **state) {
    enum { SIDE = 160, TILES_A_REGION = REGION_METRES / TILE_METRES, KEPT = 12 };
    eco_tiling tile = {.columns = SIDE, .rows = SIDE};
    eco_bake bake = {.tile_size = TILE_METRES, .shard_count = 1};
    eco_route route = eco_route_plan(&bake, &tile, REGION_METRES);
    size_t kept[KEPT] = {0};
    size_t misses = 0;
    for (size_t step = 0; step < route.step_count; step++) {
        assert_true(eco_route_step(&route, step, &tile));
        size_t region =
            1 + (tile.row + 1) / TILES_A_REGION * SIDE + (tile.column + 1) / TILES_A_REGION;
        size_t place = 0;
        while (place + 1 < KEPT && kept[place] != region) {
            place++;
        }
        misses += kept[place] != region;
        memmove(kept + 1, kept, place * sizeof *kept);
        kept[0] = region;
    }
    assert_in_range(misses, 41 * 41, 41 * 41 * 3 / 2);
}

static bool stop_after_three(void *context, const char *work, double done) {
    if (strcmp(work, "3 of 8 tiles") == 0 && done == 0.375) {
        eco_cancel_raise(context);
    }
    return true;
}

static void a_program_can_cancel_a_bake_and_carry_on(void **state) {
    workshop *shop = *state;
    eco_world *world = open_frontier(shop);
    eco_bake bake = {{{{-20, -20, 40, 20}, 4, 4}, "baked", NAMES("npy"), 1}, 10, 0, 1};
    eco_cancel *cancel = eco_cancel_create();
    eco_tally tally;
    assert_false(eco_world_bake(world, &bake, &tally,
                                &(eco_listener){shop->report, stop_after_three, cancel, cancel}));
    eco_cancel_destroy(cancel);
    assert_reported(shop->report, "error: cancelled");
    assert_int_equal(tally.baked, 3);

    eco_listener listener = {shop->report};
    assert_true(eco_bake_inspect("baked", &tally, &listener));
    assert_memory_equal(&tally, (&(eco_tally){.all = 8, .share = 8, .intact = 3}), sizeof tally);
    assert_true(eco_world_bake(world, &bake, &tally, &listener));
    assert_true(tally.intact == 3 && tally.baked == 5);

    bake.shard = 1;
    assert_false(eco_world_bake(world, &bake, &tally, &listener));
    assert_reported(shop->report, "there is no shard 1 of 1");
    eco_world_close(world);
}

static void ask_unheard(eco_world *world, const char *layer, const eco_listener *listener) {
    bool known = eco_world_layer(world, layer, NULL) != NULL;
    eco_arena *arena = eco_arena_create();
    eco_grid grid = {{0, 0, 8, 8}, 1, 1};
    eco_batch batch = eco_batch_points(1, &grid.area.x, &grid.area.z);
    void *values = ECO_TAKE(arena, float, 1);
    eco_chunk_request chunk = eco_chunk_defaults();
    chunk.height = layer;
    eco_bake bake = {{grid, "baked", NAMES("npy"), 1, &layer, 1}, 8, 0, 1};
    eco_tally tally;
    assert_int_equal(eco_world_chunk(world, &chunk, arena, listener) != NULL, known);
    assert_int_equal(eco_world_sample(world, &batch, 1, &layer, &values, listener), known);
    assert_int_equal(eco_world_sample_grid(world, &grid, 1, &layer, &values, listener), known);
    assert_int_equal(eco_world_prefetch(world, grid.area, 1, &layer, NULL) != 0, known);
    assert_int_equal(eco_world_bake(world, &bake, &tally, listener), known);
    assert_int_equal(eco_world_inspect_bake(world, &bake, &tally, listener), known);
    assert_int_equal(eco_bake_inspect(known ? "baked" : "absent", &tally, listener), known);
    bake.request.folder = "exported";
    assert_int_equal(eco_world_export(world, &bake.request, listener), known);
    assert_true(eco_world_regions(world, &batch, &(eco_region_id){0}, listener));
    assert_null(eco_world_shapes(world, layer, grid.area, arena, listener));
    assert_false(eco_world_surface(world, layer, NULL, NULL, listener));
    assert_false(eco_world_explain(world, &(eco_question){0}, listener));
    assert_false(eco_world_locate(world, &(eco_search){layer}, &(eco_sighting){0}, listener));
    eco_arena_destroy(arena);
}

static void every_call_does_without_a_listener_or_a_report(void **state) {
    eco_options options = eco_options_defaults();
    options.sources.world = "frontier";
    assert_true(eco_check(&options, NULL));
    assert_true(eco_verify_stage(&options, "unused", NULL, NULL, NULL));
    eco_world *world = eco_world_open(&options, NULL);
    const eco_listener *listeners[] = {NULL, &(eco_listener){0}};
    for (size_t i = 0; i < ECO_COUNT(listeners); i++) {
        ask_unheard(world, "height", listeners[i]);
        ask_unheard(world, "unknown", listeners[i]);
    }
    options.sources.world = "unknown";
    assert_false(eco_check(&options, NULL));
    assert_null(eco_world_reload(world, &options, NULL));
    assert_false(eco_check_grid(&(eco_grid){0}, NULL));
    eco_world_close(world);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        WORKSHOP_TEST(a_caller_gets_the_files_that_a_folder_would),
        cmocka_unit_test(shards_take_every_tile_once_and_in_equal_numbers),
        cmocka_unit_test(the_shards_of_an_endless_world_have_short_borders),
        cmocka_unit_test(the_walk_seldom_returns_to_a_region),
        WORKSHOP_TEST(every_call_does_without_a_listener_or_a_report),
        WORKSHOP_TEST(a_program_can_cancel_a_bake_and_carry_on)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
