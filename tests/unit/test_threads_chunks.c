/* A game's threads at work on one world: order, memory, cancelling and prefetching. */
#include "streaming.h"

#include "engine/request.h"

#include <sched.h>
#include <stdatomic.h>
#include <string.h>
#include <time.h>

enum { CHUNKS = 8, PLAYERS = 8 };

/* ThreadSanitizer is slow, and has nothing to find on one thread. */
#ifdef __SANITIZE_THREAD__
enum { FEWEST_PLAYERS = PLAYERS };
#else
enum { FEWEST_PLAYERS = 1 };
#endif

static const char *const LAYERS[] = {"color", "trees", "rivers"};

static eco_chunk_request chunks[CHUNKS];
static eco_digest expected[CHUNKS];

static int take_reference(void **state) {
    eco_world *world = open_small_world(1, SIZE_MAX);
    eco_listener listener = {eco_report_create()};
    eco_chunk_request border = find_border(world);
    for (int i = 0; i < CHUNKS; i++) {
        chunks[i] = rich_chunk(border.column + i % 4 - 1, border.row + i / 4, 1);
        chunks[i].neighbours[0][1] = i % 3;
        expected[i] = digest_chunk(world, &chunks[i], &listener);
    }
    assert_no_messages(listener.report);
    eco_report_destroy(listener.report);
    eco_world_close(world);
    return 0;
}

static bool is_right(eco_world *world, size_t index, const eco_listener *listener) {
    return eco_digest_equal(digest_chunk(world, &chunks[index], listener), expected[index]);
}

typedef struct sweep {
    eco_world *world;
    const size_t *order;
    eco_report *report;
    atomic_size_t next;
    atomic_size_t right;
} sweep;

static void take_chunks(void *context, size_t player) {
    sweep *self = context;
    for (size_t i = self->next++; i < CHUNKS; i = self->next++) {
        self->right += is_right(self->world, self->order[i], &(eco_listener){self->report});
    }
}

/* Of the last `count` chunks of the order. */
static void assert_sweep(eco_world *world, const size_t *order, size_t players, size_t count) {
    sweep self = {world, order, eco_report_create(), CHUNKS - count};
    run_together(players, take_chunks, &self);
    assert_no_messages(self.report);
    assert_int_equal(self.right, count);
    eco_report_destroy(self.report);
}

static const size_t ORDERS[3][CHUNKS] = {
    {0, 1, 2, 3, 4, 5, 6, 7}, {7, 6, 5, 4, 3, 2, 1, 0}, {5, 0, 3, 6, 1, 7, 2, 4}};

static void neither_order_nor_threads_nor_the_cache_changes_a_byte(void **state) {
    for (size_t order = 0; order < ECO_COUNT(ORDERS); order++) {
        for (size_t players = FEWEST_PLAYERS; players <= PLAYERS; players *= PLAYERS) {
            eco_world *roomy = open_small_world((int)players, SIZE_MAX);
            assert_sweep(roomy, ORDERS[order], players, CHUNKS);
            assert_sweep(roomy, ORDERS[order], players, CHUNKS);
            eco_world_close(roomy);
            eco_world *starved = open_small_world((int)players, 0);
            /* On one thread, each chunk then simulates its regions anew. */
            assert_sweep(starved, ORDERS[order], players, players > 1 ? CHUNKS : 3);
            assert_int_equal(eco_world_memory(starved).used, 0);
            eco_world_close(starved);
        }
    }
}

/* Counts the starts of one stage, and can hold a request there. */
typedef struct gate {
    atomic_int arrivals;
    atomic_bool shut;
} gate;

static bool pass_gate(void *context, const char *work, double done) {
    gate *self = context;
    if (strcmp(work, "erosion") == 0 && done == 0) {
        self->arrivals++;
        while (self->shut) {
            sched_yield();
        }
    }
    return true;
}

static int count_erosions(eco_world *world, size_t index) {
    gate open = {0};
    eco_listener listener = {eco_report_create(), pass_gate, &open};
    assert_true(is_right(world, index, &listener));
    eco_report_destroy(listener.report);
    return open.arrivals;
}

