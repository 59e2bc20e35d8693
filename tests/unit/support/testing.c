#include "testing.h"

#include <stdlib.h>
#include <string.h>

static void print_report(const eco_report *report) {
    for (size_t i = 0; i < eco_report_count(report); i++) {
        print_error("%s\n", eco_report_message(report, i)->line);
    }
}

void assert_no_messages(const eco_report *report) {
    print_report(report);
    assert_int_equal(eco_report_count(report), 0);
}

void assert_reported(const eco_report *report, const char *part) {
    for (size_t i = 0; i < eco_report_count(report); i++) {
        if (strstr(eco_report_message(report, i)->line, part)) {
            return;
        }
    }
    print_report(report);
    fail_msg("no message contains: %s", part);
}

eco_world *open_world(const eco_options *options) {
    eco_report *report = eco_report_create();
    eco_world *world = eco_world_open(options, report);
    assert_no_messages(report);
    assert_non_null(world);
    eco_report_destroy(report);
    return world;
}

eco_world *open_frontier(int threads) {
    eco_options options = eco_options_defaults();
    options.sources.world = "frontier";
    options.threads = threads;
    return open_world(&options);
}

const char *public_data(void) {
    const char *folder = getenv("ECOTONE_TEST_DATA");
    if (!folder) {
        print_message("skipped: ECOTONE_TEST_DATA is unset\n");
        skip();
    }
    return folder;
}

int open_arena(void **state) {
    *state = eco_arena_create();
    return *state == NULL;
}

int close_arena(void **state) {
    eco_arena_destroy(*state);
    return 0;
}
