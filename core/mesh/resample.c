/* Separable resampling: along each raster row first, then down the columns. The grid path keeps the
 * rows that it has filtered and the scattered path does not; their arithmetic is the same. */
#include <ecotone/resample.h>
#include <ecotone/simd.h>
#include <math.h>
#include <string.h>

/* Positions are taken in runs of this many, which fit the stack and the first cache. */
enum { RUN = 128, MOST_TAPS = 4 };

/* One direction of a raster. */
typedef struct axis {
    double start;
    double cells_per_metre;
    double rounder;
    int32_t count;
    bool wraps;
} axis;

/* Where a run of positions falls on an axis. A position reads `taps` cells from `first` on. */
typedef struct stencil {
    int32_t first[RUN];
    float weights[MOST_TAPS - 1][RUN]; /* of the cells other than the one at or before it */
    bool inside;                       /* no tap lies beyond an edge */
} stencil;

static axis make_axis(double start, double span, size_t count, bool wraps) {
    double cells_per_metre = (double)count / span;
    /* Adding this rounds to 2^-20 of a cell, or to a few ulps of the raster's own coordinates if
     * that is coarser, so that a cell's centre lands on the cell whatever its rounding was. */
    double rounder = 0x1.8p32 + 16 * (fabs(start) + span) * cells_per_metre;
    return (axis){start, cells_per_metre, rounder, (int32_t)count, wraps};
}

static axis axis_across(const eco_raster *raster) {
    const eco_grid *grid = &raster->grid;
    return make_axis(grid->area.x, grid->area.width, grid->columns, raster->wraps);
}

static axis axis_down(const eco_raster *raster) {
    const eco_grid *grid = &raster->grid;
    return make_axis(grid->area.z, grid->area.depth, grid->rows, raster->wraps);
}

ECO_INLINE size_t run_length(size_t start, size_t count) {
    return count - start < RUN ? count - start : RUN;
}

/* The cell that stands for one that may lie a little beyond an edge. */
ECO_INLINE int32_t fold(axis along, int32_t cell) {
    if (cell >= 0 && cell < along.count) {
        return cell;
    }
    if (along.wraps) {
        return (cell + along.count) % along.count;
    }
    return cell < 0 ? 0 : along.count - 1;
}

/* Positions as cells from `origin`, which is that far into the first cell. Each is in [0, count).
 */
ECO_INLINE void locate(axis along, double origin, const double *positions, size_t count,
                       double *restrict cells) {
    double period = along.count;
    double last = along.wraps ? period : period - 1;
    for (size_t i = 0; i < count; i++) {
        cells[i] = (positions[i] - along.start) * along.cells_per_metre - origin;
    }
    for (size_t i = 0; along.wraps && i < count; i++) {
        double periods = (cells[i] / period + 0x1.8p52) - 0x1.8p52;
        double rest = cells[i] - periods * period;
        cells[i] = rest < 0 ? rest + period : rest;
    }
    for (size_t i = 0; i < count; i++) {
        double cell = (cells[i] + along.rounder) - along.rounder;
        cell = cell > 0 ? cell : 0;
        cell = cell < last ? cell : last;
        cells[i] = cell < period ? cell : 0;
    }
}

/* ---- Linear and smooth ----------------------------------------------------------------------- */

ECO_INLINE void make_stencil(axis along, int taps, const double *positions, size_t count,
                             stencil *restrict out) {
    double cells[RUN];
    locate(along, 0.5, positions, count, cells);
    int32_t margins = 0; /* negative if any one is */
    for (size_t i = 0; i < count; i++) {
        int32_t cell = (int32_t)cells[i];
        float share = (float)(cells[i] - cell);
        int32_t first = cell - (taps / 2 - 1);
        out->first[i] = first;
        margins |= first | (along.count - taps - first);
        if (taps == 2) {
            out->weights[0][i] = share;
        } else {
            float bend = 0.5F * share * (share - 1);
            out->weights[0][i] = bend * (1 - share);
            out->weights[1][i] = share + bend * (1 - 3 * share);
            out->weights[2][i] = bend * share;
        }
    }
    out->inside = margins >= 0;
}

/* Weighs differences, not values, so that level ground stays level to the bit. */
ECO_INLINE float blend(int taps, const stencil *at, size_t index, const float *const values[],
                       size_t offset) {
    float a = values[0][offset];
    float b = values[1][offset];
    if (taps == 2) {
        return a + at->weights[0][index] * (b - a);
    }
    return b + (at->weights[0][index] * (a - b) + at->weights[1][index] * (values[2][offset] - b) +
                at->weights[2][index] * (values[3][offset] - b));
}

/* Copying a position's taps in one piece and letting the compiler transpose them is several times
 * faster than gathering. */
