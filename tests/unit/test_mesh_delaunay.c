#include "meshing.h"
#include "testing.h"

#include <jansson.h>

static place corner(const eco_mesh *mesh, uint32_t edge) {
    return place_of(mesh->sites, mesh->corners[edge]);
}

static size_t check_originals(const eco_mesh *mesh) {
    size_t distinct = 0;
    for (uint32_t site = 0; site < mesh->sites.count; site++) {
        uint32_t first = 0;
        while (mesh->sites.x[first] != mesh->sites.x[site] ||
               mesh->sites.z[first] != mesh->sites.z[site]) {
            first++;
        }
        assert_int_equal(mesh->originals[site], first);
        if (first != site) {
            assert_int_equal(mesh->spokes[site], ECO_MESH_NONE);
        } else {
            assert_int_equal((mesh->face_count ? mesh->corners : mesh->hull)[mesh->spokes[site]],
                             site);
            distinct++;
        }
    }
    return distinct;
}

static void check_line(const eco_mesh *mesh) {
    for (size_t i = 2; i < mesh->hull_count; i++) {
        place a = place_of(mesh->sites, mesh->hull[i - 2]);
        place b = place_of(mesh->sites, mesh->hull[i - 1]);
        place c = place_of(mesh->sites, mesh->hull[i]);
        assert_int_equal(true_turn(a, b, c), 0);
        assert_int_equal(true_nearer(b, c, a), 1);
        assert_int_equal(true_nearer(b, a, c), 1);
    }
}

/* Returns the area inside the hull. */
static double check_hull(const eco_mesh *mesh) {
    double area = 0;
    place first = place_of(mesh->sites, mesh->hull[0]);
    for (size_t i = 0; i < mesh->hull_count; i++) {
        uint32_t edge = mesh->spokes[mesh->hull[i]];
        assert_int_equal(mesh->twins[edge], ECO_MESH_NONE);
        assert_int_equal(mesh->corners[eco_next_edge(edge)],
                         mesh->hull[(i + 1) % mesh->hull_count]);
        place a = corner(mesh, edge);
        place b = corner(mesh, eco_next_edge(edge));
        place c = place_of(mesh->sites, mesh->hull[(i + 2) % mesh->hull_count]);
        assert_true(true_turn(a, b, c) >= 0 && true_turn(a, b, first) >= 0);
        area += ((a.z - first.z) * (b.x - first.x) - (a.x - first.x) * (b.z - first.z)) / 2;
    }
    return area;
}

/* Faces that all turn one way, pair up and end at a convex hull tile it, and then an empty circle
 * across each edge means that every circle is empty. Small meshes check that directly too. */
static void check_mesh(const eco_mesh *mesh) {
    size_t distinct = check_originals(mesh);
    if (mesh->face_count == 0) {
        assert_int_equal(mesh->hull_count, distinct);
        check_line(mesh);
        return;
    }
    assert_int_equal(mesh->face_count, 2 * distinct - 2 - mesh->hull_count);
    size_t open = 0;
    double area = 0;
    double rounding = 0;
    for (uint32_t edge = 0; edge < 3 * mesh->face_count; edge++) {
        place a = corner(mesh, edge);
        place b = corner(mesh, eco_next_edge(edge));
        place c = corner(mesh, eco_previous_edge(edge));
        uint32_t twin = mesh->twins[edge];
        if (twin == ECO_MESH_NONE) {
            open++;
        } else {
            assert_int_equal(mesh->twins[twin], edge);
            assert_int_equal(mesh->corners[twin], mesh->corners[eco_next_edge(edge)]);
            assert_true(twin < edge ||
                        true_in_circle(a, b, c, corner(mesh, eco_previous_edge(twin))) <= 0);
        }
        if (edge % 3 == 0) {
            assert_int_equal(true_turn(a, b, c), 1);
            area += ((b.z - a.z) * (c.x - a.x) - (b.x - a.x) * (c.z - a.z)) / 2;
            rounding += 1e-12 * fabs((b.z - a.z) * (c.x - a.x));
            for (size_t site = 0; mesh->sites.count <= 30 && site < mesh->sites.count; site++) {
                assert_true(true_in_circle(a, b, c, place_of(mesh->sites, site)) <= 0);
            }
        }
    }
    assert_int_equal(open, mesh->hull_count);
    assert_true(fabs(area - check_hull(mesh)) <= 1e-12 * area + rounding);
}

static void the_check_knows_inside_from_outside(void **state) {
    (void)state;
    place west = {-1, 0};
    place south = {0, 1};
    place east = {1, 0};
    assert_int_equal(true_turn(west, south, east), 1);
    assert_int_equal(true_in_circle(west, south, east, (place){0, -1}), 0);
    assert_int_equal(true_in_circle(west, south, east, (place){0, -1 + 0x1p-53}), 1);
    assert_int_equal(true_in_circle(west, south, east, (place){1e-40, -1}), -1);
}

static void is_valid_on_every_pattern(void **state) {
    const size_t counts[] = {0, 1, 2, 3, 4, 5, 9, 17, 30, 100, 700};
    for (pattern kind = 0; kind < PATTERN_COUNT; kind++) {
        for (size_t i = 0; i < ECO_COUNT(counts); i++) {
            for (uint64_t seed = 0; seed < (counts[i] < 20 ? 12 : 3); seed++) {
                double offset = seed % 3 == 2 ? 1e9 : seed % 3 == 1 ? -32 : 0;
                eco_mesh mesh =
                    triangulated(*state, make_pattern(*state, kind, counts[i], seed, offset));
                check_mesh(&mesh);
            }
        }
    }
}

