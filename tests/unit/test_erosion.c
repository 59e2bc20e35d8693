#include "terrain.h"
#include "testing.h"

#include <ecotone/erosion.h>
#include <ecotone/hydrology.h>
#include <stdlib.h>
#include <string.h>

typedef struct island {
    eco_graph graph;
    float *uplift;
    float *start;
    float *height;
    eco_drainage drainage;
} island;

/* A round island with a lumpy top, nearly as wide as the graph. */
static island make_island(eco_arena *arena, eco_graph graph, float uplift) {
    size_t count = graph.count;
    island land = {graph, ECO_TAKE(arena, float, count), ECO_TAKE(arena, float, count),
                   ECO_TAKE(arena, float, count)};
    eco_area area = graph.grid.area;
    for (size_t site = 0; site < count; site++) {
        double x = eco_site_x(&graph, site);
        double z = eco_site_z(&graph, site);
        double out = hypot((x - area.x) / area.width - 0.5, (z - area.z) / area.depth - 0.5) / 0.46;
        land.start[site] = (float)(1 - out) * (100 + 30 * test_hills(1, area.width / 2, x, z));
        land.height[site] = land.start[site];
        land.uplift[site] = uplift;
    }
    return land;
}

static void drain(eco_arena *arena, island *land) {
    size_t count = land->graph.count;
    land->drainage = (eco_drainage){.receivers = ECO_TAKE(arena, uint32_t, count),
                                    .lengths = ECO_TAKE(arena, float, count),
                                    .filled = ECO_TAKE(arena, float, count),
                                    .flow = ECO_TAKE(arena, float, count)};
    eco_routing routing = {land->height, .sea = true};
    assert_true(eco_drain(&land->graph, &routing, &land->drainage, arena, NULL));
}

static void erode(eco_arena *arena, island *land, const eco_erosion *erosion) {
    assert_true(eco_erode(&land->graph, erosion, land->uplift, land->height, arena, NULL));
    drain(arena, land);
}

static float summit(const island *land) {
    float highest = -INFINITY;
    for (size_t site = 0; site < land->graph.count; site++) {
        highest = fmaxf(highest, land->height[site]);
    }
    return highest;
}

static double law(const eco_erosion *erosion, double uplift, double area) {
    double slope =
        uplift * (erosion->least_slope + erosion->steepness / sqrt(area + erosion->hillslope_area));
    return slope / (1 + slope / erosion->max_slope);
}

static eco_erosion rivers_alone(void) {
    eco_erosion erosion = eco_erosion_defaults();
    erosion.creep = 0;
    erosion.floodplain = 0;
    erosion.effort = 4;
    return erosion;
}

/* Sites in a row have one way down, so the whole profile is known. */
static void test_one_river_takes_the_exact_profile(void **state) {
    enum { COUNT = 60 };
    uint8_t flags[COUNT] = {ECO_SITE_OUTLET};
    uint32_t first[COUNT + 1] = {0};
    uint32_t neighbours[2 * COUNT];
    float lengths[2 * COUNT];
    double x[COUNT];
    double z[COUNT] = {0};
    float areas[COUNT];
    float uplift[COUNT];
    float height[COUNT];
    uint32_t links = 0;
    for (uint32_t site = 0; site < COUNT; site++) {
        for (uint32_t other = site > 0 ? site - 1 : 1; other <= site + 1 && other < COUNT;
             other += 2) {
            lengths[links] = 50;
            neighbours[links++] = other;
        }
        first[site + 1] = links;
        x[site] = 50.0 * site;
        areas[site] = 20000;
        uplift[site] = site < COUNT / 2 ? 0.1F : 0.7F;
        height[site] = 30 + (float)site;
    }
    eco_graph graph = {COUNT,      flags,  {{0, 0, 50 * COUNT, 400}}, x, z, areas, first,
                       neighbours, lengths};
    eco_erosion erosion = rivers_alone();
    assert_true(eco_erode(&graph, &erosion, uplift, height, *state, NULL));
    double expected = 30;
    assert_float_equal(height[0], 30, 0);
    for (size_t site = 1; site < COUNT; site++) {
        expected += 50 * law(&erosion, uplift[site], 20000.0 * (double)(COUNT - site));
        assert_float_equal(height[site], expected, 0.01);
    }
}

/* Among sites that drain from `least` to four times that, the mean slope over the law's. */
static double share_of_law(const island *land, const eco_erosion *erosion, double least) {
    double slopes = 0;
    double expected = 0;
    for (size_t site = 0; site < land->graph.count; site++) {
        uint32_t receiver = land->drainage.receivers[site];
        double area = land->drainage.flow[site];
        if (receiver != site && land->height[receiver] > 0 && area >= least && area < 4 * least) {
            slopes += (land->height[site] - land->height[receiver]) / land->drainage.lengths[site];
            expected += law(erosion, land->uplift[site], area);
        }
    }
    return slopes / expected;
}

