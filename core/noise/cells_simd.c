/* The nearest of a lattice's jittered centres, exactly, and which one it is. */
#include "noise/lattice.h"

#include <ecotone/hash.h>

typedef struct nearest {
    floats square; /* of the distance, in cells */
    words bits;    /* that placed the centre */
} nearest;

/* Tries the centre that is `east` and `south` cells from each position's own. */
ECO_INLINE void try_centre(const places *x, const places *z, int east, int south, nearest *best) {
    words column_key = x->keys[0] + (uint32_t)east * COLUMN_STRIDE;
    words row_key = z->keys[0] + (uint32_t)south * ROW_STRIDE;
    words bits = scramble(column_key ^ row_key);
    pairs centre = random_point(bits);
    floats way_x = (x->fraction - (float)east) - centre.x;
    floats way_z = (z->fraction - (float)south) - centre.z;
    floats square = way_x * way_x + way_z * way_z;
    best->bits = choose(square < best->square, bits, best->bits);
    best->square = lesser(square, best->square);
}

ECO_INLINE nearest find_nearest(const places *x, const places *z) {
    nearest best = {spread(2), spread_word(0)};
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

void ECO_SIMD_NAME(eco_noise_run_cells)(uint64_t stream, double spacing, const eco_batch *batch,
                                        float *distance, float *random) {
    eco_noise_axis along_x = {1 / spacing, -0.5, (uint32_t)eco_hash(stream, 0)};
    eco_noise_axis along_z = {1 / spacing, -0.5, (uint32_t)eco_hash(stream, 1)};
    bool grid = batch->columns > 0;
    size_t rows = grid ? batch->rows : 1;
    size_t width = grid ? batch->columns : batch->count;
    for (size_t row = 0; row < rows; row++) {
        for (size_t first = 0; first < width; first += LANES) {
            size_t left = width - first;
            positions at_x = load_positions((grid ? batch->column_x : batch->x) + first, left, 0);
            positions at_z = grid ? load_positions(batch->row_z + row, 1, 0)
                                  : load_positions(batch->z + first, left, 0);
            places x = locate(&along_x, COLUMN_STRIDE, &at_x);
            places z = locate(&along_z, ROW_STRIDE, &at_z);
            nearest best = find_nearest(&x, &z);
            /* Two rounds more than placed the centre, so that its number owes nothing to that. */
            words bits = scramble(scramble(best.bits));
            size_t index = row * width + first;
            store(distance + index, left, square_root(best.square) * (float)spacing);
            store(random + index, left, (to_floats(bits >> 9) + 0.5F) * 0x1p-23F);
        }
    }
}
