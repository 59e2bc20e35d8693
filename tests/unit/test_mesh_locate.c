#include "meshing.h"
#include "testing.h"

enum { EVERYTHING = ECO_LOCATE_NEAREST | ECO_LOCATE_SMOOTH };

static eco_located located_in(mesh_arenas *arenas, const eco_mesh *mesh, eco_batch batch) {
    eco_located at;
    assert_true(eco_locate(eco_locator_create(mesh, arenas->arena), &batch, EVERYTHING, &at,
                           arenas->arena));
    return at;
}

static eco_batch batch_of(eco_positions points) {
    return eco_batch_points(points.count, points.x, points.z);
}

static float *read_with(mesh_arenas *arenas, const eco_mesh *mesh, const eco_located *at,
                        const float *values, bool smooth) {
    float *out = ECO_TAKE(arenas->arena, float, at->count);
    eco_tilt *tilts = ECO_TAKE(arenas->arena, eco_tilt, mesh->sites.count);
    if (smooth) {
        eco_fit_tilts(mesh, values, tilts, NULL);
        eco_read_smooth(at, values, tilts, out);
    } else {
        eco_read_linear(at, values, out);
    }
    return out;
}

static float *random_values(mesh_arenas *arenas, size_t count, double low, double high) {
    float *values = ECO_TAKE(arenas->arena, float, count);
    for (size_t i = 0; i < count; i++) {
        values[i] = (float)random_between(9, i, low, high);
    }
    return values;
}

static uint32_t search_sites(eco_positions sites, place point) {
    uint32_t best = 0;
    for (uint32_t site = 1; site < sites.count; site++) {
        best = true_nearer(place_of(sites, site), place_of(sites, best), point) > 0 ? site : best;
    }
    return best;
}

static uint32_t search_faces(const eco_mesh *mesh, place point) {
    for (uint32_t face = 0; face < mesh->face_count; face++) {
        bool inside = true;
        for (uint32_t edge = 3 * face; inside && edge < 3 * face + 3; edge++) {
            inside =
                true_turn(place_of(mesh->sites, mesh->corners[edge]),
                          place_of(mesh->sites, mesh->corners[eco_next_edge(edge)]), point) >= 0;
        }
        if (inside) {
            return face;
        }
    }
    return ECO_MESH_NONE;
}

static double distance_to_hull(const eco_mesh *mesh, place point) {
    double least = INFINITY;
    for (size_t i = 0; i < mesh->hull_count; i++) {
        place a = place_of(mesh->sites, mesh->hull[i]);
        place b = place_of(mesh->sites, mesh->hull[(i + 1) % mesh->hull_count]);
        place way = {b.x - a.x, b.z - a.z};
        place to = {point.x - a.x, point.z - a.z};
        double share = (way.x * to.x + way.z * to.z) / (way.x * way.x + way.z * way.z);
        share = fmin(fmax(share, 0), 1);
        least = fmin(least, hypot(to.x - share * way.x, to.z - share * way.z));
    }
    return least;
}

static void check_by_search(const eco_mesh *mesh, const eco_located *at, size_t i, place point) {
    assert_int_equal(at->nearest[i], search_sites(mesh->sites, point));
    uint32_t face = search_faces(mesh, point);
    assert_true(face == ECO_MESH_NONE || at->faces[i] == face);
    assert_true(mesh->face_count ? at->faces[i] < mesh->face_count : at->faces[i] == ECO_MESH_NONE);
    place miss = {0, 0};
    double total = 0;
    for (size_t k = 0; k < 3; k++) {
        assert_true(at->weights[k][i] >= 0);
        miss.x += at->weights[k][i] * (mesh->sites.x[at->corners[k][i]] - point.x);
        miss.z += at->weights[k][i] * (mesh->sites.z[at->corners[k][i]] - point.z);
        total += at->weights[k][i];
    }
    assert_true(fabs(total - 1) < 1e-6);
    double expected = face == ECO_MESH_NONE ? distance_to_hull(mesh, point) : 0;
    assert_true(fabs(hypot(miss.x, miss.z) - expected) < 1e-4);
}

/* The grid has positions on the lattice's sites, on its edges, and on the sides and corners of its
 * cells; it rises unevenly, and overhangs the hull. */
