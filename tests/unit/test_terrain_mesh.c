/* Terrain meshes, used with no world. Simplification is tested through the glb export. */
#include "testing.h"

#include <ecotone/terrain.h>
#include <math.h>

static double plane(double x, double z) {
    return 0.75 * x - 2 * z;
}

static double waves(double x, double z) {
    return 9 * sin(x / 7) * cos(z / 3);
}

static eco_triangles mesh_of(eco_chunk chunk, double (*field)(double, double), eco_arena *arena) {
    eco_batch batch;
    assert_true(eco_chunk_batch(&chunk, &batch, arena));
    float *heights = ECO_TAKE(arena, float, batch.count);
    for (size_t i = 0; i < batch.count; i++) {
        heights[i] = (float)field(eco_batch_x(&batch, i), eco_batch_z(&batch, i));
    }
    eco_triangles mesh;
    assert_true(eco_terrain_mesh(&chunk, heights, batch.columns, &mesh, arena));
    return mesh;
}

static void neighbouring_grids_share_their_edge(void **state) {
    eco_arena *arena = *state;
    eco_triangles west = mesh_of((eco_chunk){{{-100, 5, 100, 50}, 7, 3}, 0, 0, 7, 3}, waves, arena);
    eco_triangles east = mesh_of((eco_chunk){{{0, 5, 100, 50}, 7, 3}, 0, 0, 7, 3}, waves, arena);
    for (size_t row = 0; row <= 3; row++) {
        eco_vector moved = west.positions[8 * row + 7];
        moved.x -= 100;
        assert_memory_equal(&moved, &east.positions[8 * row], sizeof moved);
        assert_memory_equal(&west.normals[8 * row + 7], &east.normals[8 * row], sizeof moved);
    }
}

static void points_stand_on_a_plane_up_to_its_edge(void **state) {
    eco_arena *arena = *state;
    eco_triangles mesh = mesh_of((eco_chunk){{{0, 0, 16, 8}, 8, 4}, 2, 1, 4, 2}, plane, arena);
    assert_float_equal(mesh.normals[0].x / mesh.normals[0].y, -0.75, 1e-6);
    assert_float_equal(mesh.normals[0].z / mesh.normals[0].y, 2, 1e-6);
    eco_vector points[] = {{4, 99, 2}, {12, 99, 6}, {7.5F, 99, 3.25F}, {6, 99, 5}, {3.9F, 99, 3}};
    eco_drape_over(eco_drape_create(points, ECO_COUNT(points), arena), &mesh);
    for (size_t i = 0; i < 4; i++) {
        assert_float_equal(points[i].y, plane(points[i].x, points[i].z), 1e-6);
    }
    assert_float_equal(points[4].y, 99, 0);
    eco_drape_over(eco_drape_create(NULL, 0, arena), &mesh);
}

int main(void) {
    const struct CMUnitTest tests[] = {ARENA_TEST(neighbouring_grids_share_their_edge),
                                       ARENA_TEST(points_stand_on_a_plane_up_to_its_edge)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
