/* The rivers' surfaces: as high as they can be while staying below the ground and never rising. */
#include "hydrology/waters.h"

/* The ground is probed in midstream and on both banks. */
enum { PROBES = 3 };

static void place_probes(const eco_shapes *rivers, size_t line, double *x, double *z) {
    const float *widths = rivers->attributes[ECO_RIVER_WIDTH];
    size_t first = rivers->first[line];
    size_t last = rivers->first[line + 1] - 1;
    for (size_t i = first; i <= last; i++) {
        size_t behind = i > first ? i - 1 : i;
        size_t ahead = i < last ? i + 1 : i;
        double east = rivers->x[ahead] - rivers->x[behind];
        double south = rivers->z[ahead] - rivers->z[behind];
        double scale = widths[i] / 2 / (sqrt(east * east + south * south) + 1e-9);
        for (size_t probe = 0; probe < PROBES; probe++) {
            double side = scale * ((double)probe - 1);
            x[PROBES * i + probe] = rivers->x[i] - side * south;
            z[PROBES * i + probe] = rivers->z[i] + side * east;
        }
    }
}

/* Lowers each vertex to a little under the ground there. A bank on a cliff's edge counts only for
 * so much, since the river can never climb back. */
static bool sink_into_ground(const eco_water_job *job) {
    eco_shapes *rivers = job->rivers;
    const float *widths = rivers->attributes[ECO_RIVER_WIDTH];
    double *x = ECO_TAKE(job->arena, double, PROBES * rivers->count);
    double *z = ECO_TAKE(job->arena, double, PROBES * rivers->count);
    if (!x || !z) {
        return false;
    }
    for (size_t line = 0; line < rivers->line_count; line++) {
        place_probes(rivers, line, x, z);
    }
    eco_batch batch = eco_batch_points(PROBES * rivers->count, x, z);
    const float *ground = job->land->sample(job->land->context, &batch);
    for (size_t i = 0; ground && i < rivers->count; i++) {
        const float *probes = ground + PROBES * i;
        float bank = eco_max(eco_min(probes[0], probes[2]), probes[1] - widths[i] / 2);
        float lowest = eco_min(rivers->height[i], eco_min(bank, probes[1]));
        rivers->height[i] = lowest - eco_river_depth(widths[i]) / 2;
    }
    return ground != NULL;
}

/* No river may sink below the water that it runs into, nor below a lake until it is over the sill. */
static void find_lower_limits(const eco_water_job *job, size_t line, float *limits) {
    const eco_course *course = &job->courses[line];
    const uint32_t *first = job->rivers->first + line;
    float limit = course->ends == ECO_ENDS_RIVER ? limits[course->junction]
                                                 : eco_max(job->still[job->paths[course->first_site]], 0);
    float lake = eco_max(job->still[eco_source_of(job, course)], limit);
    for (size_t i = first[0]; i < first[1]; i++) {
        limits[i] = i - first[0] < course->held ? lake : limit;
    }
}

static void run_downhill(const eco_water_job *job, size_t line, const float *limits) {
    const eco_course *course = &job->courses[line];
    const uint32_t *first = job->rivers->first + line;
    float *levels = job->rivers->height;
    float level = course->held ? limits[first[0]] : INFINITY;
    for (size_t i = first[0]; i < first[1]; i++) {
        level = eco_max(eco_min(level, levels[i]), limits[i]);
        levels[i] = level;
    }
    if (course->ends == ECO_ENDS_RIVER) {
        levels[course->junction] = eco_min(levels[course->junction], level);
    } else if (course->ends != ECO_ENDS_EDGE) {
        levels[first[1] - 1] = limits[first[1] - 1];
    }
}

/* A tributary is down to its trunk's level before their beds touch, and eases down to it. */
static void meet_trunk(const eco_water_job *job, size_t line, const float *limits) {
    const eco_shapes *rivers = job->rivers;
    const float *widths = rivers->attributes[ECO_RIVER_WIDTH];
    uint32_t junction = job->courses[line].junction;
    size_t last = rivers->first[line + 1] - 1;
    float *levels = rivers->height;
    float beds = (widths[junction] + widths[last]) / 2;
    float along = 0;
    levels[last] = levels[junction];
    for (size_t i = last; i > rivers->first[line] && along < beds + 2 * job->spacing; i--) {
        double east = rivers->x[i] - rivers->x[i - 1];
        double south = rivers->z[i] - rivers->z[i - 1];
        along += (float)sqrt(east * east + south * south);
        float share = eco_smoothstep(beds, beds + 2 * job->spacing, along);
        float eased = eco_min(eco_mix(levels[junction], levels[i - 1], share), levels[i - 1]);
        levels[i - 1] = eco_max(eased, eco_max(levels[i], limits[i - 1]));
    }
}

bool eco_grade_lines(const eco_water_job *job) {
    size_t lines = job->course_count;
    float *limits = ECO_TAKE(job->arena, float, job->rivers->count);
    if (!limits || (lines > 0 && !sink_into_ground(job))) {
        return false;
    }
    for (size_t line = 0; line < lines; line++) {
        find_lower_limits(job, line, limits);
    }
    for (size_t line = lines; line-- > 0;) {
        run_downhill(job, line, limits);
    }
    for (size_t line = 0; line < lines; line++) {
        if (job->courses[line].ends == ECO_ENDS_RIVER) {
            meet_trunk(job, line, limits);
        }
    }
    return true;
}