typedef struct standoff {
    eco_world *world;
    gate gate;
    eco_listener maker;  /* begins a region, and is held at the gate */
    eco_listener waiter; /* needs that region */
    eco_cancel *victim;
    atomic_bool waiter_returned;
    bool maker_right;
    bool waiter_right;
} standoff;

static void take_part(void *context, size_t part) {
    standoff *self = context;
    if (part == 0) {
        self->maker_right = is_right(self->world, 0, &self->maker);
        return;
    }
    while (self->gate.arrivals == 0) {
        sched_yield();
    }
    if (part == 1) {
        self->waiter_right = is_right(self->world, 0, &self->waiter);
        self->waiter_returned = true;
        return;
    }
    nanosleep(&(struct timespec){.tv_nsec = 5000000}, NULL);
    eco_cancel_raise(self->victim);
    while (self->victim == self->waiter.cancel && !self->waiter_returned) {
        sched_yield();
    }
    self->gate.shut = false;
}

static void either_of_two_requests_for_a_region_can_be_cancelled_alone(void **state) {
    for (int cancel_maker = 0; cancel_maker < 2; cancel_maker++) {
        standoff self = {open_small_world(1, SIZE_MAX),
                         {.shut = true},
                         {eco_report_create(), pass_gate, &self.gate, eco_cancel_create()},
                         {eco_report_create(), .cancel = eco_cancel_create()}};
        const eco_listener *victim = cancel_maker ? &self.maker : &self.waiter;
        self.victim = victim->cancel;
        run_together(3, take_part, &self);
        assert_int_equal(self.maker_right, !cancel_maker);
        assert_int_equal(self.waiter_right, cancel_maker);
        assert_reported(victim->report, "error: cancelled");
        assert_int_equal(eco_report_count(victim->report), 1);
        assert_true(eco_cancel_raised(self.victim));
        assert_false(is_right(self.world, 0, victim));
        assert_int_equal(count_erosions(self.world, 0), 0);
        eco_world_close(self.world);
        eco_cancel_destroy(self.maker.cancel);
        eco_cancel_destroy(self.waiter.cancel);
        eco_report_destroy(self.maker.report);
        eco_report_destroy(self.waiter.report);
    }
}

static eco_area area_of(size_t index) {
    return (eco_area){(double)chunks[index].column * 128, (double)chunks[index].row * 128, 128,
                      128};
}

static void what_is_prefetched_or_survives_a_reload_is_not_simulated_again(void **state) {
    eco_world *world = open_small_world(1, SIZE_MAX);
    eco_report *report = eco_report_create();
    assert_int_equal(eco_world_prefetch(world, area_of(0), 1, (const char *[]){"tres"}, report), 0);
    assert_reported(report, "did you mean \"trees\"");
    assert_int_equal(eco_world_prefetch(world, (eco_area){0, 0, 1e6, 1}, 3, LAYERS, report), 0);
    assert_reported(report, "at most 65536 m a side");
    assert_int_equal(eco_world_memory(world).used, 0);

    assert_true(eco_world_prefetch(world, area_of(0), 3, LAYERS, report));
    await_prefetches(world);
    assert_int_equal(count_erosions(world, 0), 0);

    eco_world *again = eco_world_reload(world, NULL, report);
    eco_world_close(world);
    assert_int_equal(count_erosions(again, 0), 0);
    eco_world_close(again);
    eco_report_destroy(report);
}

