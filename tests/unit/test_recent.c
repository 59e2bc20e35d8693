/* The values that are kept for an editor: they spare work, and are never the wrong ones. */
#include "modding.h"

#include <ecotone/ecotone.h>
#include <ecotone/plugin.h>
#include <stdatomic.h>
#include <stdio.h>
#include <time.h>

enum { SIDE = 32, CELLS = SIDE * SIDE };

static atomic_int runs;

/* Slow enough to be worth keeping. */
static bool run_slowly(eco_call *call, const void *state) {
    (void)state;
    runs++;
    nanosleep(&(struct timespec){.tv_nsec = 100000}, NULL);
    for (size_t i = 0; i < call->batch.count; i++) {
        ((float *)call->out[0])[i] = (float)call->batch.x[i];
        ((float *)call->out[1])[i] = (float)call->batch.z[i];
    }
    return true;
}

static const eco_stage slow_stage = {
    .name = "slow",
    .help = "The position",
    .kind = ECO_STAGE_FIELD,
    .outputs = ECO_PORTS({"east", ECO_FIELD, "m"}, {"south", ECO_FIELD, "m"}),
    .run = run_slowly};

/* These read `mask` in each way that there is, 100 m to the east where the way allows. */
static const double AWAY = 100;

static const float *read_mask(eco_call *call, int way) {
    const eco_batch *own = &call->batch;
    double x[SIDE];
    int64_t lines[2][SIDE];
    for (int i = 0; i < SIDE; i++) {
        x[i] = own->column_x[i] + AWAY;
        lines[0][i] = (int64_t)x[i];
        lines[1][i] = i;
    }
    eco_batch cross = eco_batch_grid(SIDE, x, SIDE, own->row_z);
    eco_grid pixels = {{x[0] - 0.5, 0, SIDE, SIDE}, SIDE, SIDE};
    const void *values = NULL;
    switch (way) {
    case 0:
        return eco_call_input(call, 0);
    case 1:
        return eco_call_sample_beside(call, own, 0, AWAY, 0);
    case 2:
        return eco_call_sample_one(call, &cross, 0);
    case 3:
        return eco_call_sample_grid(call, &pixels, 1, (int[]){0}, &values) ? values : NULL;
    default:
        return eco_call_lattice(call, 0, &(eco_lattice){1, 1, SIDE, lines[0], SIDE, lines[1]});
    }
}

static bool run_reader(eco_call *call, const void *state) {
    (void)state;
    runs++;
    nanosleep(&(struct timespec){.tv_nsec = 100000}, NULL);
    const float *mask = read_mask(call, (int)eco_number(call->with, "way"));
    for (size_t i = 0; mask && i < call->batch.count; i++) {
        ((float *)call->out[0])[i] = mask[i];
    }
    return mask != NULL;
}

static const eco_stage reader_stage = {
    .name = "reader",
    .help = "The mask",
    .kind = ECO_STAGE_FIELD,
    .inputs = ECO_PORTS({"mask", ECO_FIELD, "Any", ECO_ON_DEMAND}),
    .outputs = ECO_PORTS({"height", ECO_FIELD, "m"}),
    .params = ECO_PARAMS({"way", ECO_INTEGER, "Of reading it", "0", "[0, 4]"}),
    .run = run_reader};
static const eco_plugin slow_plugin = {ECO_ABI_VERSION, sizeof(eco_plugin), "slow",
                                       ECO_STAGES(&slow_stage, &reader_stage)};

/* The world replaces `old`. */
static eco_world *open_text(workshop *shop, eco_world *old, const char *text, size_t recent_bytes) {
    write_text("m/data/a.yaml", text);
    eco_report_destroy(shop->report);
    shop->report = eco_report_create();
    const eco_plugin *linked = &slow_plugin;
    eco_options options = eco_options_defaults();
    options.sources = (eco_sources){NAMES("m"), 1, .world = "plane", .linked = &linked, 1};
    options.recent_bytes = recent_bytes;
    eco_world *world =
        old ? eco_world_reload(old, NULL, shop->report) : eco_world_open(&options, shop->report);
    assert_no_messages(shop->report);
    eco_world_close(old);
    return world;
}

