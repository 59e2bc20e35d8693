/* The order and shares of a bake's tiles, and cancelling. tests/cli/test_bake.py tries the
 * command. */
#include "engine/bake_route.h"
#include "modding.h"

#include <stdlib.h>
#include <string.h>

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
    shop->report = eco_report_create();
    eco_world *world = open_frontier(1);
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

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(shards_take_every_tile_once_and_in_equal_numbers),
        cmocka_unit_test(the_shards_of_an_endless_world_have_short_borders),
        cmocka_unit_test(the_walk_seldom_returns_to_a_region),
        WORKSHOP_TEST(a_program_can_cancel_a_bake_and_carry_on)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
