#ifndef ECO_BASE_RADIX_H
#define ECO_BASE_RADIX_H

#include <ecotone/api.h>

#define ECO_DIGIT_BITS 11

/* One stable pass of a radix sort: by the `bits`, up to ECO_DIGIT_BITS, that start at `shift`. */
void eco_sort_by_digit(const uint64_t *from, uint64_t *to, size_t count, int shift, int bits);

#endif
