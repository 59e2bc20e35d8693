/* The nearest of a lattice's jittered centres, exactly, and which one it is. */
#include "noise/lattice.h"

#include <ecotone/hash.h>
#include <math.h>

typedef struct nearest {
    floats square; /* of the distance, in cells */
    words bits;    /* that placed the centre */
} nearest;

/* Positions along one axis, with the keys of the cells from two before theirs to two after. */
typedef struct row_of_cells {
    floats fraction;
    words keys[5];
    float scale; /* a cell's side, as a share of the shorter of the two */
} row_of_cells;

ECO_INLINE row_of_cells surround(const eco_noise_axis *axis, uint32_t stride, const positions *at,
                                 float scale) {
    places own = locate(axis, stride, at);
    row_of_cells row = {own.fraction, {[2] = own.keys[0], own.keys[1], own.keys[2]}, scale};
    words first = spread_word(axis->salt);
    for (int i = 2; i > 0; i--) {
        row.keys[i - 1] =
            choose(row.keys[i] == first, first + axis->cells * stride, row.keys[i]) - stride;
    }
    return row;
}

/* Tries the centre that is `east` and `south` cells from each position's own. */
ECO_INLINE void try_centre(const row_of_cells *x, const row_of_cells *z, int east, int south,
                           nearest *best) {
    words bits = scramble(x->keys[2 + east] ^ z->keys[2 + south]);
    pairs centre = random_point(bits);
    floats way_x = ((x->fraction - (float)east) - centre.x) * x->scale;
    floats way_z = ((z->fraction - (float)south) - centre.z) * z->scale;
    floats square = way_x * way_x + way_z * way_z;
    best->bits = choose(square < best->square, bits, best->bits);
    best->square = lesser(square, best->square);
}

ECO_INLINE nearest find_nearest(const row_of_cells *x, const row_of_cells *z) {
    nearest best = {spread(INFINITY), spread_word(0)};
    for (int south = -1; south <= 1; south++) {
        for (int east = -1; east <= 1; east++) {
            try_centre(x, z, east, south, &best);
        }
    }
    /* The next ring of cells is at least 1 away, so it rarely matters, and changes no other lane.
     * The ring after it is farther than a position's own centre can be. */
    integers unsure = best.square > 1;
    int32_t any = 0;
    for (size_t lane = 0; lane < LANES; lane++) {
        any |= unsure[lane];
    }
    for (int cell = 0; any && cell < 25; cell++) {
        try_centre(x, z, cell % 5 - 2, cell / 5 - 2, &best);
    }
    return best;
}

void ECO_SIMD_NAME(eco_noise_run_cells)(const eco_noise *noise, const eco_batch *batch,
                                        float *distance, float *random) {
    /* With zeros above its salt, an axis has an offset of -0.5. */
    eco_noise_axis along_x = eco_noise_plan_axis((uint32_t)eco_hash(noise->stream, 0),
                                                 1 / noise->wavelength, noise->period_x, 1);
    eco_noise_axis along_z = eco_noise_plan_axis((uint32_t)eco_hash(noise->stream, 1),
                                                 1 / noise->wavelength, noise->period_z, 1);
    double finest = fmax(along_x.frequency, along_z.frequency);
    bool grid = batch->columns > 0;
    size_t rows = grid ? batch->rows : 1;
    size_t width = grid ? batch->columns : batch->count;
    for (size_t row = 0; row < rows; row++) {
        for (size_t first = 0; first < width; first += LANES) {
            size_t left = width - first;
            positions at_x =
                load_positions((grid ? batch->column_x : batch->x) + first, left, noise->period_x);
            positions at_z = grid ? load_positions(batch->row_z + row, 1, noise->period_z)
                                  : load_positions(batch->z + first, left, noise->period_z);
            row_of_cells x =
                surround(&along_x, COLUMN_STRIDE, &at_x, (float)(finest / along_x.frequency));
            row_of_cells z =
                surround(&along_z, ROW_STRIDE, &at_z, (float)(finest / along_z.frequency));
            nearest best = find_nearest(&x, &z);
            /* Two rounds more than placed the centre, so that its number owes nothing to that. */
            words bits = scramble(scramble(best.bits));
            size_t index = row * width + first;
            store(distance + index, left, square_root(best.square) * (float)(1 / finest));
            store(random + index, left, (to_floats(bits >> 9) + 0.5F) * 0x1p-23F);
        }
    }
}