static void check_grid(mesh_arenas *arenas, const eco_mesh *mesh, double offset) {
    enum { SIDE = 47, COUNT = SIDE * SIDE };
    double axis[SIDE];
    for (int i = 0; i < SIDE; i++) {
        axis[i] = offset + (i < 18 ? 2 * i - 6 : i < 39 ? 30 + 0.1 * (i - 18) : 8 * i - 276);
    }
    eco_batch grid = eco_batch_grid(SIDE, axis, SIDE, axis);
    eco_positions points = make_pattern(arenas, ONE_SPOT, COUNT, 0, 0);
    for (size_t i = 0; i < COUNT; i++) {
        points.x[i] = eco_batch_x(&grid, i);
        points.z[i] = eco_batch_z(&grid, i);
    }
    eco_located fast = located_in(arenas, mesh, grid);
    eco_located plain = located_in(arenas, mesh, batch_of(points));
    assert_memory_equal(fast.nearest, plain.nearest, COUNT * sizeof(uint32_t));
    assert_memory_equal(fast.faces, plain.faces, COUNT * sizeof(uint32_t));
    float *values = random_values(arenas, mesh->sites.count, -5, 5);
    for (int smooth = 0; smooth < 2; smooth++) {
        float *read = read_with(arenas, mesh, &fast, values, smooth);
        assert_memory_equal(read, read_with(arenas, mesh, &plain, values, smooth),
                            COUNT * sizeof(float));
        for (size_t i = 0; i < COUNT; i++) {
            assert_true(smooth ? isfinite(read[i]) : fabsf(read[i]) <= 5);
        }
    }
    for (size_t i = 0; i < COUNT; i += 5) {
        check_by_search(mesh, &plain, i, place_of(points, i));
    }
}

static void grids_and_points_agree_with_a_full_search(void **state) {
    const size_t counts[] = {1, 2, 3, 12, 90};
    for (size_t i = 0; i < 2 * ECO_COUNT(counts) * PATTERN_COUNT; i++) {
        size_t round = i / PATTERN_COUNT;
        double offset = round % 4 == 2 ? 1e9 : 0;
        eco_mesh mesh = triangulated(*state, make_pattern(*state, (pattern)(i % PATTERN_COUNT),
                                                          counts[round / 2], round, offset));
        check_grid(*state, &mesh, offset);
    }
}

static void every_reading_is_exact_at_the_sites(void **state) {
    enum { COUNT = 400 };
    for (size_t i = 0; i < 2 * (size_t)PATTERN_COUNT; i++) {
        eco_mesh mesh =
            triangulated(*state, make_pattern(*state, (pattern)(i / 2), COUNT, i, i % 2 ? 1e9 : 0));
        eco_located at = located_in(*state, &mesh, batch_of(mesh.sites));
        float *values = random_values(*state, COUNT, -1000, 1000);
        float *linear = read_with(*state, &mesh, &at, values, false);
        float *smooth = read_with(*state, &mesh, &at, values, true);
        for (size_t site = 0; site < COUNT; site++) {
            uint32_t original = mesh.originals[site];
            assert_int_equal(at.nearest[site], original);
            assert_true(linear[site] == values[original] && smooth[site] == values[original]);
        }
    }
}

static eco_mesh even_mesh(mesh_arenas *arenas) {
    eco_positions sites;
    assert_int_equal(eco_poisson_sample(&(eco_poisson){{-10, -10, 84, 84}, 4, 1}, &sites,
                                        arenas->arena, arenas->scratch),
                     0);
    return triangulated(arenas, sites);
}

static void level_ground_and_planes_are_kept(void **state) {
    eco_mesh mesh = even_mesh(*state);
    eco_positions points = make_pattern(*state, SCATTERED, 2000, 3, 0);
    eco_located at = located_in(*state, &mesh, batch_of(points));
    float *level = random_values(*state, mesh.sites.count, 123.456, 123.456);
    float *plane = random_values(*state, mesh.sites.count, 0, 0);
    for (size_t site = 0; site < mesh.sites.count; site++) {
        plane[site] = (float)(2 * mesh.sites.x[site] - 3 * mesh.sites.z[site]);
    }
    for (int smooth = 0; smooth < 2; smooth++) {
        float *flat = read_with(*state, &mesh, &at, level, smooth);
        float *sloping = read_with(*state, &mesh, &at, plane, smooth);
        for (size_t i = 0; i < points.count; i++) {
            assert_true(flat[i] == level[0]);
            assert_true(fabs(sloping[i] - (2 * points.x[i] - 3 * points.z[i])) < 1e-4);
        }
    }
}

