/* Text in pictures. */
#ifndef ECOTONE_LETTERING_H
#define ECOTONE_LETTERING_H

#include <ecotone/layer.h>

/* In dots. */
enum { ECO_LETTER_HEIGHT = 5, ECO_LETTER_ADVANCE = 4 };

/* Part of a picture whose rows are `stride` pixels apart. */
typedef struct eco_strip {
    eco_color *pixels;
    size_t stride;
    size_t columns;
} eco_strip;

/* Writes a line in capitals, with dots `scale` pixels wide. What does not fit ends in "..", and a
 * character that is not ASCII is a box. */
ECO_API void eco_draw_text(eco_strip strip, const char *text, size_t scale, eco_color color);

#endif
