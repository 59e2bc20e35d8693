/* Where rivers meet. Meanders take lines away from their sites, so that is found from the lines. */
#include "hydrology/lines.h"

enum {
    MOST_SQUARES = 512, /* along a side */
    JUNCTION_STEPS = 8  /* how far from its site, in steps of a path, a tributary aims */
};

/* m: from the middle of a river, within which a vertex has reached it. */
static double touch_of(const eco_water_job *job, float width) {
    return width / 2 + job->spacing / (float)job->pieces;
}

static size_t squares_along(double span, double least) {
    return (size_t)eco_clamp((float)(span / least), 1, MOST_SQUARES);
}

bool eco_prepare_junctions(eco_junctions *junctions, const eco_water_job *job, size_t vertices) {
    eco_area area = job->graph->grid.area;
    double least = 2 * touch_of(job, job->rules->max_width);
    eco_grid squares = {area, squares_along(area.width, least), squares_along(area.depth, least)};
    *junctions = (eco_junctions){job, squares,
                                 ECO_CLEAR(job->arena, uint32_t, squares.columns * squares.rows),
                                 ECO_TAKE(job->arena, uint32_t, vertices)};
    return junctions->latest && junctions->before;
}

static size_t square_along(double share, size_t count) {
    return (size_t)eco_clamp((float)(share * (double)count), 0, (float)count - 1);
}

/* Of the square that a vertex lies in, once it is moved east and south by parts of a square. */
static uint32_t *latest_in(const eco_junctions *junctions, size_t vertex, double east,
                           double south) {
    const eco_shapes *rivers = junctions->job->rivers;
    const eco_grid *grid = &junctions->squares;
    east = (rivers->x[vertex] - grid->area.x) / grid->area.width + east / (double)grid->columns;
    south = (rivers->z[vertex] - grid->area.z) / grid->area.depth + south / (double)grid->rows;
    return &junctions->latest[square_along(south, grid->rows) * grid->columns +
                              square_along(east, grid->columns)];
}

static double squared_distance(const eco_shapes *rivers, size_t vertex, double x, double z) {
    double east = rivers->x[vertex] - x;
    double south = rivers->z[vertex] - z;
    return east * east + south * south;
}

uint32_t eco_vertex_of_confluence(const eco_water_job *job, const eco_course *course) {
    const eco_course *trunk = &job->courses[course->trunk];
    const uint32_t *first = job->rivers->first + course->trunk;
    uint32_t steps = trunk->first_site + trunk->site_count - 1 - course->confluence;
    uint32_t nearest = (uint32_t)eco_min_size(first[0] + steps * job->pieces, first[1] - 1);
    uint32_t window = job->rules->along_edges ? 0 : JUNCTION_STEPS * job->pieces;
    size_t end = eco_min_size(nearest + window, first[1]);
    double x = eco_site_x(job->graph, job->paths[course->confluence]);
    double z = eco_site_z(job->graph, job->paths[course->confluence]);
    for (uint32_t i = nearest > first[0] + window ? nearest - window : first[0]; i < end; i++) {
        if (squared_distance(job->rivers, i, x, z) < squared_distance(job->rivers, nearest, x, z)) {
            nearest = i;
        }
    }
    return nearest;
}

/* The nearest earlier vertex that a point of the next line touches, or ECO_NO_INDEX. A river joins
 * none that is far smaller, or that lies well above it, unless that is its trunk. */
static uint32_t find_touch(const eco_junctions *junctions, const eco_valley *valley, size_t point) {
    const eco_water_job *job = junctions->job;
    const eco_shapes *rivers = job->rivers;
    const float *widths = rivers->attributes[ECO_RIVER_WIDTH];
    const double *at = valley->points[point].at;
    uint32_t trunk = valley->course->trunk;
    bool ashore = eco_is_ashore(job, valley, point);
    size_t own = rivers->count + point;
    uint32_t nearest = ECO_NO_INDEX;
    double least = INFINITY;
    for (size_t corner = 0; corner < 4; corner++) {
        uint32_t link =
            *latest_in(junctions, own, corner % 2 ? 0.5 : -0.5, corner < 2 ? 0.5 : -0.5);
        for (; link > 0; link = junctions->before[link - 1]) {
            uint32_t other = link - 1;
            double squared = squared_distance(rivers, other, rivers->x[own], rivers->z[own]);
            double touch = touch_of(job, widths[other]);
            if (squared >= least || squared >= touch * touch) {
                continue;
            }
            bool on_trunk = trunk != ECO_NO_INDEX && other >= rivers->first[trunk] &&
                            other < rivers->first[trunk + 1];
            if (on_trunk || (ashore && widths[other] > at[WIDTH] / 2 &&
                             rivers->height[other] < at[HEIGHT] + eco_river_depth(widths[other]))) {
                least = squared;
                nearest = other;
            }
        }
    }
    return nearest;
}

size_t eco_join(eco_junctions *junctions, const eco_valley *valley, eco_course *course) {
    eco_shapes *rivers = junctions->job->rivers;
    size_t count = valley->count;
    for (size_t point = 1; point + 1 < count; point++) {
        uint32_t touched = find_touch(junctions, valley, point);
        if (touched != ECO_NO_INDEX) {
            course->ends = ECO_ENDS_RIVER;
            course->junction = touched;
            count = point + 1;
            rivers->x[rivers->count + point] = rivers->x[touched];
            rivers->z[rivers->count + point] = rivers->z[touched];
        }
    }
    for (size_t vertex = rivers->count; vertex + 1 < rivers->count + count; vertex++) {
        uint32_t *latest = latest_in(junctions, vertex, 0, 0);
        junctions->before[vertex] = *latest;
        *latest = (uint32_t)vertex + 1;
    }
    return count;
}
