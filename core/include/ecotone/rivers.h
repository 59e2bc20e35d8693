/* Lakes and rivers. They are found once, on the sites of a grid or a mesh, and then cut into the
 * ground at any positions. Usable alone; results depend on neither threads nor vector width. */
#ifndef ECOTONE_RIVERS_H
#define ECOTONE_RIVERS_H

#include <ecotone/arena.h>
#include <ecotone/graph.h>
#include <ecotone/layer.h>
#include <ecotone/parallel.h>

/* The names of each set of labels, in the order of its constants. */
#define ECO_WATER_KINDS "lake none river sea"
enum { ECO_WATER_LAKE, ECO_WATER_NONE, ECO_WATER_RIVER, ECO_WATER_SEA };
#define ECO_RIVER_ENDS "edge lake river sea"
enum { ECO_ENDS_EDGE, ECO_ENDS_LAKE, ECO_ENDS_RIVER, ECO_ENDS_SEA };

/* The depth and kind of water, where the sea is the only water. */
ECO_API void eco_flood(size_t count, const float *height, float *depth, eco_label *kind);

/* The attributes of river lines, all floats but the labels of ECO_RIVER_END. */
enum {
    ECO_RIVER_WIDTH, /* m */
    ECO_RIVER_END,
    ECO_RIVER_BEND, /* the width over the radius of the turn; below 0 to the left; 0 along edges */
    ECO_RIVER_FLOW  /* m² drained; only along edges */
};

/* Areas that rivers drain count each m² by its rain, with 1000 mm a year as one. */
typedef struct eco_water_rules {
    uint64_t stream;
    float source_area;  /* m²: a river starts where this much drains, unless there are springs */
    float source_sites; /* and the area of this many sites more */
    float width;        /* m, above 0: of a river that drains 1 km² */
    float widening;     /* width grows as the area drained to this power */
    float max_width;    /* m, above 0 */
    float meander;      /* how far rivers swing on level ground: 0 not at all, 1 as is usual */
    /* A depression holds a lake if it is this large and this deep. The others stay dry, and a river
     * that meets one cuts through its rim. */
    float lake_area;  /* m² */
    float lake_depth; /* m */
    float reach;      /* m: how far from water its distance and level are known */
    double period_x;  /* m: the size of a world that repeats; else 0 */
    double period_z;
    bool along_edges; /* rivers run straight from site to site, with a vertex at each and at the
                         shore */
} eco_water_rules;

/* Arrays have one entry for each site. Ground at or below 0 is the sea. */
typedef struct eco_land {
    const float *height;
    const float *rain;    /* mm a year; NULL for 1000 everywhere */
    const float *springs; /* if not NULL, rivers start at the sites where it is above 0 */
    /* The height between the sites, with any detail that they miss. NULL for failure. */
    const float *(*sample)(void *context, const eco_batch *batch);
    void *context;
} eco_land;

/* What eco_find_waters writes for each site, and eco_cut_channels wants at each of its positions,
 * read linearly between the sites. */
enum {
    ECO_LAKE_SHORE, /* the distance from a lake in site spacings, below 0 within it */
    ECO_LAKE_LEVEL, /* that lake's surface */
    ECO_NEAR_DISTANCE,
    ECO_NEAR_LEVEL,
    ECO_WATER_FIELDS
};

/* The water layers, with an entry for each position. */
typedef struct eco_water_layers {
    float *height; /* m: the ground, with channels and banks */
    float *depth;  /* m: above 0 exactly where `kind` is not ECO_WATER_NONE */
    eco_label *kind;
    float *level;    /* m: the surface of the nearest water within reach, else 0 */
    float *distance; /* m: to that water, at most the reach */
} eco_water_layers;

/* Brooks 3 m wide where a quarter of a km² drains, and lakes from 2 hectares. */
ECO_API eco_water_rules eco_water_defaults(void);

/* m: the usual distance between neighbouring sites. */
ECO_API float eco_site_spacing(const eco_graph *graph);

/* Fills in the ECO_WATER_FIELDS arrays of `fields`, and returns the rivers, which lie in `arena`
 * along with the work. NULL if out of memory or if sampling fails; `parallel` may be NULL.
 *
 * Each line runs from source to mouth. Its heights are the water's surface, which never rises, and
 * it never narrows. It ends in the sea at 0, in a lake at its level, at an outlet, or on a vertex
 * of an earlier line. A line that leaves a lake starts in it, at its level. */
ECO_API const eco_shapes *eco_find_waters(const eco_graph *graph, const eco_water_rules *rules,
                                          const eco_land *land, float *const *fields,
                                          eco_arena *arena, const eco_parallel *parallel);

typedef struct eco_channels {
    const eco_water_rules *rules;
    float spacing; /* eco_site_spacing of the graph on which the waters were found */
    /* At least the stretches within eco_channel_margin of the positions, each once, in their order.
     * Then a position's values do not depend on what else is in the batch. */
    const eco_shapes *rivers;
    const float *height; /* at each position, as are the fields */
    const float *const *fields;
} eco_channels;

/* m: how far from its line a river can change anything. */
ECO_API double eco_channel_margin(const eco_water_rules *rules, float spacing);

/* Cuts the rivers' beds and banks, and raises whatever would let a lake or river leak. The batch
 * must have `x` and `z`. False when out of memory; `scratch` is left as it was found. */
ECO_API bool eco_cut_channels(const eco_channels *channels, const eco_batch *batch,
                              const eco_water_layers *out, eco_arena *scratch);

#endif
