/* eco_drain against a plain priority flood, and against what hydrology.h promises. */
#include "terrain.h"
#include "testing.h"

#include <ecotone/hash.h>
#include <ecotone/hydrology.h>
#include <stdlib.h>
#include <string.h>

typedef enum ground { WHITE_NOISE, HILLS, TERRACES, THREE_LEVELS, FLAT, GROUND_COUNT } ground;

static float *make_ground(eco_arena *arena, const eco_graph *graph, ground kind) {
    float *height = ECO_TAKE(arena, float, graph->count);
    for (size_t site = 0; site < graph->count; site++) {
        float random = (float)eco_hash_unit(eco_hash(graph->count, site));
        float hills = kind == HILLS || kind == TERRACES
                          ? test_hills(5, 700, eco_site_x(graph, site), eco_site_z(graph, site))
                          : 0;
        float choices[] = {100 * random - 3, 50 * hills + 30 + random, floorf(8 * hills + 6),
                           floorf(3 * random) + 1, 7};
        height[site] = choices[kind];
    }
    return height;
}

static eco_drainage drain(eco_arena *arena, const eco_graph *graph, const eco_routing *routing,
                          const eco_parallel *parallel) {
    size_t count = graph->count;
    eco_drainage out = {ECO_TAKE(arena, uint32_t, count), ECO_TAKE(arena, float, count),
                        ECO_TAKE(arena, float, count), ECO_TAKE(arena, uint32_t, count),
                        ECO_TAKE(arena, float, count)};
    assert_true(eco_drain(graph, routing, &out, arena, parallel));
    return out;
}

static bool is_outlet(const eco_graph *graph, const eco_routing *routing, size_t site) {
    return (graph->flags[site] & ECO_SITE_OUTLET) || (routing->sea && routing->height[site] <= 0);
}

typedef struct heap {
    size_t count;
    uint32_t *sites;
    float *levels; /* of every site; NaN until it is reached */
} heap;

static void push(heap *open, uint32_t site, float level) {
    size_t at = open->count++;
    open->levels[site] = level;
    for (; at > 0 && open->levels[open->sites[(at - 1) / 2]] > level; at = (at - 1) / 2) {
        open->sites[at] = open->sites[(at - 1) / 2];
    }
    open->sites[at] = site;
}

static uint32_t pop(heap *open) {
    uint32_t lowest = open->sites[0];
    uint32_t last = open->sites[--open->count];
    size_t at = 0;
    for (size_t child = 1; child < open->count; at = child, child = 2 * child + 1) {
        child += open->levels[open->sites[child + 1]] < open->levels[open->sites[child]];
        if (open->levels[open->sites[child]] >= open->levels[last]) {
            break;
        }
        open->sites[at] = open->sites[child];
    }
    open->sites[at] = last;
    return lowest;
}

static float *priority_flood(eco_arena *arena, const eco_graph *graph, const eco_routing *routing) {
    const float *height = routing->height;
    heap open = {0, ECO_TAKE(arena, uint32_t, graph->count), ECO_TAKE(arena, float, graph->count)};
    uint32_t lowest = 0;
    for (uint32_t site = 0; site < graph->count; site++) {
        open.levels[site] = NAN;
        lowest = height[site] < height[lowest] ? site : lowest;
        if (is_outlet(graph, routing, site)) {
            push(&open, site, height[site]);
        }
    }
    if (open.count == 0) {
        push(&open, lowest, height[lowest]);
    }
    eco_ring ring = eco_ring_of(graph);
    while (open.count > 0) {
        uint32_t site = pop(&open);
        eco_ring_move(&ring, site);
        for (size_t k = 0; k < ring.count; k++) {
            if (isnan(open.levels[ring.sites[k]])) {
                push(&open, ring.sites[k], fmaxf(height[ring.sites[k]], open.levels[site]));
            }
        }
    }
    return open.levels;
}

static void check_routes(const eco_graph *graph, const eco_routing *routing,
                         const eco_drainage *out) {
    size_t outlets = 0;
    size_t ends = 0;
    eco_ring ring = eco_ring_of(graph);
    for (uint32_t site = 0; site < graph->count; site++) {
        uint32_t receiver = out->receivers[site];
        bool adjacent = receiver == site;
        eco_ring_move(&ring, site);
        for (size_t k = 0; k < ring.count; k++) {
            adjacent |= ring.sites[k] == receiver;
        }
        double length = hypot(eco_site_x(graph, site) - eco_site_x(graph, receiver),
                              eco_site_z(graph, site) - eco_site_z(graph, receiver));
        assert_true(adjacent && fabs(out->lengths[site] - length) < 1e-4);
        assert_true(out->filled[receiver] <= out->filled[site]);
        assert_true(receiver == site || !is_outlet(graph, routing, site));
        outlets += is_outlet(graph, routing, site);
        ends += receiver == site;
    }
    assert_int_equal(ends, outlets ? outlets : 1);
}

