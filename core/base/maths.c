#include "base/maths_inline.h"

double eco_sin(double angle) {
    return eco_sin_inline(angle);
}

double eco_cos(double angle) {
    return eco_cos_inline(angle);
}

double eco_tan(double angle) {
    return eco_tan_inline(angle);
}

double eco_asin(double value) {
    return eco_asin_inline(value);
}

double eco_acos(double value) {
    return eco_acos_inline(value);
}

double eco_atan2(double y, double x) {
    return eco_atan2_inline(y, x);
}

double eco_exp(double value) {
    return eco_exp_inline(value);
}

double eco_log(double value) {
    return eco_log_inline(value);
}

double eco_pow(double base, double exponent) {
    /* The commonest power skips the work that the inline form does and then drops. */
    return exponent == 2 ? base * base : eco_pow_inline(base, exponent);
}
