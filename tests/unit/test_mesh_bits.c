/* One hash of everything that the mesh code makes, which every thread count and level must reach.
 */
#include "base/digest.h"
#include "meshing.h"
#include "testing.h"

#define DIGEST(digest, array, count) eco_digest_bytes((digest), (array), (count) * sizeof *(array))

static void digest_readings(eco_digest *digest, mesh_arenas *arenas, const eco_mesh *mesh,
                            const float *values, const eco_parallel *parallel) {
    enum { SIDE = 150, COUNT = SIDE * SIDE };
    double axis[SIDE];
    for (int i = 0; i < SIDE; i++) {
        axis[i] = 0.23 * i - 2;
    }
    eco_batch grid = eco_batch_grid(SIDE, axis, SIDE, axis);
    eco_located at;
    assert_true(eco_locate(eco_locator_create(mesh, arenas->arena), &grid,
                           ECO_LOCATE_NEAREST | ECO_LOCATE_SMOOTH, &at, arenas->arena));
    eco_tilt *tilts = ECO_TAKE(arenas->arena, eco_tilt, mesh->sites.count);
    eco_fit_tilts(mesh, values, tilts, parallel);
    DIGEST(digest, tilts, mesh->sites.count);
    DIGEST(digest, at.nearest, COUNT);
    DIGEST(digest, at.faces, COUNT);
    float *out = ECO_TAKE(arenas->arena, float, COUNT);
    eco_read_linear(&at, values, out);
    DIGEST(digest, out, COUNT);
    eco_read_smooth(&at, values, tilts, out);
    DIGEST(digest, out, COUNT);
}

static uint64_t digest_all(mesh_arenas *arenas, const eco_parallel *parallel) {
    eco_area bounds = {0, 0, 200, 150};
    eco_poisson poisson = {bounds, 1, 3, .given = make_pattern(arenas, LATTICE, 99, 1, 0)};
    eco_positions sites;
    assert_int_equal(eco_poisson_sample(&poisson, &sites, arenas->arena, arenas->scratch), 0);
    assert_int_equal(eco_sort_positions(sites, NULL, arenas->scratch), 0);
    assert_int_equal(eco_relax(sites, bounds, 1, arenas->scratch, parallel), 0);
    eco_mesh mesh = triangulated(arenas, sites);
    eco_graph graph;
    assert_int_equal(
        eco_graph_of_mesh(&mesh, bounds, &graph, arenas->arena, arenas->scratch, parallel), 0);
    assert_null(eco_arena_mark(arenas->scratch).block);

    eco_digest digest = {0};
    DIGEST(&digest, sites.x, sites.count);
    DIGEST(&digest, sites.z, sites.count);
    DIGEST(&digest, mesh.corners, 3 * mesh.face_count);
    DIGEST(&digest, graph.flags, graph.count);
    DIGEST(&digest, graph.areas, graph.count);
    DIGEST(&digest, graph.neighbours, graph.first[graph.count]);
    DIGEST(&digest, graph.lengths, graph.first[graph.count]);
    digest_readings(&digest, arenas, &mesh, graph.areas, parallel);
    return digest.low;
}

static void any_thread_count_gives_the_golden_bits(void **state) {
    for (int threads = 1; threads <= 3; threads += 2) {
        eco_pool *pool = eco_pool_create(threads);
        assert_non_null(pool);
        uint64_t bits = digest_all(*state, eco_pool_parallel(pool));
        eco_pool_destroy(pool);
        assert_int_equal(bits, 0x880f1d38d66df9eeU);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(any_thread_count_gives_the_golden_bits)};
    return cmocka_run_group_tests(tests, open_mesh_arenas, close_mesh_arenas);
}
