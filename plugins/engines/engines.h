/* Bundles for game engines. Each engine lists the rasters that it wants and says how its axes lie;
 * sampling, blending, points and water are the same for all. */
#ifndef ECO_ENGINES_H
#define ECO_ENGINES_H

#include "common/common.h"

extern const eco_stage eco_unity_stage;
extern const eco_stage eco_unreal_stage;
extern const eco_stage eco_godot_stage;

extern const eco_port eco_bundle_inputs[];
extern const eco_param eco_bundle_params[];

/* The layers that are sampled. The first four are the inputs of those numbers. */
enum { HEIGHT, WATER, WATER_LEVEL, COLOR, LABELS, SAMPLED_COUNT };
/* The inputs after them. */
enum { RIVERS = LABELS, LAKES };

enum { ECO_MOST_WEIGHTS = 256, ECO_MOST_RADIUS = 32 };

/* Samples at the corners of cells. With as many samples as cells, the last corners are left out. */
typedef struct eco_axis {
    double start;
    double span;
    size_t cells;
    size_t count;
} eco_axis;

typedef struct eco_corners {
    eco_axis across;
    eco_axis down;
} eco_corners;

/* How an engine counts. */
typedef struct eco_space {
    double units;     /* in a metre */
    bool z_is_up;     /* and y south; else y is up */
    bool z_is_north;  /* else south */
    double steps;     /* that 16-bit heights divide their range into */
    const char *turn; /* the name of the column that holds a point's rotation */
    double full_turn; /* below 0 if it runs clockwise, seen from above */
    bool shares;      /* points are placed by shares of the terrain's size, from its origin */
} eco_space;

typedef struct eco_bundle {
    const char *engine; /* which names the folder too */
    eco_space space;
    eco_corners corners; /* of the heights */
    double origin[2];    /* x and z of the engine's origin, in the world */
    double low;
    double range;
    int inputs[SAMPLED_COUNT];
    const eco_gradient *tint;
    double blend;
    eco_labels labels;       /* that have weights; none if the world has no such layer */
    const char **safe_names; /* of those */
    const char **colors;     /* likewise: "#rrggbb" */
    eco_selection points;
} eco_bundle;

/* Some rows of samples, with a margin all round. */
typedef struct eco_band {
    const eco_bundle *bundle;
    const eco_corners *corners;
    size_t first_row;
    size_t rows;
    size_t columns;
    size_t radius[2];                  /* of blending, across and down */
    size_t stride;                     /* between the rows of `values` */
    const void *values[SAMPLED_COUNT]; /* at the band's own first sample; NULL if not needed */
    uint8_t *weights;                  /* by label, row and column, with no margin */
} eco_band;

ECO_INLINE const float *eco_field_row(const eco_band *band, int layer, size_t row) {
    return band->values[layer] ? (const float *)band->values[layer] + row * band->stride : NULL;
}

ECO_INLINE uint8_t *eco_weight_row(const eco_band *band, size_t label, size_t row) {
    return band->weights + (label * band->rows + row) * band->columns;
}

typedef struct eco_raster_file eco_raster_file;

/* What a raster shows. */
typedef struct eco_subject {
    unsigned needs; /* a bit for each sampled layer */
    int channels;
    int bits;
    /* Fills one row. `line` has room for four bytes a column, and then as much again to work in. */
    void (*paint)(const eco_band *band, const eco_raster_file *raster, size_t row, void *line);
} eco_subject;

typedef enum eco_packing { ECO_PNG, ECO_RAW, ECO_RAW_SOUTH_FIRST } eco_packing;

/* A file of samples. */
struct eco_raster_file {
    const char *name;
    const eco_subject *subject;
    eco_packing packing;
    size_t label; /* the first whose weight it holds */
};

/* One run of an export. */
typedef struct eco_writer {
    eco_call *call;
    const eco_bundle *bundle;
    size_t raster_count;
    eco_raster_file rasters[ECO_MOST_WEIGHTS + 4];
    eco_span heights;       /* found so far */
    eco_file **point_files; /* one for each of the bundle's layers of points */
    eco_file *guide;
} eco_writer;

/* ---- bundle.c -------------------------------------------------------------------------------- */

/* Fills in the rest of a bundle that has its space, its corners and its usual origin. */
bool eco_bundle_prepare(eco_setup *setup, eco_bundle *bundle);
/* From the world's metres to the engine's x, y and z. */
void eco_bundle_place(const eco_bundle *bundle, double x, double z, double height, double out[3]);
/* Starts a file in the engine's folder. */
eco_file *eco_bundle_create(const eco_writer *writer, const char *name);
/* Adds a raster to the next pass, and its path to the manifest under `key`. */
bool eco_add_raster(eco_writer *writer, const char *key, eco_raster_file raster);
/* Adds the heights, and the water's level and mask if there is water. */
bool eco_add_ground(eco_writer *writer, const char *extension, eco_packing packing);
/* Adds rasters that have just been named, and lists their paths under `key`. */
bool eco_add_weights(eco_writer *writer, const char *key, const eco_raster_file *rasters,
                     size_t count);
/* Starts import.txt. */
bool eco_writer_begin(eco_writer *writer, eco_call *call, const eco_bundle *bundle);
/* Writes what is the same for every engine: water.json, and more of the guide and the manifest. */
bool eco_writer_end(eco_writer *writer);

/* ---- rasters.c ------------------------------------------------------------------------------- */

/* `index` may lie outside the axis. */
double eco_corner(const eco_axis *axis, int64_t index);
/* Writes the rasters that have been added, and forgets them. With heights go the points. */
bool eco_write_rasters(eco_writer *writer, const eco_corners *corners);

/* ---- subjects.c ------------------------------------------------------------------------------ */

extern const eco_subject eco_height_subject;
extern const eco_subject eco_level_subject;
extern const eco_subject eco_mask_subject;
extern const eco_subject eco_color_subject;
extern const eco_subject eco_rough_color_subject; /* with an alpha of one half */
extern const eco_subject eco_weight_subject;      /* of one label */
extern const eco_subject eco_splat_subject;       /* of four */
extern const eco_subject eco_control_subject;     /* the two heaviest, as Terrain3D packs them */

/* ---- weights.c ------------------------------------------------------------------------------- */

void eco_weigh(const eco_band *band, const eco_parallel *parallel);

/* ---- points.c -------------------------------------------------------------------------------- */

bool eco_write_points(eco_writer *writer, const eco_band *band);

/* ---- water.c --------------------------------------------------------------------------------- */

bool eco_write_water(const eco_writer *writer);

#endif
