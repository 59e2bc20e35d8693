/* Chunks: what they hold, and that they fit together. */
#include "streaming.h"

#include <ecotone/hash.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { CELLS = 8, TOP_LEVEL = 4, SIDE = CELLS << TOP_LEVEL, MOST_LEAVES = 256 };

typedef struct fixture {
    eco_world *world;
    eco_arena *arena;
    eco_listener listener;
    eco_chunk_request border;
} fixture;

static int open_fixture(void **state) {
    fixture *self = *state = malloc(sizeof *self);
    *self = (fixture){open_small_world(2, SIZE_MAX), eco_arena_create(), {eco_report_create()}};
    self->border = find_border(self->world);
    return 0;
}

static int close_fixture(void **state) {
    fixture *self = *state;
    eco_world_close(self->world);
    eco_arena_destroy(self->arena);
    eco_report_destroy(self->listener.report);
    free(self);
    return 0;
}

static const eco_chunk_data *take_chunk(fixture *self, const eco_chunk_request *request) {
    const eco_chunk_data *chunk =
        eco_world_chunk(self->world, request, self->arena, &self->listener);
    assert_no_messages(self->listener.report);
    assert_non_null(chunk);
    return chunk;
}

/* A vertex of the finest lattice, as the faces that use it have it. */
typedef struct knot {
    bool used;
    float height;
    eco_vector normal;
    size_t edge_count;
    uint32_t edges[24]; /* the knots that edges run to */
} knot;

/* A square of chunks of several levels, welded by position. */
typedef struct quilt {
    eco_chunk_request root;
    size_t leaf_count;
    eco_chunk_request leaves[MOST_LEAVES];
    knot knots[(SIDE + 1) * (SIDE + 1)];
    double area;
} quilt;

/* Splits at random, so that neighbours differ by as much as three levels. */
static void split(quilt *all, eco_chunk_request chunk, uint64_t stream) {
    stream = eco_hash_name(stream, "split");
    if (chunk.level == 0 || (chunk.level < TOP_LEVEL && stream % 5 < 2)) {
        all->leaves[all->leaf_count++] = chunk;
        return;
    }
    for (int i = 0; i < 4; i++) {
        eco_chunk_request child = chunk;
        child.level--;
        child.column = 2 * chunk.column + i % 2;
        child.row = 2 * chunk.row + i / 2;
        split(all, child, stream + (uint64_t)i);
    }
}

/* The level of the leaf that covers a place, if it is coarser than `level`. */
static int level_over(const quilt *all, int64_t column, int64_t row, int level) {
    for (size_t i = 0; i < all->leaf_count; i++) {
        const eco_chunk_request *leaf = &all->leaves[i];
        int up = leaf->level - level;
        if (up > 0 && column >> up == leaf->column && row >> up == leaf->row) {
            return leaf->level;
        }
    }
    return 0;
}

static uint32_t weld(quilt *all, const eco_chunk_data *chunk, uint32_t vertex) {
    double cell = all->root.cell_size;
    eco_vector local = chunk->mesh.positions[vertex];
    double column = (chunk->area.x + local.x) / cell - (double)all->root.column * SIDE;
    double row = (chunk->area.z + local.z) / cell - (double)all->root.row * SIDE;
    assert_true(column == floor(column) && column >= 0 && column <= SIDE);
    assert_true(row == floor(row) && row >= 0 && row <= SIDE);
    uint32_t index = (uint32_t)(row * (SIDE + 1) + column);
    knot *at = &all->knots[index];
    if (!at->used) {
        *at = (knot){true, local.y, chunk->mesh.normals[vertex]};
    }
    assert_memory_equal(&at->height, &local.y, sizeof(float));
    assert_memory_equal(&at->normal, &chunk->mesh.normals[vertex], sizeof(eco_vector));
    return index;
}

static void add_faces(quilt *all, const eco_chunk_data *chunk) {
    const eco_vector *positions = chunk->mesh.positions;
    for (size_t face = 0; face < chunk->mesh.face_count; face++) {
        const uint32_t *own = chunk->mesh.corners + 3 * face;
        double area = eco_upward_area(positions[own[0]], positions[own[1]], positions[own[2]]) / 2;
        assert_true(area > 0);
        all->area += area;
        for (size_t i = 0; i < 3; i++) {
            uint32_t to = weld(all, chunk, own[(i + 1) % 3]);
            knot *from = &all->knots[weld(all, chunk, own[i])];
            assert_true(from->edge_count < ECO_COUNT(from->edges));
            from->edges[from->edge_count++] = to;
        }
    }
}