static void check_flow(eco_arena *arena, const eco_graph *graph, const eco_routing *routing,
                       const eco_drainage *out) {
    bool *seen = ECO_CLEAR(arena, bool, graph->count);
    double *flow = ECO_CLEAR(arena, double, graph->count);
    for (size_t i = 0; i < graph->count; i++) {
        uint32_t site = out->order[i];
        uint32_t receiver = out->receivers[site];
        assert_true(!seen[site] && !seen[receiver]);
        seen[site] = true;
        flow[site] += routing->weights ? routing->weights[site] : eco_site_area(graph, site);
        assert_true(fabs(out->flow[site] - flow[site]) <= 1e-5 * flow[site]);
        flow[receiver] += flow[site];
    }
}

static eco_drainage check(eco_arena *arena, const eco_graph *graph, const eco_routing *routing) {
    eco_drainage out = drain(arena, graph, routing, NULL);
    assert_memory_equal(out.filled, priority_flood(arena, graph, routing),
                        graph->count * sizeof(float));
    check_routes(graph, routing, &out);
    check_flow(arena, graph, routing, &out);
    return out;
}

static void check_every_ground(eco_arena *arena, const eco_graph *graph) {
    for (ground kind = 0; kind < GROUND_COUNT; kind++) {
        eco_routing routing = {.height = make_ground(arena, graph, kind)};
        check(arena, graph, &routing);
        routing = (eco_routing){routing.height, true, 0.8F, eco_hash(9, kind), NULL};
        check(arena, graph, &routing);
    }
}

static void grids_of_any_shape_match_a_priority_flood(void **state) {
    static const size_t shapes[][2] = {{1, 1}, {1, 9},   {9, 1},   {2, 7},    {7, 2},
                                       {3, 3}, {37, 23}, {4, 900}, {260, 257}};
    for (size_t i = 0; i < ECO_COUNT(shapes); i++) {
        eco_graph graph = test_grid(*state, shapes[i][0], shapes[i][1], 3.0 * (double)shapes[i][0],
                                    5.0 * (double)shapes[i][1]);
        check_every_ground(*state, &graph);
    }
}

static void meshes_match_a_priority_flood(void **state) {
    eco_graph graph = test_mesh(*state, 190, 4);
    check_every_ground(*state, &graph);
}

static void borders_may_be_walls(void **state) {
    eco_graph graph = test_grid(*state, 61, 47, 600, 470);
    uint8_t *flags = ECO_CLEAR(*state, uint8_t, graph.count);
    graph.flags = flags;
    check_every_ground(*state, &graph);
    flags[1000] = ECO_SITE_OUTLET;
    check_every_ground(*state, &graph);
}

/* A plane falls to the sea in the west. A fixed strip across it, no higher, turns the east's water
 * back, and all that is free there gathers at its own lowest site. */
static void no_water_crosses_fixed_land(void **state) {
    enum { COLUMNS = 60, ROWS = 40, WEST = 30, EAST = 36 };
    eco_graph graph = test_grid(*state, COLUMNS, ROWS, COLUMNS, ROWS);
    uint8_t *flags = ECO_CLEAR(*state, uint8_t, graph.count);
    float *height = ECO_TAKE(*state, float, graph.count);
    for (size_t site = 0; site < graph.count; site++) {
        size_t row = site / COLUMNS;
        height[site] = (float)(site % COLUMNS) - 5 + 0.01F * (float)row;
        flags[site] = site % COLUMNS >= WEST && site % COLUMNS < EAST ? ECO_SITE_FIXED : 0;
    }
    graph.flags = flags;
    eco_drainage out = {.receivers = ECO_TAKE(*state, uint32_t, graph.count),
                        .filled = ECO_TAKE(*state, float, graph.count),
                        .flow = ECO_TAKE(*state, float, graph.count)};
    assert_true(eco_drain(&graph, &(eco_routing){height, true}, &out, *state, NULL));
    for (size_t site = 0; site < graph.count; site++) {
        assert_true(flags[site] || !flags[out.receivers[site]]);
    }
    assert_memory_equal(out.filled, height, graph.count * sizeof(float));
    assert_int_equal(out.receivers[EAST], EAST);
    assert_int_equal(out.flow[EAST], (COLUMNS - EAST) * ROWS);
}

