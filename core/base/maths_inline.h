/* The functions of ecotone/maths.h as inline code with no branch, table or conversion to an
 * integer, so that a loop over one of them is vectorised and still gives the bits of the exported
 * function. Each reduces its argument to a short interval and sums a Taylor series there. */
#ifndef ECO_BASE_MATHS_INLINE_H
#define ECO_BASE_MATHS_INLINE_H

#include <ecotone/maths.h>
#include <math.h>
#include <string.h>

/* Adding this rounds a number below 2^51 to a whole one, which the sum's low bits then hold. */
#define ECO_ROUNDER 0x1.8p52
/* The first has 32 bits, so that its product with any exponent is exact. */
#define ECO_LN2_HIGH 0x1.62e42feep-1
#define ECO_LN2_LOW 0x1.a39ef35793c76p-33

/* A number with more bits than a double has: the sum of the two. */
typedef struct eco_wide {
    double high;
    double low;
} eco_wide;

ECO_INLINE uint64_t eco_double_bits(double value) {
    uint64_t bits;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}

ECO_INLINE double eco_bits_double(uint64_t bits) {
    double value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

/* The first `kept` significant bits. Products of such short numbers are exact. */
ECO_INLINE double eco_leading_bits(double value, int kept) {
    return eco_bits_double(eco_double_bits(value) & (UINT64_MAX << (53 - kept)));
}

/* The rounded sum and what rounding lost (Dekker 1971). */
ECO_INLINE eco_wide eco_wide_sum(double larger, double smaller) {
    double sum = larger + smaller;
    return (eco_wide){sum, (larger - sum) + smaller};
}

/* terms[0] + terms[1] x + ..., for an even count, in two chains that the processor overlaps. */
ECO_INLINE double eco_series(double x, const double *terms, int count) {
    double square = x * x;
    double even = terms[count - 2];
    double odd = terms[count - 1];
    for (int i = count - 4; i >= 0; i -= 2) {
        even = even * square + terms[i];
        odd = odd * square + terms[i + 1];
    }
    return even + odd * x;
}

/* 1/5 + x/7 + x^2/9 + ...: the tail that the arctangent and the logarithm share. */
ECO_INLINE double eco_odd_series(double x, int count) {
    static const double terms[] = {1.0 / 5,  1.0 / 7,  1.0 / 9,  1.0 / 11, 1.0 / 13, 1.0 / 15,
                                   1.0 / 17, 1.0 / 19, 1.0 / 21, 1.0 / 23, 1.0 / 25, 1.0 / 27};
    return eco_series(x, terms, count);
}

/* ---- Angles ---------------------------------------------------------------------------------- */

/* An angle as a number of quarter turns, modulo 4, and the sine and cosine of the rest. */
typedef struct eco_turn {
    uint64_t quarters;
    double sine;
    double cosine;
} eco_turn;

/* Cody and Waite's reduction. Pi/2 is cut into pieces of 20 bits, whose products with a count below
 * 2^33 are exact. Past that the result is the rest of an angle within an ulp of the one given. */
ECO_INLINE double eco_angle_rest(double angle, double quarters) {
    static const double pieces[] = {0x1.921fap0,   0x1.54442p-20, 0x1.a308cp-41,
                                    0x1.31318p-61, 0x1.8a2ep-81,  0x1.b839a252049c1p-104};
    double coarse = angle - quarters * pieces[0] - quarters * pieces[1];
    eco_wide third = eco_wide_sum(coarse, -quarters * pieces[2]);
    eco_wide fourth = eco_wide_sum(third.high, -quarters * pieces[3]);
    eco_wide fifth = eco_wide_sum(fourth.high, -quarters * pieces[4]);
    double rest = fifth.high + (third.low + fourth.low + fifth.low - quarters * pieces[5]);
    return fabs(rest) > 1 ? 0 : rest;
}

ECO_INLINE eco_turn eco_turn_of(double angle) {
    static const double sine_terms[] = {
        -1.0 / 6,        1.0 / 120,        -1.0 / 5040,          1.0 / 362880,
        -1.0 / 39916800, 1.0 / 6227020800, -1.0 / 1307674368000, 1.0 / 355687428096000};
    static const double cosine_terms[] = {
        1.0 / 24,        -1.0 / 720,         1.0 / 40320,          -1.0 / 3628800,
        1.0 / 479001600, -1.0 / 87178291200, 1.0 / 20922789888000, -1.0 / 6402373705728000};
    double rounded = angle * (2 / ECO_PI) + ECO_ROUNDER;
    double rest = eco_angle_rest(angle, rounded - ECO_ROUNDER);
    double square = rest * rest;
    double sine = rest + rest * square * eco_series(square, sine_terms, 8);
    eco_wide start = eco_wide_sum(1, -0.5 * square);
    double cosine =
        start.high + (start.low + square * square * eco_series(square, cosine_terms, 8));
    /* The sums lose the sign of a zero. */
    return (eco_turn){eco_double_bits(rounded), angle == 0 ? angle : sine, cosine};
}

/* The sine of the angle that is `more` quarter turns further on. */
ECO_INLINE double eco_turn_sine(eco_turn turn, uint64_t more) {
    uint64_t quarters = turn.quarters + more;
    uint64_t odd = 0 - (quarters & 1);
    uint64_t bits = (eco_double_bits(turn.cosine) & odd) | (eco_double_bits(turn.sine) & ~odd);
    return eco_bits_double(bits ^ ((quarters & 2) << 62));
}

ECO_INLINE double eco_sin_inline(double angle) {
    return eco_turn_sine(eco_turn_of(angle), 0);
}

ECO_INLINE double eco_cos_inline(double angle) {
    return eco_turn_sine(eco_turn_of(angle), 1);
}

ECO_INLINE double eco_tan_inline(double angle) {
    eco_turn turn = eco_turn_of(angle);
    return eco_turn_sine(turn, 0) / eco_turn_sine(turn, 1);
}

/* The share of pi that ECO_PI leaves out. */
#define ECO_PI_SHORTFALL 0x1.678afae35cdd1p-55

/* The arctangent of rise / run, for 0 <= rise <= run, from that of the nearest of 0, 1/2 and 1. */
ECO_INLINE double eco_octant_angle(double rise, double run) {
    double scale = run > 0x1p1000 ? 0.25 : 1;
    scale = run < 0x1p-900 ? 0x1p200 : scale;
    double steepest = rise == INFINITY ? 1 : 0;
    rise = run == INFINITY ? steepest : rise * scale;
    run = run == INFINITY ? 1 : run * scale;
    run = run == 0 ? 1 : run;

    double slope = rise > 0.25 * run ? 0.5 : 0;
    slope = rise > 0.75 * run ? 1 : slope;
    double high = slope == 0.5 ? 0x1.dac670561bb4fp-2 : slope * (ECO_PI / 4);
    double low = slope == 0.5 ? 0x1.a2b7f222f65e2p-56 : high * ECO_PI_SHORTFALL;
    double rest = (rise - slope * run) / (run + slope * rise);
    double square = rest * rest;
    double tail = rest * square * (square * eco_odd_series(-square, 12) - 1.0 / 3);
    eco_wide start = eco_wide_sum(high, rest);
    return start.high + (start.low + low + tail);
}

ECO_INLINE double eco_atan2_inline(double y, double x) {
    double up = fabs(y);
    double along = fabs(x);
    double side = copysign(1, x);
    double angle = eco_octant_angle(up > along ? along : up, up > along ? up : along);
    double axis = up > along ? ECO_PI / 2 : (1 - side) * (ECO_PI / 2);
    angle = axis + (angle * (up > along ? -side : side) + axis * ECO_PI_SHORTFALL);
    return isnan(up + along) ? NAN : copysign(angle, y);
}

ECO_INLINE double eco_asin_inline(double value) {
    return eco_atan2_inline(value, sqrt((1 - value) * (1 + value)));
}

ECO_INLINE double eco_acos_inline(double value) {
    return eco_atan2_inline(sqrt((1 - value) * (1 + value)), value);
}

/* ---- Powers ---------------------------------------------------------------------------------- */

/* 2 to a whole power within the normal range, which comes with ECO_ROUNDER added. */
ECO_INLINE double eco_power_of_two(double rounded) {
    return eco_bits_double((eco_double_bits(rounded) + 1023) << 52);
}

/* Before its last rounding it is within a quarter of an ulp, so exact results come out exact. */
ECO_INLINE double eco_wide_exp(eco_wide value) {
    static const double terms[] = {1.0 / 6,         1.0 / 24,         1.0 / 120,
                                   1.0 / 720,       1.0 / 5040,       1.0 / 40320,
                                   1.0 / 362880,    1.0 / 3628800,    1.0 / 39916800,
                                   1.0 / 479001600, 1.0 / 6227020800, 1.0 / 87178291200};
    double high = fabs(value.high) > 800 ? copysign(800, value.high) : value.high;
    double low = fabs(value.high) > 800 ? 0 : value.low;
    double doublings = (high * 0x1.71547652b82fep0 + ECO_ROUNDER) - ECO_ROUNDER;
    eco_wide rest = eco_wide_sum(high - doublings * ECO_LN2_HIGH, low - doublings * ECO_LN2_LOW);
    double tail = rest.high * rest.high * (0.5 + rest.high * eco_series(rest.high, terms, 12));
    eco_wide start = eco_wide_sum(1, rest.high);
    double result = start.high + (start.low + rest.low * start.high + tail);
    /* In two halves, so that overflow and subnormal results need no case of their own. */
    double half = doublings * 0.5 + ECO_ROUNDER;
    double other = doublings - (half - ECO_ROUNDER) + ECO_ROUNDER;
    return result * eco_power_of_two(half) * eco_power_of_two(other);
}

ECO_INLINE double eco_exp_inline(double value) {
    return eco_wide_exp((eco_wide){value, 0});
}

/* A positive number as (1 + excess) 2^exponent, with the first factor within sqrt(2) of 1. */
typedef struct eco_octave {
    double exponent;
    double excess;
} eco_octave;

ECO_INLINE eco_octave eco_octave_of(double value) {
    uint64_t one = eco_double_bits(1);
    uint64_t bits = eco_double_bits(value * (value < 0x1p-1000 ? 0x1p100 : 1));
    uint64_t biased = (bits + (one - eco_double_bits(M_SQRT1_2))) >> 52;
    double exponent = eco_bits_double(eco_double_bits(ECO_ROUNDER) + biased) - ECO_ROUNDER;
    return (eco_octave){exponent - (value < 0x1p-1000 ? 1123 : 1023),
                        eco_bits_double(bits - (biased << 52) + one) - 1};
}

/* log(1 + e) = 2 atanh(r) with r = e / (2 + e), and 2 r = e - r e keeps the first term exact. */
ECO_INLINE double eco_log_inline(double value) {
    eco_octave octave = eco_octave_of(value);
    double ratio = octave.excess / (2 + octave.excess);
    double square = ratio * ratio;
    double tail = 2 * square * (1.0 / 3 + square * eco_odd_series(square, 10));
    eco_wide start = eco_wide_sum(octave.exponent * ECO_LN2_HIGH, octave.excess);
    double result =
        start.high + (start.low + octave.exponent * ECO_LN2_LOW - ratio * (octave.excess - tail));
    result = value < INFINITY ? result : value;
    result = value == 0 ? -INFINITY : result;
    return value < 0 ? NAN : result;
}

/* The logarithm of a positive, finite number to about 64 bits, of which `high` has 26. The ratio's
 * head is short enough for its cube to be exact. */
ECO_INLINE eco_wide eco_wide_log(double value) {
    eco_octave octave = eco_octave_of(value);
    double inverse = 1 / (2 + octave.excess);
    double head = eco_leading_bits(octave.excess * inverse, 17);
    double coarse = eco_leading_bits(octave.excess, 26);
    double rest =
        (octave.excess - 2 * head - head * coarse - head * (octave.excess - coarse)) * inverse;
    double ratio = head + rest;
    double square = ratio * ratio;
    double cube = head * head * head;
    double third = eco_leading_bits(cube * (1.0 / 3), 26);
    double cube_rest = (cube - 3 * third) + rest * (square + head * (ratio + head));
    double tail =
        rest + cube_rest * (1.0 / 3) + square * square * ratio * eco_odd_series(square, 10);

    eco_wide first = eco_wide_sum(octave.exponent * ECO_LN2_HIGH, 2 * head);
    eco_wide second = eco_wide_sum(first.high, 2 * third);
    double low = 2 * tail + (first.low + second.low + octave.exponent * ECO_LN2_LOW);
    double high = eco_leading_bits(second.high + low, 26);
    return (eco_wide){high, (second.high - high) + low};
}

/* How far a number that is not negative lies from the nearest whole one. */
ECO_INLINE double eco_off_whole(double value) {
    return value < 0x1p52 ? fabs((value + 0x1p52) - 0x1p52 - value) : 0;
}

/* For a base that is not negative, and no NaN. */
ECO_INLINE double eco_positive_pow(double base, double exponent) {
    /* Any larger exponent overflows or vanishes just the same, unless the base is 1. */
    double bounded = fabs(exponent) > 0x1p70 ? copysign(0x1p70, exponent) : exponent;
    double head = eco_leading_bits(bounded, 26);
    eco_wide logarithm = eco_wide_log(base);
    double result = eco_wide_exp(eco_wide_sum(
        head * logarithm.high, (bounded - head) * logarithm.high + bounded * logarithm.low));
    result = base == 0 ? (exponent < 0 ? INFINITY : 0) : result;
    result = base == INFINITY ? (exponent < 0 ? 0 : INFINITY) : result;
    result = exponent == 0.5 ? sqrt(base) : result;
    return exponent == 2 ? base * base : result;
}

ECO_INLINE double eco_pow_inline(double base, double exponent) {
    double size = fabs(base);
    double result = eco_positive_pow(size, exponent);
    result = eco_off_whole(fabs(exponent) * 0.5) == 0.5 ? copysign(result, base) : result;
    double finite_base = size < INFINITY ? base : 0;
    double fraction = finite_base < 0 ? eco_off_whole(fabs(exponent)) : 0;
    result = fraction > 0 ? NAN : result;
    result = isnan(size + fabs(exponent)) ? NAN : result;
    result = base == 1 ? 1 : result;
    return exponent == 0 ? 1 : result;
}

#endif