static bool is_on_the_rim(uint32_t from, uint32_t to) {
    uint32_t row = from / (SIDE + 1);
    uint32_t column = from % (SIDE + 1);
    return (row % SIDE == 0 && row == to / (SIDE + 1)) ||
           (column % SIDE == 0 && column == to % (SIDE + 1));
}

/* Every edge but those on the rim has exactly one twin. */
static size_t count_open_edges(const quilt *all) {
    size_t open = 0;
    for (uint32_t from = 0; from < ECO_COUNT(all->knots); from++) {
        for (size_t i = 0; i < all->knots[from].edge_count; i++) {
            uint32_t to = all->knots[from].edges[i];
            size_t twins = 0;
            for (size_t j = 0; j < all->knots[to].edge_count; j++) {
                twins += all->knots[to].edges[j] == from;
            }
            open += twins != !is_on_the_rim(from, to);
        }
    }
    return open;
}

static void assert_watertight(fixture *self, double x, double z, double cell_size, uint64_t seed) {
    quilt *all = calloc(1, sizeof *all);
    double width = SIDE * cell_size;
    all->root = (eco_chunk_request){(int64_t)floor(x / width),
                                    (int64_t)floor(z / width),
                                    TOP_LEVEL,
                                    cell_size,
                                    CELLS,
                                    "height"};
    split(all, all->root, seed);
    for (size_t i = 0; i < all->leaf_count; i++) {
        eco_chunk_request leaf = all->leaves[i];
        for (int j = 0; j < 9; j++) {
            leaf.neighbours[j / 3][j % 3] =
                level_over(all, leaf.column + j % 3 - 1, leaf.row + j / 3 - 1, leaf.level);
        }
        add_faces(all, take_chunk(self, &leaf));
        eco_arena_reset(self->arena);
    }
    assert_int_equal(count_open_edges(all), 0);
    assert_true(all->area == width * width);
    free(all);
}

static void chunks_of_any_levels_weld_into_one_surface(void **state) {
    const eco_chunk_request *border = &((fixture *)*state)->border;
    for (uint64_t seed = 0; seed < 6; seed++) {
        assert_watertight(*state, (double)border->column * 128, (double)border->row * 128,
                          seed % 2 ? 0.75 : 8, seed);
        assert_watertight(*state, -1e9, 1e9, seed % 2 ? 8 : 0.25, seed + 6);
    }
}

static void chunks_of_one_size_join_too(void **state) {
    eco_chunk_request west = {124, 125, 0, 2, 32, "height", .neighbours = {{0, 0, 2}, {0, 0, 2}}};
    eco_chunk_request east = {125, 125, 2, 2, 8, "height"};
    const eco_chunk_data *fine = take_chunk(*state, &west);
    const eco_chunk_data *coarse = take_chunk(*state, &east);
    assert_true(fine->area.x + fine->area.width == coarse->area.x);
    assert_int_equal(fine->mesh.face_count, 2 * 32 * 32 - (32 - 8));
    for (size_t row = 0; row <= 8; row++) {
        size_t own = 4 * row * 33 + 32;
        assert_true(fine->mesh.positions[own].y == coarse->mesh.positions[row * 9].y);
        assert_memory_equal(&fine->mesh.normals[own], &coarse->mesh.normals[row * 9],
                            sizeof(eco_vector));
    }
}

/* The chunk, 512 m wide, that holds the fixture's. */
static eco_chunk_request wood_of(const fixture *self) {
    return rich_chunk(self->border.column / 4, self->border.row / 4, 3);
}

static void a_chunk_holds_what_other_requests_give(void **state) {
    fixture *self = *state;
    eco_chunk_request request = wood_of(self);
    const eco_chunk_data *chunk = take_chunk(self, &request);
    eco_area area = {(double)request.column * 512, (double)request.row * 512, 512, 512};
    assert_memory_equal(&chunk->area, &area, sizeof area);

    /* Its vertices are the centres of these cells. */
    enum { VERTICES = 17 * 17 };
    eco_grid grid = {eco_area_grown(area, 16), 17, 17};
    float values[4][VERTICES];
    const char *layers[] = {"water", "biome", "color", "height"};
    assert_true(eco_world_sample_grid(self->world, &grid, 4, layers,
                                      (void *[]){values[0], values[1], values[2], values[3]},
                                      &self->listener));
    assert_memory_equal(chunk->values[0], values[0], VERTICES * sizeof(float));
    assert_memory_equal(chunk->values[1], values[1], VERTICES * sizeof(eco_label));
    assert_memory_equal(chunk->values[2], values[2], VERTICES * sizeof(eco_color));
    for (size_t i = 0; i < VERTICES; i++) {
        assert_true(chunk->mesh.positions[i].y == values[3][i]);
    }
    const float *middle = &values[3][VERTICES / 2];
    eco_vector normal = chunk->mesh.normals[VERTICES / 2];
    assert_float_equal(normal.x / normal.y, (middle[-1] - middle[1]) / 64, 1e-5);
    assert_float_equal(normal.z / normal.y, (middle[-17] - middle[17]) / 64, 1e-5);

    const eco_shapes *trees =
        eco_world_shapes(self->world, "trees", area, self->arena, &self->listener);
    assert_true(trees->count > 10);
    assert_int_equal(chunk->shapes[3]->count, trees->count);
    assert_memory_equal(chunk->shapes[3]->x, trees->x, trees->count * sizeof(double));
    assert_memory_equal(chunk->shapes[3]->height, trees->height, trees->count * sizeof(float));
    assert_true(!chunk->shapes[0] && !chunk->values[3]);
}