static void prefetches_can_be_cancelled_and_end_with_their_world(void **state) {
    eco_world *world = open_small_world(3, SIZE_MAX);
    eco_report *report = eco_report_create();
    eco_area vast = {area_of(0).x, area_of(0).z, 65536, 65536};
    eco_ticket tickets[3];
    for (size_t i = 0; i < ECO_COUNT(tickets); i++) {
        tickets[i] = eco_world_prefetch(world, vast, 3, LAYERS, report);
    }
    assert_sweep(world, ORDERS[2], 2, 2);
    eco_world_cancel_prefetch(world, tickets[1]);
    assert_true(eco_world_prefetching(world, tickets[0]));
    assert_false(eco_world_prefetching(world, tickets[1]));
    eco_world_cancel_prefetch(world, tickets[0]);
    while (eco_world_prefetching(world, tickets[0])) {
        sched_yield();
    }
    assert_true(eco_world_prefetching(world, tickets[2]));
    eco_world_close(world);
    assert_no_messages(report);
    eco_report_destroy(report);
}

static void results_and_scratch_stay_within_the_budget(void **state) {
    if (FEWEST_PLAYERS > 1) {
        skip();
    }
    /* Barely enough not to be raised. */
    size_t budget = 16 << 20;
    eco_world *world = open_small_world(1, budget);
    eco_listener listener = {eco_report_create()};
    eco_chunk_request chunk = chunks[0];
    size_t drops = 0;
    for (size_t i = 0; drops < 4; i++) {
        assert_true(i < 4000);
        eco_memory before = eco_world_memory(world);
        chunk.column = chunks[0].column - (int64_t)(i % 64);
        chunk.row = chunks[0].row - (int64_t)(i / 64);
        digest_chunk(world, &chunk, &listener);
        drops += eco_world_memory(world).idle < before.idle;
    }
    assert_no_messages(listener.report);
    eco_memory memory = eco_world_memory(world);
    assert_int_equal(memory.budget, budget);
    assert_in_range(memory.peak, memory.used, budget);
    assert_in_range(memory.idle, 1, memory.used);
    eco_world_close(world);
    eco_report_destroy(listener.report);
}

static void a_budget_that_is_too_small_still_keeps_the_regions_in_use(void **state) {
    eco_world *model = open_small_world(1, SIZE_MAX);
    eco_options options = model->options;
    options.memory_bytes = 1;
    eco_report *report = eco_report_create();
    eco_world *world = eco_world_open(&options, report);
    assert_reported(report, "warning: the memory budget is too small");
    assert_true(count_erosions(world, 1) > 1);
    assert_int_equal(count_erosions(world, 1), 0);
    eco_world_close(world);

    const char *setting = "worlds.continent.sites.grid=48";
    options.sources = (eco_sources){.settings = &setting, .setting_count = 1, .world = "continent"};
    world = eco_world_open(&options, report);
    gate open = {0};
    eco_arena *arena = eco_arena_create();
    eco_chunk_request chunk = eco_chunk_defaults();
    for (; chunk.column < 2; chunk.column++) {
        assert_true(
            eco_world_chunk(world, &chunk, arena, &(eco_listener){report, pass_gate, &open}));
        assert_int_equal(open.arrivals, 1);
    }
    assert_int_equal(eco_report_count(report), 1);
    eco_arena_destroy(arena);
    eco_report_destroy(report);
    eco_world_close(world);
    eco_world_close(model);
}

/* Three loops of two steps. Each one's caller stays in its first step, so the only helper takes all
 * the second ones, and the first loop holds it until the other two are on offer. */
enum { HOLDER, FOREGROUND, BACKGROUND, LOOPS };

typedef struct contest {
    eco_world *world;
    atomic_size_t offered;
    atomic_size_t taken;
    size_t order[LOOPS];
} contest;

typedef struct entrant {
    contest *contest;
    size_t loop;
} entrant;

static void await_count(const atomic_size_t *count, size_t least) {
    while (*count < least) {
        sched_yield();
    }
}

static void take_step(eco_worker *worker, const void *context, size_t index) {
    const entrant *self = context;
    contest *all = self->contest;
    if (index == 0) {
        all->offered++;
        await_count(&all->taken, LOOPS);
    } else {
        all->order[all->taken++] = self->loop;
        await_count(&all->offered, LOOPS);
    }
}

