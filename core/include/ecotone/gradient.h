/* Gradients: colours or numbers along an axis, held flat past the ends. */
#ifndef ECOTONE_GRADIENT_H
#define ECOTONE_GRADIENT_H

#include <ecotone/arena.h>
#include <ecotone/value.h>

typedef struct eco_gradient eco_gradient;

/* From a definition of the kind "gradients". NULL when out of memory. */
ECO_API const eco_gradient *eco_gradient_read(const eco_value *definition, eco_arena *arena);
/* A colour counts as its grey from 0 to 1: 0.299 R + 0.587 G + 0.114 B. */
ECO_API void eco_gradient_numbers(const eco_gradient *gradient, const float *at, size_t count,
                                  float *out);
/* A number counts as a grey, with 0 black and 1 white. */
ECO_API void eco_gradient_colors(const eco_gradient *gradient, const float *at, size_t count,
                                 eco_color *out);

#endif
