/* Lakes, river lines and channels, on ground that is given by formulas. */
#include "terrain.h"
#include "testing.h"

#include <ecotone/hash.h>
#include <ecotone/resample.h>
#include <ecotone/rivers.h>
#include <string.h>

enum { SIZE = 2048, SITES = 128, CLOSE_UP = 96 };

typedef double shape(double x, double z);

typedef struct world {
    eco_arena *arena;
    shape *ground;
    eco_graph graph;
    eco_water_rules rules;
    eco_land land;
    const eco_parallel *parallel;
    float *fields[ECO_WATER_FIELDS];
    const eco_shapes *rivers;
    const float *widths;
    const eco_label *ends;
} world;

/* An island of hills, with detail that is too fine for the sites. */
static double island(double x, double z) {
    double dome = 60 - 75 * (pow(x - 1024, 2) + pow(z - 1024, 2)) / (1024.0 * 1024);
    return dome + 22 * test_hills(3, 1400, x, z) + 0.4 * sin(x / 3) * sin(z / 4);
}

/* A valley that falls west to the sea at x = 200, and has a round basin in it. */
static double valley(double x, double z) {
    double basin = fmax(0, 1 - (pow(x - 1200, 2) + pow(z - 1000, 2)) / (200.0 * 200));
    return (x - 200) / 100 + fabs(z - 1000) / 20 - 8 * basin;
}

/* Rises by a tenth from a round bay in the south-east corner. */
static double cone(double x, double z) {
    return (hypot(x - SIZE, z - SIZE) - 300) / 10;
}

static double plateau(double x, double z) {
    (void)x;
    (void)z;
    return 40;
}

static const float *sample(void *context, const eco_batch *batch) {
    const world *place = context;
    float *height = ECO_TAKE(place->arena, float, batch->count);
    for (size_t i = 0; i < batch->count; i++) {
        height[i] = (float)place->ground(eco_batch_x(batch, i), eco_batch_z(batch, i));
    }
    return height;
}

static int create_world(void **state) {
    eco_arena *arena = eco_arena_create();
    world *place = ECO_CLEAR(arena, world, 1);
    place->arena = arena;
    place->graph = test_grid(arena, SITES, SITES, SIZE, SIZE);
    place->rules = eco_water_defaults();
    place->rules.source_area = 20000;
    place->rules.lake_area = 3000;
    place->rules.width = 16;
    *state = place;
    return 0;
}

static int destroy_world(void **state) {
    eco_arena_destroy(((world *)*state)->arena);
    return 0;
}

static void find(world *place, shape *ground) {
    size_t count = place->graph.count;
    float *height = ECO_TAKE(place->arena, float, count);
    for (size_t site = 0; site < count; site++) {
        height[site] =
            (float)ground(eco_site_x(&place->graph, site), eco_site_z(&place->graph, site));
    }
    for (size_t i = 0; i < ECO_WATER_FIELDS; i++) {
        place->fields[i] = ECO_TAKE(place->arena, float, count);
    }
    place->ground = ground;
    place->land = (eco_land){height, place->land.rain, place->land.springs, sample, place};
    place->rivers = eco_find_waters(&place->graph, &place->rules, &place->land, place->fields,
                                    place->arena, place->parallel);
    assert_non_null(place->rivers);
    place->widths = place->rivers->attributes[ECO_RIVER_WIDTH];
    place->ends = place->rivers->attributes[ECO_RIVER_END];
}

static eco_water_layers cut(world *place, const eco_batch *batch) {
    eco_arena *arena = place->arena;
    size_t count = batch->count;
    const float *fields[ECO_WATER_FIELDS];
    for (size_t i = 0; i < ECO_WATER_FIELDS; i++) {
        float *values = ECO_TAKE(arena, float, count);
        eco_raster_sample(&(eco_raster){place->graph.grid, false, place->fields[i]}, ECO_LINEAR,
                          batch, values);
        fields[i] = values;
    }
    eco_channels channels = {&place->rules, eco_site_spacing(&place->graph), place->rivers,
                             sample(place, batch), fields};
    eco_water_layers out = {ECO_TAKE(arena, float, count), ECO_TAKE(arena, float, count),
                            ECO_TAKE(arena, eco_label, count), ECO_TAKE(arena, float, count),
                            ECO_TAKE(arena, float, count)};
    assert_true(eco_cut_channels(&channels, batch, &out, arena));
    return out;
}

static eco_water_layers cut_at(world *place, double x, double z) {
    eco_batch batch = eco_batch_points(1, &x, &z);
    return cut(place, &batch);
}

