/* The engine through the embedding API, on the shipped continent with few sites. */
#include "streaming.h"

#include "engine/request.h"

#include <ecotone/hash.h>
#include <stdlib.h>
#include <string.h>

enum { SIDE = 96, PIXELS = SIDE * SIDE };

static const eco_grid GRID = {{5000, 5000, 6000, 6000}, SIDE, SIDE};
static const char *const LAYERS[] = {"height", "color"};

typedef struct picture {
    float height[PIXELS];
    eco_color color[PIXELS];
} picture;

/* What a request was told, and when to cancel it. */
typedef struct witness {
    int erosions; /* times that the stage began */
    const char *cancel_at;
} witness;

static bool watch(void *context, const char *work, double done) {
    witness *seen = context;
    seen->erosions += strcmp(work, "erosion") == 0 && done == 0;
    return !seen->cancel_at || strcmp(work, seen->cancel_at) != 0;
}

static eco_world *open_continent(int threads, size_t memory_bytes, const char *setting) {
    const char *settings[] = {"worlds.continent.sites.grid=128", setting};
    eco_options options = eco_options_defaults();
    options.sources =
        (eco_sources){.settings = settings, .setting_count = setting ? 2 : 1, .world = "continent"};
    options.threads = threads;
    options.memory_bytes = memory_bytes;
    return open_world(&options);
}

static bool take_picture(eco_world *world, picture *taken, witness *seen, eco_report *report) {
    void *values[] = {taken->height, taken->color};
    eco_listener listener = {report, seen ? watch : NULL, seen};
    return eco_world_sample_grid(world, &GRID, 2, LAYERS, values, &listener);
}

static picture *reference;

static int take_reference(void **state) {
    eco_report *report = eco_report_create();
    eco_world *world = open_continent(1, SIZE_MAX, NULL);
    reference = malloc(sizeof *reference);
    bool taken = take_picture(world, reference, NULL, report);
    eco_world_close(world);
    eco_report_destroy(report);
    return taken ? 0 : -1;
}

static int drop_reference(void **state) {
    free(reference);
    return 0;
}

static void a_region_is_simulated_once_unless_the_cache_is_starved(void **state) {
    for (int starved = 0; starved < 2; starved++) {
        eco_report *report = eco_report_create();
        eco_world *world = open_continent(3, starved ? 0 : SIZE_MAX, NULL);
        picture *taken = malloc(sizeof *taken);
        for (int request = 0; request < 2; request++) {
            witness seen = {0};
            assert_true(take_picture(world, taken, &seen, report));
            assert_memory_equal(taken, reference, sizeof *taken);
            assert_int_equal(seen.erosions > 0, request == 0 || starved);
        }
        free(taken);
        eco_world_close(world);
        eco_report_destroy(report);
    }
}

static void only_what_is_asked_for_is_run(void **state) {
    eco_report *report = eco_report_create();
    eco_world *world = open_continent(1, SIZE_MAX, NULL);
    witness seen = {0};
    eco_listener listener = {report, watch, &seen};
    double x = 8000;
    float height = 0;
    eco_batch batch = eco_batch_points(1, &x, &x);
    const char *early = "height@shape";
    assert_true(eco_world_sample(world, &batch, 1, &early, (void *[]){&height}, &listener));
    assert_int_equal(seen.erosions, 0);
    assert_true(height > 0);
    eco_world_close(world);
    eco_report_destroy(report);
}

static void scattered_positions_give_the_grids_bits(void **state) {
    static double x[PIXELS];
    static double z[PIXELS];
    static picture taken;
    size_t cells[PIXELS];
    for (size_t i = 0; i < PIXELS; i++) {
        cells[i] = eco_hash(5, i) % PIXELS;
        x[i] = eco_grid_x(&GRID, (int64_t)(cells[i] % SIDE));
        z[i] = eco_grid_z(&GRID, (int64_t)(cells[i] / SIDE));
    }
    eco_listener listener = {eco_report_create()};
    eco_world *world = open_continent(2, SIZE_MAX, NULL);
    for (size_t count = 1; count <= PIXELS; count *= SIDE) {
        eco_batch batch = eco_batch_points(count, x, z);
        void *values[] = {taken.height, taken.color};
        assert_true(eco_world_sample(world, &batch, 2, LAYERS, values, &listener));
        for (size_t i = 0; i < count; i++) {
            assert_memory_equal(&taken.height[i], &reference->height[cells[i]], sizeof(float));
            assert_memory_equal(&taken.color[i], &reference->color[cells[i]], sizeof(eco_color));
        }
    }
    eco_world_close(world);
    eco_report_destroy(listener.report);
}

