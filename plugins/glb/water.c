/* The surfaces of the sea and of lakes: each face of the ground with a corner under such water,
 * lifted to its level and cut where the ground comes out of it. */
#include "glb.h"

#include <math.h>

/* Corners whose levels are closer than this, in metres, are under the same water. */
static const float SAME_LEVEL = 0.01F;

typedef struct flood {
    const eco_glb_plan *plan;
    const eco_patch *patch;
    eco_triangles *mesh;
    float *levels;     /* by vertex of the ground; infinite if it is under no standing water */
    uint32_t *lifted;  /* likewise, the vertex of the water above it */
    uint32_t *sources; /* by vertex of the water, the wet position whose values it takes */
    float *depths;
} flood;

static const float *field(const flood *self, int input) {
    return self->patch->values[input];
}

static uint32_t add_vertex(const flood *self, eco_vector position, uint32_t wet, float share) {
    uint32_t vertex = (uint32_t)self->mesh->vertex_count++;
    self->mesh->positions[vertex] = (eco_vector){position.x, self->levels[wet], position.z};
    self->mesh->normals[vertex] = (eco_vector){0, 1, 0};
    self->sources[vertex] = self->patch->picks[wet];
    self->depths[vertex] = share * field(self, ECO_GLB_WATER)[self->sources[vertex]];
    return vertex;
}

static void lift_vertices(const flood *self) {
    const eco_patch *patch = self->patch;
    const eco_label *kinds = patch->values[ECO_GLB_WATER_KIND];
    const float *depths = field(self, ECO_GLB_WATER);
    const float *levels = field(self, ECO_GLB_WATER_LEVEL);
    for (uint32_t i = 0; i < patch->ground.vertex_count; i++) {
        uint32_t at = patch->picks[i];
        self->levels[i] = INFINITY;
        if (depths[at] > 0 && !(kinds && kinds[at] == self->plan->river_label)) {
            self->levels[i] = levels ? levels[at] : field(self, ECO_GLB_HEIGHT)[at] + depths[at];
            self->lifted[i] = add_vertex(self, patch->ground.positions[i], i, 1);
        }
    }
}

/* Where the water ends along an edge. If the far end is too low to hold it, the bank lies between
 * the samples, and is put halfway; but a river there is met. */
static uint32_t add_shore(const flood *self, uint32_t wet, uint32_t other) {
    eco_vector from = self->patch->ground.positions[wet];
    eco_vector to = self->patch->ground.positions[other];
    float level = self->levels[wet];
    float share = field(self, ECO_GLB_WATER)[self->patch->picks[other]] > 0 ? 1 : 0.5F;
    if (to.y >= level && to.y > from.y) {
        share = eco_max((level - from.y) / (to.y - from.y), 0);
    }
    eco_vector shore = {eco_mix(from.x, to.x, share), 0, eco_mix(from.z, to.z, share)};
    return add_vertex(self, shore, wet, 0);
}

static void cover_face(const flood *self, const uint32_t *corners) {
    const float *levels = self->levels;
    float level = eco_min(eco_min(levels[corners[0]], levels[corners[1]]), levels[corners[2]]);
    if (level == INFINITY) {
        return;
    }
    uint32_t outline[4];
    size_t count = 0;
    for (size_t i = 0; i < 3; i++) {
        uint32_t from = corners[i];
        uint32_t to = corners[(i + 1) % 3];
        bool wet = levels[from] <= level + SAME_LEVEL;
        if (wet) {
            outline[count++] = self->lifted[from];
        }
        if (wet != (levels[to] <= level + SAME_LEVEL)) {
            outline[count++] = wet ? add_shore(self, from, to) : add_shore(self, to, from);
        }
    }
    const eco_vector *positions = self->mesh->positions;
    for (size_t i = 2; i < count; i++) {
        uint32_t face[] = {outline[0], outline[i - 1], outline[i]};
        if (eco_upward_area(positions[face[0]], positions[face[1]], positions[face[2]]) > 0) {
            memcpy(self->mesh->corners + 3 * self->mesh->face_count++, face, sizeof face);
        }
    }
}

eco_color eco_frozen_color(const eco_glb_plan *plan, eco_color water, float frozen) {
    eco_rgb_store(&water, eco_rgb_mix(eco_rgb_load(&water), eco_rgb_load(&plan->ice),
                                      eco_clamp(frozen, 0, 1)));
    return water;
}

static eco_color *paint(const flood *self, eco_arena *arena) {
    const eco_glb_plan *plan = self->plan;
    const eco_label *kinds = self->patch->values[ECO_GLB_WATER_KIND];
    const float *ice = field(self, ECO_GLB_ICE);
    size_t count = self->mesh->vertex_count;
    eco_color *colors = ECO_TAKE(arena, eco_color, count);
    if (!colors) {
        return NULL;
    }
    eco_gradient_colors(plan->sea, self->depths, count, colors);
    for (size_t i = 0; i < count; i++) {
        if (kinds && kinds[self->sources[i]] != plan->sea_label) {
            eco_gradient_colors(plan->fresh, &self->depths[i], 1, &colors[i]);
        }
        if (ice) {
            colors[i] = eco_frozen_color(plan, colors[i], ice[self->sources[i]]);
        }
    }
    return colors;
}

/* Level water has no shape to keep but its outline, so its brightness stands in for height. */
static bool simplify(eco_patch *patch, eco_arena *arena) {
    const eco_simplifying unseen = {.tolerance = 1.5F};
    eco_triangles shaded = patch->water;
    shaded.positions = ECO_TAKE(arena, eco_vector, shaded.vertex_count);
    for (size_t i = 0; shaded.positions && i < shaded.vertex_count; i++) {
        eco_color color = patch->water_colors[i];
        shaded.positions[i] = patch->water.positions[i];
        shaded.positions[i].y = (float)(color.red + color.green + color.blue) / 3;
    }
    if (!shaded.positions || !eco_terrain_simplify(&shaded, &unseen, arena)) {
        return false;
    }
    patch->water.face_count = shaded.face_count;
    const uint32_t *origins = eco_terrain_compact(&patch->water, arena);
    for (size_t i = 0; origins && i < patch->water.vertex_count; i++) {
        patch->water_colors[i] = patch->water_colors[origins[i]];
    }
    return origins != NULL;
}

bool eco_flood_patch(const eco_glb_plan *plan, eco_patch *patch, bool simplified,
                     eco_arena *arena) {
    if (!patch->values[ECO_GLB_WATER]) {
        return true;
    }
    const eco_triangles *ground = &patch->ground;
    size_t most = ground->vertex_count + 2 * ground->face_count;
    patch->water =
        (eco_triangles){0, ECO_TAKE(arena, eco_vector, most), ECO_TAKE(arena, eco_vector, most), 0,
                        ECO_TAKE(arena, uint32_t, 6 * ground->face_count)};
    flood self = {plan,
                  patch,
                  &patch->water,
                  ECO_TAKE(arena, float, ground->vertex_count),
                  ECO_TAKE(arena, uint32_t, ground->vertex_count),
                  ECO_TAKE(arena, uint32_t, most),
                  ECO_TAKE(arena, float, most)};
    if (eco_arena_failed(arena)) {
        return false;
    }
    lift_vertices(&self);
    for (size_t face = 0; patch->water.vertex_count > 0 && face < ground->face_count; face++) {
        cover_face(&self, ground->corners + 3 * face);
    }
    patch->water_colors = paint(&self, arena);
    return patch->water_colors && (!simplified || simplify(patch, arena));
}
