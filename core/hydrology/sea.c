#include <ecotone/maths.h>
#include <ecotone/rivers.h>
#include <ecotone/simd.h>

ECO_KERNEL(flood,
           (size_t count, const float *height, float *restrict depth, eco_label *restrict kind),
           (count, height, depth, kind)) {
    for (size_t i = 0; i < count; i++) {
        depth[i] = eco_max(-height[i], 0);
        kind[i] = height[i] < 0 ? ECO_WATER_SEA : ECO_WATER_NONE;
    }
}

void eco_flood(size_t count, const float *height, float *depth, eco_label *kind) {
    flood(count, height, depth, kind);
}
