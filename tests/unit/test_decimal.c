/* The reference is the C library, in the C locale that a program starts in. */
#include "testing.h"

#include <ecotone/decimal.h>
#include <ecotone/hash.h>
#include <float.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const char *float_text(float value) {
    static char text[ECO_NUMBER_CHARS + 1];
    *eco_print_float(text, value) = '\0';
    return text;
}

static const char *thousandths_text(double value) {
    static char text[ECO_NUMBER_CHARS + 1];
    *eco_print_thousandths(text, value) = '\0';
    return text;
}

static void floats_are_written_as_people_write_them(void **state) {
    assert_string_equal(float_text(0), "0");
    assert_string_equal(float_text(-0.0F), "0");
    assert_string_equal(float_text(0.1F), "0.1");
    assert_string_equal(float_text(-1200), "-1200");
    assert_string_equal(float_text(2186.25F), "2186.25");
    assert_string_equal(float_text(0.00035F), "0.00035");
    assert_string_equal(float_text(1.0F / 3), "0.33333334");
    assert_string_equal(float_text(1e-20F), "1e-20");
    assert_string_equal(float_text(FLT_MAX), "34028235e+31");
}

static void floats_read_back_the_same(void **state) {
    for (uint64_t i = 0; i < 500000; i++) {
        /* Powers of two come first: their neighbour below is nearer than the one above. */
        uint32_t bits = i < 256 ? (uint32_t)i << 23 : (uint32_t)eco_hash(1, i);
        float value = 0;
        memcpy(&value, &bits, sizeof value);
        if (isfinite(value)) {
            const char *text = float_text(value);
            assert_true(strtof(text, NULL) == value);
            assert_true((float)strtod(text, NULL) == value);
        }
    }
}

static void short_decimals_stay_short(void **state) {
    for (int thousandths = 1; thousandths < 1000000; thousandths += 7) {
        char want[32];
        snprintf(want, sizeof want, "%g", thousandths / 1000.0);
        assert_string_equal(float_text(strtof(want, NULL)), want);
    }
}

static void positions_keep_their_millimetres(void **state) {
    assert_string_equal(thousandths_text(-0.0004), "0");
    assert_string_equal(thousandths_text(-0.001), "-0.001");
    assert_string_equal(thousandths_text(12.3456), "12.346");
    assert_string_equal(thousandths_text(99.9996), "100");
    assert_string_equal(thousandths_text(1e10), "10000000000");
    assert_string_equal(thousandths_text(-9999999999.999), "-9999999999.999");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(floats_are_written_as_people_write_them),
        cmocka_unit_test(floats_read_back_the_same),
        cmocka_unit_test(short_decimals_stay_short),
        cmocka_unit_test(positions_keep_their_millimetres),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
