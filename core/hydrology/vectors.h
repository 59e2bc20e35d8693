/* The few vector operations that hydrology needs beyond those of noise. Its kernels are full of
 * choices, which compilers turn into branches, and then fail to vectorise, if left plain loops. */
#ifndef ECO_HYDROLOGY_VECTORS_H
#define ECO_HYDROLOGY_VECTORS_H

#include "base/lanes.h"

/* Reads as many lanes as there is `room` for; the others are 0. */
ECO_INLINE floats load(const float *values, size_t room) {
    floats loaded = {0};
    if (room >= LANES) {
        memcpy(&loaded, values, sizeof loaded);
    } else {
        memcpy(&loaded, values, room * sizeof *values);
    }
    return loaded;
}

ECO_INLINE floats pick(integers mask, floats yes, floats no) {
    return (floats)choose(mask, (words)yes, (words)no);
}

#endif
