/* Smooth lines from paths of sites: relaxed, run through a cubic B-spline, and set meandering. The
 * heights that they get here are the valley floor's. */
#include "hydrology/lines.h"

enum {
    SMOOTHING_ROUNDS = 12,
    SPRING_STEPS = 24 /* over which a brook swells to its full width */
};

typedef eco_valley_point point;

typedef struct drawing {
    eco_water_job *job;
    size_t knot_count;
    point *knots; /* with room for one more at each end */
    eco_valley valley;
    eco_junctions junctions;
} drawing;

/* 1 on level ground, where a river can go anywhere, and near 0 between steep slopes. */
static double freedom_at(const eco_water_job *job, eco_ring *ring, uint32_t site) {
    const float *height = job->land->height;
    float slope = 0;
    eco_ring_move(ring, site);
    for (size_t k = 0; k < ring->count; k++) {
        slope = eco_max(slope, fabsf(height[ring->sites[k]] - height[site]) / ring->lengths[k]);
    }
    return 1 / (1 + (double)slope * slope / (0.07 * 0.07));
}

static double width_at(const eco_water_job *job, uint32_t site) {
    const eco_water_rules *rules = job->rules;
    double width = rules->width * eco_pow(job->flow[site] * 1e-6, rules->widening);
    return eco_min(eco_max((float)width, rules->width / 10), rules->max_width);
}

/* How far a site is from the lake at `level` that the river leaves, given the last site's answer.
 * The field cannot say once other water is nearer. */
static double leave_shore(const eco_water_job *job, uint32_t site, float level, double before) {
    bool other_water = job->fields[ECO_LAKE_LEVEL][site] != level || job->still[site] == 0;
    if (before >= ECO_SILL_OUTER || other_water) {
        return eco_max((float)before, ECO_SILL_OUTER) + 1;
    }
    return job->fields[ECO_LAKE_SHORE][site];
}

static void place_knots(drawing *work, const eco_course *course) {
    const eco_water_job *job = work->job;
    const uint32_t *path = job->paths + course->first_site;
    size_t count = course->site_count;
    bool leaves_lake = eco_is_wet(job, path[count - 1]);
    eco_ring ring = eco_ring_of(job->graph);
    /* Only the stretch from the last site in a lake to the one before the mouth has its flow. */
    size_t top = count - 1;
    while (top > 1 && eco_is_wet(job, path[top]) &&
           job->still[path[top - 1]] == job->still[path[top]]) {
        top--;
    }
    double width = width_at(job, path[top]);
    double shore = -INFINITY;
    for (size_t i = 0; i < count; i++) {
        uint32_t site = path[count - 1 - i];
        width = i + 1 < count && !eco_is_wet(job, site) ? width_at(job, site) : width;
        double swell =
            leaves_lake || i >= SPRING_STEPS ? 1 : 0.12 + 0.88 * (double)i / SPRING_STEPS;
        shore = leave_shore(job, site, job->still[path[count - 1]], shore);
        work->knots[i] =
            (point){{eco_site_x(job->graph, site), eco_site_z(job->graph, site),
                     job->land->height[site], width * swell, shore, freedom_at(job, &ring, site)}};
    }
    work->knot_count = count;
}

/* A river opens out over its last few widths before a lake or the sea. */
static void flare(const drawing *work, const eco_course *course) {
    const eco_water_job *job = work->job;
    const uint32_t *path = job->paths + course->first_site;
    float inland = 0;
    for (size_t i = 0; i < work->knot_count; i++) {
        double *width = &work->knots[work->knot_count - 1 - i].at[WIDTH];
        inland += inland > 0 || !eco_is_wet(job, path[i]) ? job->spacing : 0;
        float near = 1 - eco_clamp(inland / (float)(8 * *width), 0, 1);
        *width = eco_min((float)*width * (1 + 0.7F * near * near), job->rules->max_width);
    }
}

/* An outlet on the border stands for the ground up to the edge, so the river goes on to there. */
static void run_to_edge(const eco_water_job *job, point *last) {
    const eco_area *area = &job->graph->grid.area;
    double edges[] = {area->x, area->z, area->x + area->width, area->z + area->depth};
    size_t nearest = 0;
    for (size_t i = 1; i < ECO_COUNT(edges); i++) {
        if (fabs(edges[i] - last->at[i % 2]) < fabs(edges[nearest] - last->at[nearest % 2])) {
            nearest = i;
        }
    }
    if (fabs(edges[nearest] - last->at[nearest % 2]) < job->spacing) {
        last->at[nearest % 2] = edges[nearest];
    }
}

