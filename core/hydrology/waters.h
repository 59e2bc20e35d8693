/* What the steps of eco_find_waters share with each other and with eco_cut_channels. */
#ifndef ECO_HYDROLOGY_WATERS_H
#define ECO_HYDROLOGY_WATERS_H

#include "base/levels.h"

#include <ecotone/maths.h>
#include <ecotone/rivers.h>

/* Between its sites the ground may dip below a lake's level, so a sill runs around each lake and
 * lifts such dips. These are its foot, crest and far foot, as values of ECO_LAKE_SHORE. */
#define ECO_SILL_INNER (-0.5F)
#define ECO_SILL_CREST 0.5F
#define ECO_SILL_CREST_END 0.8F
#define ECO_SILL_OUTER 1.75F

/* m: dry ground this close to a river is no lower than its water, even where that falls steeply. */
#define ECO_BANK_TOP 2.0F
/* A bank is eco_least_bank wide, and this many of the river's half widths more. */
#define ECO_BANK_RADII 1.5F
/* A bed narrows and widens, so that it is no canal: at most to this many of its line's widths. */
#define ECO_WIDEST_BED 1.15F

#define ECO_DRY (-1.0F)
#define ECO_NO_INDEX UINT32_MAX

/* m: in midstream. */
ECO_INLINE float eco_river_depth(float width) {
    return 0.3F * sqrtf(width);
}

/* m: over which the ground and a river are fitted to each other. A smooth line strays from its
 * valley by up to a site's spacing, but edges lie on the ground as it is. */
ECO_INLINE float eco_shaping_scale(const eco_water_rules *rules, float spacing) {
    return rules->along_edges ? ECO_BANK_TOP : spacing;
}

ECO_INLINE float eco_least_bank(float spacing) {
    return eco_max(spacing, 4 * ECO_BANK_TOP);
}

/* m: from the middle of a bed to beyond its banks, with room for rounding. */
ECO_INLINE double eco_bank_margin(float spacing, float radius) {
    return 1.01 * (eco_least_bank(spacing) + (1 + ECO_BANK_RADII) * radius);
}

/* m: from a vertex to the next. */
ECO_INLINE float eco_step_length(const eco_shapes *rivers, size_t vertex) {
    double east = rivers->x[vertex + 1] - rivers->x[vertex];
    double south = rivers->z[vertex + 1] - rivers->z[vertex];
    return (float)sqrt(east * east + south * south);
}

/* A river between its source and its mouth. */
typedef struct eco_course {
    uint32_t first_site; /* in `paths`, where it is listed from its mouth upstream */
    uint32_t site_count;
    eco_label ends;
    uint32_t trunk;      /* the earlier course that its path joins, or ECO_NO_INDEX */
    uint32_t confluence; /* where in `paths` the trunk has the site at which it does */
    uint32_t junction;   /* the earlier vertex on which its line ends */
    uint32_t held; /* how many of its first vertices stay at the level of a lake that it leaves */
} eco_course;

typedef struct eco_water_job {
    const eco_graph *graph;
    const eco_water_rules *rules;
    const eco_land *land;
    float *const *fields;
    eco_arena *arena;
    const eco_parallel *parallel;
    float spacing;
    bool bordered; /* some sites are fixed */

    uint32_t *receivers;
    float *flow;  /* m², weighted by rain */
    float *fed;   /* above 0 at and below springs; NULL without any */
    float *still; /* the level of the lake or sea that covers each site, or ECO_DRY */

    size_t path_length;
    uint32_t *paths;
    size_t course_count;
    eco_course *courses;
    uint32_t pieces; /* the segments of a line to each step of its path */
    eco_shapes *rivers;
} eco_water_job;

ECO_INLINE bool eco_is_wet(const eco_water_job *job, uint32_t site) {
    return job->still[site] >= 0;
}

/* The site at which a course starts. */
ECO_INLINE uint32_t eco_source_of(const eco_water_job *job, const eco_course *course) {
    return job->paths[course->first_site + course->site_count - 1];
}

/* The search for the water that is nearest to each site. */
typedef struct eco_nearness eco_nearness;

/* The steps, in order. Each returns false or NULL when out of memory. */
eco_nearness *eco_outline_lakes(eco_water_job *job);
bool eco_trace_courses(eco_water_job *job);
bool eco_draw_lines(eco_water_job *job);
bool eco_grade_lines(const eco_water_job *job);
bool eco_measure_nearness(eco_nearness *near);

/* eco_cut_channels, but for giving back its scratch. */
ECO_SIMD_DECLARE(bool, eco_carve,
                 (const eco_channels *channels, const eco_batch *batch, const eco_water_layers *out,
                  eco_arena *scratch));

#endif