static eco_batch square_around(eco_arena *arena, double x, double z, size_t side, double step) {
    double *all_x = ECO_TAKE(arena, double, side *side);
    double *all_z = ECO_TAKE(arena, double, side *side);
    double *rows = ECO_TAKE(arena, double, side);
    for (size_t row = 0; row < side; row++) {
        rows[row] = z + ((double)row - (double)side / 2) * step;
        for (size_t column = 0; column < side; column++) {
            all_x[row * side + column] = x + ((double)column - (double)side / 2) * step;
            all_z[row * side + column] = rows[row];
        }
    }
    return (eco_batch){side * side, all_x, all_z, side, side, all_x, rows};
}

static bool is_earlier_vertex(const eco_shapes *rivers, size_t line, size_t vertex) {
    for (size_t i = 0; i < rivers->first[line]; i++) {
        if (rivers->x[i] == rivers->x[vertex] && rivers->z[i] == rivers->z[vertex] &&
            rivers->height[i] == rivers->height[vertex]) {
            return true;
        }
    }
    return false;
}

/* Returns a bit for each kind of end that occurs. */
static unsigned check_lines(const world *place) {
    const eco_shapes *rivers = place->rivers;
    unsigned seen = 0;
    for (size_t line = 0; line < rivers->line_count; line++) {
        size_t last = rivers->first[line + 1] - 1;
        assert_true(last > rivers->first[line]);
        for (size_t i = rivers->first[line]; i < last; i++) {
            assert_true(rivers->height[i + 1] <= rivers->height[i]);
            assert_true(place->widths[i + 1] >= place->widths[i] && place->widths[i] > 0);
        }
        double to_edge = fmin(fmin(rivers->x[last], SIZE - rivers->x[last]),
                              fmin(rivers->z[last], SIZE - rivers->z[last]));
        bool fits[] = {[ECO_ENDS_EDGE] = to_edge == 0,
                       [ECO_ENDS_LAKE] =
                           place->ground(rivers->x[last], rivers->z[last]) < rivers->height[last],
                       [ECO_ENDS_RIVER] = is_earlier_vertex(rivers, line, last),
                       [ECO_ENDS_SEA] = rivers->height[last] == 0 &&
                                        place->ground(rivers->x[last], rivers->z[last]) <= 0};
        assert_true(fits[place->ends[last]]);
        seen |= 1U << place->ends[last];
    }
    return seen;
}

static void rivers_fall_widen_and_end_in_water(void **state) {
    world *place = *state;
    unsigned wanted = 1U << ECO_ENDS_LAKE | 1U << ECO_ENDS_RIVER | 1U << ECO_ENDS_SEA;
    find(place, island);
    assert_int_equal(check_lines(place) & wanted, wanted);
    place->graph = test_mesh(place->arena, SITES, (double)SIZE / SITES);
    find(place, island);
    assert_int_equal(check_lines(place) & wanted, wanted);
}

static void check_close_up(world *place, double x, double z) {
    static const int neighbours[] = {-CLOSE_UP - 1, -CLOSE_UP, -CLOSE_UP + 1, -1, 1,
                                     CLOSE_UP - 1,  CLOSE_UP,  CLOSE_UP + 1};
    eco_batch batch = square_around(place->arena, x, z, CLOSE_UP, 1);
    eco_water_layers at = cut(place, &batch);
    for (int i = CLOSE_UP; i < CLOSE_UP * (CLOSE_UP - 1); i++) {
        bool wet = at.kind[i] != ECO_WATER_NONE;
        assert_true(wet == (at.depth[i] > 0) && wet == (at.distance[i] == 0));
        if (!wet || i % CLOSE_UP == 0 || i % CLOSE_UP == CLOSE_UP - 1) {
            continue;
        }
        assert_float_equal(at.height[i] + at.depth[i], at.level[i], 1e-4);
        for (size_t k = 0; k < ECO_COUNT(neighbours); k++) {
            int other = i + neighbours[k];
            assert_true(at.kind[other] != ECO_WATER_NONE ||
                        at.height[other] >= at.level[i] - 0.02F);
            assert_true(at.kind[other] != at.kind[i] || at.kind[i] == ECO_WATER_RIVER ||
                        at.level[other] == at.level[i]);
        }
    }
}

static void no_water_hangs_over_dry_ground(void **state) {
    world *place = *state;
    find(place, island);
    const eco_shapes *rivers = place->rivers;
    for (size_t line = 0; line < rivers->line_count; line++) {
        size_t ends[] = {rivers->first[line], rivers->first[line + 1] - 1};
        for (size_t i = 0; i < 2; i++) {
            eco_mark mark = eco_arena_mark(place->arena);
            check_close_up(place, rivers->x[ends[i]], rivers->z[ends[i]]);
            eco_arena_rewind(place->arena, mark);
        }
    }
}

