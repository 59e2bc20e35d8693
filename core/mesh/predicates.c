/* The exact stage of the predicates. Every double is a whole multiple of some power of two, so long
 * integers give the true sign with no rounding or underflow. They are only as long as needed. */
#include "predicates.h"

#include <float.h>
#include <string.h>

/* A difference of coordinates spans 2^-1074 to 2^51, and four of them are multiplied. */
enum { LIMB_BITS = 32, LIMBS = 4 * 36 + 2, MOST_POINTS = 4 };

typedef struct whole {
    int sign;
    int length; /* with no leading zeros */
    uint32_t limbs[LIMBS];
} whole;

typedef struct vector {
    whole x;
    whole z;
} vector;

/* sign * digits * 2^exponent, with odd digits, or none. */
typedef struct binary {
    int sign;
    int exponent;
    uint64_t digits;
} binary;

ECO_INLINE binary take_apart(double value) {
    uint64_t bits = 0;
    memcpy(&bits, &value, sizeof bits);
    int field = (int)(bits >> 52 & 0x7ff);
    uint64_t digits = (bits & (((uint64_t)1 << 52) - 1)) | (uint64_t)(field > 0) << 52;
    if (digits == 0) {
        return (binary){1, DBL_MAX_EXP, 0};
    }
    int zeros = __builtin_ctzll(digits);
    return (binary){value < 0 ? -1 : 1, (field > 0 ? field : 1) - 1075 + zeros, digits >> zeros};
}

ECO_INLINE void trim(whole *number, int length) {
    while (length > 0 && number->limbs[length - 1] == 0) {
        length--;
    }
    number->length = length;
}

ECO_INLINE void set(whole *out, binary value, int unit) {
    int shift = value.digits ? value.exponent - unit : 0;
    int low = 0;
    for (; shift >= LIMB_BITS; shift -= LIMB_BITS) {
        out->limbs[low++] = 0;
    }
    uint64_t upper = value.digits >> (LIMB_BITS - shift);
    out->limbs[low] = (uint32_t)(value.digits << shift);
    out->limbs[low + 1] = (uint32_t)upper;
    out->limbs[low + 2] = (uint32_t)(upper >> LIMB_BITS);
    out->sign = value.sign;
    trim(out, low + 3);
}

ECO_INLINE int64_t limb(const whole *number, int index) {
    return index < number->length ? number->limbs[index] : 0;
}

/* out = a + sign * b, where `out` may be either of them. */
static void add(whole *out, const whole *a, int sign, const whole *b) {
    int length = a->length > b->length ? a->length : b->length;
    int64_t relative = a->sign * sign * b->sign;
    int top = length - 1;
    while (top > 0 && limb(a, top) == limb(b, top)) {
        top--;
    }
    int flip = relative < 0 && top >= 0 && limb(a, top) < limb(b, top) ? -1 : 1;
    int64_t carry = 0;
    for (int i = 0; i < length; i++) {
        carry += flip * (limb(a, i) + relative * limb(b, i));
        out->limbs[i] = (uint32_t)carry;
        carry >>= LIMB_BITS;
    }
    out->limbs[length] = (uint32_t)carry;
    out->sign = a->sign * flip;
    trim(out, length + 1);
}

static void multiply(whole *restrict out, const whole *a, const whole *b) {
    for (int i = 0; i < a->length; i++) {
        uint64_t carry = 0;
        for (int k = 0; k < b->length; k++) {
            carry += (uint64_t)a->limbs[i] * b->limbs[k] + (i > 0 ? out->limbs[i + k] : 0);
            out->limbs[i + k] = (uint32_t)carry;
            carry >>= LIMB_BITS;
        }
        out->limbs[i + b->length] = (uint32_t)carry;
    }
    out->sign = a->sign * b->sign;
    trim(out, a->length > 0 ? a->length + b->length : 0);
}

static void dot(whole *out, const vector *a, const vector *b) {
    whole other;
    multiply(out, &a->x, &b->x);
    multiply(&other, &a->z, &b->z);
    add(out, out, 1, &other);
}

static void cross(whole *out, const vector *a, const vector *b) {
    whole other;
    multiply(out, &a->z, &b->x);
    multiply(&other, &a->x, &b->z);
    add(out, out, -1, &other);
}

/* The way from the last point to each of the others. Returns the power of two that 1 stands for. */
ECO_INLINE int measure(const eco_xz *points, int count, vector *ways) {
    binary x[MOST_POINTS];
    binary z[MOST_POINTS];
    int unit = DBL_MAX_EXP;
    for (int i = 0; i < count; i++) {
        x[i] = take_apart(points[i].x);
        z[i] = take_apart(points[i].z);
        unit = x[i].exponent < unit ? x[i].exponent : unit;
        unit = z[i].exponent < unit ? z[i].exponent : unit;
    }
    vector last;
    set(&last.x, x[count - 1], unit);
    set(&last.z, z[count - 1], unit);
    for (int i = 0; i < count - 1; i++) {
        set(&ways[i].x, x[i], unit);
        set(&ways[i].z, z[i], unit);
        add(&ways[i].x, &ways[i].x, -1, &last.x);
        add(&ways[i].z, &ways[i].z, -1, &last.z);
    }
    return unit;
}