static void test_rivers_follow_the_law_on_grids_and_meshes(void **state) {
    eco_graph graphs[] = {test_grid(*state, 128, 128, 6400, 6400), test_mesh(*state, 110, 58)};
    eco_erosion erosion = rivers_alone();
    for (size_t i = 0; i < ECO_COUNT(graphs); i++) {
        island land = make_island(*state, graphs[i], 0.3F);
        erode(*state, &land, &erosion);
        assert_float_equal(share_of_law(&land, &erosion, 3e4), 1, 0.15);
        assert_float_equal(share_of_law(&land, &erosion, 5e5), 1, 0.15);
    }
}

static void test_the_sea_floor_stays_and_all_land_drains(void **state) {
    eco_graph graphs[] = {
        test_grid(*state, 201, 133, 9000, 4000), test_grid(*state, 900, 9, 9000, 90),
        test_grid(*state, 3, 3, 30, 30),         test_grid(*state, 1, 1, 5, 5),
        test_grid(*state, 1, 40, 5, 200),        test_mesh(*state, 50, 80)};
    eco_erosion erosion = eco_erosion_defaults();
    for (size_t i = 0; i < ECO_COUNT(graphs); i++) {
        island land = make_island(*state, graphs[i], i % 2 ? -1 : 0.5F);
        erode(*state, &land, &erosion);
        for (size_t site = 0; site < land.graph.count; site++) {
            if (land.start[site] <= 0 || land.graph.flags[site]) {
                assert_true(land.height[site] == land.start[site]);
            } else {
                assert_true(land.height[site] > 0 && land.height[site] < 3000);
                assert_true(land.drainage.filled[site] == land.height[site]);
            }
        }
    }
}

static void test_a_low_base_level_drowns_valleys(void **state) {
    island land = make_island(*state, test_grid(*state, 128, 128, 4000, 4000), 0.02F);
    eco_erosion erosion = eco_erosion_defaults();
    erosion.base_level = -8;
    erode(*state, &land, &erosion);
    size_t drowned = 0;
    for (size_t site = 0; site < land.graph.count; site++) {
        assert_true(land.start[site] > -8 ? land.height[site] > -8
                                          : land.height[site] == land.start[site]);
        drowned += land.start[site] > 0 && land.height[site] < 0;
    }
    assert_in_range(drowned, 50, 3000);
}

static void test_fixed_sites_keep_their_height(void **state) {
    eco_graph graphs[] = {test_grid(*state, 150, 150, 6000, 6000), test_mesh(*state, 60, 100)};
    eco_erosion erosion = eco_erosion_defaults();
    erosion.base_level = -3.3F;
    for (size_t i = 0; i < ECO_COUNT(graphs); i++) {
        island land = make_island(*state, graphs[i], 0.5F);
        uint8_t *flags =
            eco_arena_copy(*state, land.graph.flags, land.graph.count, land.graph.count, 1);
        for (size_t site = 0; site < land.graph.count; site += 97) {
            flags[site] |= ECO_SITE_FIXED;
        }
        land.graph.flags = flags;
        erode(*state, &land, &erosion);
        for (size_t site = 0; site < land.graph.count; site += 97) {
            assert_true(land.height[site] == land.start[site]);
        }
        assert_true(summit(&land) > 200);
    }
}

static void test_the_number_of_sites_barely_changes_the_summit(void **state) {
    eco_erosion erosion = eco_erosion_defaults();
    island coarse = make_island(*state, test_grid(*state, 96, 96, 8000, 8000), 0.6F);
    island fine = make_island(*state, test_grid(*state, 384, 384, 8000, 8000), 0.6F);
    erode(*state, &coarse, &erosion);
    erode(*state, &fine, &erosion);
    assert_float_equal(summit(&fine) / summit(&coarse), 1, 0.2);
}

/* Routes that kept to the grid's eight directions would make the mean of cos 8θ about 0.15, and
 * ones that preferred axes to diagonals would show in cos 4θ. */
static void test_valleys_favour_no_direction(void **state) {
    enum { SIDE = 512, REACH = 12 };
    island land = make_island(*state, test_grid(*state, SIDE, SIDE, 8192, 8192), 0.4F);
    eco_erosion erosion = eco_erosion_defaults();
    erode(*state, &land, &erosion);
    double fourfold = 0;
    double eightfold = 0;
    double reaches = 0;
    for (uint32_t site = 0; site < land.graph.count; site++) {
        uint32_t end = site;
        for (int step = 0; step < REACH; step++) {
            end = land.drainage.receivers[end];
        }
        if (land.drainage.flow[site] > 2e4 && land.height[end] > 0) {
            double angle = atan2(eco_site_z(&land.graph, end) - eco_site_z(&land.graph, site),
                                 eco_site_x(&land.graph, end) - eco_site_x(&land.graph, site));
            fourfold += cos(4 * angle);
            eightfold += cos(8 * angle);
            reaches++;
        }
    }
    assert_true(reaches > 5000);
    assert_float_equal(fourfold / reaches, 0, 0.06);
    assert_float_equal(eightfold / reaches, 0, 0.06);
}