/* Rounds of (¼, ½, ¼), weakened where that would lift the river out of a narrow valley. */
static void relax(point *knots, size_t count) {
    for (int round = 0; round < SMOOTHING_ROUNDS; round++) {
        point before = knots[0];
        for (size_t i = 1; i + 1 < count; i++) {
            point own = knots[i];
            double pull = 0.06 + 0.19 * own.at[FREEDOM];
            for (size_t v = 0; v < VALUES; v++) {
                knots[i].at[v] +=
                    pull * ((before.at[v] - own.at[v]) + (knots[i + 1].at[v] - own.at[v]));
            }
            before = own;
        }
    }
}

/* Mirroring the knots next to the ends makes the curve pass through the ends. */
static void subdivide(drawing *work) {
    point *knots = work->knots;
    size_t last = work->knot_count - 1;
    for (size_t v = 0; v < VALUES; v++) {
        knots[-1].at[v] = 2 * knots[0].at[v] - knots[1].at[v];
        knots[last + 1].at[v] = 2 * knots[last].at[v] - knots[last - 1].at[v];
    }
    uint32_t pieces = work->job->pieces;
    work->valley.count = last * pieces + 1;
    for (size_t piece = 0; piece < pieces; piece++) {
        double t = (double)piece / pieces;
        double weights[] = {(1 - t) * (1 - t) * (1 - t) / 6, (1 + 3 * t * (1 + t * (1 - t))) / 6,
                            t * t * t / 6};
        for (size_t i = 0; i < last; i++) {
            const point *own = &knots[i];
            for (size_t v = 0; v < VALUES; v++) {
                work->valley.points[i * pieces + piece].at[v] =
                    own->at[v] + weights[0] * (own[-1].at[v] - own->at[v]) +
                    weights[1] * (own[1].at[v] - own->at[v]) +
                    weights[2] * (own[2].at[v] - own->at[v]);
            }
        }
    }
    work->valley.points[0] = knots[0];
    work->valley.points[work->valley.count - 1] = knots[last];
}

static void write_attributes(const drawing *work, eco_course *course, size_t first, size_t count) {
    const eco_water_job *job = work->job;
    float *widths = job->rivers->attributes[ECO_RIVER_WIDTH];
    eco_label *ends = job->rivers->attributes[ECO_RIVER_END];
    bool on_sill = eco_is_wet(job, eco_source_of(job, course));
    float width = 0;
    for (size_t i = 0; i < count; i++) {
        const double *at = work->valley.points[i].at;
        width = eco_max(width, (float)at[WIDTH]);
        widths[first + i] = width;
        ends[first + i] = course->ends;
        job->rivers->height[first + i] = (float)at[HEIGHT];
        course->held += on_sill && i + 1 < count;
        on_sill = on_sill && at[SHORE] < (ECO_SILL_CREST_END + ECO_SILL_OUTER) / 2;
    }
}

static bool draw_line(drawing *work, size_t line) {
    const eco_water_job *job = work->job;
    eco_course *course = &job->courses[line];
    eco_shapes *rivers = job->rivers;
    place_knots(work, course);
    point *mouth = &work->knots[work->knot_count - 1];
    if (course->ends == ECO_ENDS_EDGE) {
        run_to_edge(job, mouth);
    } else if (course->ends == ECO_ENDS_RIVER) {
        course->junction = eco_vertex_of_confluence(job, course);
        mouth->at[X] = rivers->x[course->junction];
        mouth->at[Z] = rivers->z[course->junction];
    } else {
        flare(work, course);
    }
    relax(work->knots, work->knot_count);
    subdivide(work);
    size_t first = rivers->count;
    work->valley.course = course;
    if (!eco_meander(job, &work->valley)) {
        return false;
    }
    size_t count = eco_join(&work->junctions, &work->valley, course);
    write_attributes(work, course, first, count);
    rivers->count += count;
    rivers->first[line + 1] = (uint32_t)rivers->count;
    eco_measure_bends(rivers, line);
    return true;
}

