/* What layers hold. */
#ifndef ECOTONE_LAYER_H
#define ECOTONE_LAYER_H

#include <ecotone/report.h>

typedef enum eco_layer_type {
    ECO_FIELD,  /* a float anywhere */
    ECO_LABELS, /* an eco_label anywhere */
    ECO_COLORS, /* an eco_color anywhere */
    ECO_POINTS, /* eco_shapes of one vertex each */
    ECO_LINES,  /* eco_shapes */
    ECO_SITES,  /* an eco_sites: triangulated points, on which region stages can run */
    ECO_MESH    /* an eco_surface */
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

/* What has a value of an attribute. Only a mesh has faces and half-edges. */
typedef enum eco_domain { ECO_PER_VERTEX, ECO_PER_FACE, ECO_PER_EDGE } eco_domain;

/* Numbers (ECO_FIELD) or names (ECO_LABELS) that points, lines or a mesh carry. A mesh may also
 * carry ECO_COLORS. */
typedef struct eco_attribute {
    const char *name;
    eco_layer_type type;
    eco_labels labels;
    eco_domain domain;
} eco_attribute;

typedef struct eco_layer {
    const char *name;
    eco_layer_type type;
    eco_labels labels;      /* of ECO_LABELS */
    size_t attribute_count; /* of points, lines and meshes */
    const eco_attribute *attributes;
    bool drawn;      /* it comes from a draw stage, so it exists only on a grid of pixels */
    bool on_request; /* it is exported only if the user names it */
    /* Its lines are closed, and bound polygons. Each polygon is an outer ring, whose eco_line_area
     * is not below 0, and then its holes, whose area is. */
    bool rings;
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

/* Triangles on the ground. Face f has half-edges 3f to 3f + 2, which turn as those of an eco_mesh
 * do. */
typedef struct eco_surface {
    size_t vertex_count;
    double *x;
    double *z;
    float *height;
    size_t face_count;
    uint32_t *corners; /* for each half-edge, the vertex that it leaves */
    uint32_t *twins;   /* for each half-edge, the one that runs back; UINT32_MAX on the border */
    void *attributes[ECO_MAX_ATTRIBUTES]; /* in the layer's order, each as long as its domain */
} eco_surface;

ECO_INLINE size_t eco_domain_size(const eco_surface *surface, eco_domain domain) {
    return domain == ECO_PER_VERTEX ? surface->vertex_count
                                    : surface->face_count * (domain == ECO_PER_EDGE ? 3 : 1);
}

ECO_INLINE bool eco_has_shapes(eco_layer_type type) {
    return type == ECO_POINTS || type == ECO_LINES;
}

typedef struct eco_span {
    float min;
    float max;
} eco_span;

/* The least and the greatest of `count` values, at least one. */
ECO_API eco_span eco_span_of_field(const float *values, size_t count);
ECO_API eco_span eco_span_of_labels(const eco_label *values, size_t count);

/* The m² inside a closed line: above 0 if it turns from the x axis toward the z axis. */
ECO_API double eco_line_area(const eco_shapes *lines, size_t line);
/* Whether a field's values are free of NaN and infinity. */
ECO_API bool eco_all_finite(const float *values, size_t count);
/* The label of `name`, or -1. */
ECO_API int eco_label_find(const eco_labels *labels, const char *name);
/* Reports that a layer is never `name`, and what it could be. Returns false. */
ECO_API bool eco_report_no_label(eco_report *report, eco_severity severity, eco_place place,
                                 const eco_labels *labels, const char *name);
/* The index of the attribute called `name`, or -1. */
ECO_API int eco_attribute_find(const eco_layer *layer, const char *name);
/* The same, if it is of `type`. */
ECO_API int eco_attribute_typed(const eco_layer *layer, const char *name, eco_layer_type type);
/* "field", "labels", "colours", "points", "lines", "sites" or "mesh". */
ECO_API const char *eco_layer_type_name(eco_layer_type type);
/* The bytes of one value; 0 for the types that have no value at a position. */
ECO_API size_t eco_value_size(eco_layer_type type);

#endif