static void points_can_stand_on_the_mesh(void **state) {
    eco_chunk_request request = wood_of(*state);
    request.stand_points = true;
    const eco_chunk_data *chunk = take_chunk(*state, &request);
    const eco_shapes *trees = chunk->shapes[3];
    assert_true(trees->count > 10);
    for (size_t i = 0; i < trees->count; i++) {
        double east = (trees->x[i] - chunk->area.x) / 32;
        double south = (trees->z[i] - chunk->area.z) / 32;
        const eco_vector *cell = chunk->mesh.positions + (size_t)south * 17 + (size_t)east;
        east -= floor(east);
        south -= floor(south);
        double corner = east + south < 1 ? cell[0].y : cell[18].y;
        double height = fabs(1 - east - south) * corner + fmin(east, 1 - south) * cell[1].y +
                        fmin(south, 1 - east) * cell[17].y;
        assert_float_equal(trees->height[i], height, 1e-3);
    }
}

static void a_chunk_has_only_the_stretches_of_lines_that_come_near(void **state) {
    const eco_chunk_request *border = &((fixture *)*state)->border;
    eco_chunk_request request = {
        border->column / 32, border->row / 32, 6, 4, 16, NULL, (const char *[]){"rivers"}, 1};
    const eco_chunk_data *chunk = take_chunk(*state, &request);
    const eco_shapes *rivers = chunk->shapes[0];
    assert_int_equal(chunk->mesh.vertex_count, 0);
    assert_true(rivers->line_count > 0);
    for (size_t i = 0; i < rivers->count; i++) {
        assert_true(eco_area_holds(eco_area_grown(chunk->area, 400), rivers->x[i], rivers->z[i]));
    }
}

static void mistakes_are_named(void **state) {
    fixture *self = *state;
    const struct {
        eco_chunk_request request;
        const char *message;
    } mistakes[] = {
        {{0, 0, 0, 1, 3}, "from 4 to 2048 cells"},
        {{0, 0, 0, 1, 2049}, "from 4 to 2048 cells"},
        {{0, 0, -1, 1, 8}, "level must be from 0 to 24"},
        {{0, 0, 0, NAN, 8}, "cell_size must be at least"},
        {{0, 0, 0, INFINITY, 8}, "an area"},
        {{INT64_MAX / 2, 0, 0, 1, 8}, "must lie within 1e+10 m"},
        {{0, 0, 0, 1, 8, .neighbours = {{4}}}, "a multiple of 16, and it has 8"},
        {{0, 0, 0, 1, 8, .neighbours = {{99}}}, "neighbour's level must be from 0 to 24"},
        {{0, 0, 0, 1, 8, "hieght"}, "did you mean \"height\""},
        {{0, 0, 0, 1, 8, "biome"}, "\"biome\" is a layer of type labels"},
        {{0, 0, 0, 1, 8, NULL, (const char *[]){"map"}, 1}, "\"map\" is drawn on pixels"},
    };
    for (size_t i = 0; i < ECO_COUNT(mistakes); i++) {
        eco_listener listener = {eco_report_create()};
        assert_null(eco_world_chunk(self->world, &mistakes[i].request, self->arena, &listener));
        assert_reported(listener.report, mistakes[i].message);
        eco_report_destroy(listener.report);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(chunks_of_any_levels_weld_into_one_surface),
        cmocka_unit_test(chunks_of_one_size_join_too),
        cmocka_unit_test(a_chunk_holds_what_other_requests_give),
        cmocka_unit_test(points_can_stand_on_the_mesh),
        cmocka_unit_test(a_chunk_has_only_the_stretches_of_lines_that_come_near),
        cmocka_unit_test(mistakes_are_named),
    };
    return cmocka_run_group_tests(tests, open_fixture, close_fixture);
}
