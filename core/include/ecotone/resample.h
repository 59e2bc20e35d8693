/* Reading values between the sites that hold them. Each is exact at the sites, unless it says not.
 */
#ifndef ECOTONE_RESAMPLE_H
#define ECOTONE_RESAMPLE_H

#include <ecotone/space.h>

typedef enum eco_reading {
    ECO_SMOOTH, /* Catmull-Rom: no creases, but it can overshoot */
    ECO_LINEAR,
    ECO_NEAREST,
    ECO_FACETS /* on a mesh only: each face has the mean of its corners, so not exact at them */
} eco_reading;

/* One value for each cell of a grid, row by row. */
typedef struct eco_raster {
    eco_grid grid;
    bool wraps; /* it repeats beyond its edges, instead of holding their values */
    const void *values;
} eco_raster;

/* Reads a raster of floats at each position of a batch. Any thread; allocates nothing. */
ECO_API void eco_raster_sample(const eco_raster *raster, eco_reading reading,
                               const eco_batch *batch, float *out);
/* Copies the nearest of a raster's values, which are of 1, 2 or 4 bytes. */
ECO_API void eco_raster_pick(const eco_raster *raster, size_t value_size, const eco_batch *batch,
                             void *out);

#endif
