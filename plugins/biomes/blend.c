/* The kernel is a cubic B-spline convolved with (1 2 1) / 4: smooth enough to shade, and wide
 * enough to hide the lattice. Grids and scattered positions add the same terms in the same order.
 */
#include "blend.h"

#include <math.h>

enum { TAPS = 6, REACH = TAPS / 2, LANES = 8 };

/* The kernel is square, and its corners lie REACH times the root of 2 pitches away. */
static const double PITCHES_IN_BLEND = 4.25;

eco_pitch eco_blend_pitch(const eco_setup *setup) {
    double pitch = eco_number(setup->with, "blend") / PITCHES_IN_BLEND;
    pitch = pitch < 0.001 ? 0 : pitch;
    const eco_extent *extent = &setup->extent;
    return (eco_pitch){eco_fitted_pitch(extent, extent->area.width, pitch),
                       eco_fitted_pitch(extent, extent->area.depth, pitch)};
}

void eco_blend_declare(eco_setup *setup, int input, eco_pitch pitch) {
    eco_setup_samples(setup, input, pitch.x > 0 ? TAPS * TAPS : 0);
}

/* To a multiple of 2^-21, so that the taps add up to exactly 1 in any order. */
ECO_INLINE float quantise(float share) {
    return (float)(int32_t)(share * 0x1p21F + 0.5F) * 0x1p-21F;
}

ECO_KERNEL(find_taps, (const float *fractions, size_t count, float *restrict taps),
           (fractions, count, taps)) {
    for (size_t i = 0; i < count; i++) {
        float t = fractions[i];
        float u = 1 - t;
        float a = quantise(u * u * u / 6);
        float b = quantise((4 - t * t * (6 - 3 * t)) / 6);
        float d = quantise(t * t * t / 6);
        float c = 1 - a - b - d;
        taps[i] = a / 4;
        taps[count + i] = a / 2 + b / 4;
        taps[2 * count + i] = a / 4 + b / 2 + c / 4;
        taps[3 * count + i] = b / 4 + c / 2 + d / 4;
        taps[4 * count + i] = c / 4 + d / 2;
        taps[5 * count + i] = d / 4;
    }
}

ECO_KERNEL(find_lines,
           (const double *positions, size_t count, double pitch, int64_t *restrict lines,
            float *restrict fractions),
           (positions, count, pitch, lines, fractions)) {
    for (size_t i = 0; i < count; i++) {
        double along = positions[i] / pitch;
        double line = floor(along);
        fractions[i] = (float)(along - line);
        lines[i] = (int64_t)line - (REACH - 1);
    }
}

static bool measure_axis(eco_blend_axis *axis, const double *positions, size_t count, double pitch,
                         eco_arena *arena) {
    float *fractions = ECO_TAKE(arena, float, count);
    *axis = (eco_blend_axis){count, ECO_TAKE(arena, float, count *TAPS),
                             ECO_TAKE(arena, int64_t, count), ECO_TAKE(arena, uint32_t, count)};
    if (eco_arena_failed(arena)) {
        return false;
    }
    find_lines(positions, count, pitch, axis->lines, fractions);
    find_taps(fractions, count, axis->taps);
    return true;
}

/* The lines that a grid's axis needs, each once. */
static const int64_t *list_needed(eco_blend_axis *axis, eco_arena *arena, size_t *count) {
    int64_t *lines = ECO_TAKE(arena, int64_t, TAPS * axis->count);
    *count = 0;
    for (size_t i = 0; lines && i < axis->count; i++) {
        for (int64_t line = axis->lines[i]; line < axis->lines[i] + TAPS; line++) {
            if (*count == 0 || line > lines[*count - 1]) {
                lines[(*count)++] = line;
            }
        }
        axis->slots[i] = (uint32_t)(*count - TAPS);
    }
    return lines;
}

/* The first line that scattered positions need, and how many there are from it to the last. */
static double span_lines(const eco_blend_axis *axis, int64_t *first) {
    int64_t last = *first = axis->lines[0];
    for (size_t i = 0; i < axis->count; i++) {
        *first = axis->lines[i] < *first ? axis->lines[i] : *first;
        last = axis->lines[i] > last ? axis->lines[i] : last;
    }
    return (double)(last - *first + TAPS);
}

static const int64_t *list_span(eco_blend_axis *axis, eco_arena *arena, size_t *count) {
    int64_t first = 0;
    *count = (size_t)span_lines(axis, &first);
    int64_t *lines = ECO_TAKE(arena, int64_t, *count);
    for (size_t i = 0; lines && i < *count; i++) {
        lines[i] = first + (int64_t)i;
    }
    for (size_t i = 0; i < axis->count; i++) {
        axis->slots[i] = (uint32_t)(axis->lines[i] - first);
    }
    return lines;
}

/* For positions far apart, each one's own square of nodes; the squares are stacked in a column. */
static const eco_label *read_squares(eco_blend *blend, eco_call *call, int input, eco_pitch pitch) {
    size_t count = blend->batch->count;
    blend->columns = TAPS;
    blend->rows = TAPS * count;
    double *x = ECO_TAKE(call->scratch, double, TAPS * blend->rows);
    double *z = ECO_TAKE(call->scratch, double, TAPS * blend->rows);
    if (!x || !z) {
        return NULL;
    }
    for (size_t i = 0, node = 0; i < count; i++) {
        blend->across.slots[i] = 0;
        blend->down.slots[i] = (uint32_t)(TAPS * i);
        for (int row = 0; row < TAPS; row++) {
            for (int column = 0; column < TAPS; column++, node++) {
                x[node] = (double)(blend->across.lines[i] + column) * pitch.x;
                z[node] = (double)(blend->down.lines[i] + row) * pitch.z;
            }
        }
    }
    eco_batch nodes = eco_batch_points(TAPS * blend->rows, x, z);
    return eco_call_sample_one(call, &nodes, input);
}

