/* Landforms, on a grid or a mesh. Usable alone: arrays have one entry for each site of the graph,
 * and results depend on neither threads nor vector width. */
#ifndef ECOTONE_EROSION_H
#define ECOTONE_EROSION_H

#include <ecotone/arena.h>
#include <ecotone/graph.h>
#include <ecotone/parallel.h>

/* Ground that rises as fast as its rivers cut has, where it drains an area A, the slope
 *
 *     uplift * (least_slope + steepness / sqrt(A + hillslope_area))
 *
 * which bends over toward max_slope: s becomes s / (1 + s / max_slope). */
typedef struct eco_erosion {
    uint64_t stream;
    float base_level;     /* m: ground at or below it is sea floor, to which rivers cut down */
    float steepness;      /* m */
    float hillslope_area; /* m², above 0 */
    float least_slope;
    float max_slope;  /* above 0 */
    float creep;      /* m: how wide a bump soil creep rounds off; 0 for none */
    float floodplain; /* m: half the width of the flat beside a river of 1 km²; 0 for none */
    float beds;       /* m of height from one bench on a mountainside to the next; 0 for none */
    float roughness;  /* how much chance disturbs the ground, to start new valleys; 1 is usual */
    float effort;     /* multiplies the number of rounds; above 0 */

    /* Optional. Called between rounds, with the share that is done; false stops the work. */
    bool (*progress)(void *context, double done);
    void *context;
} eco_erosion;

/* Mountains where the uplift is 1, and plains where it is a few hundredths. */
ECO_API eco_erosion eco_erosion_defaults(void);

/* Erodes `height` toward its steady state under `uplift`, which counts as 0 where it is negative.
 * The heights given decide the coast and suggest the courses of the largest rivers. The sea floor,
 * outlets and fixed sites keep theirs; all other ground ends with a way down to the sea or an
 * outlet. Fixed land is a watershed, though: what it walls in sinks toward an inland sea, and on a
 * grid the ground is stretched to meet it, which can leave hollows.
 *
 * False, with `height` as it was, when out of memory or stopped. `scratch` is left as it was found;
 * `parallel` may be NULL. */
ECO_API bool eco_erode(const eco_graph *graph, const eco_erosion *erosion, const float *uplift,
                       float *height, eco_arena *scratch, const eco_parallel *parallel);

typedef struct eco_basins {
    uint64_t stream;
    double share;       /* of the land, that new lakes should cover */
    double areas[2];    /* m²: of the smallest and the largest lake, above 0 */
    double depths[2];   /* m: the least and the most by which a valley may sink, above 0 */
    double surfaces[2]; /* m: the lowest and the highest lake level */
} eco_basins;

ECO_API eco_basins eco_basins_defaults(void);

/* Lets stretches of river valley subside, each until the lake that would fill it has the area
 * wanted, so that shores follow the valley and its branches. There are fewer lakes than asked for
 * where too few valleys fit. No land sinks below the sea, and nothing near a fixed site moves.
 *
 * False when out of memory. `scratch` is left as it was found; `parallel` may be NULL. */
ECO_API bool eco_sink_basins(const eco_graph *graph, const eco_basins *basins, float *height,
                             eco_arena *scratch, const eco_parallel *parallel);

#endif
