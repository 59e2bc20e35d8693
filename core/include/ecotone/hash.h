/* Random numbers without a sequence: each is a hash of a stream and of what it is for. */
#ifndef ECOTONE_HASH_H
#define ECOTONE_HASH_H

#include <ecotone/api.h>

/* The stream called `name` within `stream`. */
ECO_API uint64_t eco_hash_name(uint64_t stream, const char *name);

/* Random bits for one number, such as a site's index. The mixer is SplitMix64's. */
ECO_INLINE uint64_t eco_hash(uint64_t stream, uint64_t number) {
    uint64_t bits = stream + (number + 1) * 0x9e3779b97f4a7c15U;
    bits = (bits ^ (bits >> 30)) * 0xbf58476d1ce4e5b9U;
    bits = (bits ^ (bits >> 27)) * 0x94d049bb133111ebU;
    return bits ^ (bits >> 31);
}

/* Random bits for a cell of a lattice. */
ECO_INLINE uint64_t eco_hash_cell(uint64_t stream, int64_t column, int64_t row) {
    return eco_hash(eco_hash(stream, (uint64_t)row), (uint64_t)column);
}

/* Random bits as a number that is uniform between 0 and 1, and never either. */
ECO_INLINE double eco_hash_unit(uint64_t bits) {
    return ((double)(int64_t)(bits >> 12) + 0.5) * 0x1p-52;
}

#endif
