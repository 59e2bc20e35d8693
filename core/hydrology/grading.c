/* The rivers' surfaces: as high as they can be while staying below the ground and never rising. */
#include "hydrology/waters.h"

enum {
    PROBES = 3,      /* of the ground: in midstream and on both banks */
    EASING_STEPS = 2 /* site spacings */
};

/* m: even a rill runs this far below the ground. */
#define LEAST_FREEBOARD 0.35F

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
        rivers->height[i] = lowest - eco_max(eco_river_depth(widths[i]) / 2, LEAST_FREEBOARD);
    }
    return ground != NULL;
}

/* No river may sink below the water that it runs into, nor below a lake until it is over the sill.
 */
static void find_lower_limits(const eco_water_job *job, size_t line, float *limits) {
    const eco_course *course = &job->courses[line];
    const uint32_t *first = job->rivers->first + line;
    float limit = course->ends == ECO_ENDS_RIVER
                      ? limits[course->junction]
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
    float lake = limits[first[0]];
    float level = course->held ? lake : INFINITY;
    for (size_t i = first[0]; i < first[1]; i++) {
        /* An outflow gathers speed over the sill, instead of dropping off it. */
        float past_sill = (float)(i - first[0]) - (float)course->held + 1;
        float eased = eco_smoothstep(0, EASING_STEPS * (float)job->pieces, past_sill);
        float wanted = course->held && eased < 1 ? eco_mix(lake, levels[i], eased) : levels[i];
        level = eco_max(eco_min(level, wanted), limits[i]);
        levels[i] = level;
    }
    if (course->ends == ECO_ENDS_RIVER) {
        levels[course->junction] = eco_min(levels[course->junction], level);
    }
}

/* A river eases down to the water that it runs into, and is at that level before they touch. */
static void meet_mouth(const eco_water_job *job, size_t line, const float *limits) {
    const eco_course *course = &job->courses[line];
    const float *widths = job->rivers->attributes[ECO_RIVER_WIDTH];
    float *levels = job->rivers->height;
    size_t first = job->rivers->first[line];
    size_t vertex = job->rivers->first[line + 1] - 1;
    bool joins = course->ends == ECO_ENDS_RIVER;
    float mouth = course->ends == ECO_ENDS_EDGE ? levels[vertex] : limits[vertex];
    mouth = joins ? levels[course->junction] : mouth;
    float scale = eco_shaping_scale(job->rules, job->spacing);
    float apart = joins ? widths[course->junction] / 2 : scale / (float)job->pieces;
    float flat = apart + widths[vertex] / 2;
    float end = flat + EASING_STEPS * scale;
    levels[vertex] = mouth;
    for (float along = 0; vertex > first && along < end; vertex--) {
        float own = levels[vertex - 1];
        along += own > mouth ? eco_step_length(job->rivers, vertex - 1) : 0;
        float eased = eco_min(eco_mix(mouth, own, eco_smoothstep(flat, end, along)), own);
        levels[vertex - 1] = eco_max(eased, eco_max(levels[vertex], limits[vertex - 1]));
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
        meet_mouth(job, line, limits);
    }
    return true;
}