static void test_threads_change_no_bit_and_streams_do(void **state) {
    eco_graph graph = test_grid(*state, 300, 221, 6000, 5000);
    eco_erosion erosion = eco_erosion_defaults();
    island alone = make_island(*state, graph, 0.5F);
    island shared = make_island(*state, graph, 0.5F);
    island other = make_island(*state, graph, 0.5F);
    erode(*state, &alone, &erosion);
    eco_pool *pool = eco_pool_create(7);
    assert_true(
        eco_erode(&graph, &erosion, shared.uplift, shared.height, *state, eco_pool_parallel(pool)));
    eco_pool_destroy(pool);
    assert_memory_equal(alone.height, shared.height, graph.count * sizeof(float));
    erosion.stream = 1;
    erode(*state, &other, &erosion);
    assert_memory_not_equal(alone.height, other.height, graph.count * sizeof(float));
}

typedef struct watcher {
    double done;
    double stop_at;
} watcher;

static bool watch(void *context, double done) {
    watcher *self = context;
    assert_true(done > self->done && done <= 1);
    self->done = done;
    return done < self->stop_at;
}

static void test_progress_rises_to_one_and_can_stop_the_work(void **state) {
    island land = make_island(*state, test_grid(*state, 131, 131, 5000, 5000), 0.5F);
    watcher self = {0, 0.5};
    eco_erosion erosion = eco_erosion_defaults();
    erosion.progress = watch;
    erosion.context = &self;
    eco_mark before = eco_arena_mark(*state);
    assert_false(eco_erode(&land.graph, &erosion, land.uplift, land.height, *state, NULL));
    assert_true(self.done < 0.6);
    assert_memory_equal(land.height, land.start, land.graph.count * sizeof(float));
    assert_int_equal(eco_arena_mark(*state).used, before.used);
    self = (watcher){0, 2};
    erode(*state, &land, &erosion);
    assert_true(self.done == 1);
}

/* ---- Basins ---------------------------------------------------------------------------------- */

static island lowland(eco_arena *arena, eco_graph graph) {
    island land = make_island(arena, graph, 0.05F);
    eco_erosion erosion = eco_erosion_defaults();
    erode(arena, &land, &erosion);
    memcpy(land.start, land.height, graph.count * sizeof(float));
    return land;
}

static void test_lakes_cover_the_share_asked_for(void **state) {
    eco_graph graphs[] = {test_grid(*state, 256, 256, 10000, 10000), test_mesh(*state, 130, 77)};
    eco_basins basins = eco_basins_defaults();
    basins.share = 0.03;
    for (size_t i = 0; i < ECO_COUNT(graphs); i++) {
        island land = lowland(*state, graphs[i]);
        assert_true(eco_sink_basins(&land.graph, &basins, land.height, *state, NULL));
        drain(*state, &land);
        double dry = 0;
        double wet = 0;
        for (size_t site = 0; site < land.graph.count; site++) {
            float sunk = land.start[site] - land.height[site];
            assert_true(sunk >= 0 && sunk <= basins.depths[1] * 1.01);
            assert_true(land.start[site] > 0 ? land.height[site] > 0 : sunk == 0);
            dry += land.start[site] > 0;
            wet += land.drainage.filled[site] > land.height[site];
        }
        assert_float_equal(wet / dry, 0.03, 0.008);
    }
}

static void test_basins_spare_high_and_fixed_ground(void **state) {
    island land = lowland(*state, test_grid(*state, 128, 128, 6000, 6000));
    size_t count = land.graph.count;
    eco_basins basins = eco_basins_defaults();
    basins.surfaces[0] = summit(&land);
    assert_true(eco_sink_basins(&land.graph, &basins, land.height, *state, NULL));
    assert_memory_equal(land.height, land.start, count * sizeof(float));

    basins = eco_basins_defaults();
    uint8_t *flags = eco_arena_copy(*state, land.graph.flags, count, count, 1);
    memset(flags, ECO_SITE_FIXED, count / 2);
    land.graph.flags = flags;
    assert_true(eco_sink_basins(&land.graph, &basins, land.height, *state, NULL));
    assert_memory_equal(land.height, land.start, count / 2 * sizeof(float));
    assert_memory_not_equal(land.height, land.start, count * sizeof(float));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        ARENA_TEST(test_one_river_takes_the_exact_profile),
        ARENA_TEST(test_rivers_follow_the_law_on_grids_and_meshes),
        ARENA_TEST(test_the_sea_floor_stays_and_all_land_drains),
        ARENA_TEST(test_a_low_base_level_drowns_valleys),
        ARENA_TEST(test_fixed_sites_keep_their_height),
        ARENA_TEST(test_the_number_of_sites_barely_changes_the_summit),
        ARENA_TEST(test_valleys_favour_no_direction),
        ARENA_TEST(test_threads_change_no_bit_and_streams_do),
        ARENA_TEST(test_progress_rises_to_one_and_can_stop_the_work),
        ARENA_TEST(test_lakes_cover_the_share_asked_for),
        ARENA_TEST(test_basins_spare_high_and_fixed_ground),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