ECO_INLINE void copy_taps(axis across, int taps, const float *row, int32_t first,
                          float *restrict copied) {
    if (first >= 0 && first + taps <= across.count) {
        memcpy(copied, row + first, (size_t)taps * sizeof(float));
        return;
    }
    for (int tap = 0; tap < taps; tap++) {
        copied[tap] = row[fold(across, first + tap)];
    }
}

ECO_INLINE void blend_copied(int taps, const stencil *at, size_t count, const float *copied,
                             float *restrict out) {
    const float *const columns[] = {copied, copied + 1, copied + 2, copied + 3};
    for (size_t i = 0; i < count; i++) {
        out[i] = blend(taps, at, i, columns, i * (size_t)taps);
    }
}

ECO_INLINE void filter_row(axis across, int taps, const stencil *at, size_t count, const float *row,
                           float *restrict out) {
    float copied[RUN * MOST_TAPS];
    size_t width = (size_t)taps;
    if (at->inside) {
#pragma GCC unroll 4
        for (size_t i = 0; i < count; i++) {
            memcpy(&copied[i * width], row + at->first[i], width * sizeof(float));
        }
    }
    for (size_t i = 0; !at->inside && i < count; i++) {
        copy_taps(across, taps, row, at->first[i], &copied[i * width]);
    }
    blend_copied(taps, at, count, copied, out);
}

/* All of a position's rows are copied together, so that its address is worked out once. */
ECO_INLINE void copy_inside(const eco_raster *raster, int taps, const stencil *columns,
                            const stencil *rows, size_t count,
                            float copied[restrict][RUN * MOST_TAPS]) {
    size_t width = (size_t)taps;
    size_t stride = raster->grid.columns;
    const float *corners[RUN];
    for (size_t i = 0; i < count; i++) {
        size_t row_start = (size_t)(uint32_t)rows->first[i] * (uint32_t)stride;
        corners[i] = (const float *)raster->values + row_start + (uint32_t)columns->first[i];
    }
    /* Read as volatile, or gcc loads them as vectors and spends longer taking those apart. */
    const float *const volatile *each = corners;
    for (size_t i = 0; i < count; i++) {
        const float *corner = each[i];
        for (size_t tap = 0; tap < width; tap++) {
            memcpy(&copied[tap][i * width], corner + tap * stride, width * sizeof(float));
        }
    }
}

ECO_INLINE void sample_points(const eco_raster *raster, int taps, const double *x, const double *z,
                              size_t count, float *restrict out) {
    axis across = axis_across(raster);
    axis down = axis_down(raster);
    stencil columns;
    stencil rows;
    make_stencil(across, taps, x, count, &columns);
    make_stencil(down, taps, z, count, &rows);
    _Alignas(64) float copied[MOST_TAPS][RUN * MOST_TAPS];
    bool inside = columns.inside && rows.inside;
    if (inside) {
        copy_inside(raster, taps, &columns, &rows, count, copied);
    }
    _Alignas(64) float filtered[MOST_TAPS][RUN];
    for (int tap = 0; tap < taps; tap++) {
        for (size_t i = 0; !inside && i < count; i++) {
            const float *row = raster->values;
            row += (size_t)fold(down, rows.first[i] + tap) * raster->grid.columns;
            copy_taps(across, taps, row, columns.first[i], &copied[tap][i * (size_t)taps]);
        }
        blend_copied(taps, &columns, count, copied[tap], filtered[tap]);
    }
    const float *const lines[] = {filtered[0], filtered[1], filtered[2], filtered[3]};
    for (size_t i = 0; i < count; i++) {
        out[i] = blend(taps, &rows, i, lines, i);
    }
}

/* A run of a grid's columns, in all of its rows. */
ECO_INLINE void sample_strip(const eco_raster *raster, int taps, const eco_batch *batch,
                             size_t start, float *restrict out) {
    axis across = axis_across(raster);
    axis down = axis_down(raster);
    size_t count = run_length(start, batch->columns);
    stencil columns;
    stencil rows;
    make_stencil(across, taps, batch->column_x + start, count, &columns);
    /* Raster row r is kept in slot r mod 4. */
    _Alignas(64) float filtered[MOST_TAPS][RUN];
    int32_t kept[MOST_TAPS] = {INT32_MIN, INT32_MIN, INT32_MIN, INT32_MIN};
    for (size_t row = 0; row < batch->rows; row++) {
        if (row % RUN == 0) {
            make_stencil(down, taps, batch->row_z + row, run_length(row, batch->rows), &rows);
        }
        const float *lines[MOST_TAPS];
        for (int tap = 0; tap < taps; tap++) {
            int32_t source = rows.first[row % RUN] + tap;
            size_t slot = (uint32_t)source % MOST_TAPS;
            if (kept[slot] != source) {
                const float *values = raster->values;
                values += (size_t)fold(down, source) * raster->grid.columns;
                filter_row(across, taps, &columns, count, values, filtered[slot]);
                kept[slot] = source;
            }
            lines[tap] = filtered[slot];
        }
        float *line = out + row * batch->columns + start;
        for (size_t i = 0; i < count; i++) {
            line[i] = blend(taps, &rows, row % RUN, lines, i);
        }
    }
}

