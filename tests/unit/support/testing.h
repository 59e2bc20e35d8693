/* cmocka, with the headers that it needs first, and assertions about reports. */
#ifndef TESTING_H
#define TESTING_H

#include <ecotone/arena.h>
#include <ecotone/report.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

/* Fails, printing the messages, unless there are none. */
void assert_no_messages(const eco_report *report);
/* Fails, printing the messages, unless the whole line of one of them contains `part`. */
void assert_reported(const eco_report *report, const char *part);

/* A test whose state is a fresh arena. */
#define ARENA_TEST(test) cmocka_unit_test_setup_teardown(test, open_arena, close_arena)
int open_arena(void **state);
int close_arena(void **state);

#endif
