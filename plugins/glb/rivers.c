/* Rivers as ribbons at the water's surface. A channel narrower than the terrain's faces is missing
 * from it, so a ribbon is raised where it would be buried, and so is all of it upstream: it still
 * only falls. */
#include "glb.h"

#include <math.h>

/* A segment is cut into steps of half a cell, but no more than this many. */
enum { MOST_STEPS = 64 };

/* A place along a river. */
typedef struct station {
    eco_vector at;
    float width;
    bool first; /* of a stretch inside the area */
} station;

struct eco_ribbons {
    size_t count;
    station *stations;
    size_t first_spot;
};

static double cell_size(const eco_scene *scene) {
    const eco_grid *grid = &scene->plan->grid;
    return fmax(grid->area.width / (double)grid->columns, grid->area.depth / (double)grid->rows);
}

/* Narrows `span`, shares of a segment, to where one of its coordinates is from 0 to `size`. */
static void clip_span(double from, double to, double size, double *span) {
    if (from == to) {
        span[1] = from >= 0 && from <= size ? span[1] : -1;
        return;
    }
    double enters = -from / (to - from);
    double leaves = (size - from) / (to - from);
    span[0] = fmax(span[0], fmin(enters, leaves));
    span[1] = fmin(span[1], fmax(enters, leaves));
}

static float between(double from, double to, double share) {
    return (float)(share == 1 ? to : from + (to - from) * share);
}

static eco_vector held(eco_vector position, eco_area area) {
    return (eco_vector){eco_clamp(position.x, 0, (float)area.width), position.y,
                        eco_clamp(position.z, 0, (float)area.depth)};
}

/* Adds the part of the segment from vertex `i` that is in the area. Returns whether its end is. */
static bool add_segment(const eco_scene *scene, eco_ribbons *rivers, const eco_shapes *lines,
                        const float *widths, size_t i, bool joined) {
    eco_area area = scene->call->area;
    double x[] = {lines->x[i] - area.x, lines->x[i + 1] - area.x};
    double z[] = {lines->z[i] - area.z, lines->z[i + 1] - area.z};
    double span[] = {0, 1};
    clip_span(x[0], x[1], area.width, span);
    clip_span(z[0], z[1], area.depth, span);
    if (span[0] >= span[1]) {
        return false;
    }
    double length = sqrt((x[1] - x[0]) * (x[1] - x[0]) + (z[1] - z[0]) * (z[1] - z[0]));
    size_t steps =
        (size_t)fmin(2 * length * (span[1] - span[0]) / cell_size(scene) + 1, MOST_STEPS);
    for (size_t step = joined; step <= steps; step++) {
        double share =
            step == steps ? span[1] : span[0] + (span[1] - span[0]) * (double)step / (double)steps;
        eco_vector at = {between(x[0], x[1], share),
                         between(lines->height[i], lines->height[i + 1], share),
                         between(z[0], z[1], share)};
        if (rivers->stations) {
            rivers->stations[rivers->count] =
                (station){held(at, area), between(widths[i], widths[i + 1], share), step == 0};
        }
        rivers->count++;
    }
    return span[1] == 1;
}

/* With no room for stations, it only counts them. */
static void follow(const eco_scene *scene, eco_ribbons *rivers, const eco_shapes *lines) {
    const eco_layer *layer = eco_call_layer(scene->call, ECO_GLB_RIVERS);
    const float *widths = lines->attributes[eco_attribute_find(layer, "width")];
    rivers->count = 0;
    for (size_t line = 0; line < lines->line_count; line++) {
        bool joined = false;
        for (size_t i = lines->first[line]; i + 1 < lines->first[line + 1]; i++) {
            joined = add_segment(scene, rivers, lines, widths, i, joined);
        }
    }
}

const eco_ribbons *eco_find_ribbons(eco_scene *scene) {
    eco_call *call = scene->call;
    eco_ribbons *rivers = ECO_CLEAR(call->scratch, eco_ribbons, 1);
    if (!rivers || !eco_call_layer(call, ECO_GLB_RIVERS)) {
        return rivers;
    }
    const eco_shapes *lines = eco_call_stretches(call, ECO_GLB_RIVERS, call->area);
    if (!lines) {
        return NULL;
    }
    follow(scene, rivers, lines);
    rivers->stations = ECO_TAKE(call->scratch, station, rivers->count);
    rivers->first_spot = scene->spot_count;
    eco_vector *spots = eco_scene_spots(scene, rivers->count);
    if (!rivers->stations || !spots) {
        return NULL;
    }
    follow(scene, rivers, lines);
    for (size_t i = 0; i < rivers->count; i++) {
        spots[i] = rivers->stations[i].at;
    }
    return rivers;
}

static bool is_last(const eco_ribbons *rivers, size_t index) {
    return index + 1 == rivers->count || rivers->stations[index + 1].first;
}

