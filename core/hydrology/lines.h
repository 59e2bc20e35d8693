/* What the steps of eco_draw_lines share. */
#ifndef ECO_HYDROLOGY_LINES_H
#define ECO_HYDROLOGY_LINES_H

#include "hydrology/waters.h"

/* Where each of a point's values lies, so that all are smoothed alike. */
enum { X, Z, HEIGHT, WIDTH, SHORE, FREEDOM, VALUES };

typedef struct eco_valley_point {
    double at[VALUES];
} eco_valley_point;

/* The way down a river's valley, with a point for each vertex of its line. */
typedef struct eco_valley {
    const eco_course *course;
    size_t count;
    eco_valley_point *points;
} eco_valley;

/* Whether a point is clear of the lake that its river leaves and the water that it ends in. */
ECO_INLINE bool eco_is_ashore(const eco_water_job *job, const eco_valley *valley, size_t point) {
    const double *at = valley->points[point].at;
    return at[SHORE] > ECO_SILL_OUTER &&
           at[HEIGHT] > job->still[job->paths[valley->course->first_site]];
}

/* Writes the positions of the next line's vertices, without counting them. False for failure. */
bool eco_meander(const eco_water_job *job, const eco_valley *valley);
/* Writes ECO_RIVER_BEND, once the line has its positions and widths. */
void eco_measure_bends(const eco_shapes *rivers, size_t line);

/* The vertices of the lines so far, listed by the square that they lie in. */
typedef struct eco_junctions {
    const eco_water_job *job;
    eco_grid squares;
    uint32_t *latest; /* for each square, one more than its last vertex; 0 for none */
    uint32_t *before; /* the same for each vertex, of the one before it in its square */
} eco_junctions;

/* False when out of memory. */
bool eco_prepare_junctions(eco_junctions *junctions, const eco_water_job *job, size_t vertices);
/* The trunk's vertex that is nearest to the site at which a course joins it. */
uint32_t eco_vertex_of_confluence(const eco_water_job *job, const eco_course *course);
/* Ends the next line where it first touches an earlier one, so that it neither crosses nor runs
 * beside it. Returns the number of its vertices. */
size_t eco_join(eco_junctions *junctions, const eco_valley *valley, eco_course *course);

#endif