static void smooth_reading_keeps_a_quadratic(void **state) {
    mesh_arenas *arenas = *state;
    enum { COUNT = 500 };
    eco_mesh mesh = even_mesh(arenas);
    eco_positions points = make_pattern(arenas, SCATTERED, COUNT, 3, 0);
    eco_located at = located_in(arenas, &mesh, batch_of(points));
    float *values = ECO_TAKE(arenas->arena, float, mesh.sites.count);
    eco_tilt *tilts = ECO_TAKE(arenas->arena, eco_tilt, mesh.sites.count);
    for (size_t site = 0; site < mesh.sites.count; site++) {
        place own = place_of(mesh.sites, site);
        values[site] = (float)(own.x * (own.x - own.z));
        tilts[site] = (eco_tilt){(float)(2 * own.x - own.z), (float)-own.x};
    }
    float out[COUNT];
    eco_read_smooth(&at, values, tilts, out);
    for (size_t i = 0; i < COUNT; i++) {
        assert_true(fabs(out[i] - points.x[i] * (points.x[i] - points.z[i])) < 2e-3);
    }
}

/* The largest change of slope between steps along a line. A crease keeps it from shrinking with the
 * step. */
static double sharpest_bend(mesh_arenas *arenas, bool smooth) {
    enum { COUNT = 16000 };
    const double step = 0.004;
    eco_mesh mesh = even_mesh(arenas);
    eco_positions line = make_pattern(arenas, ONE_SPOT, COUNT, 0, 0);
    for (size_t i = 0; i < COUNT; i++) {
        line.x[i] = 0.8 * step * (double)i;
        line.z[i] = 0.6 * step * (double)i;
    }
    eco_located at = located_in(arenas, &mesh, batch_of(line));
    float *read =
        read_with(arenas, &mesh, &at, random_values(arenas, mesh.sites.count, -1, 1), smooth);
    double sharpest = 0;
    for (size_t i = 2; i < COUNT; i++) {
        sharpest = fmax(sharpest, fabs((double)read[i] - 2 * read[i - 1] + read[i - 2]) / step);
    }
    return sharpest;
}

static void smooth_reading_has_no_creases(void **state) {
    assert_true(sharpest_bend(*state, false) > 0.3);
    assert_true(sharpest_bend(*state, true) < 0.01);
}

static void smooth_reading_is_bounded_on_slivers(void **state) {
    mesh_arenas *arenas = *state;
    eco_positions sites = {7, (double[]){0, 1, 0, 1, 0.5, 0.5 + 1e-13, 0.25},
                           (double[]){0, 0, 1, 1, 0.5, 0.5 + 2e-13, 1e-12}};
    const float values[] = {3, 9, 12, 5, 0, 16, 16};
    double steps[99];
    for (size_t i = 0; i < ECO_COUNT(steps); i++) {
        steps[i] = (double)(i + 1) / 100;
    }
    eco_mesh mesh = triangulated(arenas, sites);
    eco_located at = located_in(arenas, &mesh, eco_batch_grid(99, steps, 99, steps));
    const float *read = read_with(arenas, &mesh, &at, values, true);
    for (size_t i = 0; i < at.count; i++) {
        assert_true(fabsf(read[i] - 8) < 64);
    }
}

static void positions_beyond_all_range_clamp(void **state) {
    eco_mesh mesh =
        triangulated(*state, (eco_positions){3, (double[]){0, 4, 2}, (double[]){0, 1, 5}});
    eco_positions points = {3, (double[]){-INFINITY, 1e300, 2}, (double[]){0, 0, INFINITY}};
    eco_located at = located_in(*state, &mesh, batch_of(points));
    const float values[] = {7, 8, 9};
    assert_memory_equal(read_with(*state, &mesh, &at, values, true), values, sizeof values);
    const char bytes[] = "aabbccddeeff";
    for (size_t size = 1; size <= 4; size *= 2) {
        char out[12];
        eco_read_picked(3, at.nearest, bytes, size, out);
        assert_memory_equal(out, bytes, 3 * size);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(grids_and_points_agree_with_a_full_search),
        cmocka_unit_test(every_reading_is_exact_at_the_sites),
        cmocka_unit_test(level_ground_and_planes_are_kept),
        cmocka_unit_test(smooth_reading_keeps_a_quadratic),
        cmocka_unit_test(smooth_reading_has_no_creases),
        cmocka_unit_test(smooth_reading_is_bounded_on_slivers),
        cmocka_unit_test(positions_beyond_all_range_clamp),
    };
    return cmocka_run_group_tests(tests, open_mesh_arenas, close_mesh_arenas);
}
