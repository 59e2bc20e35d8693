/* Geometric tests whose signs are exact for all coordinates in range. Each tries doubles first,
 * with the error bounds of Shewchuk, "Adaptive precision floating-point arithmetic and fast robust
 * geometric predicates" (1997), and only then whole numbers. */
#ifndef ECO_MESH_PREDICATES_H
#define ECO_MESH_PREDICATES_H

#include <ecotone/mesh.h>

typedef struct eco_xz {
    double x;
    double z;
} eco_xz;

/* Above the relative error of a sum of two products of differences. */
#define ECO_ROUNDING 1e-15
/* Above anything that underflow can lose. */
#define ECO_UNDERFLOW 1e-280

ECO_INLINE eco_xz eco_xz_at(eco_positions points, size_t index) {
    return (eco_xz){points.x[index], points.z[index]};
}

ECO_INLINE bool eco_xz_equal(eco_xz a, eco_xz b) {
    return a.x == b.x && a.z == b.z;
}

ECO_INLINE eco_xz eco_xz_minus(eco_xz a, eco_xz b) {
    return (eco_xz){a.x - b.x, a.z - b.z};
}

ECO_INLINE double eco_xz_dot(eco_xz a, eco_xz b) {
    return a.x * b.x + a.z * b.z;
}

/* Above 0 if b points to the left of a, seen from above. */
ECO_INLINE double eco_xz_cross(eco_xz a, eco_xz b) {
    return a.z * b.x - a.x * b.z;
}

ECO_INLINE double eco_lesser(double a, double b) {
    return a < b ? a : b;
}

ECO_INLINE double eco_greater(double a, double b) {
    return a > b ? a : b;
}

/* NaN gives `low`. */
ECO_INLINE double eco_between(double value, double low, double high) {
    return eco_lesser(eco_greater(value, low), high);
}

double eco_exact_turn(eco_xz a, eco_xz b, eco_xz c);

/* Twice the area of a, b, c: above 0 if they run counter-clockwise, and 0 on a line. Its relative
 * error is below `tolerance`, unless it is too small for a double. */
ECO_INLINE double eco_turn_within(eco_xz a, eco_xz b, eco_xz c, double tolerance) {
    double left = (a.z - c.z) * (b.x - c.x);
    double right = (a.x - c.x) * (b.z - c.z);
    double turn = left - right;
    double doubt = ECO_ROUNDING / tolerance * (fabs(left) + fabs(right)) + ECO_UNDERFLOW;
    return __builtin_expect(fabs(turn) > doubt, 1) ? turn : eco_exact_turn(a, b, c);
}

/* For its sign alone. */
ECO_INLINE double eco_turn(eco_xz a, eco_xz b, eco_xz c) {
    return eco_turn_within(a, b, c, 1);
}

/* (b - a) · (point - a): above 0 if the point is ahead of a, looking toward b. */
double eco_ahead(eco_xz a, eco_xz b, eco_xz point);

/* Above 0 if the point is nearer to a than to b, and 0 if they are equally near. */
double eco_nearer(eco_xz a, eco_xz b, eco_xz point);

/* Above 0 if the point is inside the circle through a, b, c, which run counter-clockwise. */
double eco_in_circle(eco_xz a, eco_xz b, eco_xz c, eco_xz point);

/* The same in doubles. False if its sign is in doubt, as with any NaN. */
ECO_INLINE bool eco_guess_in_circle(eco_xz a, eco_xz b, eco_xz c, eco_xz point, double *inside) {
    a = eco_xz_minus(a, point);
    b = eco_xz_minus(b, point);
    c = eco_xz_minus(c, point);
    double lift_a = eco_xz_dot(a, a);
    double lift_b = eco_xz_dot(b, b);
    double lift_c = eco_xz_dot(c, c);
    *inside =
        lift_a * eco_xz_cross(b, c) + lift_b * eco_xz_cross(c, a) + lift_c * eco_xz_cross(a, b);
    /* The terms' magnitudes add up to at most a third of this sum's square. */
    double lifts = lift_a + lift_b + lift_c;
    return fabs(*inside) > ECO_ROUNDING * lifts * lifts + ECO_UNDERFLOW;
}

#endif