static void colorado_fills_as_published(void **state) {
    eco_graph graph = test_grid(*state, 144, 144, 4320, 4320);
    eco_routing routing = {.height = test_colorado(*state), .sea = true};
    eco_drainage out = check(*state, &graph, &routing);
    int raised = 0;
    float total = 0;
    float most = 0;
    for (size_t site = 0; site < graph.count; site++) {
        float depth = out.filled[site] - routing.height[site];
        raised += depth > 0;
        total += depth;
        most = fmaxf(most, depth);
    }
    assert_int_equal(raised, 194);
    assert_true(total == 518 && most == 9);
}

static void the_steepest_way_counts_the_shape_of_cells(void **state) {
    const float height[] = {9, 9, 9, 9, 5, 4, 9, 2, 9};
    eco_routing routing = {.height = height};
    eco_graph square = test_grid(*state, 3, 3, 3, 3);
    eco_graph tall = test_grid(*state, 3, 3, 3, 12);
    assert_int_equal(drain(*state, &square, &routing, NULL).receivers[4], 7);
    assert_int_equal(drain(*state, &tall, &routing, NULL).receivers[4], 5);
}

/* On a plane that falls 20° south of east, the steepest neighbour is always the east one. */
static void jitter_follows_a_slope_between_grid_directions(void **state) {
    eco_graph graph = test_grid(*state, 100, 100, 100, 100);
    float *height = ECO_TAKE(*state, float, graph.count);
    for (size_t site = 0; site < graph.count; site++) {
        height[site] = (float)(-0.94 * eco_site_x(&graph, site) - 0.342 * eco_site_z(&graph, site));
    }
    for (int jittered = 0; jittered < 2; jittered++) {
        eco_routing routing = {
            .height = height, .jitter = jittered ? 0.8F : 0, .stream = eco_hash(1, 1)};
        eco_drainage out = drain(*state, &graph, &routing, NULL);
        double east = 0;
        double south = 0;
        for (size_t site = 0; site < graph.count; site++) {
            east += eco_site_x(&graph, out.receivers[site]) - eco_site_x(&graph, site);
            south += eco_site_z(&graph, out.receivers[site]) - eco_site_z(&graph, site);
        }
        assert_true(jittered ? south / east > 0.25 && south / east < 0.5 : south == 0);
    }
}

static void weights_accumulate_along_the_same_routes(void **state) {
    eco_graph graph = test_grid(*state, 50, 40, 500, 400);
    float *weights = make_ground(*state, &graph, THREE_LEVELS);
    eco_routing routing = {.height = make_ground(*state, &graph, HILLS), .weights = weights};
    eco_drainage out = check(*state, &graph, &routing);
    eco_accumulate(graph.count, out.receivers, out.order, weights);
    assert_memory_equal(weights, out.flow, graph.count * sizeof(float));
}

static void threads_and_left_out_results_change_nothing(void **state) {
    eco_graph graph = test_grid(*state, 300, 400, 900, 1200);
    size_t bytes = graph.count * sizeof(float);
    eco_routing routing = {make_ground(*state, &graph, HILLS), true, 0.5F, 77,
                           make_ground(*state, &graph, WHITE_NOISE)};
    eco_drainage alone = drain(*state, &graph, &routing, NULL);
    eco_pool *pool = eco_pool_create(5);
    eco_drainage shared = drain(*state, &graph, &routing, eco_pool_parallel(pool));
    eco_pool_destroy(pool);
    assert_memory_equal(alone.receivers, shared.receivers, bytes);
    assert_memory_equal(alone.order, shared.order, bytes);
    assert_memory_equal(alone.flow, shared.flow, bytes);

    eco_drainage flow = {.flow = ECO_TAKE(*state, float, graph.count)};
    eco_drainage order = {.order = ECO_TAKE(*state, uint32_t, graph.count)};
    assert_true(eco_drain(&graph, &routing, &flow, *state, NULL));
    assert_true(eco_drain(&graph, &routing, &order, *state, NULL));
    assert_memory_equal(alone.flow, flow.flow, bytes);
    assert_memory_equal(alone.order, order.order, bytes);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(grids_of_any_shape_match_a_priority_flood),
        cmocka_unit_test(meshes_match_a_priority_flood),
        cmocka_unit_test(borders_may_be_walls),
        cmocka_unit_test(no_water_crosses_fixed_land),
        cmocka_unit_test(colorado_fills_as_published),
        cmocka_unit_test(the_steepest_way_counts_the_shape_of_cells),
        cmocka_unit_test(jitter_follows_a_slope_between_grid_directions),
        cmocka_unit_test(weights_accumulate_along_the_same_routes),
        cmocka_unit_test(threads_and_left_out_results_change_nothing),
    };
    return cmocka_run_group_tests(tests, open_arena, close_arena);
}