/* The background loop comes last, and the newest would otherwise be served first. */
static void offer_loop(void *context, size_t loop) {
    contest *self = context;
    await_count(&self->offered, loop);
    await_count(&self->taken, loop != HOLDER);
    eco_request request;
    eco_listener listener = {0};
    if (loop == BACKGROUND
            ? eco_request_begin_background(&request, self->world, &listener)
            : eco_request_begin(&request, self->world, &self->world->plan, &listener)) {
        eco_worker_loop(request.worker, 0, NULL, 2, take_step, &(entrant){self, loop});
    }
    eco_request_end(&request);
}

static void helpers_serve_a_request_before_a_prefetch(void **state) {
    contest self = {open_small_world(2, SIZE_MAX)};
    run_together(LOOPS, offer_loop, &self);
    assert_int_equal(self.order[1], FOREGROUND);
    assert_int_equal(self.order[2], BACKGROUND);
    eco_world_close(self.world);
}

static bool close_once(void *context, const char *work, double done) {
    eco_world **world = context;
    eco_world_close(*world);
    *world = NULL;
    return true;
}

static bool count_file(void *context, const char *name, const void *bytes, size_t size) {
    ++*(int *)context;
    return true;
}

static void a_world_may_be_closed_under_an_export(void **state) {
    eco_world *world = open_small_world(2, SIZE_MAX);
    eco_listener listener = {eco_report_create(), close_once, &world};
    int files = 0;
    eco_export request = {{area_of(0), 8, 8},
                          .formats = (const char *[]){"csv"},
                          .format_count = 1,
                          .receiver = {count_file, &files}};
    assert_true(eco_world_export(world, &request, &listener));
    assert_null(world);
    assert_true(files >= 2);
    eco_report_destroy(listener.report);
}

static void count_message(void *context, const eco_message *message) {
    size_t *counts = context;
    counts[message->severity]++;
}

static void add_messages(void *context, size_t player) {
    for (int i = 0; i < 100; i++) {
        eco_error(context, ECO_NOWHERE, "the same every time");
        eco_report_add(context, ECO_NOTE, ECO_NOWHERE, "number %d of player %zu", i, player);
    }
}

static void a_log_hears_every_error_but_a_cancel_and_never_fills(void **state) {
    size_t counts[3] = {0};
    eco_report *log = eco_report_create_log(count_message, counts);
    eco_report_add(log, ECO_WARNING, ECO_NOWHERE, "once is enough");
    eco_report_add(log, ECO_WARNING, ECO_NOWHERE, "once is enough");
    run_together(PLAYERS, add_messages, log);
    eco_world *world = open_small_world(1, SIZE_MAX);
    eco_listener listener = {log, .cancel = eco_cancel_create()};
    eco_cancel_raise(listener.cancel);
    assert_false(is_right(world, 0, &listener));
    eco_cancel_destroy(listener.cancel);
    eco_world_close(world);
    assert_int_equal(counts[ECO_WARNING], 1);
    assert_int_equal(counts[ECO_NOTE], 100 * PLAYERS);
    assert_int_equal(counts[ECO_ERROR], 100 * PLAYERS);
    assert_int_equal(eco_report_count(log), 0);
    eco_report_destroy(log);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(neither_order_nor_threads_nor_the_cache_changes_a_byte),
        cmocka_unit_test(either_of_two_requests_for_a_region_can_be_cancelled_alone),
        cmocka_unit_test(what_is_prefetched_or_survives_a_reload_is_not_simulated_again),
        cmocka_unit_test(prefetches_can_be_cancelled_and_end_with_their_world),
        cmocka_unit_test(results_and_scratch_stay_within_the_budget),
        cmocka_unit_test(a_budget_that_is_too_small_still_keeps_the_regions_in_use),
        cmocka_unit_test(helpers_serve_a_request_before_a_prefetch),
        cmocka_unit_test(a_world_may_be_closed_under_an_export),
        cmocka_unit_test(a_log_hears_every_error_but_a_cancel_and_never_fills),
    };
    return cmocka_run_group_tests(tests, take_reference, NULL);
}