static const eco_label *read_nodes(eco_blend *blend, eco_call *call, int input, eco_pitch pitch) {
    const eco_batch *batch = blend->batch;
    bool grid = batch->columns > 0;
    if (!measure_axis(&blend->across, grid ? batch->column_x : batch->x,
                      grid ? batch->columns : batch->count, pitch.x, call->scratch) ||
        !measure_axis(&blend->down, grid ? batch->row_z : batch->z,
                      grid ? batch->rows : batch->count, pitch.z, call->scratch)) {
        return NULL;
    }
    int64_t first = 0;
    if (!grid && span_lines(&blend->across, &first) * span_lines(&blend->down, &first) >
                     (double)(TAPS * TAPS * batch->count)) {
        return read_squares(blend, call, input, pitch);
    }
    const int64_t *(*list)(eco_blend_axis *, eco_arena *, size_t *) =
        grid ? list_needed : list_span;
    const int64_t *columns = list(&blend->across, call->scratch, &blend->columns);
    const int64_t *rows = list(&blend->down, call->scratch, &blend->rows);
    eco_lattice lattice = {pitch.x, pitch.z, blend->columns, columns, blend->rows, rows};
    return columns && rows ? eco_call_lattice(call, input, &lattice) : NULL;
}

bool eco_blend_begin(eco_blend *blend, eco_call *call, int input, eco_pitch pitch) {
    *blend = (eco_blend){.batch = &call->batch, .columns = call->batch.count, .rows = 1};
    const eco_label *labels =
        pitch.x > 0 ? read_nodes(blend, call, input, pitch) : eco_call_input(call, input);
    if (!labels) {
        return false;
    }
    size_t label_count = eco_call_layer(call, input)->labels.count;
    size_t node_count = blend->columns * blend->rows;
    eco_label *indices = ECO_CLEAR(call->scratch, eco_label, label_count);
    blend->biomes = ECO_TAKE(call->scratch, eco_label, label_count);
    blend->nodes = ECO_TAKE(call->scratch, eco_label, node_count);
    blend->work =
        ECO_TAKE(call->scratch, float, node_count + LANES + call->batch.columns * blend->rows);
    if (eco_arena_failed(call->scratch)) {
        return false;
    }
    for (size_t i = 0; i < node_count; i++) {
        indices[labels[i]] = 1;
    }
    for (size_t label = 0; label < label_count; label++) {
        if (indices[label]) {
            indices[label] = (eco_label)blend->biome_count;
            blend->biomes[blend->biome_count++] = (eco_label)label;
        }
    }
    for (size_t row = 0; row < blend->rows; row++) {
        for (size_t column = 0; column < blend->columns; column++) {
            blend->nodes[column * blend->rows + row] =
                indices[labels[row * blend->columns + column]];
        }
    }
    return true;
}

ECO_INLINE float weigh(const eco_blend_axis *axis, size_t position, const float *values,
                       size_t stride) {
    float sum = axis->taps[position] * values[0];
    for (size_t k = 1; k < TAPS; k++) {
        sum += axis->taps[k * axis->count + position] * values[k * stride];
    }
    return sum;
}

/* `nodes` is stored column by column, so that both passes run along vectors. */
ECO_KERNEL(blend_grid,
           (const eco_blend *blend, const float *nodes, float *restrict strips,
            float *restrict out),
           (blend, nodes, strips, out)) {
    eco_blend_axis across = blend->across;
    eco_blend_axis down = blend->down;
    size_t rows = blend->rows;
    for (size_t column = 0; column < across.count; column++) {
        const float *first = nodes + across.slots[column] * rows;
        for (size_t row = 0; row < rows; row++) {
            strips[row * across.count + column] = weigh(&across, column, first + row, rows);
        }
    }
    for (size_t row = 0; row < down.count; row++) {
        const float *first = strips + down.slots[row] * across.count;
        for (size_t column = 0; column < across.count; column++) {
            out[row * across.count + column] = weigh(&down, row, first + column, across.count);
        }
    }
}

/* Each column of a position's nodes is read as one vector, whose last lanes go unused. */
ECO_KERNEL(blend_points, (const eco_blend *blend, const float *nodes, float *restrict out),
           (blend, nodes, out)) {
    typedef float lanes __attribute__((vector_size(LANES * sizeof(float))));
    eco_blend_axis across = blend->across;
    eco_blend_axis down = blend->down;
    size_t rows = blend->rows;
    for (size_t i = 0; i < across.count; i++) {
        const float *corner = nodes + across.slots[i] * rows + down.slots[i];
        lanes sum;
        memcpy(&sum, corner, sizeof sum);
        sum *= across.taps[i];
        for (size_t k = 1; k < TAPS; k++) {
            lanes column;
            memcpy(&column, corner + k * rows, sizeof column);
            sum += across.taps[k * across.count + i] * column;
        }
        float strips[LANES];
        memcpy(strips, &sum, sizeof strips);
        out[i] = weigh(&down, i, strips, 1);
    }
}

void eco_blend_values(const eco_blend *blend, const float *values, float *out) {
    bool sharp = blend->across.count == 0;
    size_t node_count = blend->columns * blend->rows;
    float *nodes = sharp ? out : blend->work;
    for (size_t i = 0; i < node_count; i++) {
        nodes[i] = values[blend->nodes[i]];
    }
    if (!sharp && blend->batch->columns > 0) {
        blend_grid(blend, nodes, nodes + node_count, out);
    } else if (!sharp) {
        memset(nodes + node_count, 0, LANES * sizeof *nodes);
        blend_points(blend, nodes, out);
    }
}