static void lines_run_in_water_at_their_own_level(void **state) {
    world *place = *state;
    find(place, island);
    const eco_shapes *rivers = place->rivers;
    eco_batch vertices = eco_batch_points(rivers->count, rivers->x, rivers->z);
    eco_water_layers at = cut(place, &vertices);
    size_t astray = 0;
    for (size_t i = 0; i < rivers->count; i++) {
        assert_true(at.depth[i] > 0);
        astray += fabsf(at.level[i] - rivers->height[i]) > 0.01F;
    }
    /* Within a sloping trunk's bed, a tributary's last vertices are at the trunk's level. */
    assert_true(astray < rivers->count / 50);
}

static void a_lake_fills_to_its_pass_and_feeds_its_outflow(void **state) {
    world *place = *state;
    find(place, valley);
    /* The site on the valley floor at the basin's lower rim. */
    float pass = (float)valley(1000, 1000);
    eco_water_layers middle = cut_at(place, 1200, 1000);
    assert_int_equal(middle.kind[0], ECO_WATER_LAKE);
    assert_true(middle.level[0] == pass && pass == 8);
    assert_float_equal(middle.depth[0], 6, 1e-5);
    size_t outflows = 0;
    for (size_t line = 0; line < place->rivers->line_count; line++) {
        size_t first = place->rivers->first[line];
        if (cut_at(place, place->rivers->x[first], place->rivers->z[first]).kind[0] ==
            ECO_WATER_LAKE) {
            assert_true(place->rivers->height[first] == pass && place->ends[first] == ECO_ENDS_SEA);
            outflows++;
        }
    }
    assert_int_equal(outflows, 1);
}

static void a_river_cuts_through_the_rim_of_a_lesser_pit(void **state) {
    world *place = *state;
    place->rules.lake_depth = 7;
    find(place, valley);
    assert_false(check_lines(place) & 1U << ECO_ENDS_LAKE);
    assert_int_not_equal(cut_at(place, 1200, 1100).kind[0], ECO_WATER_LAKE);
    /* The pit's floor is at 2, and its rim at 8. */
    assert_true(cut_at(place, 1000, 1000).height[0] < 6);
}

static void distance_and_level_are_those_of_the_nearest_water(void **state) {
    world *place = *state;
    place->rules.source_area = 1e12F;
    find(place, valley);
    assert_int_equal(place->rivers->line_count, 0);
    /* The sea reaches up the valley to (200, 1000). */
    eco_water_layers by_sea = cut_at(place, 300, 1000);
    assert_float_equal(by_sea.distance[0], 100, 1);
    assert_true(by_sea.level[0] == 0);
    /* The lake's east shore, where 10 + d / 100 - 8 (1 - d² / 200²) = 8, is at d = 150. */
    eco_water_layers by_lake = cut_at(place, 1550, 1000);
    assert_float_equal(by_lake.distance[0], 200, 1);
    assert_true(by_lake.level[0] == 8);
    assert_true(cut_at(place, 1350.1, 1000).distance[0] < 1.5F);
    eco_water_layers inland = cut_at(place, 1700, 1000);
    assert_true(inland.distance[0] == 256 && inland.level[0] == 0 && inland.height[0] == 15);
}

/* The sea is in one corner, and no river runs: its shore must be handed on through every band. */
static void distance_carries_across_the_map_on_any_threads(void **state) {
    world *place = *state;
    place->rules.source_area = 1e12F;
    place->rules.reach = 2 * SIZE;
    find(place, cone);
    const float *alone = place->fields[ECO_NEAR_DISTANCE];
    for (size_t site = 0; site < place->graph.count; site++) {
        double distance =
            10 * cone(eco_site_x(&place->graph, site), eco_site_z(&place->graph, site));
        assert_true(distance < 0 || fabs(alone[site] - distance) < 8);
    }
    eco_pool *pool = eco_pool_create(3);
    place->parallel = eco_pool_parallel(pool);
    find(place, cone);
    eco_pool_destroy(pool);
    assert_memory_equal(alone, place->fields[ECO_NEAR_DISTANCE],
                        place->graph.count * sizeof(float));
}