/* A world whose height is `east` plus `factor` times `south`. */
static eco_world *reopen(workshop *shop, eco_world *old, int factor, size_t recent_bytes) {
    char text[200];
    snprintf(text, sizeof text,
             "worlds: {plane: {area: [0, 0, 9, 9], stages: [{use: slow},\n"
             "  {use: formula, out: height, with: {lua: east + %d * south}}]}}\n",
             factor);
    return open_text(shop, old, text, recent_bytes);
}

/* Checks the heights of one tile, and returns how often the slow stage ran for them. */
static int sample_tile(const workshop *shop, eco_world *world, int tile, int factor) {
    float heights[CELLS];
    eco_grid grid = {{tile * SIDE, 0, SIDE, SIDE}, SIDE, SIDE};
    runs = 0;
    assert_true(eco_world_sample_grid(world, &grid, 1, NAMES("height"), (void *[]){heights},
                                      &(eco_listener){shop->report}));
    for (int row = 0; row < SIDE; row++) {
        for (int column = 0; column < SIDE; column++) {
            assert_true(heights[row * SIDE + column] ==
                        tile * SIDE + column + 0.5 + factor * (row + 0.5));
        }
    }
    return runs;
}

static void an_edit_reruns_nothing_above_it(void **state) {
    eco_world *world = reopen(*state, NULL, 1, 1 << 20);
    assert_int_equal(sample_tile(*state, world, 0, 1), 1);
    world = reopen(*state, world, 2, 0);
    assert_int_equal(sample_tile(*state, world, 0, 2), 0);
    assert_int_equal(sample_tile(*state, world, 1, 2), 1);
    eco_world_close(world);
}

static void the_oldest_values_give_way(void **state) {
    /* No room at all; room for one tile's; and for several, but not a whole number. */
    static const size_t sizes[] = {1, 2 * CELLS * sizeof(float), 100000};
    for (size_t i = 0; i < ECO_COUNT(sizes); i++) {
        eco_world *world = reopen(*state, NULL, 3, sizes[i]);
        for (int step = 0; step < 120; step++) {
            assert_int_equal(sample_tile(*state, world, step % 40, 3), 1);
            sample_tile(*state, world, step % 40, 3);
        }
        eco_world_close(world);
    }
}

static void values_that_are_read_again_stay(void **state) {
    eco_world *world = reopen(*state, NULL, 1, 200000);
    sample_tile(*state, world, 0, 1);
    for (int tile = 1; tile < 100; tile++) {
        sample_tile(*state, world, tile, 1);
        assert_int_equal(sample_tile(*state, world, 0, 1), 0);
    }
    eco_world_close(world);
}

/* Edits `mask` to be 1 east of `edge`. Checks the last height of the first tile, and returns how
 * often the reader ran for it. */
static int move_edge(workshop *shop, eco_world **world, int way, int edge, float height) {
    char text[300];
    snprintf(text, sizeof text,
             "worlds: {plane: {area: [0, 0, 9, 9], stages: [\n"
             "  {use: formula, out: mask, with: {lua: x > %d and 1 or 0}},\n"
             "  {use: reader, with: {way: %d}}]}}\n",
             edge, way);
    *world = open_text(shop, *world, text, 1 << 20);
    float heights[CELLS];
    eco_grid grid = {{0, 0, SIDE, SIDE}, SIDE, SIDE};
    runs = 0;
    assert_true(eco_world_sample_grid(*world, &grid, 1, NAMES("height"), (void *[]){heights},
                                      &(eco_listener){shop->report}));
    assert_true(heights[CELLS - 1] == height);
    return runs;
}

static void a_step_runs_again_only_if_what_it_read_has_changed(void **state) {
    eco_world *world = NULL;
    for (int way = 0; way <= 4; way++) {
        int last = (way > 0 ? (int)AWAY : 0) + SIDE - 1;
        assert_int_equal(move_edge(*state, &world, way, 500, 0), 1);
        assert_int_equal(move_edge(*state, &world, way, last + 1, 0), 0);
        assert_int_equal(move_edge(*state, &world, way, last - 1, 1), 1);
    }
    eco_world_close(world);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        WORKSHOP_TEST(an_edit_reruns_nothing_above_it), WORKSHOP_TEST(the_oldest_values_give_way),
        WORKSHOP_TEST(values_that_are_read_again_stay),
        WORKSHOP_TEST(a_step_runs_again_only_if_what_it_read_has_changed)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
