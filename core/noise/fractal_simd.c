/* Sums of octaves, over grids and at scattered positions. */
#include "noise/kinds.h"

/* Work goes block by block, so that the sums stay in the fastest cache through all octaves. */
#define BLOCK_COLUMNS 80
#define BLOCK_ROWS 72
#define BLOCK_POINTS 256

/* The bits of an octave's value that count: a fold drops the sign. */
ECO_INLINE uint32_t kept_bits(const eco_noise_plan *plan) {
    return plan->folded ? ~SIGN_BIT : ~0U;
}

ECO_INLINE floats fit_range(eco_noise_fit fit, floats sum) {
    floats value = sum * fit.scale + fit.shift;
    floats size = lesser(magnitude(value), spread(fit.limit));
    floats excess = greater(size - fit.knee, spread(0));
    size = lesser(size - excess * excess * fit.bend, spread(1));
    /* Not-a-number, which only absurd settings give, has a sign that differs among processors. */
    return flip(size, (words)(value < 0));
}

ECO_INLINE void sum_points(eco_noise_kind kind, const eco_noise_plan *plan, const double *x,
                           const double *z, size_t count, float *out) {
    floats sums[BLOCK_POINTS / LANES];
    places columns[BLOCK_POINTS / LANES];
    places rows[BLOCK_POINTS / LANES];
    size_t vectors = vectors_for(count);
    uint32_t kept = kept_bits(plan);
    for (int i = 0; i < plan->octave_count; i++) {
        eco_noise_octave octave = plan->octaves[i];
        for (size_t v = 0; v < vectors; v++) {
            columns[v] = locate(&octave.x, COLUMN_STRIDE, x + v * LANES);
            rows[v] = locate(&octave.z, ROW_STRIDE, z + v * LANES);
        }
        for (size_t v = 0; v < vectors; v++) {
            strip strips[MAX_STRIPS];
            for (int s = 0; s < strip_count(kind); s++) {
                strips[s] = make_strip(kind, &columns[v], rows[v].keys[s]);
            }
            terms down = make_terms(kind, rows[v].fraction, octave.weight);
            floats value = (floats)((words)blend(kind, strips, &down, octave.weight) & kept);
            sums[v] = value + (i == 0 ? spread(0) : sums[v]);
        }
    }
    for (size_t v = 0; v < vectors; v++) {
        store(out + v * LANES, count - v * LANES, fit_range(plan->fit, sums[v]));
    }
}

ECO_INLINE void run_points(eco_noise_kind kind, const eco_noise_plan *plan, const eco_batch *batch,
                           float *out) {
    _Alignas(floats) double x[BLOCK_POINTS];
    _Alignas(floats) double z[BLOCK_POINTS];
    for (size_t first = 0; first < batch->count; first += BLOCK_POINTS) {
        size_t count = at_most(batch->count - first, BLOCK_POINTS);
        gather(x, batch->x + first, count, plan->period_x);
        gather(z, batch->z + first, count, plan->period_z);
        sum_points(kind, plan, x, z, count, out + first);
    }
}

#define ROW_ROOM ((BLOCK_ROWS + LANES - 1) / LANES * LANES)

typedef struct block {
    floats sums[BLOCK_COLUMNS / LANES][BLOCK_ROWS];
    double x[BLOCK_COLUMNS];
    double z[ROW_ROOM];
    /* For each row, in the octave at hand. */
    uint32_t keys[MAX_STRIPS][ROW_ROOM];
    float terms[TERM_COUNT][ROW_ROOM];
    size_t columns;
    size_t rows;
} block;

ECO_INLINE void locate_rows(eco_noise_kind kind, const eco_noise_octave *octave, block *work) {
    for (size_t row = 0; row < work->rows; row += LANES) {
        places z = locate(&octave->z, ROW_STRIDE, work->z + row);
        terms down = make_terms(kind, z.fraction, octave->weight);
        for (int s = 0; s < strip_count(kind); s++) {
            memcpy(&work->keys[s][row], &z.keys[s], sizeof(words));
        }
        for (int t = 0; t < TERM_COUNT; t++) {
            memcpy(&work->terms[t][row], &down.of[t], sizeof(floats));
        }
    }
}

