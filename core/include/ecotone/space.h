/* Positions, in metres: x runs east, z south and height up. Sea level is 0. */
#ifndef ECOTONE_SPACE_H
#define ECOTONE_SPACE_H

#include <ecotone/arena.h>

/* No request may reach farther from the origin. */
#define ECO_MAX_COORDINATE 1e10

/* Half-open: it holds x but not x + width. */
typedef struct eco_area {
    double x;
    double z;
    double width;
    double depth;
} eco_area;

/* An area cut into cells, each of which stands for its centre. Row 0 is north. */
typedef struct eco_grid {
    eco_area area;
    size_t columns;
    size_t rows;
} eco_grid;

/* The centre of cell `index` of `count`, which may lie outside the span. It is rounded once, so
 * that an area and a part of it agree on the cells that they share. */
ECO_INLINE double eco_cell_centre(double start, double span, size_t count, int64_t index) {
    double halves = 2 * (double)count;
    return (start * halves + (2 * (double)index + 1) * span) / halves;
}

ECO_INLINE double eco_grid_x(const eco_grid *grid, int64_t column) {
    return eco_cell_centre(grid->area.x, grid->area.width, grid->columns, column);
}

ECO_INLINE double eco_grid_z(const eco_grid *grid, int64_t row) {
    return eco_cell_centre(grid->area.z, grid->area.depth, grid->rows, row);
}

ECO_INLINE eco_area eco_area_grown(eco_area area, double margin) {
    eco_area grown = {area.x - margin, area.z - margin, area.width + 2 * margin,
                      area.depth + 2 * margin};
    return grown;
}

ECO_INLINE bool eco_area_holds(eco_area area, double x, double z) {
    return x >= area.x && x < area.x + area.width && z >= area.z && z < area.z + area.depth;
}

/* From a position to the nearest point of a segment. Both the position and the segment's end are
 * measured from its start. */
ECO_INLINE double eco_squared_distance_to_segment(double x, double z, double end_x, double end_z) {
    double along = x * end_x + z * end_z;
    double length = end_x * end_x + end_z * end_z;
    double share = along <= 0 ? 0 : along >= length ? 1 : along / length;
    x -= share * end_x;
    z -= share * end_z;
    return x * x + z * z;
}

/* Positions to evaluate. When `columns` is above 0 they are the crossings of `column_x` and
 * `row_z`, row by row; both rise, though not always evenly. Then `x` and `z` may be NULL, except in
 * the batch that a stage is given. A fast path for grids must give the bits of the general one. */
typedef struct eco_batch {
    size_t count;
    const double *x;
    const double *z;
    size_t columns;
    size_t rows;
    const double *column_x;
    const double *row_z;
} eco_batch;

ECO_INLINE eco_batch eco_batch_points(size_t count, const double *x, const double *z) {
    eco_batch batch = {count, x, z, 0, 0, NULL, NULL};
    return batch;
}

ECO_INLINE eco_batch eco_batch_grid(size_t columns, const double *column_x, size_t rows,
                                    const double *row_z) {
    eco_batch batch = {columns * rows, NULL, NULL, columns, rows, column_x, row_z};
    return batch;
}

ECO_INLINE double eco_batch_x(const eco_batch *batch, size_t index) {
    return batch->columns > 0 ? batch->column_x[index % batch->columns] : batch->x[index];
}

ECO_INLINE double eco_batch_z(const eco_batch *batch, size_t index) {
    return batch->columns > 0 ? batch->row_z[index / batch->columns] : batch->z[index];
}

/* The centres of a grid's cells, without `x` and `z`. False when out of memory. */
ECO_API bool eco_grid_batch(const eco_grid *grid, eco_arena *arena, eco_batch *batch);
/* The same for a block of cells, which may reach beyond the grid. */
ECO_API bool eco_window_batch(const eco_grid *grid, int64_t column, int64_t row, size_t columns,
                              size_t rows, eco_arena *arena, eco_batch *batch);

/* The smallest rectangle with every position of a batch, which is not empty, in or on it. */
ECO_API eco_area eco_batch_bounds(const eco_batch *batch);

#endif
