/* What layers hold. */
#ifndef ECOTONE_LAYER_H
#define ECOTONE_LAYER_H

#include <ecotone/api.h>

typedef enum eco_layer_type {
    ECO_FIELD,  /* a float anywhere */
    ECO_LABELS, /* an eco_label anywhere */
    ECO_COLORS, /* an eco_color anywhere */
    ECO_POINTS, /* eco_shapes of one vertex each */
    ECO_LINES   /* eco_shapes */
} eco_layer_type;

/* An index into the layer's eco_labels. */
typedef uint16_t eco_label;

#define ECO_MAX_LABELS 65535

/* sRGB. */
typedef struct eco_color {
    uint8_t red;
    uint8_t green;
    uint8_t blue;
    uint8_t alpha;
} eco_color;

/* The names that a layer can take, sorted by their bytes. */
typedef struct eco_labels {
    size_t count;
    const char *const *names;
} eco_labels;

/* A number (ECO_FIELD) or a name (ECO_LABELS) at each vertex of a layer of points or lines. */
typedef struct eco_attribute {
    const char *name;
    eco_layer_type type;
    eco_labels labels;
} eco_attribute;

typedef struct eco_layer {
    const char *name;
    eco_layer_type type;
    eco_labels labels;      /* of ECO_LABELS */
    size_t attribute_count; /* of ECO_POINTS and ECO_LINES */
    const eco_attribute *attributes;
    bool drawn;      /* it comes from a draw stage, so it exists only on a grid of pixels */
    bool on_request; /* it is exported only if the user names it */
} eco_layer;

#define ECO_MAX_ATTRIBUTES 16

/* Points or lines. Every array but `first` has `count` entries, one a vertex. */
typedef struct eco_shapes {
    size_t count;
    double *x;
    double *z;
    float *height;
    void *attributes[ECO_MAX_ATTRIBUTES]; /* float or eco_label, in the layer's order */
    size_t line_count;                    /* 0 for points */
    uint32_t *first; /* line i runs from vertex first[i] to the one before first[i + 1] */
} eco_shapes;

/* The label of `name`, or -1. */
ECO_API int eco_label_find(const eco_labels *labels, const char *name);
/* The index of the attribute called `name`, or -1. */
ECO_API int eco_attribute_find(const eco_layer *layer, const char *name);
/* "field", "labels", "colours", "points" or "lines". */
ECO_API const char *eco_layer_type_name(eco_layer_type type);
/* The bytes of one value; 0 for points and lines, which have no value at a position. */
ECO_API size_t eco_value_size(eco_layer_type type);

#endif
