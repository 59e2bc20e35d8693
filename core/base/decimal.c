/* Numbers as text, many times faster than printf and free of the locale. */
#include <ecotone/decimal.h>
#include <math.h>

/* The highest power of ten that a double holds exactly. */
enum { EXACT_POWER = 22 };

double eco_times_ten_to(double value, int exponent) {
    static const double powers[] = {1e0,  1e1,  1e2,  1e3,  1e4,  1e5,  1e6,  1e7,
                                    1e8,  1e9,  1e10, 1e11, 1e12, 1e13, 1e14, 1e15,
                                    1e16, 1e17, 1e18, 1e19, 1e20, 1e21, 1e22};
    for (; exponent > EXACT_POWER; exponent -= EXACT_POWER) {
        value *= powers[EXACT_POWER];
    }
    for (; exponent < -EXACT_POWER; exponent += EXACT_POWER) {
        value /= powers[EXACT_POWER];
    }
    return exponent < 0 ? value / powers[-exponent] : value * powers[exponent];
}

/* Writes `digits` with a point before the last `decimals` of them. */
static char *print_digits(char *text, uint64_t digits, int decimals) {
    char backwards[ECO_NUMBER_CHARS];
    int count = 0;
    do {
        backwards[count++] = (char)('0' + digits % 10);
        digits /= 10;
    } while (digits > 0 || count <= decimals);
    while (count > 0) {
        *text++ = backwards[--count];
        if (count == decimals && count > 0) {
            *text++ = '.';
        }
    }
    return text;
}

/* Writes digits x 10^exponent, with an exponent only where that saves many zeros. */
static char *print_decimal(char *text, bool negative, uint64_t digits, int exponent) {
    if (digits == 0) {
        *text = '0';
        return text + 1;
    }
    for (; digits % 10 == 0; digits /= 10) {
        exponent++;
    }
    if (negative) {
        *text++ = '-';
    }
    if (exponent < -14 || exponent > 12) {
        text = print_digits(text, digits, 0);
        *text++ = 'e';
        *text++ = exponent < 0 ? '-' : '+';
        return print_digits(text, (uint64_t)(exponent < 0 ? -exponent : exponent), 0);
    }
    text = print_digits(text, digits, exponent < 0 ? -exponent : 0);
    for (; exponent > 0; exponent--) {
        *text++ = '0';
    }
    return text;
}

static int64_t nearest_whole(double value) {
    return (int64_t)(value + 0.5);
}

char *eco_print_thousandths(char *text, double value) {
    return print_decimal(text, value < 0, (uint64_t)nearest_whole(fabs(value) * 1000), -3);
}

/* Whether a decimal reads back as `value`, with room for the rounding of this very test. */
static bool reads_as(float value, int64_t digits, int exponent) {
    double read = eco_times_ten_to((double)digits, exponent);
    return (float)(read * (1 + 0x1p-50)) == value && (float)(read * (1 - 0x1p-50)) == value;
}

char *eco_print_float(char *text, float value) {
    float size = fabsf(value);
    if (size == 0) {
        return print_decimal(text, false, 0, 0);
    }
    /* Decimals whose last place is 10^exponent lie farther apart than floats do here, so a shorter
     * one that reads back is the nearest of them, with zeros at its end. */
    int exponent = (int)floor((ilogbf(size) - 23) * (M_LN2 / M_LN10)) + 1;
    int64_t digits = nearest_whole(eco_times_ten_to(size, -exponent));
    for (int more = 0; more < 2 && !reads_as(size, digits, exponent); more++) {
        exponent--;
        digits = nearest_whole(eco_times_ten_to(size, -exponent));
    }
    return print_decimal(text, value < 0, (uint64_t)digits, exponent);
}