static void width_follows_the_rain_that_drains(void **state) {
    world *place = *state;
    place->rules.widening = 0.5F;
    place->rules.source_area = 1000000;
    find(place, valley);
    /* Halfway from lake to sea, the valley drains nearly all that lies east of it. */
    size_t vertex = (place->rivers->first[0] + place->rivers->first[1]) / 2;
    float width = place->widths[vertex];
    assert_int_equal(place->ends[vertex], ECO_ENDS_SEA);
    assert_float_equal(width, 16 * sqrt((SIZE - place->rivers->x[vertex]) * SIZE / 1e6), 2);

    float *rain = ECO_TAKE(place->arena, float, place->graph.count);
    for (size_t site = 0; site < place->graph.count; site++) {
        rain[site] = 250;
    }
    place->land.rain = rain;
    place->rules.source_area /= 4;
    find(place, valley);
    assert_float_equal(place->widths[vertex], width / 2, 0.01);
}

static void springs_alone_start_rivers(void **state) {
    world *place = *state;
    float *springs = ECO_CLEAR(place->arena, float, place->graph.count);
    springs[20 * SITES + 50] = 1;
    place->land.springs = springs;
    find(place, valley);
    assert_int_equal(place->rivers->line_count, 1);
    assert_true(place->rivers->x[0] == 50.5 * 16 && place->rivers->z[0] == 20.5 * 16);
    assert_int_equal(check_lines(place), 1U << ECO_ENDS_SEA);
}

/* The means of cos 4θ and cos 8θ are near 1 or -1 for lines that follow the grid. */
static void rivers_cross_a_flat_in_no_favoured_direction(void **state) {
    world *place = *state;
    place->rules.source_area = 5000;
    find(place, plateau);
    assert_int_equal(check_lines(place), 1U << ECO_ENDS_EDGE | 1U << ECO_ENDS_RIVER);
    const eco_shapes *rivers = place->rivers;
    double sums[2] = {0};
    for (size_t line = 0; line < rivers->line_count; line++) {
        for (size_t i = rivers->first[line] + 1; i < rivers->first[line + 1]; i++) {
            double angle = atan2(rivers->z[i] - rivers->z[i - 1], rivers->x[i] - rivers->x[i - 1]);
            sums[0] += cos(4 * angle);
            sums[1] += cos(8 * angle);
        }
    }
    assert_true(fabs(sums[0]) < 0.12 * (double)rivers->count);
    assert_true(fabs(sums[1]) < 0.05 * (double)rivers->count);
}

static void a_position_gets_the_same_bits_in_any_batch(void **state) {
    world *place = *state;
    find(place, island);
    eco_batch grid = square_around(place->arena, 1000, 1000, 101, 13.3);
    eco_batch scattered = eco_batch_points(grid.count, grid.x, grid.z);
    eco_water_layers one = cut(place, &grid);
    eco_water_layers other = cut(place, &scattered);
    assert_memory_equal(one.height, other.height, grid.count * sizeof(float));
    assert_memory_equal(one.level, other.level, grid.count * sizeof(float));
    assert_memory_equal(one.distance, other.distance, grid.count * sizeof(float));
    assert_memory_equal(one.kind, other.kind, grid.count * sizeof(eco_label));
    for (size_t i = 0; i < grid.count; i += 17) {
        eco_water_layers alone = cut_at(place, grid.x[i], grid.z[i]);
        assert_true(alone.height[0] == one.height[i] && alone.depth[0] == one.depth[i]);
    }
}

static double rubble(double x, double z) {
    return floor(6 * eco_hash_unit(eco_hash_cell(1, (int64_t)x, (int64_t)z))) - 0.5;
}

static void any_ground_on_any_grid_keeps_the_promises(void **state) {
    static const size_t shapes[][2] = {{1, 1}, {2, 2}, {1, 30}, {3, 3}, {40, 5}, {50, 50}};
    world *place = *state;
    place->rules.source_area = 1;
    place->rules.lake_area = 0;
    for (size_t i = 0; i < ECO_COUNT(shapes); i++) {
        place->graph = test_grid(place->arena, shapes[i][0], shapes[i][1], SIZE, SIZE);
        find(place, rubble);
        check_lines(place);
        check_close_up(place, 1000, 1000);
    }
}

#define TEST(name) cmocka_unit_test_setup_teardown(name, create_world, destroy_world)

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(rivers_fall_widen_and_end_in_water),
        TEST(no_water_hangs_over_dry_ground),
        TEST(lines_run_in_water_at_their_own_level),
        TEST(a_lake_fills_to_its_pass_and_feeds_its_outflow),
        TEST(a_river_cuts_through_the_rim_of_a_lesser_pit),
        TEST(distance_and_level_are_those_of_the_nearest_water),
        TEST(distance_carries_across_the_map_on_any_threads),
        TEST(width_follows_the_rain_that_drains),
        TEST(springs_alone_start_rivers),
        TEST(rivers_cross_a_flat_in_no_favoured_direction),
        TEST(a_position_gets_the_same_bits_in_any_batch),
        TEST(any_ground_on_any_grid_keeps_the_promises),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
