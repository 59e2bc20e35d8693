/* The embedding API where a caller takes the files itself, or listens to nothing. */
#include "modding.h"

#include <ecotone/baking.h>
#include <stdio.h>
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
        assert_int_equal(read_bytes(name, written, sizeof written), size);
        assert_memory_equal(bytes, written, size);
    }
    return ++box->count < box->wanted;
}

static void a_caller_gets_the_files_that_a_folder_would(void **state) {
    workshop *shop = *state;
    shop->report = eco_report_create();
    eco_world *world = open_frontier(1);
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
        WORKSHOP_TEST(every_call_does_without_a_listener_or_a_report)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
