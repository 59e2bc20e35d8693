/* A batch as rows of positions, and vectors of them as wide as the level being compiled. */
#ifndef ECO_MESH_ROWS_H
#define ECO_MESH_ROWS_H

#include "locator.h"

#include <string.h>

#ifdef __SSE2__
#include <immintrin.h>
#endif

enum { WIDTH = ECO_SIMD_BYTES / sizeof(double) };

typedef double wide __attribute__((vector_size(ECO_SIMD_BYTES)));
typedef int64_t wide_bits __attribute__((vector_size(ECO_SIMD_BYTES)));
typedef float narrow __attribute__((vector_size(ECO_SIMD_BYTES / 2)));
typedef uint32_t narrow_words __attribute__((vector_size(ECO_SIMD_BYTES / 2)));

ECO_INLINE wide load_wide(const double *values) {
    wide loaded;
    memcpy(&loaded, values, sizeof loaded);
    return loaded;
}

ECO_INLINE void store_copies(uint32_t *out, uint32_t value) {
    narrow_words copies = value + (narrow_words){0};
    memcpy(out, &copies, sizeof copies);
}

/* A bit for each lane in which a is below b. Compilers do not find x86's instructions for it. */
ECO_INLINE uint32_t lanes_below(wide a, wide b) {
#if ECO_SIMD_BYTES == 64
    return _mm512_cmp_pd_mask(a, b, _CMP_LT_OQ);
#elif ECO_SIMD_BYTES == 32
    return (uint32_t)_mm256_movemask_pd((wide)(a < b));
#elif defined(__SSE2__)
    return (uint32_t)_mm_movemask_pd((wide)(a < b));
#else
    return (uint32_t)(a[0] < b[0]) | (uint32_t)(a[1] < b[1]) << 1;
#endif
}

/* Positions that share a z. Rows are done in order, so a vector may spill past the end of one. */
typedef struct row {
    size_t index; /* of the first, in the batch */
    size_t count;
    const double *x;
    double z;
    uint32_t site; /* near the first */
} row;

typedef void row_scanner(const eco_mesh *mesh, const eco_located *out, row line);

/* Scattered positions are rows of one, as are those of a grid that is much coarser than the mesh.
 */
ECO_INLINE void scan_rows(const eco_locator *locator, const eco_batch *batch,
                          const eco_located *located, row_scanner *scan) {
    /* Copies, which no store can be thought to change. */
    const eco_mesh mesh = locator->mesh;
    const eco_located out = *located;
    bool grid = batch->columns > 0;
    double span = grid ? batch->column_x[batch->columns - 1] - batch->column_x[0] : 0;
    size_t count = span * locator->density < 2 * (double)batch->columns ? batch->columns : 1;
    for (size_t index = 0; index < batch->count; index += count) {
        const double *x = grid ? batch->column_x + index % batch->columns : batch->x + index;
        double z = grid ? batch->row_z[index / batch->columns] : batch->z[index];
        uint32_t site = locator->starts[eco_bucket_of(locator, (eco_xz){*x, z})];
        scan(&mesh, &out, (row){index, count, x, z, site});
    }
}

#endif
