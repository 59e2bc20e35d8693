/* The reference is the C library's long double maths. */
#include "base/maths_inline.h"
#include "testing.h"

#include <ecotone/hash.h>
#include <ecotone/simd.h>
#include <float.h>

enum { TRIALS = 40000 };

static const double specials[] = {0,       DBL_TRUE_MIN, DBL_MIN, 1e-200,     0.25,      0.5,
                                  1,       1.5,          2,       3,          1e9,       0x1p53,
                                  DBL_MAX, INFINITY,     NAN,     0x1p53 - 1, 0x1p52 + 1};

static double special(size_t index) {
    return index % 2 ? -specials[index / 2] : specials[index / 2];
}

static double uniform(uint64_t stream, size_t trial, double low, double high) {
    return low + (high - low) * eco_hash_unit(eco_hash(stream, trial));
}

static void assert_near(double got, long double want, double ulps, double a, double b) {
    double rounded = (double)want;
    bool good = isnan(got) && isnan(rounded);
    if (isinf(rounded) || want == 0) {
        good = eco_double_bits(got) == eco_double_bits(rounded);
    } else if (!isnan(rounded)) {
        double ulp = fabs(rounded) < DBL_MIN ? DBL_TRUE_MIN : ldexp(1, ilogb(rounded) - 52);
        good = fabsl(got - want) <= (long double)ulps * ulp;
    }
    if (!good) {
        fail_msg("at %a, %a: got %a, not %La", a, b, got, want);
    }
}

static void check_angle(double angle) {
    assert_near(eco_sin(angle), sinl(angle), 1.6, angle, 0);
    assert_near(eco_cos(angle), cosl(angle), 1.6, angle, 0);
    assert_near(eco_tan(angle), tanl(angle), 3.5, angle, 0);
}

static void check_value(double value) {
    assert_near(eco_asin(value), asinl(value), 3, value, 0);
    assert_near(eco_acos(value), acosl(value), 3, value, 0);
    assert_near(eco_exp(value), expl(value), 1, value, 0);
    assert_near(eco_log(value), logl(value), 1.5, value, 0);
}

static void check_pair(double a, double b) {
    assert_near(eco_atan2(a, b), atan2l(a, b), 2, a, b);
    assert_near(eco_pow(a, b), powl(a, b), 2, a, b);
    assert_near(eco_pow_inline(a, b), powl(a, b), 2, a, b);
}

static void angles_are_accurate_up_to_1e10(void **state) {
    for (size_t i = 0; i < TRIALS; i++) {
        double angle = uniform(1, i, -1, 1) * pow(10, uniform(2, i, -2, 10));
        check_angle(angle);
        /* Next to a multiple of pi/2, nearly all bits cancel. */
        check_angle((double)(roundl(angle / 2) * acosl(0)));
    }
}

static void huge_angles_stay_on_the_circle(void **state) {
    for (size_t i = 0; i < TRIALS; i++) {
        double angle = uniform(1, i, -1, 1) * pow(10, uniform(2, i, 10, i % 2 ? 20 : 308));
        double sine = eco_sin(angle);
        double cosine = eco_cos(angle);
        assert_true(fabs(sine * sine + cosine * cosine - 1) < 1e-14);
        assert_true(fabs(sine - sin(angle)) < fabs(angle) * 1e-15);
    }
}

static void the_other_functions_are_accurate(void **state) {
    for (size_t i = 0; i < TRIALS; i++) {
        double wide = exp(uniform(3, i, -744, 709));
        double near_one = 1 + uniform(4, i, -0.5, 0.5) * pow(2, -(double)(i % 50));
        check_value(uniform(1, i, -1, 1));
        check_value(uniform(2, i, -750, 712));
        check_value(wide);
        check_value(near_one);
        check_pair(uniform(1, i, -10, 10), uniform(2, i, -10, 10));
        check_pair(uniform(1, i, -10, 10), round(uniform(2, i, -40, 40)));
        check_pair(wide, uniform(5, i, -750, 712) / log(wide));
        check_pair(wide, wide * uniform(5, i, -2, 2));
        check_pair(near_one, uniform(5, i, -750, 712) / log(near_one));
    }
}

static void special_cases_are_those_of_c(void **state) {
    for (size_t i = 0; i < 2 * ECO_COUNT(specials); i++) {
        if (!isfinite(special(i)) || fabs(special(i)) <= 1e10) {
            check_angle(special(i));
        }
        check_value(special(i));
        for (size_t j = 0; j < 2 * ECO_COUNT(specials); j++) {
            check_pair(special(i), special(j));
        }
    }
}

static void exact_results_are_exact(void **state) {
    assert_true(eco_exp(0) == 1 && eco_log(1) == 0 && eco_cos(0) == 1);
    assert_true(eco_sin(ECO_PI / 2) == 1 && eco_cos(ECO_PI) == -1 && eco_log(M_E) == 1);
    assert_true(eco_atan2(1, 1) == ECO_PI / 4 && eco_atan2(0, -1) == ECO_PI);
    assert_true(eco_asin(1) == ECO_PI / 2 && eco_acos(-1) == ECO_PI);
    for (int exponent = -1074; exponent <= 1023; exponent++) {
        assert_true(eco_pow(2, exponent) == ldexp(1, exponent));
    }
    for (int64_t base = 2; base <= 1000; base++) {
        int64_t power = 1;
        for (int exponent = 0; power < INT64_C(1) << 53; exponent++) {
            assert_true(eco_pow((double)base, exponent) == (double)power);
            power *= base;
        }
    }
    for (size_t i = 0; i < TRIALS; i++) {
        double value = exp(uniform(1, i, -300, 300));
        assert_true(eco_pow(value, 1) == value);
        assert_true(eco_pow(value, 2) == value * value);
        assert_true(eco_pow(value, 0.5) == sqrt(value));
    }
}

ECO_KERNEL(sum_all, (double *restrict out, const double *in, size_t count), (out, in, count)) {
    for (size_t i = 0; i < count; i++) {
        out[i] = eco_tan_inline(in[i]) + eco_atan2_inline(in[i], 3) + eco_exp_inline(-in[i]) +
                 eco_log_inline(in[i]) + eco_pow_inline(in[i], 0.37);
    }
}

static void vector_loops_give_the_same_bits(void **state) {
    double in[1000];
    double out[ECO_COUNT(in)];
    for (size_t i = 0; i < ECO_COUNT(in); i++) {
        in[i] = uniform(1, i, 0, 20);
    }
    sum_all(out, in, ECO_COUNT(in));
    uint64_t hash = 0;
    for (size_t i = 0; i < ECO_COUNT(in); i++) {
        assert_true(out[i] == eco_tan(in[i]) + eco_atan2(in[i], 3) + eco_exp(-in[i]) +
                                  eco_log(in[i]) + eco_pow(in[i], 0.37));
        hash = eco_hash(hash, eco_double_bits(out[i]));
    }
    /* Every compiler and processor must reach this. */
    assert_int_equal(hash, 0x47bf395e64f95d11U);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(angles_are_accurate_up_to_1e10),
        cmocka_unit_test(huge_angles_stay_on_the_circle),
        cmocka_unit_test(the_other_functions_are_accurate),
        cmocka_unit_test(special_cases_are_those_of_c),
        cmocka_unit_test(exact_results_are_exact),
        cmocka_unit_test(vector_loops_give_the_same_bits),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
