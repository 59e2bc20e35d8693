/* Maths that gives the same bits on every machine. The C library's sin, exp and pow do not: of
 * <math.h>, only sqrt, floor, ceil, fabs and fmod are safe in a stage. */
#ifndef ECOTONE_MATHS_H
#define ECOTONE_MATHS_H

#include <ecotone/api.h>

#define ECO_PI 3.14159265358979323846

/* As in <math.h>, special cases included, to within a few units in the last place. */
ECO_API double eco_sin(double angle);
ECO_API double eco_cos(double angle);
ECO_API double eco_tan(double angle);
ECO_API double eco_asin(double value);
ECO_API double eco_acos(double value);
ECO_API double eco_atan2(double y, double x);
ECO_API double eco_exp(double value);
ECO_API double eco_log(double value);
ECO_API double eco_pow(double base, double exponent);

ECO_INLINE size_t eco_min_size(size_t a, size_t b) {
    return a < b ? a : b;
}

/* Unlike fminf and fmaxf, each of these is one vector instruction. */
ECO_INLINE float eco_min(float a, float b) {
    return a < b ? a : b;
}

ECO_INLINE float eco_max(float a, float b) {
    return a > b ? a : b;
}

ECO_INLINE float eco_clamp(float value, float low, float high) {
    return eco_min(eco_max(value, low), high);
}

ECO_INLINE float eco_mix(float from, float to, float share) {
    return from + (to - from) * share;
}

/* 0 at `from`, 1 at `to`, an S-curve between them and flat beyond. */
ECO_INLINE float eco_smoothstep(float from, float to, float value) {
    float share = eco_clamp((value - from) / (to - from), 0, 1);
    return share * share * (3 - 2 * share);
}

#endif
