#include "testing.h"

#include <ecotone/arena.h>
#include <ecotone/hash.h>
#include <ecotone/parallel.h>
#include <ecotone/sort.h>
#include <ecotone/space.h>
#include <stdatomic.h>
#include <string.h>

static void an_arena_reuses_what_is_rewound(void **state) {
    eco_arena *arena = eco_arena_create();
    char *kept = eco_arena_format(arena, "%s %d", "kept", 7);
    eco_mark mark = eco_arena_mark(arena);
    size_t size = 0;
    for (int round = 0; round < 3; round++) {
        for (size_t bytes = 64; bytes < 9000000; bytes *= 7) {
            char *memory = ECO_TAKE(arena, char, bytes);
            assert_int_equal((uintptr_t)memory % 64, 0);
            memset(memory, 1, bytes);
        }
        size = round == 0 ? eco_arena_size(arena) : size;
        assert_int_equal(eco_arena_size(arena), size);
        eco_arena_rewind(arena, mark);
    }
    eco_arena_trim(arena, 0);
    assert_true(eco_arena_size(arena) <= 8192);
    assert_string_equal(kept, "kept 7");
    assert_false(eco_arena_failed(arena));
    assert_null(eco_arena_take(arena, SIZE_MAX / 2, 4));
    assert_true(eco_arena_failed(arena));
    eco_arena_destroy(arena);
}

static void a_report_formats_and_drops_repeats(void **state) {
    eco_report *report = eco_report_create();
    eco_error(report, (eco_place){"a.yaml", 3, 5}, "bad \"%s\"", "one\ntwo\033");
    eco_error(report, (eco_place){"a.yaml", 3, 5}, "bad \"%s\"", "one\ntwo\033");
    eco_report_add(report, ECO_WARNING, (eco_place){"b.lua", 9, 0}, "odd");
    assert_int_equal(eco_report_count(report), 2);
    assert_int_equal(eco_report_errors(report), 2);
    assert_string_equal(eco_report_message(report, 0)->line, "a.yaml:3:5: error: bad \"one two \"");
    assert_string_equal(eco_report_message(report, 1)->line, "b.lua:9: warning: odd");
    assert_string_equal(eco_report_message(report, 1)->text, "odd");
    for (int i = 0; i < 500; i++) {
        eco_error(report, ECO_NOWHERE, "%d", i);
    }
    assert_int_equal(eco_report_count(report), 201);
    assert_string_equal(eco_report_message(report, 200)->line,
                        "note: further messages are left out");
    eco_report_destroy(report);
}

static const char *guess_for(const char *typed) {
    static const char *const known[] = {"min_spacing", "max_slope", "height", "weight", "oak"};
    eco_guess guess = {.typed = typed};
    for (size_t i = 0; i < ECO_COUNT(known); i++) {
        eco_guess_offer(&guess, known[i]);
    }
    return guess.best;
}

static void guesses_are_close_or_absent(void **state) {
    assert_string_equal(guess_for("minSpacing"), "min_spacing");
    assert_string_equal(guess_for("hieght"), "height");
    assert_string_equal(guess_for("oka"), "oak");
    assert_null(guess_for("density"));
}

enum { OUTER = 37, INNER = 53 };

typedef struct nest {
    const eco_parallel *parallel;
    atomic_int runs[OUTER][INNER];
} nest;

static void run_inner(void *context, size_t index) {
    ((atomic_int *)context)[index]++;
}

static void run_outer(void *context, size_t index) {
    nest *all = context;
    eco_parallel_for(all->parallel, INNER, run_inner, all->runs[index]);
}

static void nested_loops_run_each_step_once(void **state) {
    for (int threads = 1; threads <= 7; threads += 3) {
        eco_pool *pool = eco_pool_create(threads);
        nest all = {eco_pool_parallel(pool)};
        eco_parallel_for(all.parallel, OUTER, run_outer, &all);
        for (size_t i = 0; i < (size_t)OUTER * INNER; i++) {
            assert_int_equal(all.runs[i / INNER][i % INNER], 1);
        }
        eco_pool_destroy(pool);
    }
}

static void ordering_is_stable(void **state) {
    enum { COUNT = 5000 };
    float keys[COUNT];
    for (size_t i = 0; i < COUNT; i++) {
        keys[i] = (float)((int)(eco_hash(1, i) % 401) - 200) * (i % 2 ? 0.37F : -1e20F);
    }
    eco_arena *arena = eco_arena_create();
    const uint32_t *order = eco_order_by(keys, COUNT, arena);
    for (size_t i = 1; i < COUNT; i++) {
        float before = keys[order[i - 1]];
        assert_true(before < keys[order[i]] ||
                    (before == keys[order[i]] && order[i - 1] < order[i]));
    }
    eco_arena_destroy(arena);
}

static void a_part_of_a_grid_has_the_same_centres(void **state) {
    eco_grid whole = {{1e9, -1000, 1000, 1000}, 300, 300};
    eco_grid part = {{1e9 + 500, -500, 500, 500}, 150, 150};
    for (int64_t i = -1; i <= 150; i++) {
        assert_true(eco_grid_x(&whole, 150 + i) == eco_grid_x(&part, i));
        assert_true(eco_grid_z(&whole, 150 + i) == eco_grid_z(&part, i));
    }
    assert_true(eco_grid_z(&whole, 1) == -995);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_arena_reuses_what_is_rewound),
        cmocka_unit_test(a_report_formats_and_drops_repeats),
        cmocka_unit_test(guesses_are_close_or_absent),
        cmocka_unit_test(nested_loops_run_each_step_once),
        cmocka_unit_test(ordering_is_stable),
        cmocka_unit_test(a_part_of_a_grid_has_the_same_centres),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
