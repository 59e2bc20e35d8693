/* Triangles on the corners of a grid. */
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

eco_vector eco_direction(double x, double y, double z) {
    double scale = 1 / sqrt(x * x + y * y + z * z);
    return scale > 0 && scale < INFINITY
               ? (eco_vector){(float)(x * scale), (float)(y * scale), (float)(z * scale)}
               : (eco_vector){0, 1, 0};
}

static void place_vertices(const eco_chunk *chunk, const float *heights, size_t stride,
                           const eco_triangles *mesh) {
    const eco_grid *grid = &chunk->grid;
    double per_column = 0.5 / (grid->area.width / (double)grid->columns);
    double per_row = 0.5 / (grid->area.depth / (double)grid->rows);
    for (size_t i = 0; i <= chunk->columns; i++) {
        mesh->positions[i].x =
            (float)corner_at(0, grid->area.width, grid->columns, (int64_t)(chunk->column + i));
    }
    for (size_t row = 0, vertex = 0; row <= chunk->rows; row++) {
        float z = (float)corner_at(0, grid->area.depth, grid->rows, (int64_t)(chunk->row + row));
        const float *north = heights + row * stride + 1;
        const float *middle = north + stride - 1;
        const float *south = north + 2 * stride;
        for (size_t i = 0; i <= chunk->columns; i++, vertex++) {
            mesh->positions[vertex] = (eco_vector){mesh->positions[i].x, middle[i + 1], z};
            mesh->normals[vertex] = eco_direction(((double)middle[i] - middle[i + 2]) * per_column,
                                                  1, ((double)north[i] - south[i]) * per_row);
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
    if (!mesh->positions || !mesh->normals || !mesh->corners) {
        return false;
    }
    place_vertices(chunk, heights, stride, mesh);
    uint32_t *corners = mesh->corners;
    uint32_t across = (uint32_t)chunk->columns + 1;
    for (uint32_t row = 0; row < chunk->rows; row++) {
        for (uint32_t north = row * across; north + 1 < (row + 1) * across; north++, corners += 6) {
            corners[0] = north;
            corners[1] = corners[4] = north + across;
            corners[2] = corners[3] = north + 1;
            corners[5] = north + across + 1;
        }
    }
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
