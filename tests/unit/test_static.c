/* The static library, with a plugin of the program's own linked in. */
#include "modding.h"

#include <ecotone/ecotone.h>

/* fixtures/edition.c, compiled with this as its ECO_PLUGIN_SYMBOL. */
extern const eco_plugin game_plugin;

static void a_linked_plugin_runs_and_survives_a_reload(void **state) {
    write_text("mod/data/farm.yaml",
               "worlds: {farm: {area: [0, 0, 1, 1], stages: [\n"
               "  {use: formula, out: height, with: {lua: x}}, {use: soil}]}}\n");
    eco_listener listener = {eco_report_create()};
    eco_options options = eco_options_defaults();
    options.sources =
        (eco_sources){NAMES("mod"), 1, .world = "farm",
                      .linked = (const eco_plugin *[]){&game_plugin}, .linked_count = 1};
    eco_world *first = eco_world_open(&options, listener.report);
    assert_no_messages(listener.report);
    eco_world *world = eco_world_reload(first, NULL, listener.report);
    eco_world_close(first);
    float height = 0;
    assert_true(eco_world_sample_grid(world, &(eco_grid){{2, 0, 2, 2}, 1, 1}, 1, NAMES("height"),
                                      (void *[]){&height}, &listener));
    assert_true(height == 300);

    options.sources.plugins = NAMES("mod");
    options.sources.plugin_count = 1;
    assert_null(eco_world_reload(world, &options, listener.report));
    assert_reported(listener.report, "mod: error: the static library loads no plugin");
    eco_world_close(world);
    eco_report_destroy(listener.report);
}

int main(void) {
    const struct CMUnitTest tests[] = {WORKSHOP_TEST(a_linked_plugin_runs_and_survives_a_reload)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
