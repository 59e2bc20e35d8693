/* Sorting by keys, with the same result on every machine. */
#ifndef ECOTONE_SORT_H
#define ECOTONE_SORT_H

#include <ecotone/arena.h>

/* The indices of `keys`, which hold no NaN, from the least key to the greatest; equal keys stay in
 * order of index. It takes linear time. The result lies in `arena`; NULL when out of memory. */
ECO_API uint32_t *eco_order_by(const float *keys, size_t count, eco_arena *arena);

#endif