static void cuts_a_grid_into_half_squares(void **state) {
    eco_mesh mesh = triangulated(*state, make_pattern(*state, PERFECT_GRID, 50 * 50, 1, 0));
    assert_int_equal(mesh.face_count, 2 * 49 * 49);
    assert_int_equal(mesh.hull_count, 4 * 49);
    check_mesh(&mesh);
}

/* A power of two changes no sign, even where every product underflows. */
static void is_the_same_at_any_scale(void **state) {
    const int powers[] = {43, -260, -530, -900};
    for (size_t i = 0; i < PATTERN_COUNT * ECO_COUNT(powers); i++) {
        pattern kind = (pattern)(i % PATTERN_COUNT);
        eco_mesh plain = triangulated(*state, make_pattern(*state, kind, 200, i, 0));
        eco_positions points = make_pattern(*state, kind, 200, i, 0);
        for (size_t k = 0; k < points.count; k++) {
            points.x[k] = ldexp(points.x[k], powers[i / PATTERN_COUNT]);
            points.z[k] = ldexp(points.z[k], powers[i / PATTERN_COUNT]);
        }
        eco_mesh scaled = triangulated(*state, points);
        assert_int_equal(scaled.face_count, plain.face_count);
        assert_memory_equal(scaled.corners, plain.corners, 3 * plain.face_count * sizeof(uint32_t));
    }
}

/* The fourth point is the least that a double allows outside, then inside, the others' circle. */
static void spans_the_whole_range_of_doubles(void **state) {
    for (int side = -1; side <= 1; side += 2) {
        double x[] = {-4e14, 0, 4e14, 0};
        double z[] = {4e14, 8e14, 4e14, side * 0x1p-1074};
        eco_mesh mesh = triangulated(*state, (eco_positions){4, x, z});
        size_t faces_at_fourth = 0;
        for (size_t edge = 0; edge < 3 * mesh.face_count; edge++) {
            faces_at_fourth += mesh.corners[edge] == 3;
        }
        assert_int_equal(faces_at_fourth, side > 0 ? 2 : 1);
    }
}

static eco_mesh check_file(mesh_arenas *arenas, const char *folder, const char *name,
                           double scale) {
    json_t *pairs =
        json_load_file(eco_arena_format(arenas->arena, "%s/points/%s.json", folder, name), 0, NULL);
    assert_non_null(pairs);
    eco_positions points = make_pattern(arenas, ONE_SPOT, json_array_size(pairs), 0, 0);
    for (size_t i = 0; i < points.count; i++) {
        points.x[i] = scale * json_number_value(json_array_get(json_array_get(pairs, i), 0));
        points.z[i] = scale * json_number_value(json_array_get(json_array_get(pairs, i), 1));
    }
    json_decref(pairs);
    eco_mesh mesh = triangulated(arenas, points);
    check_mesh(&mesh);
    return mesh;
}

static void is_valid_on_published_hard_cases(void **state) {
    const char *folder = public_data();
    const char *names[] = {"issue13", "issue43", "robustness1", "robustness3"};
    for (size_t i = 0; i < ECO_COUNT(names); i++) {
        check_file(*state, folder, names[i], 1);
        check_file(*state, folder, names[i], 1e-9);
        check_file(*state, folder, names[i], 1e9);
    }
    eco_mesh ukraine = check_file(*state, folder, "ukraine", 1);
    assert_int_equal(check_originals(&ukraine), 867);
    assert_int_equal(ukraine.face_count, 1711);
}

static void refuses_points_out_of_range(void **state) {
    mesh_arenas *arenas = *state;
    const double bad[] = {NAN, INFINITY, -2e15};
    for (size_t i = 0; i < ECO_COUNT(bad); i++) {
        eco_positions points = make_pattern(arenas, SCATTERED, 9, 1, 0);
        points.z[8] = bad[i];
        eco_mesh mesh;
        assert_int_equal(eco_triangulate(points, &mesh, arenas->arena, arenas->scratch),
                         ECO_MESH_BAD_POSITION);
        assert_int_equal(eco_sort_positions(points, NULL, arenas->scratch), ECO_MESH_BAD_POSITION);
    }
}

/* On a square grid whose side is a power of two, Hilbert's curve takes single steps. */
static void sorts_along_a_curve_with_no_jumps(void **state) {
    mesh_arenas *arenas = *state;
    enum { COUNT = 64 * 64 };
    eco_positions before = make_pattern(arenas, PERFECT_GRID, COUNT + 1, 1, 0);
    eco_positions after = make_pattern(arenas, PERFECT_GRID, COUNT + 1, 1, 0);
    /* A far point crowds all the others into one cell. */
    before.x[COUNT] = after.x[COUNT] = 1e9;
    uint32_t order[COUNT + 1];
    assert_int_equal(eco_sort_positions(after, order, arenas->scratch), ECO_MESH_OK);
    for (size_t i = 0; i <= COUNT; i++) {
        assert_true(after.x[i] == before.x[order[i]] && after.z[i] == before.z[order[i]]);
    }
    for (size_t i = 1; i < COUNT; i++) {
        double step = fabs(after.x[i] - after.x[i - 1]) + fabs(after.z[i] - after.z[i - 1]);
        assert_true(fabs(step - 0.1) < 1e-9);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_check_knows_inside_from_outside),
        cmocka_unit_test(is_valid_on_every_pattern),
        cmocka_unit_test(cuts_a_grid_into_half_squares),
        cmocka_unit_test(is_the_same_at_any_scale),
        cmocka_unit_test(spans_the_whole_range_of_doubles),
        cmocka_unit_test(is_valid_on_published_hard_cases),
        cmocka_unit_test(refuses_points_out_of_range),
        cmocka_unit_test(sorts_along_a_curve_with_no_jumps),
    };
    return cmocka_run_group_tests(tests, open_mesh_arenas, close_mesh_arenas);
}
