/* What the parts of the export share. Positions are relative to the area's north-west corner. */
#ifndef ECO_GLB_H
#define ECO_GLB_H

#include "document.h"

#include "common/season.h"
#include <ecotone/exporting.h>

/* The inputs, of which those before ECO_GLB_RIVERS have a value at each position. */
enum {
    ECO_GLB_HEIGHT,
    ECO_GLB_COLOR,
    ECO_GLB_WATER,
    ECO_GLB_WATER_KIND,
    ECO_GLB_WATER_LEVEL,
    ECO_GLB_ICE,
    ECO_GLB_RIVERS,
    ECO_GLB_MESH
};

/* The most layers that become attributes. */
enum { ECO_GLB_MOST_LAYERS = 32, ECO_GLB_MOST_SAMPLED = ECO_GLB_RIVERS + ECO_GLB_MOST_LAYERS };

#define ECO_GLB_ROUGH 1.0
#define ECO_GLB_WET 0.3

/* A custom attribute of the terrain. */
typedef struct eco_glb_attribute {
    const char *name; /* "_BIOME" */
    eco_attribute source;
} eco_glb_attribute;

/* How a species appears. */
typedef struct eco_look {
    const char *name;
    eco_color color;
    const char *shape;
    float height;
    float width;
    const eco_value *model; /* NULL for a generated shape */
    eco_glb_block bytes;    /* of the model */
} eco_look;

/* A layer of points. */
typedef struct eco_stand {
    eco_selected layer;
    int species; /* attributes, or -1 */
    int scale;
    int rotation;
    size_t look_count;
    size_t *looks; /* by label of the species, its index in the plan */
} eco_stand;

typedef struct eco_glb_plan {
    eco_grid grid;
    float tolerance; /* 0 for no simplification */
    bool keeps_outlines;
    bool instancing;
    size_t max_points;
    const eco_gradient *tint;
    const eco_gradient *sea;
    const eco_gradient *fresh;
    eco_color ice;
    eco_color bark;
    int sea_label; /* of water_kind, or -1 */
    int river_label;
    bool marks_land;

    /* The inputs to sample: the fixed ones, then one for each of `layers`. */
    int sampled[ECO_GLB_MOST_SAMPLED];
    size_t layer_count;
    eco_glb_attribute layers[ECO_GLB_MOST_LAYERS];
    size_t baked_count; /* the attributes of the layer `mesh` */
    eco_glb_attribute baked[ECO_MAX_ATTRIBUTES];

    size_t stand_count;
    eco_stand *stands;
    size_t look_count;
    eco_look *looks;
} eco_glb_plan;

typedef struct eco_scene {
    const eco_glb_plan *plan;
    eco_call *call;
    eco_document document;
    json_t *root;    /* the node that holds all others */
    json_t *terrain; /* glTF meshes */
    json_t *water;
    /* Everything that stands on the terrain, which sets their heights as it is made. */
    size_t spot_count;
    eco_vector *spots;
    const eco_drape *drape;
} eco_scene;

/* A piece of terrain, and the water on it. */
typedef struct eco_patch {
    eco_triangles ground;
    const void *const *values; /* of each sampled input; colours are always there */
    uint32_t *picks;           /* for each vertex, its index in those */
    eco_triangles water;
    eco_color *water_colors;
} eco_patch;

/* ---- plan.c ---------------------------------------------------------------------------------- */

bool eco_glb_prepare(eco_setup *setup, void *state);
/* The bytes of one vertex of the terrain. */
size_t eco_glb_vertex_size(const eco_glb_plan *plan);

/* ---- scene.c --------------------------------------------------------------------------------- */

bool eco_glb_run(eco_call *call, const void *state);
/* Adds spots, and returns them; NULL when out of memory. Earlier ones may move. */
eco_vector *eco_scene_spots(eco_scene *scene, size_t count);
/* Fills `values` for a patch. They lie in the call's scratch. */
bool eco_scene_sample(const eco_scene *scene, const eco_batch *batch, const void **values);
/* Adds a patch, and returns the attributes of its ground, which the scene owns. */
json_t *eco_scene_patch(eco_scene *scene, const eco_patch *patch, int indices);
/* Adds a glTF mesh with a node of its own, unless it has no primitives. */
void eco_scene_mesh(eco_scene *scene, json_t *mesh, const char *name);

/* ---- The terrain: grid.c, baked.c and water.c ------------------------------------------------ */

bool eco_add_grid(eco_scene *scene);
bool eco_add_baked(eco_scene *scene);
/* Gives a patch its sea and lakes. It may run on any thread. False when out of memory. */
bool eco_flood_patch(const eco_glb_plan *plan, eco_patch *patch, bool simplified, eco_arena *arena);
/* Water of which the share `frozen` is ice. */
eco_color eco_frozen_color(const eco_glb_plan *plan, eco_color water, float frozen);

/* ---- What lies on it. Each is found before the terrain is made, and added after. ------------- */

typedef struct eco_ribbons eco_ribbons;
typedef struct eco_crowd eco_crowd;

const eco_ribbons *eco_find_ribbons(eco_scene *scene);
bool eco_add_ribbons(eco_scene *scene, const eco_ribbons *rivers);
const eco_crowd *eco_find_crowds(eco_scene *scene);
bool eco_add_crowds(eco_scene *scene, const eco_crowd *crowds);

/* ---- shapes.c and model.c: each adds a species' primitives to a glTF mesh -------------------- */

void eco_add_shape(eco_document *document, json_t *mesh, const eco_look *look, eco_color bark);
bool eco_add_model(eco_document *document, json_t *mesh, const eco_look *look, eco_report *report);

#endif