ECO_INLINE void sample(const eco_raster *raster, int taps, const eco_batch *batch, float *out) {
    for (size_t start = 0; start < batch->columns; start += RUN) {
        sample_strip(raster, taps, batch, start, out);
    }
    for (size_t start = 0; batch->columns == 0 && start < batch->count; start += RUN) {
        sample_points(raster, taps, batch->x + start, batch->z + start,
                      run_length(start, batch->count), out + start);
    }
}

ECO_KERNEL(sample_linear, (const eco_raster *raster, const eco_batch *batch, float *out),
           (raster, batch, out)) {
    sample(raster, 2, batch, out);
}

ECO_KERNEL(sample_smooth, (const eco_raster *raster, const eco_batch *batch, float *out),
           (raster, batch, out)) {
    sample(raster, 4, batch, out);
}

void eco_raster_sample(const eco_raster *raster, eco_reading reading, const eco_batch *batch,
                       float *out) {
    if (reading == ECO_SMOOTH) {
        sample_smooth(raster, batch, out);
    } else if (reading == ECO_LINEAR) {
        sample_linear(raster, batch, out);
    } else {
        eco_raster_pick(raster, sizeof(float), batch, out);
    }
}

/* ---- Nearest --------------------------------------------------------------------------------- */

ECO_INLINE void find_cells(axis along, const double *positions, size_t count,
                           int32_t *restrict out) {
    double cells[RUN];
    locate(along, 0, positions, count, cells);
    for (size_t i = 0; i < count; i++) {
        out[i] = (int32_t)cells[i];
    }
}

ECO_INLINE void pick_points(const eco_raster *raster, size_t size, const double *x, const double *z,
                            size_t count, char *restrict out) {
    int32_t columns[RUN];
    int32_t rows[RUN];
    find_cells(axis_across(raster), x, count, columns);
    find_cells(axis_down(raster), z, count, rows);
    const char *values = raster->values;
    for (size_t i = 0; i < count; i++) {
        size_t cell = (size_t)rows[i] * raster->grid.columns + (size_t)columns[i];
        memcpy(out + i * size, values + cell * size, size);
    }
}

ECO_INLINE void pick_strip(const eco_raster *raster, size_t size, const eco_batch *batch,
                           size_t start, char *restrict out) {
    size_t count = run_length(start, batch->columns);
    int32_t columns[RUN];
    int32_t rows[RUN];
    find_cells(axis_across(raster), batch->column_x + start, count, columns);
    for (size_t row = 0; row < batch->rows; row++) {
        size_t index = row % RUN;
        char *line = out + (row * batch->columns + start) * size;
        if (index == 0) {
            find_cells(axis_down(raster), batch->row_z + row, run_length(row, batch->rows), rows);
        } else if (rows[index] == rows[index - 1]) {
            memmove(line, line - batch->columns * size, count * size);
            continue;
        }
        const char *values = raster->values;
        values += (size_t)rows[index] * raster->grid.columns * size;
        for (size_t i = 0; i < count; i++) {
            memcpy(line + i * size, values + (size_t)columns[i] * size, size);
        }
    }
}

ECO_INLINE void pick(const eco_raster *raster, size_t size, const eco_batch *batch, char *out) {
    for (size_t start = 0; start < batch->columns; start += RUN) {
        pick_strip(raster, size, batch, start, out);
    }
    for (size_t start = 0; batch->columns == 0 && start < batch->count; start += RUN) {
        pick_points(raster, size, batch->x + start, batch->z + start,
                    run_length(start, batch->count), out + start * size);
    }
}

/* With the size a constant, each copy is one move. */
ECO_KERNEL(pick_sized, (const eco_raster *raster, size_t size, const eco_batch *batch, char *out),
           (raster, size, batch, out)) {
    if (size == 1) {
        pick(raster, 1, batch, out);
    } else if (size == 2) {
        pick(raster, 2, batch, out);
    } else {
        pick(raster, 4, batch, out);
    }
}

void eco_raster_pick(const eco_raster *raster, size_t value_size, const eco_batch *batch,
                     void *out) {
    pick_sized(raster, value_size, batch, out);
}