typedef struct caller {
    eco_world *world;
    witness seen;
    eco_report *report;
    picture taken;
    bool succeeded;
} caller;

static void call_world(void *callers, size_t index) {
    caller *self = (caller *)callers + index;
    self->succeeded = take_picture(self->world, &self->taken, &self->seen, self->report);
}

/* Half of them cancel whatever region they come to simulate, on which the others are waiting. */
static void callers_at_once_survive_each_others_cancelling(void **state) {
    enum { CALLERS = 6 };
    caller *callers = calloc(CALLERS, sizeof *callers);
    eco_world *world = open_continent(3, 0, NULL);
    for (int i = 0; i < CALLERS; i++) {
        callers[i].world = world;
        callers[i].seen.cancel_at = i % 2 ? NULL : i == 0 ? "layers" : "erosion";
        callers[i].report = eco_report_create();
    }
    run_together(CALLERS, call_world, callers);
    assert_false(callers[0].succeeded);
    for (int i = 0; i < CALLERS; i++) {
        if (i % 2 || callers[i].succeeded) {
            assert_no_messages(callers[i].report);
            assert_memory_equal(&callers[i].taken, reference, sizeof(picture));
        } else {
            assert_reported(callers[i].report, "error: cancelled");
        }
        eco_report_destroy(callers[i].report);
    }
    eco_world_close(world);
    free(callers);
}

static bool has_same_key(const eco_world *a, const eco_world *b, const char *layer) {
    return eco_digest_equal(eco_plan_find(&a->plan, layer)->node->digest,
                            eco_plan_find(&b->plan, layer)->node->digest);
}

static void an_edit_changes_the_keys_of_what_reads_it(void **state) {
    static const char *const layers[] = {"height@erosion", "rivers", "biome", "color", "trees"};
    static const struct {
        const char *setting;
        const char *same; /* for each of the layers */
    } edits[] = {{"trees.taiga.density=99", "yyyyn"},
                 {"trees.canyon.density=9", "yyyyy"},
                 {"biomes.taiga.color=#123456", "yyyny"},
                 {"biomes.beach.priority=1", "yynnn"},
                 {"rivers.width=3", "ynnnn"},
                 {"erosion.base_level=-3", "nnnnn"}};
    eco_world *before = open_continent(1, 0, NULL);
    for (size_t i = 0; i < ECO_COUNT(edits); i++) {
        eco_world *after = open_continent(1, 0, edits[i].setting);
        char same[ECO_COUNT(layers) + 1] = {0};
        for (size_t k = 0; k < ECO_COUNT(layers); k++) {
            same[k] = has_same_key(before, after, layers[k]) ? 'y' : 'n';
        }
        assert_string_equal(same, edits[i].same);
        eco_world_close(after);
    }
    eco_world_close(before);
}

static void wrong_requests_are_refused(void **state) {
    eco_world *world = open_continent(1, 0, NULL);
    eco_listener listener = {eco_report_create()};
    double near = 10;
    double far = 2e10;
    float room = 0;
    const struct {
        const char *layer;
        const double *x;
        const char *message;
    } requests[] = {{"hieght", &near, "\"hieght\" (did you mean \"height\"?)"},
                    {"height@erosoin", &near, "no stage \"erosoin\" (did you mean \"erosion\"?)"},
                    {"trees", &near, "has no value at a position"},
                    {"map", &near, "draws on pixels"},
                    {"height", &far, "within 1e+10 m of the origin"}};
    for (size_t i = 0; i < ECO_COUNT(requests); i++) {
        eco_batch batch = eco_batch_points(1, requests[i].x, &near);
        assert_false(
            eco_world_sample(world, &batch, 1, &requests[i].layer, (void *[]){&room}, &listener));
        assert_reported(listener.report, requests[i].message);
    }
    eco_arena *arena = eco_arena_create();
    assert_null(eco_world_shapes(world, "trees", (eco_area){0, 0, 1e9, 1e9}, arena, &listener));
    assert_reported(listener.report, "can be found for at most");
    eco_arena_destroy(arena);
    eco_report_destroy(listener.report);
    eco_world_close(world);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_region_is_simulated_once_unless_the_cache_is_starved),
        cmocka_unit_test(only_what_is_asked_for_is_run),
        cmocka_unit_test(scattered_positions_give_the_grids_bits),
        cmocka_unit_test(callers_at_once_survive_each_others_cancelling),
        cmocka_unit_test(an_edit_changes_the_keys_of_what_reads_it),
        cmocka_unit_test(wrong_requests_are_refused),
    };
    return cmocka_run_group_tests(tests, take_reference, drop_reference);
}