/* Adds a vertex `share` of the way from one site to another, with the flow of the site `fed`. */
static void add_vertex(const eco_water_job *job, const eco_course *course, const uint32_t *edge,
                       double share, uint32_t fed) {
    eco_shapes *rivers = job->rivers;
    size_t vertex = rivers->count++;
    double x = eco_site_x(job->graph, edge[0]);
    double z = eco_site_z(job->graph, edge[0]);
    rivers->x[vertex] = x + share * (eco_site_x(job->graph, edge[1]) - x);
    rivers->z[vertex] = z + share * (eco_site_z(job->graph, edge[1]) - z);
    rivers->height[vertex] =
        eco_mix(job->land->height[edge[0]], job->land->height[edge[1]], (float)share);
    ((float *)rivers->attributes[ECO_RIVER_WIDTH])[vertex] = (float)width_at(job, fed);
    ((eco_label *)rivers->attributes[ECO_RIVER_END])[vertex] = course->ends;
    ((float *)rivers->attributes[ECO_RIVER_FLOW])[vertex] = job->flow[fed];
}

static void follow_edges(const eco_water_job *job, size_t line) {
    eco_course *course = &job->courses[line];
    const float *height = job->land->height;
    const uint32_t *path = job->paths + course->first_site;
    uint32_t fed = eco_source_of(job, course);
    bool in_lake = true;
    for (size_t left = course->site_count; left-- > 0;) {
        uint32_t edge[] = {path[left], path[left - (left > 0)]};
        bool dry = !eco_is_wet(job, edge[0]);
        /* The mouth is another water's site, and has that water's flow. */
        fed = left > 0 && dry && job->flow[edge[0]] > job->flow[fed] ? edge[0] : fed;
        in_lake = in_lake && left > 0 && !dry;
        course->held += in_lake;
        add_vertex(job, course, edge, 0, fed);
        /* A vertex on the shore brings the river down to the water before it gets there. */
        float level = job->still[edge[1]];
        if (dry && eco_is_wet(job, edge[1]) && height[edge[0]] > level && height[edge[1]] < level) {
            add_vertex(job, course, edge,
                       (height[edge[0]] - level) / (height[edge[0]] - height[edge[1]]), fed);
        }
    }
    job->rivers->first[line + 1] = (uint32_t)job->rivers->count;
    if (course->ends == ECO_ENDS_RIVER) {
        course->junction = eco_vertex_of_confluence(job, course);
    }
}

static eco_shapes *allocate_lines(eco_arena *arena, size_t vertices, size_t lines) {
    eco_shapes shapes = {.x = ECO_TAKE(arena, double, vertices),
                         .z = ECO_TAKE(arena, double, vertices),
                         .height = ECO_TAKE(arena, float, vertices),
                         .attributes = {ECO_TAKE(arena, float, vertices),
                                        ECO_TAKE(arena, eco_label, vertices),
                                        ECO_CLEAR(arena, float, vertices)},
                         .line_count = lines,
                         .first = ECO_CLEAR(arena, uint32_t, lines + 1)};
    return eco_arena_copy(arena, &shapes, 1, 1, sizeof shapes);
}

static bool draw_along_edges(eco_water_job *job) {
    job->pieces = 1;
    size_t room = job->path_length + job->course_count;
    job->rivers = allocate_lines(job->arena, room, job->course_count);
    float *flows = ECO_TAKE(job->arena, float, room);
    if (eco_arena_failed(job->arena)) {
        return false;
    }
    job->rivers->attributes[ECO_RIVER_FLOW] = flows;
    for (size_t line = 0; line < job->course_count; line++) {
        follow_edges(job, line);
    }
    return true;
}

bool eco_draw_lines(eco_water_job *job) {
    if (job->rules->along_edges) {
        return draw_along_edges(job);
    }
    /* Segments of about 4 m look curved from close by. Coarse worlds get longer ones, as does a
     * network so dense that its vertices could not be numbered. */
    job->pieces = (uint32_t)eco_clamp(ceilf(job->spacing / 4), 2, 12);
    job->pieces = job->path_length * job->pieces < ECO_MAX_SITES ? job->pieces : 2;
    size_t longest = 0;
    for (size_t line = 0; line < job->course_count; line++) {
        longest = job->courses[line].site_count > longest ? job->courses[line].site_count : longest;
    }
    job->rivers = allocate_lines(job->arena, job->path_length * job->pieces, job->course_count);
    point *knots = ECO_TAKE(job->arena, point, longest + 2);
    point *points = ECO_TAKE(job->arena, point, longest * job->pieces);
    if (eco_arena_failed(job->arena)) {
        return false;
    }
    drawing work = {.job = job, .knots = knots + 1, .valley.points = points};
    bool done = eco_prepare_junctions(&work.junctions, job, job->path_length * job->pieces);
    for (size_t line = 0; done && line < job->course_count; line++) {
        done = draw_line(&work, line);
    }
    return done;
}
