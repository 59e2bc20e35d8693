/* Triangles on the corners of a grid. */
#include <ecotone/simd.h>
#include <ecotone/terrain.h>
#include <math.h>

/* Rounded once, as eco_cell_centre is, and exact at both ends. */
static double corner_at(double start, double span, size_t count, int64_t index) {
    if (index == 0 || index == (int64_t)count) {
        return index == 0 ? start : start + span;
    }
    return (start * (double)count + (double)index * span) / (double)count;
}

bool eco_chunk_batch(const eco_chunk *chunk, eco_batch *batch, eco_arena *arena) {
    const eco_grid *grid = &chunk->grid;
    double *x = ECO_TAKE(arena, double, chunk->columns + 3);
    double *z = ECO_TAKE(arena, double, chunk->rows + 3);
    if (!x || !z) {
        return false;
    }
    for (size_t i = 0; i < chunk->columns + 3; i++) {
        x[i] = corner_at(grid->area.x, grid->area.width, grid->columns,
                         (int64_t)(chunk->column + i) - 1);
    }
    for (size_t i = 0; i < chunk->rows + 3; i++) {
        z[i] = corner_at(grid->area.z, grid->area.depth, grid->rows, (int64_t)(chunk->row + i) - 1);
    }
    *batch = eco_batch_grid(chunk->columns + 3, x, chunk->rows + 3, z);
    return true;
}

ECO_INLINE eco_vector direction(double x, double y, double z) {
    double scale = 1 / sqrt(x * x + y * y + z * z);
    bool sound = (scale > 0) & (scale < INFINITY);
    return (eco_vector){sound ? (float)(x * scale) : 0, sound ? (float)(y * scale) : 1,
                        sound ? (float)(z * scale) : 0};
}

eco_vector eco_direction(double x, double y, double z) {
    return direction(x, y, z);
}

/* A row of vertices, whose heights have others on every side. */
typedef struct vertex_row {
    size_t count;
    const float *x;
    float z;
    const float *north; /* the heights of the row before */
    size_t stride;
    double per_column; /* one over the distance between a vertex's neighbours */
    double per_row;
} vertex_row;

ECO_KERNEL(place_row,
           (const vertex_row *row, eco_vector *restrict positions, eco_vector *restrict normals),
           (row, positions, normals)) {
    vertex_row own = *row;
    const float *middle = own.north + own.stride - 1;
    const float *south = own.north + 2 * own.stride;
    for (size_t i = 0; i < own.count; i++) {
        positions[i] = (eco_vector){own.x[i], middle[i + 1], own.z};
        normals[i] = direction(((double)middle[i] - middle[i + 2]) * own.per_column, 1,
                               ((double)own.north[i] - south[i]) * own.per_row);
    }
}

/* `x` is room for a row. */
static void place_vertices(const eco_chunk *chunk, const float *heights, size_t stride, float *x,
                           const eco_triangles *mesh) {
    const eco_grid *grid = &chunk->grid;
    vertex_row row = {chunk->columns + 1, x, .stride = stride,
                      .per_column = 0.5 / (grid->area.width / (double)grid->columns),
                      .per_row = 0.5 / (grid->area.depth / (double)grid->rows)};
    for (size_t i = 0; i < row.count; i++) {
        x[i] = (float)corner_at(0, grid->area.width, grid->columns, (int64_t)(chunk->column + i));
    }
    for (size_t i = 0; i <= chunk->rows; i++) {
        row.z = (float)corner_at(0, grid->area.depth, grid->rows, (int64_t)(chunk->row + i));
        row.north = heights + i * stride + 1;
        place_row(&row, mesh->positions + i * row.count, mesh->normals + i * row.count);
    }
}

/* Each row of faces after the first is the first, moved south. */
ECO_KERNEL(join_vertices, (uint32_t columns, uint32_t rows, uint32_t *corners),
           (columns, rows, corners)) {
    uint32_t across = columns + 1;
    size_t length = 6 * (size_t)columns;
    for (uint32_t north = 0; north < columns && rows > 0; north++) {
        uint32_t *own = corners + 6 * (size_t)north;
        own[0] = north;
        own[1] = own[4] = north + across;
        own[2] = own[3] = north + 1;
        own[5] = north + across + 1;
    }
    for (uint32_t row = 1; row < rows; row++) {
        for (size_t i = 0; i < length; i++) {
            corners[row * length + i] = corners[i] + row * across;
        }
    }
}

bool eco_terrain_mesh(const eco_chunk *chunk, const float *heights, size_t stride,
                      eco_triangles *mesh, eco_arena *arena) {
    size_t vertices = (chunk->columns + 1) * (chunk->rows + 1);
    size_t faces = 2 * chunk->columns * chunk->rows;
    *mesh = (eco_triangles){vertices, ECO_TAKE(arena, eco_vector, vertices),
                            ECO_TAKE(arena, eco_vector, vertices), faces,
                            ECO_TAKE(arena, uint32_t, 3 * faces)};
    float *x = ECO_TAKE(arena, float, chunk->columns + 1);
    if (!mesh->positions || !mesh->normals || !mesh->corners || !x) {
        return false;
    }
    place_vertices(chunk, heights, stride, x, mesh);
    join_vertices((uint32_t)chunk->columns, (uint32_t)chunk->rows, mesh->corners);
    return true;
}

uint32_t *eco_terrain_compact(eco_triangles *mesh, eco_arena *arena) {
    uint32_t *origins = ECO_TAKE(arena, uint32_t, mesh->vertex_count);
    uint32_t *numbers = ECO_CLEAR(arena, uint32_t, mesh->vertex_count);
    if (!origins || !numbers) {
        return NULL;
    }
    for (size_t i = 0; i < 3 * mesh->face_count; i++) {
        numbers[mesh->corners[i]] = 1;
    }
    uint32_t count = 0;
    for (uint32_t vertex = 0; vertex < mesh->vertex_count; vertex++) {
        if (numbers[vertex]) {
            mesh->positions[count] = mesh->positions[vertex];
            mesh->normals[count] = mesh->normals[vertex];
            origins[count] = vertex;
            numbers[vertex] = count++;
        }
    }
    for (size_t i = 0; i < 3 * mesh->face_count; i++) {
        mesh->corners[i] = numbers[mesh->corners[i]];
    }
    mesh->vertex_count = count;
    return origins;
}
