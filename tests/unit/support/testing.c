#include "testing.h"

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

int open_arena(void **state) {
    *state = eco_arena_create();
    return *state == NULL;
}

int close_arena(void **state) {
    eco_arena_destroy(*state);
    return 0;
}
