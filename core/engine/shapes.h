/* Layers of points and lines: keeping what stages emit, and finding what lies in a rectangle. */
#ifndef ECO_ENGINE_SHAPES_H
#define ECO_ENGINE_SHAPES_H

#include "engine/evaluate.h"

/* The most points or vertices in one answer, and the most tiles of a feature stage behind it. */
#define ECO_MAX_VERTICES 100000000
#define ECO_MAX_FEATURE_TILES (1 << 18)

/* What one call emitted for one output. */
typedef struct eco_shape_set {
    eco_shapes shapes;
    const struct eco_line_index *index; /* NULL unless there are lines */
} eco_shape_set;

/* Makes room for a layer's points or lines. False when out of memory. */
bool eco_shapes_allocate(eco_shapes *shapes, const eco_layer *layer, size_t vertices, size_t lines,
                         eco_arena *arena);
/* Copies `count` vertices, with all that they carry. */
void eco_shapes_copy(const eco_layer *layer, eco_shapes *to, size_t to_index,
                     const eco_shapes *from, size_t from_index, size_t count);

/* False when out of memory. */
bool eco_shape_set_index(eco_shape_set *set, eco_arena *arena);

/* What to find, and where the answer goes. `arena` may be the worker's scratch. */
typedef struct eco_shape_query {
    const eco_version *version;
    eco_area area;
    bool whole_lines;
    size_t rank;      /* above that of the version's node */
    const char *work; /* the name to report progress under, or NULL */
    eco_arena *arena;
    bool may_borrow; /* the answer is only read, and only during the request, so need be no copy */
} eco_shape_query;

/* False, with an error, if a feature stage's points in the area would be beyond the limits. */
bool eco_check_point_area(const eco_version *version, eco_area area, eco_report *report);

/* Each returns NULL if the request fails. */
const eco_shapes *eco_find_shapes(eco_worker *worker, const eco_shape_query *query);
const eco_shapes *eco_find_features(eco_worker *worker, const eco_shape_query *query);
/* The points of `sources` that lie in the area, in order. */
const eco_shapes *eco_merge_points(eco_worker *worker, const eco_shape_query *query,
                                   const eco_shapes *const *sources, size_t source_count);
/* One answer from the answers of several regions, or copies of one. */
const eco_shapes *eco_join_shapes(eco_worker *worker, const eco_shape_query *query,
                                  const eco_shapes *const *parts, size_t count);
/* In a world that wraps, a region's shapes stand in every copy of it. */
const eco_shapes *eco_find_repeated(eco_worker *worker, const eco_shape_query *query);
const eco_shapes *eco_find_once(eco_worker *worker, const eco_shape_query *query);
const eco_shapes *eco_find_lines(eco_worker *worker, const eco_shape_query *query,
                                 const eco_shape_set *set);

#endif