/* Where a position is in an open-addressed table of stations' numbers plus 1, or would go. */
static size_t *slot_of(const eco_ribbons *rivers, size_t *table, eco_vector at) {
    uint32_t bits[2];
    memcpy(&bits[0], &at.x, sizeof at.x);
    memcpy(&bits[1], &at.z, sizeof at.z);
    size_t size = 2 * rivers->count;
    size_t slot = eco_hash(bits[0], bits[1]) % size;
    while (table[slot] && (rivers->stations[table[slot] - 1].at.x != at.x ||
                           rivers->stations[table[slot] - 1].at.z != at.z)) {
        slot = (slot + 1) % size;
    }
    return &table[slot];
}

/* A tributary ends on a station of an earlier river, and is raised with it. */
static bool raise_stations(const eco_scene *scene, const eco_ribbons *rivers) {
    size_t *table = ECO_CLEAR(scene->call->scratch, size_t, 2 * rivers->count);
    /* Enough to clear the ground's creases between two stations. */
    float clearance = (float)(0.02 * cell_size(scene));
    station *stations = rivers->stations;
    for (size_t last = 0; table && last < rivers->count; last++) {
        if (!is_last(rivers, last)) {
            continue;
        }
        size_t joins = *slot_of(rivers, table, stations[last].at);
        float level = joins ? stations[joins - 1].at.y : -INFINITY;
        size_t i = last + 1;
        do {
            i--;
            level = eco_max(level, scene->spots[rivers->first_spot + i].y + clearance);
            level = stations[i].at.y = eco_max(level, stations[i].at.y);
            *slot_of(rivers, table, stations[i].at) = i + 1;
        } while (!stations[i].first);
    }
    return table != NULL;
}

/* Vertices 2i and 2i + 1 are the left and right banks at station i. */
static void lay_ribbons(const eco_ribbons *rivers, eco_area area, eco_triangles *mesh) {
    const station *stations = rivers->stations;
    for (uint32_t i = 0; i < rivers->count; i++) {
        eco_vector at = stations[i].at;
        eco_vector before = stations[stations[i].first ? i : i - 1].at;
        eco_vector after = stations[is_last(rivers, i) ? i : i + 1].at;
        eco_vector flow = eco_direction(after.x - before.x, 0, after.z - before.z);
        for (uint32_t side = 0; side < 2; side++) {
            float reach = stations[i].width * (side ? -0.5F : 0.5F);
            mesh->positions[2 * i + side] =
                held((eco_vector){at.x + reach * flow.z, at.y, at.z - reach * flow.x}, area);
            mesh->normals[2 * i + side] = (eco_vector){0, 1, 0};
        }
        const uint32_t faces[2][3] = {{2 * i - 2, 2 * i - 1, 2 * i}, {2 * i, 2 * i - 1, 2 * i + 1}};
        for (size_t half = 0; !stations[i].first && half < 2; half++) {
            const uint32_t *face = faces[half];
            /* On the inside of a tight bend a face folds under its neighbours. */
            if (eco_upward_area(mesh->positions[face[0]], mesh->positions[face[1]],
                                mesh->positions[face[2]]) > 0) {
                memcpy(mesh->corners + 3 * mesh->face_count++, face, sizeof faces[half]);
            }
        }
    }
}

static const eco_color *paint(const eco_scene *scene, const eco_ribbons *rivers) {
    eco_call *call = scene->call;
    size_t count = rivers->count;
    double *x = ECO_TAKE(call->scratch, double, count);
    double *z = ECO_TAKE(call->scratch, double, count);
    eco_color *colors = ECO_TAKE(call->scratch, eco_color, 2 * count);
    if (!x || !z || !colors) {
        return NULL;
    }
    for (size_t i = 0; i < count; i++) {
        x[i] = call->area.x + rivers->stations[i].at.x;
        z[i] = call->area.z + rivers->stations[i].at.z;
    }
    eco_batch batch = eco_batch_points(count, x, z);
    const void *ice = NULL;
    if (!eco_call_sample(call, &batch, 1, &(int){ECO_GLB_ICE}, &ice)) {
        return NULL;
    }
    eco_color water;
    eco_gradient_colors(scene->plan->fresh, &(float){0}, 1, &water);
    for (size_t i = 0; i < 2 * count; i++) {
        colors[i] = eco_frozen_color(scene->plan, water, ice ? ((const float *)ice)[i / 2] : 0);
    }
    return colors;
}

bool eco_add_ribbons(eco_scene *scene, const eco_ribbons *rivers) {
    eco_arena *arena = scene->call->scratch;
    if (rivers->count == 0) {
        return true;
    }
    size_t count = 2 * rivers->count;
    eco_triangles ribbons = {count, ECO_TAKE(arena, eco_vector, count),
                             ECO_TAKE(arena, eco_vector, count), 0,
                             ECO_TAKE(arena, uint32_t, 3 * count)};
    const eco_color *colors = paint(scene, rivers);
    if (!colors || !raise_stations(scene, rivers) || eco_arena_failed(arena)) {
        return false;
    }
    lay_ribbons(rivers, scene->call->area, &ribbons);
    json_t *mesh = json_object();
    eco_document_painted(&scene->document, mesh, &ribbons, colors, "water", ECO_GLB_WET);
    eco_scene_mesh(scene, mesh, "rivers");
    return true;
}