/* number * 2^exponent, which is 0 only if the number is. */
static double to_double(const whole *number, int exponent) {
    if (number->length == 0) {
        return 0;
    }
    int low = number->length > 3 ? number->length - 3 : 0;
    double value = 0;
    for (int i = number->length - 1; i >= low; i--) {
        value = value * 0x1p32 + number->limbs[i];
    }
    return number->sign * eco_greater(ldexp(value, exponent + low * LIMB_BITS), DBL_MIN);
}

double eco_exact_turn(eco_xz a, eco_xz b, eco_xz c) {
    /* Common on grids, and when reading at the sites. */
    if ((a.z == c.z || b.x == c.x) && (a.x == c.x || b.z == c.z)) {
        return 0;
    }
    vector ways[2];
    whole turn;
    int unit = measure((eco_xz[]){a, b, c}, 3, ways);
    cross(&turn, &ways[0], &ways[1]);
    return to_double(&turn, 2 * unit);
}

double eco_ahead(eco_xz a, eco_xz b, eco_xz point) {
    double east = (b.x - a.x) * (point.x - a.x);
    double south = (b.z - a.z) * (point.z - a.z);
    if (fabs(east + south) > ECO_ROUNDING * (fabs(east) + fabs(south)) + ECO_UNDERFLOW) {
        return east + south;
    }
    vector ways[2];
    whole ahead;
    int unit = measure((eco_xz[]){b, point, a}, 3, ways);
    dot(&ahead, &ways[0], &ways[1]);
    return to_double(&ahead, 2 * unit);
}

double eco_nearer(eco_xz a, eco_xz b, eco_xz point) {
    double to_a = eco_xz_dot(eco_xz_minus(a, point), eco_xz_minus(a, point));
    double to_b = eco_xz_dot(eco_xz_minus(b, point), eco_xz_minus(b, point));
    if (fabs(to_b - to_a) > ECO_ROUNDING * (to_a + to_b) + ECO_UNDERFLOW) {
        return to_b - to_a;
    }
    vector ways[2];
    whole squares[2];
    int unit = measure((eco_xz[]){a, b, point}, 3, ways);
    dot(&squares[0], &ways[0], &ways[0]);
    dot(&squares[1], &ways[1], &ways[1]);
    add(&squares[1], &squares[1], -1, &squares[0]);
    return to_double(&squares[1], 2 * unit);
}

/* The sum of the magnitudes of the terms of the circle test, which bounds its error more tightly
 * than eco_guess_in_circle does when a face is long and thin. */
static double circle_terms(const eco_xz *points) {
    double sum = 0;
    for (int i = 0; i < 3; i++) {
        eco_xz a = eco_xz_minus(points[i], points[3]);
        eco_xz b = eco_xz_minus(points[(i + 1) % 3], points[3]);
        eco_xz c = eco_xz_minus(points[(i + 2) % 3], points[3]);
        sum += eco_xz_dot(a, a) * (fabs(b.z * c.x) + fabs(b.x * c.z));
    }
    return sum;
}

/* Whether a to c is a diagonal of an upright rectangle that has b and d as its other corners. */
static bool is_rectangle(eco_xz a, eco_xz b, eco_xz c, eco_xz d) {
    eco_xz one = {a.x, c.z};
    eco_xz other = {c.x, a.z};
    return (eco_xz_equal(b, one) && eco_xz_equal(d, other)) ||
           (eco_xz_equal(b, other) && eco_xz_equal(d, one));
}

double eco_in_circle(eco_xz a, eco_xz b, eco_xz c, eco_xz point) {
    if (is_rectangle(a, b, c, point) || is_rectangle(b, c, a, point) ||
        is_rectangle(c, a, b, point)) {
        return 0;
    }
    const eco_xz points[] = {a, b, c, point};
    double guess = 0;
    if (eco_guess_in_circle(a, b, c, point, &guess) ||
        fabs(guess) > 2 * ECO_ROUNDING * circle_terms(points) + ECO_UNDERFLOW) {
        return guess;
    }
    vector ways[3];
    measure(points, 4, ways);
    whole terms[3];
    for (int i = 0; i < 3; i++) {
        whole lift;
        whole base;
        dot(&lift, &ways[i], &ways[i]);
        cross(&base, &ways[(i + 1) % 3], &ways[(i + 2) % 3]);
        multiply(&terms[i], &lift, &base);
    }
    add(&terms[0], &terms[0], 1, &terms[1]);
    add(&terms[0], &terms[0], 1, &terms[2]);
    return terms[0].length > 0 ? terms[0].sign : 0;
}