/* Adds one octave to one vector of columns, from north to south, with its strips in registers. */
ECO_INLINE void add_columns(eco_noise_kind kind, const eco_noise_octave *octave, uint32_t kept,
                            block *work, size_t vector) {
    places x = locate(&octave->x, COLUMN_STRIDE, work->x + vector * LANES);
    floats *sums = work->sums[vector];
    float weight = octave->weight;
    size_t rows = work->rows;
    int last = strip_count(kind) - 1;
    strip strips[MAX_STRIPS] = {0};
    for (size_t row = 0; row < rows;) {
        uint32_t key = work->keys[0][row];
        if (row > 0 && key == work->keys[1][row - 1]) {
            for (int s = 0; s < last; s++) {
                strips[s] = strips[s + 1];
            }
        } else {
            for (int s = 0; s < last; s++) {
                strips[s] = make_strip(kind, &x, spread_word(work->keys[s][row]));
            }
        }
        strips[last] = make_strip(kind, &x, spread_word(work->keys[last][row]));
        do {
            terms down;
            for (int t = 0; t < TERM_COUNT; t++) {
                down.of[t] = spread(work->terms[t][row]);
            }
            sums[row] += (floats)((words)blend(kind, strips, &down, weight) & kept);
            row++;
        } while (row < rows && work->keys[0][row] == key);
    }
}

ECO_INLINE void sum_block(eco_noise_kind kind, const eco_noise_plan *plan, block *work, float *out,
                          size_t stride) {
    size_t columns = work->columns;
    size_t vectors = vectors_for(columns);
    for (size_t v = 0; v < vectors; v++) {
        memset(work->sums[v], 0, work->rows * sizeof(floats));
    }
    for (int i = 0; i < plan->octave_count; i++) {
        locate_rows(kind, &plan->octaves[i], work);
        for (size_t v = 0; v < vectors; v++) {
            add_columns(kind, &plan->octaves[i], kept_bits(plan), work, v);
        }
    }
    eco_noise_fit fit = plan->fit;
    for (size_t row = 0; row < work->rows; row++) {
        for (size_t v = 0; v < vectors; v++) {
            store(out + row * stride + v * LANES, columns - v * LANES,
                  fit_range(fit, work->sums[v][row]));
        }
    }
}

ECO_INLINE void run_grid(eco_noise_kind kind, const eco_noise_plan *plan, const eco_batch *batch,
                         float *out) {
    block work;
    for (size_t row = 0; row < batch->rows; row += BLOCK_ROWS) {
        work.rows = at_most(batch->rows - row, BLOCK_ROWS);
        gather(work.z, batch->row_z + row, work.rows, plan->period_z);
        for (size_t column = 0; column < batch->columns; column += BLOCK_COLUMNS) {
            work.columns = at_most(batch->columns - column, BLOCK_COLUMNS);
            gather(work.x, batch->column_x + column, work.columns, plan->period_x);
            sum_block(kind, plan, &work, out + row * batch->columns + column, batch->columns);
        }
    }
}

ECO_INLINE void run(eco_noise_kind kind, const eco_noise_plan *plan, const eco_batch *batch,
                    float *out) {
    if (batch->columns > 0) {
        run_grid(kind, plan, batch, out);
    } else {
        run_points(kind, plan, batch, out);
    }
}

void ECO_SIMD_NAME(eco_noise_run)(const eco_noise_plan *plan, const eco_batch *batch, float *out) {
    if (plan->kind == ECO_NOISE_PERLIN) {
        run(ECO_NOISE_PERLIN, plan, batch, out);
    } else if (plan->kind == ECO_NOISE_SIMPLEX) {
        run(ECO_NOISE_SIMPLEX, plan, batch, out);
    } else {
        run(ECO_NOISE_CELLULAR, plan, batch, out);
    }
}
