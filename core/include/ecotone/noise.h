/* Coherent noise. Usable alone, from any thread; it allocates nothing. A value depends only on the
 * settings and the position, and is as good a million kilometres from the origin as at it. */
#ifndef ECOTONE_NOISE_H
#define ECOTONE_NOISE_H

#include <ecotone/space.h>

typedef enum eco_noise_kind {
    ECO_NOISE_PERLIN,  /* on squares; the fastest */
    ECO_NOISE_SIMPLEX, /* on triangles; finer and bolder at one wavelength */
    ECO_NOISE_CELLULAR /* -1 at scattered centres, rising with the distance from the nearest */
} eco_noise_kind;

typedef enum eco_noise_fractal {
    ECO_FRACTAL_SUM,    /* the octaves as they are */
    ECO_FRACTAL_RIDGED, /* each folded into sharp crests */
    ECO_FRACTAL_BILLOW  /* each folded into sharp hollows */
} eco_noise_fractal;

#define ECO_NOISE_MAX_OCTAVES 24

typedef struct eco_noise {
    eco_noise_kind kind;
    eco_noise_fractal fractal;
    uint64_t stream;
    double wavelength; /* m: the lattice pitch of the first octave */
    int octaves;       /* 1 to ECO_NOISE_MAX_OCTAVES */
    double lacunarity; /* each octave's frequency over the last one's */
    double gain;       /* each octave's weight over the last one's */
    double warp;       /* m: how far Perlin noise may move a position along each axis; 0 for none */
    double warp_wavelength;
    int warp_octaves;
    /* m: the distances at which it repeats, warp included; 0 for never. Each wavelength becomes the
     * nearest that fits. */
    double period_x;
    double period_z;
} eco_noise;

/* One octave of Perlin noise of wavelength 1, with lacunarity 2 and gain 0.5. */
ECO_API eco_noise eco_noise_defaults(void);

/* Writes a value from -1 to 1 for each position. However many octaves there are, the standard
 * deviation stays near 0.3 (up to 0.54 for few octaves of simplex or cellular noise), and the ends
 * of the range are approached smoothly. Sums of Perlin and simplex noise have a mean of 0; ridged
 * noise lies higher, and billows lower. A grid is several times as fast as scattered positions,
 * unless the noise is warped. */
ECO_API void eco_noise_sample(const eco_noise *noise, const eco_batch *batch, float *out);

/* Scatters centres, one to each square whose side is the wavelength; of the other settings, only
 * the stream and the periods count. For each position it writes the distance in metres to the
 * nearest centre, and a number from 0 to 1 that belongs to that centre. */
ECO_API void eco_noise_cells(const eco_noise *noise, const eco_batch *batch, float *distance,
                             float *random);

#endif
