/* Points in the order of Hilbert's curve: "Über die stetige Abbildung einer Linie auf ein
 * Flächenstück" (1891). A radix sort orders them by the cell of a grid that is about as fine as
 * they are dense, and any crowded cell is sorted again within its own bounds. */
#include "base/radix.h"
#include "checks.h"
#include "predicates.h"

#include <ecotone/simd.h>
#include <string.h>

enum { MOST_BITS = ECO_DIGIT_BITS, CROWD = 8 };

/* Parallel arrays, or a stretch of them. */
typedef struct list {
    double *x;
    double *z;
    uint32_t *order;
    uint64_t *keys; /* the cell's place on the curve, above the point's place in the list */
    uint64_t *spare;
} list;

ECO_KERNEL(find_keys, (list points, size_t count, eco_xz corner, double side, int bits),
           (points, count, corner, side, bits)) {
    const double cells = (1 << MOST_BITS) - 0.001;
    for (size_t i = 0; i < count; i++) {
        uint32_t x = (uint32_t)(int32_t)((points.x[i] - corner.x) / side * cells);
        uint32_t z = (uint32_t)(int32_t)((points.z[i] - corner.z) / side * cells);
        uint32_t key = 0;
#pragma GCC unroll 11
        for (int bit = MOST_BITS - 1; bit >= 0; bit--) {
            uint32_t east = -(x >> bit & 1);
            uint32_t south = -(z >> bit & 1);
            key = key << 2 | ((east & 3) ^ (south & 1));
            /* The two northern quarters hold the curve mirrored in one diagonal or the other. */
            uint32_t mirror = ~south & (x ^ z ^ east);
            x ^= mirror;
            z ^= mirror;
        }
        points.keys[i] = (uint64_t)(key >> 2 * (MOST_BITS - bits)) << 32 | i;
    }
}

ECO_INLINE void rearrange(list points, size_t count, void *values, size_t size) {
    for (size_t i = 0; i < count; i++) {
        memcpy((char *)points.spare + i * size, (char *)values + (uint32_t)points.keys[i] * size,
               size);
    }
    memcpy(values, points.spare, count * size);
}

static void sort(list points, size_t count) {
    eco_batch batch = eco_batch_points(count, points.x, points.z);
    eco_area bounds = eco_batch_bounds(&batch);
    double side = eco_greater(bounds.width, bounds.depth);
    if (side == 0) {
        return;
    }
    int bits = 2;
    while (bits < MOST_BITS && (size_t)1 << 2 * (bits - 1) < count) {
        bits++;
    }
    find_keys(points, count, (eco_xz){bounds.x, bounds.z}, side, bits);
    eco_sort_by_digit(points.keys, points.spare, count, 32, bits);
    eco_sort_by_digit(points.spare, points.keys, count, 32 + bits, bits);
    rearrange(points, count, points.x, sizeof *points.x);
    rearrange(points, count, points.z, sizeof *points.z);
    rearrange(points, count, points.order, sizeof *points.order);

    for (size_t i = 0; i + CROWD < count; i++) {
        uint64_t cell = points.keys[i] >> 32;
        size_t end = i + CROWD;
        if (points.keys[end] >> 32 != cell) {
            continue;
        }
        while (end < count && points.keys[end] >> 32 == cell) {
            end++;
        }
        sort((list){points.x + i, points.z + i, points.order + i, points.keys + i, points.spare},
             end - i);
        i = end - 1;
    }
}

eco_mesh_status eco_sort_positions(eco_positions points, uint32_t *order, eco_arena *scratch) {
    eco_mesh_status status = eco_check_positions(points);
    if (status || points.count == 0) {
        return status;
    }
    eco_mark mark = eco_arena_mark(scratch);
    list all = {points.x, points.z, order ? order : ECO_TAKE(scratch, uint32_t, points.count),
                ECO_TAKE(scratch, uint64_t, points.count),
                ECO_TAKE(scratch, uint64_t, points.count)};
    bool room = all.order && all.keys && all.spare;
    if (room) {
        for (uint32_t i = 0; i < points.count; i++) {
            all.order[i] = i;
        }
        sort(all, points.count);
    }
    eco_arena_rewind(scratch, mark);
    return room ? ECO_MESH_OK : ECO_MESH_NO_MEMORY;
}
