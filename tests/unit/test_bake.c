/* Exports to a caller, and the order and shares of a bake's tiles. tests/cli/test_bake.py tries the
 * command. */
#include "modding.h"

#include <ecotone/ecotone.h>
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
        FILE *file = fopen(name, "rb");
        assert_non_null(file);
        assert_int_equal(fread(written, 1, sizeof written, file), size);
        assert_int_equal(fclose(file), 0);
        assert_memory_equal(bytes, written, size);
    }
    return ++box->count < box->wanted;
}

static void a_caller_gets_the_files_that_a_folder_would(void **state) {
    workshop *shop = *state;
    shop->report = eco_report_create();
    eco_listener listener = {shop->report};
    eco_options options = eco_options_defaults();
    options.sources.world = "frontier";
    eco_world *world = eco_world_open(&options, shop->report);
    assert_no_messages(shop->report);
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

int main(void) {
    const struct CMUnitTest tests[] = {WORKSHOP_TEST(a_caller_gets_the_files_that_a_folder_would)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
