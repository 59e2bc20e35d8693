/* What trees and other points look like from above. */
#ifndef CROWNS_H
#define CROWNS_H

#include "draw.h"

/* In the order of a species' choices of `shape`. */
typedef enum eco_shape { ROUND, CONE, PALM, COLUMN, BARE, ROCK, TUFT } eco_shape;

typedef struct eco_look {
    eco_rgb color;
    eco_shape shape;
    float radius; /* 0 for a name that is no species */
    float height;
} eco_look;

/* In the stage's season. */
eco_look eco_look_of(eco_setup *setup, const char *species);

/* `up` is a share of the tree's height, and the rest are shares of its crown's radius. */
typedef struct eco_knot {
    float east;
    float south;
    float up;
    float radius;
} eco_knot;

/* Two balls, and the taper that joins them. */
typedef struct eco_limb {
    eco_knot from;
    eco_knot to;
    float tone;    /* multiplies the species' colour */
    float opacity; /* 0 for one that is hidden, and only casts a shadow */
    bool casts;
} eco_limb;

enum { ECO_MOST_LIMBS = 256 };

typedef struct eco_crown {
    size_t count;
    eco_limb limbs[ECO_MOST_LIMBS]; /* in the order in which they are drawn */
    eco_sun sun;
    uint64_t stream;
    float pixels; /* in its radius: a small crown gets few limbs */
} eco_crown;

/* Fills in the limbs, from the crown's other members. */
void eco_grow_crown(eco_crown *crown, eco_shape shape);
/* The share of its circle that a shape hides. */
float eco_shape_cover(eco_shape shape);

/* How deep a tree's shadow is, and how far it reaches for each metre of its height. */
static const float ECO_SHADOW_DEPTH = 0.62F;
float eco_shadow_length(eco_sun sun);

/* The share of single trees in the picture; the canopy has the rest. */
ECO_INLINE float eco_marks_share(const eco_call *call) {
    float coarsest = (float)eco_number(call->with, "marks_below");
    float pixel = (float)eco_pixel_size(call);
    return pixel < coarsest ? eco_smoothstep(1, 0.65F, pixel / coarsest) : 0;
}

#endif
