/* Rivers as ribbons at the water's surface. A channel narrower than the terrain's faces is missing
 * from it, so a ribbon is raised where it would be buried, and so is all of it upstream: it still
 * only falls. A world's own mesh has no channels at all, and level water would lie under the sides
 * of its valleys: there the middle and each bank are rails that follow the ground on their own. */
#include "glb.h"

#include <math.h>

/* Over a grid a segment is cut into steps of half a cell, but no more than MOST_STEPS. */
enum { MOST_STEPS = 64, BAKED_STEPS = 6 };

/* Over a world's own mesh, the ground is found at each vertex and halfway to these neighbours. */
enum { OWN, LEFT, UPSTREAM, DIAGONAL, PROBES };

/* A place along a river. */
typedef struct station {
    eco_vector at;
    float width;
    bool first;   /* of a stretch inside the area */
    bool drowned; /* the exported sea or a lake covers it */
} station;

struct eco_ribbons {
    size_t count;
    station *stations;
    bool baked;
    uint32_t rails;       /* vertices at each station, from the left bank to the right */
    eco_vector *vertices; /* by station, then rail */
    size_t first_spot;    /* one for each station or, if baked, PROBES for each vertex */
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
    double whole = rivers->baked ? BAKED_STEPS - 1 : 2 * length / cell_size(scene);
    size_t steps = (size_t)fmin(whole * (span[1] - span[0]) + 1, MOST_STEPS);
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

static bool is_last(const eco_ribbons *rivers, size_t index) {
    return index + 1 == rivers->count || rivers->stations[index + 1].first;
}

static void place_vertices(const eco_ribbons *rivers, eco_area area) {
    const station *stations = rivers->stations;
    for (size_t i = 0; i < rivers->count; i++) {
        eco_vector at = stations[i].at;
        eco_vector before = stations[stations[i].first ? i : i - 1].at;
        eco_vector after = stations[is_last(rivers, i) ? i : i + 1].at;
        eco_vector flow = eco_direction(after.x - before.x, 0, after.z - before.z);
        for (uint32_t rail = 0; rail < rivers->rails; rail++) {
            float reach = stations[i].width * (0.5F - (float)rail / (float)(rivers->rails - 1));
            rivers->vertices[i * rivers->rails + rail] =
                held((eco_vector){at.x + reach * flow.z, at.y, at.z - reach * flow.x}, area);
        }
    }
}

/* The other end of an edge of the ribbon; the vertex itself if it has no such edge. */
static size_t neighbour_of(const eco_ribbons *rivers, size_t vertex, size_t probe) {
    size_t rails = rivers->rails;
    size_t rail = vertex % rails;
    bool first = rivers->stations[vertex / rails].first;
    const size_t back[PROBES] = {[LEFT] = rail > 0,
                                 [UPSTREAM] = first ? 0 : rails,
                                 [DIAGONAL] = first || rail + 1 == rails ? 0 : rails - 1};
    return vertex - back[probe];
}

static eco_vector spot_at(const eco_ribbons *rivers, size_t index) {
    if (!rivers->baked) {
        return rivers->stations[index].at;
    }
    eco_vector own = rivers->vertices[index / PROBES];
    eco_vector other = rivers->vertices[neighbour_of(rivers, index / PROBES, index % PROBES)];
    return (eco_vector){(own.x + other.x) / 2, (own.y + other.y) / 2, (own.z + other.z) / 2};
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
    rivers->baked = eco_call_layer(call, ECO_GLB_MESH) != NULL;
    rivers->rails = rivers->baked ? 3 : 2;
    follow(scene, rivers, lines);
    size_t spot_count = rivers->count * (rivers->baked ? rivers->rails * PROBES : 1);
    rivers->vertices = ECO_TAKE(call->scratch, eco_vector, rivers->count * rivers->rails);
    rivers->stations = ECO_TAKE(call->scratch, station, rivers->count);
    rivers->first_spot = scene->spot_count;
    eco_vector *spots = eco_scene_spots(scene, spot_count);
    if (!rivers->stations || !rivers->vertices || !spots) {
        return NULL;
    }
    follow(scene, rivers, lines);
    place_vertices(rivers, call->area);
    for (size_t i = 0; i < spot_count; i++) {
        spots[i] = spot_at(rivers, i);
    }
    return rivers;
}

/* The height of the exported terrain. Over a grid, that under the middle stands for the banks'. */
static float ground_under(const eco_scene *scene, const eco_ribbons *rivers, size_t vertex) {
    size_t spot = rivers->baked ? vertex * PROBES : vertex / rivers->rails;
    return scene->spots[rivers->first_spot + spot].y;
}

static void raise_to(eco_vector *vertex, float level) {
    vertex->y = eco_max(vertex->y, level);
}

/* A ridge stands at most twice as far above an edge as it does at the edge's middle. */
static void clear_ridges(const eco_scene *scene, const eco_ribbons *rivers, float clearance) {
    for (size_t i = 0; i < rivers->count * rivers->rails * PROBES; i++) {
        size_t ends[] = {i / PROBES, neighbour_of(rivers, i / PROBES, i % PROBES)};
        float own = ground_under(scene, rivers, ends[0]);
        float other = ground_under(scene, rivers, ends[1]);
        float lift = clearance + 2 * scene->spots[rivers->first_spot + i].y - (own + other);
        raise_to(&rivers->vertices[ends[0]], own + lift);
        raise_to(&rivers->vertices[ends[1]], other + lift);
    }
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

/* Makes each rail of the stretch that ends at `last` fall all the way, to `level` or above. */
static void raise_stretch(const eco_scene *scene, const eco_ribbons *rivers, size_t last,
                          float level, float clearance) {
    for (size_t rail = 0; rail < rivers->rails; rail++) {
        float least = level;
        size_t i = last + 1;
        do {
            const station *own = &rivers->stations[--i];
            size_t vertex = i * rivers->rails + rail;
            float under = ground_under(scene, rivers, vertex);
            least = eco_max(least, (own->drowned ? eco_max(under, own->at.y) : under) + clearance);
            raise_to(&rivers->vertices[vertex], least);
            least = rivers->vertices[vertex].y;
        } while (!rivers->stations[i].first);
    }
}

/* A tributary ends on a station of an earlier river, and is raised with it. */
static bool raise_ribbons(const eco_scene *scene, const eco_ribbons *rivers) {
    size_t *table = ECO_CLEAR(scene->call->scratch, size_t, 2 * rivers->count);
    /* Enough to clear a grid's creases between two stations, and to keep two surfaces apart. */
    float clearance = rivers->baked ? 0.15F : (float)(0.02 * cell_size(scene));
    if (rivers->baked) {
        clear_ridges(scene, rivers, clearance);
    }
    for (size_t first = 0, last = 0; table && last < rivers->count; last++) {
        if (!is_last(rivers, last)) {
            continue;
        }
        size_t joins = *slot_of(rivers, table, rivers->stations[last].at);
        float level = joins ? rivers->vertices[(joins - 1) * rivers->rails + 1].y : -INFINITY;
        raise_stretch(scene, rivers, last, level, clearance);
        for (; first <= last; first++) {
            *slot_of(rivers, table, rivers->stations[first].at) = first + 1;
        }
    }
    return table != NULL;
}

static void lay_ribbons(const eco_ribbons *rivers, eco_triangles *mesh) {
    uint32_t rails = rivers->rails;
    for (uint32_t i = 0; i < mesh->vertex_count; i++) {
        const station *own = &rivers->stations[i / rails];
        mesh->normals[i] = (eco_vector){0, 1, 0};
        if (own->first || i % rails + 1 == rails || (own->drowned && own[-1].drowned)) {
            continue;
        }
        const uint32_t faces[2][3] = {{i - rails, i - rails + 1, i}, {i, i - rails + 1, i + 1}};
        for (size_t half = 0; half < 2; half++) {
            const uint32_t *face = faces[half];
            /* On the inside of a tight bend a face folds under its neighbours. */
            if (eco_upward_area(mesh->positions[face[0]], mesh->positions[face[1]],
                                mesh->positions[face[2]]) > 0) {
                memcpy(mesh->corners + 3 * mesh->face_count++, face, sizeof faces[half]);
            }
        }
    }
}

enum { ICE, DEPTH, KIND, SAMPLED };

static bool sample_stations(eco_call *call, const eco_ribbons *rivers, const void **values) {
    static const int inputs[SAMPLED] = {ECO_GLB_ICE, ECO_GLB_WATER, ECO_GLB_WATER_KIND};
    double *x = ECO_TAKE(call->scratch, double, rivers->count);
    double *z = ECO_TAKE(call->scratch, double, rivers->count);
    if (!x || !z) {
        return false;
    }
    for (size_t i = 0; i < rivers->count; i++) {
        x[i] = call->area.x + rivers->stations[i].at.x;
        z[i] = call->area.z + rivers->stations[i].at.z;
    }
    eco_batch batch = eco_batch_points(rivers->count, x, z);
    return eco_call_sample(call, &batch, SAMPLED, inputs, values);
}

/* The exported shore counts, which on coarse terrain is not that of the layers. A world's own mesh
 * has no estuaries: there the sea begins where the river is down to it. */
static void drown(const eco_scene *scene, const eco_ribbons *rivers, const float *depths,
                  const eco_label *kinds) {
    const float awash = 0.01F;
    for (size_t i = 0; depths && i < rivers->count; i++) {
        station *own = &rivers->stations[i];
        bool still = depths[i] > 0 && !(kinds && kinds[i] == scene->plan->river_label);
        own->drowned = (still || (rivers->baked && own->at.y <= 0)) &&
                       ground_under(scene, rivers, i * rivers->rails + 1) <= own->at.y + awash;
    }
}

static void paint(const eco_glb_plan *plan, const eco_ribbons *rivers, const float *ice,
                  eco_color *colors) {
    eco_color water;
    eco_gradient_colors(plan->fresh, &(float){0}, 1, &water);
    for (size_t i = 0; i < rivers->count * rivers->rails; i++) {
        colors[i] = eco_frozen_color(plan, water, ice ? ice[i / rivers->rails] : 0);
    }
}

bool eco_add_ribbons(eco_scene *scene, const eco_ribbons *rivers) {
    eco_arena *arena = scene->call->scratch;
    if (rivers->count == 0) {
        return true;
    }
    size_t count = rivers->count * rivers->rails;
    eco_triangles ribbons = {count, rivers->vertices, ECO_TAKE(arena, eco_vector, count), 0,
                             ECO_TAKE(arena, uint32_t, 6 * (count - rivers->count))};
    eco_color *colors = ECO_TAKE(arena, eco_color, count);
    const void *values[SAMPLED] = {0};
    if (eco_arena_failed(arena) || !sample_stations(scene->call, rivers, values)) {
        return false;
    }
    drown(scene, rivers, values[DEPTH], values[KIND]);
    if (!raise_ribbons(scene, rivers)) {
        return false;
    }
    lay_ribbons(rivers, &ribbons);
    paint(scene->plan, rivers, values[ICE], colors);
    json_t *mesh = json_object();
    eco_document_painted(&scene->document, mesh, &ribbons, colors, "water", ECO_GLB_WET);
    eco_scene_mesh(scene, mesh, "rivers");
    return true;
}
