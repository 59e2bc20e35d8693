#include "meshing.h"
#include "testing.h"

#include <ecotone/maths.h>
#include <stdlib.h>

static eco_positions sampled(mesh_arenas *arenas, eco_poisson poisson) {
    eco_positions points;
    assert_int_equal(eco_poisson_sample(&poisson, &points, arenas->arena, arenas->scratch), 0);
    return points;
}

static double distance(const eco_poisson *poisson, place a, place b) {
    double east = a.x - b.x;
    double south = a.z - b.z;
    if (poisson->periodic) {
        east -= poisson->area.width * floor(east / poisson->area.width + 0.5);
        south -= poisson->area.depth * floor(south / poisson->area.depth + 0.5);
    }
    return sqrt(east * east + south * south);
}

static double nearest_of(const eco_poisson *poisson, eco_positions points, size_t count, place at) {
    double least = INFINITY;
    for (size_t i = 0; i < count; i++) {
        double apart = distance(poisson, at, place_of(points, i));
        least = apart < least ? apart : least;
    }
    return least;
}

/* New points are inside and apart, and leave no place over 1.5 spacings from a point. */
static void check_sample(mesh_arenas *arenas, eco_poisson poisson) {
    eco_positions points = sampled(arenas, poisson);
    eco_area area = poisson.area;
    for (size_t i = 0; i < poisson.given.count; i++) {
        assert_true(points.x[i] == poisson.given.x[i] && points.z[i] == poisson.given.z[i]);
    }
    for (size_t i = poisson.given.count; i < points.count; i++) {
        assert_true(eco_area_holds(area, points.x[i], points.z[i]));
        assert_true(nearest_of(&poisson, points, i, place_of(points, i)) >= poisson.spacing);
    }
    for (size_t i = 0; i < 300; i++) {
        place probe = {area.x + random_between(1, i, 0, area.width),
                       area.z + random_between(2, i, 0, area.depth)};
        assert_true(nearest_of(&poisson, points, points.count, probe) < 1.5 * poisson.spacing);
    }
}

static void fills_areas_of_any_shape(void **state) {
    const eco_area areas[] = {{0, 0, 90, 70},    {-1e9, 1e9, 50, 40}, {5, 5, 400, 0.01},
                              {5, 5, 1e-9, 300}, {0, 0, 1, 1},        {0, 0, 2.6, 7}};
    for (size_t i = 0; i < 4 * ECO_COUNT(areas); i++) {
        check_sample(*state, (eco_poisson){areas[i % ECO_COUNT(areas)], 2.5, i});
    }
}

static void keeps_its_distance_round_the_edges(void **state) {
    for (size_t seed = 0; seed < 200; seed++) {
        double most = seed < 10 ? 40 : 5;
        eco_area area = {-3, 8, random_between(seed, 0, 1, most), random_between(seed, 1, 1, most)};
        check_sample(*state, (eco_poisson){area, 1, seed, true});
    }
    check_sample(*state, (eco_poisson){{0, 0, 1, 1}, 1, 1, true});
}

static void fills_round_given_points(void **state) {
    for (pattern kind = 0; kind < PATTERN_COUNT; kind++) {
        eco_positions given = make_pattern(*state, kind, 300, 1, 0);
        check_sample(*state, (eco_poisson){{10, 12, 45, 30}, 1.7, kind, false, given});
        check_sample(*state, (eco_poisson){{10, 12, 45, 30}, 1.7, kind, true, given});
    }
}

/* Rows would make one wave across the square far stronger than chance allows. */
static void is_dense_and_has_no_rows(void **state) {
    eco_positions points = sampled(*state, (eco_poisson){{0, 0, 60, 60}, 1, 7, true});
    assert_in_range(points.count, 0.86 * 3600, 0.89 * 3600);
    for (int east = 0; east <= 90; east++) {
        for (int slant = -2; slant <= 2; slant++) {
            int across = slant == 2 ? 0 : east;
            int down = slant == 2 ? east : slant * east / (slant == -2 ? 4 : 1);
            double real = 0;
            double imaginary = 0;
            for (size_t i = 0; east > 0 && i < points.count; i++) {
                double phase = 2 * ECO_PI * (across * points.x[i] + down * points.z[i]) / 60;
                real += cos(phase);
                imaginary += sin(phase);
            }
            double power = (real * real + imaginary * imaginary) / (double)points.count;
            assert_true(power < (across + abs(down) < 15 ? 0.5 : 25));
        }
    }
}

static void refuses_what_it_cannot_do(void **state) {
    mesh_arenas *arenas = *state;
    double nowhere = NAN;
    const struct {
        eco_poisson poisson;
        eco_mesh_status status;
    } cases[] = {
        {{{0, 0, 0, 5}, 1}, ECO_MESH_BAD_AREA},
        {{{0, NAN, 5, 5}, 1}, ECO_MESH_BAD_AREA},
        {{{0, 0, 5, 5}, 0}, ECO_MESH_BAD_SPACING},
        {{{0, 0, 5, 5}, NAN}, ECO_MESH_BAD_SPACING},
        {{{0, 0, 5, 9}, 6, 1, true}, ECO_MESH_BAD_SPACING},
        {{{1e14, 0, 5, 5}, 1}, ECO_MESH_BAD_SPACING},
        {{{0, 0, 1e6, 1e6}, 1}, ECO_MESH_TOO_MANY},
        {{{0, 0, 5, 5}, 1, .given = {1, &nowhere, &nowhere}}, ECO_MESH_BAD_POSITION},
    };
    for (size_t i = 0; i < ECO_COUNT(cases); i++) {
        eco_positions points;
        assert_int_equal(
            eco_poisson_sample(&cases[i].poisson, &points, arenas->arena, arenas->scratch),
            cases[i].status);
    }
    assert_string_equal(eco_mesh_problem(ECO_MESH_TOO_MANY),
                        "the mesh would have over 268 million points; space them more widely");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(fills_areas_of_any_shape),
        cmocka_unit_test(keeps_its_distance_round_the_edges),
        cmocka_unit_test(fills_round_given_points),
        cmocka_unit_test(is_dense_and_has_no_rows),
        cmocka_unit_test(refuses_what_it_cannot_do),
    };
    return cmocka_run_group_tests(tests, open_mesh_arenas, close_mesh_arenas);
}
