/* cmocka, with the headers that it needs first, assertions about reports, and common set-up. */
#ifndef TESTING_H
#define TESTING_H

#include <ecotone/arena.h>
#include <ecotone/ecotone.h>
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

/* Wrong input, and part of the message that it must bring. */
typedef struct mistake {
    const char *source;
    const char *message;
} mistake;

/* These assert that the world opens, and with no message. */
eco_world *open_world(const eco_options *options);
eco_world *open_frontier(int threads);

/* The folder of the public test data. Skips the test without ECOTONE_TEST_DATA. */
const char *public_data(void);

/* A test whose state is a fresh arena. */
#define ARENA_TEST(test) cmocka_unit_test_setup_teardown(test, open_arena, close_arena)
int open_arena(void **state);
int close_arena(void **state);

#endif
