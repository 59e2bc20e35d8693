/* Sums of octaves, over grids and at scattered positions. */
#include "noise/kinds.h"

/* A grid goes block by block, so that the sums stay in the fastest cache through all octaves. One
 * block holds a tile of 64 x 64 with its margin. */
#define BLOCK_COLUMNS 80
#define BLOCK_ROWS 72

/* The bits of an octave's value that count: a fold drops the sign. */
ECO_INLINE uint32_t kept_bits(const eco_noise_plan *plan) {
    return plan->folded ? ~SIGN_BIT : ~0U;
}

ECO_INLINE floats fit_range(eco_noise_fit fit, floats sum) {
    floats value = sum * fit.scale + fit.shift;
    value = greater(lesser(value, spread(fit.high.limit)), spread(-fit.low.limit));
    floats above = greater(value - fit.high.knee, spread(0));
    floats below = lesser(value + fit.low.knee, spread(0));
    value += below * below * fit.low.bend - above * above * fit.high.bend;
    /* Against rounding, and the not-a-number that absurd settings give. */
    return greater(lesser(value, spread(1)), spread(-1));
}

ECO_INLINE floats octave_at(eco_noise_kind kind, const places *x, const places *z, float weight) {
    if (kind == ECO_NOISE_SIMPLEX) {
        return simplex_at(x, z, weight);
    }
    strip strips[MAX_STRIPS];
    for (int s = 0; s < strip_count(kind); s++) {
        strips[s] = make_strip(kind, x, z->keys[s]);
    }
    terms down = make_terms(kind, z->fraction, weight);
    return blend(kind, strips, &down, weight);
}

/* Scattered positions go a few vectors at a time, and are all located in an octave before any is
 * evaluated. Short loops of independent turns keep the processor fuller than one long chain. */
#define RUN_VECTORS 16
#define DOUBLES_IN_LINE 8

typedef struct point_run {
    positions x[RUN_VECTORS];
    positions z[RUN_VECTORS];
    floats sums[RUN_VECTORS];
    size_t count;
    const double *ahead[2]; /* positions to fetch meanwhile, as many as these */
} point_run;

ECO_INLINE void add_points(eco_noise_kind kind, eco_noise_octave octave, uint32_t kept,
                           point_run *work) {
    size_t vectors = vectors_for(work->count);
    places x[RUN_VECTORS];
    places z[RUN_VECTORS];
    for (size_t v = 0; v < vectors; v++) {
        x[v] = locate(&octave.x, COLUMN_STRIDE, &work->x[v]);
        z[v] = locate(&octave.z, ROW_STRIDE, &work->z[v]);
    }
    for (size_t v = 0; v < vectors; v++) {
        for (size_t i = 0; i < LANES; i += DOUBLES_IN_LINE) {
            size_t index = eco_min_size(v * LANES + i, work->count);
            __builtin_prefetch(work->ahead[0] + index);
            __builtin_prefetch(work->ahead[1] + index);
        }
        work->sums[v] += (floats)((words)octave_at(kind, &x[v], &z[v], octave.weight) & kept);
    }
}

static void load_axis(const double *from, size_t count, double period, positions *to) {
    for (size_t first = 0; first < count; first += LANES) {
        to[first / LANES] = load_positions(from + first, count - first, period);
    }
}

ECO_INLINE void run_points(eco_noise_kind kind, const eco_noise_plan *plan, const eco_batch *batch,
                           float *out) {
    point_run work;
    for (size_t first = 0; first < batch->count; first += RUN_VECTORS * LANES) {
        size_t count = eco_min_size(batch->count - first, RUN_VECTORS * LANES);
        size_t vectors = vectors_for(count);
        work.count = count;
        size_t ahead = eco_min_size(first + count, batch->count - count);
        work.ahead[0] = batch->x + ahead;
        work.ahead[1] = batch->z + ahead;
        load_axis(batch->x + first, count, plan->period_x, work.x);
        load_axis(batch->z + first, count, plan->period_z, work.z);
        memset(work.sums, 0, vectors * sizeof(floats));
        for (int i = 0; i < plan->octave_count; i++) {
            add_points(kind, plan->octaves[i], kept_bits(plan), &work);
        }
        for (size_t v = 0; v < vectors; v++) {
            store(out + first + v * LANES, count - v * LANES, fit_range(plan->fit, work.sums[v]));
        }
    }
}

#define ROW_ROOM ((BLOCK_ROWS + LANES - 1) / LANES * LANES)

typedef struct block {
    floats sums[BLOCK_COLUMNS / LANES][BLOCK_ROWS];
    positions x[BLOCK_COLUMNS / LANES];
    positions z[ROW_ROOM / LANES];
    /* For each row, in the octave at hand. */
    uint32_t keys[MAX_STRIPS][ROW_ROOM];
    float terms[TERM_COUNT][ROW_ROOM];
    size_t columns;
    size_t rows;
} block;

ECO_INLINE void locate_rows(eco_noise_kind kind, const eco_noise_octave *octave, block *work) {
    for (size_t row = 0; row < work->rows; row += LANES) {
        places z = locate(&octave->z, ROW_STRIDE, &work->z[row / LANES]);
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
    places x = locate(&octave->x, COLUMN_STRIDE, &work->x[vector]);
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
        work.rows = eco_min_size(batch->rows - row, BLOCK_ROWS);
        load_axis(batch->row_z + row, work.rows, plan->period_z, work.z);
        for (size_t column = 0; column < batch->columns; column += BLOCK_COLUMNS) {
            work.columns = eco_min_size(batch->columns - column, BLOCK_COLUMNS);
            load_axis(batch->column_x + column, work.columns, plan->period_x, work.x);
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
