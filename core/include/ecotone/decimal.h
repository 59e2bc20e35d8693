/* Decimal numbers for files of text, the same in every locale. */
#ifndef ECOTONE_DECIMAL_H
#define ECOTONE_DECIMAL_H

#include <ecotone/api.h>

/* value x 10^exponent. It is correctly rounded for exponents from -22 to 22. */
ECO_API double eco_times_ten_to(double value, int exponent);

/* The functions below write a number as JSON does, in at most this many characters, and return its
 * end. They add no terminating zero. */
#define ECO_NUMBER_CHARS 24

/* As few digits as read back as the same float. `value` is finite. */
ECO_API char *eco_print_float(char *text, float value);
/* Rounded to three decimals, without trailing zeros. `value` is within 1e12 of 0. */
ECO_API char *eco_print_thousandths(char *text, double value);

#endif
