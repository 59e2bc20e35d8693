/* Terrain from a world's own mesh, cut to the area by Sutherland and Hodgman's clipping. No two
 * faces share a vertex, so that each corner can carry the values of its face, and those of the edge
 * that leaves it. */
#include "glb.h"

#include <math.h>

/* Clipping by four sides adds at most a corner each, but rounding could make that a doubling. */
enum { MOST_CORNERS = 48, PATCH_FACES = 16384, CUT = 3 };

typedef struct corner {
    double at[2];      /* east and south of the area's corner */
    double weights[3]; /* of the face's own corners */
    uint32_t face;
    uint32_t side; /* of the face, that the edge leaving it lies on; CUT for a new edge */
} corner;

typedef struct cutter {
    eco_scene *scene;
    const eco_surface *surface;
    eco_vector *normals; /* by vertex of the surface */
    size_t count;
    corner *corners; /* three for each face of the patch in hand */
} cutter;

/* Twice as long as the face's area. That of a wall has a y of exactly 0. */
static eco_vector face_normal(const eco_surface *surface, size_t face) {
    const uint32_t *ends = surface->corners + 3 * face;
    eco_vector sides[2];
    for (size_t i = 0; i < 2; i++) {
        sides[i] = (eco_vector){(float)(surface->x[ends[i + 1]] - surface->x[ends[0]]),
                                surface->height[ends[i + 1]] - surface->height[ends[0]],
                                (float)(surface->z[ends[i + 1]] - surface->z[ends[0]])};
    }
    return eco_cross(sides[0], sides[1]);
}

/* From all the faces round a vertex, in the area or not, so that neighbouring areas agree. Walls
 * are left out, and have their own, so that their edges are sharp. */
static eco_vector *find_normals(const eco_surface *surface, eco_arena *arena) {
    eco_vector *normals = ECO_CLEAR(arena, eco_vector, surface->vertex_count);
    for (size_t face = 0; normals && face < surface->face_count; face++) {
        eco_vector own = face_normal(surface, face);
        for (size_t i = 0; own.y != 0 && i < 3; i++) {
            eco_vector *sum = &normals[surface->corners[3 * face + i]];
            *sum = (eco_vector){sum->x + own.x, sum->y + own.y, sum->z + own.z};
        }
    }
    return normals;
}

/* Worked out from the inner end, so that the two faces of an edge agree on it. */
static corner crossing(const corner *inner, const corner *outer, size_t axis, double limit) {
    double share = (limit - inner->at[axis]) / (outer->at[axis] - inner->at[axis]);
    corner found = *inner;
    found.at[axis] = limit;
    found.at[1 - axis] += share * (outer->at[1 - axis] - inner->at[1 - axis]);
    for (size_t i = 0; i < 3; i++) {
        found.weights[i] += share * (outer->weights[i] - inner->weights[i]);
    }
    return found;
}

/* Keeps the part on the side of `limit` that `sign` points to. */
static size_t clip(const corner *from, size_t count, size_t axis, double limit, double sign,
                   corner *to) {
    size_t kept = 0;
    for (size_t i = 0; i < count; i++) {
        const corner *start = &from[i];
        const corner *end = &from[i + 1 < count ? i + 1 : 0];
        bool inside = sign * (start->at[axis] - limit) >= 0;
        if (inside) {
            to[kept++] = *start;
        }
        if (inside != (sign * (end->at[axis] - limit) >= 0)) {
            to[kept] =
                inside ? crossing(start, end, axis, limit) : crossing(end, start, axis, limit);
            to[kept++].side = inside ? CUT : start->side;
        }
    }
    return kept;
}

/* The share of its face that a piece covers. Its area on the map would not do: a wall has none. */
static double share_of_face(const corner *piece) {
    const double *a = piece[0].weights;
    const double *b = piece[1].weights;
    const double *c = piece[2].weights;
    return (b[1] - a[1]) * (c[2] - a[2]) - (b[2] - a[2]) * (c[1] - a[1]);
}

static void cut_face(cutter *self, uint32_t face) {
    const eco_surface *surface = self->surface;
    eco_area area = self->scene->call->area;
    corner outline[MOST_CORNERS];
    corner spare[MOST_CORNERS];
    for (uint32_t i = 0; i < 3; i++) {
        uint32_t vertex = surface->corners[3 * face + i];
        outline[i] =
            (corner){{surface->x[vertex] - area.x, surface->z[vertex] - area.z}, {0}, face, i};
        outline[i].weights[i] = 1;
    }
    size_t count = 3;
    for (size_t axis = 0; axis < 2; axis++) {
        count = clip(outline, count, axis, 0, 1, spare);
        count = clip(spare, count, axis, axis == 0 ? area.width : area.depth, -1, outline);
    }
    for (size_t i = 2; i < count; i++) {
        corner piece[] = {outline[0], outline[i - 1], outline[i]};
        piece[0].side = i == 2 ? piece[0].side : CUT;
        piece[2].side = i + 1 == count ? piece[2].side : CUT;
        if (share_of_face(piece) > 1e-12) {
            memcpy(self->corners + self->count, piece, sizeof piece);
            self->count += 3;
        }
    }
}

static float blend(const cutter *self, const corner *at, const float *values, size_t stride) {
    const uint32_t *ends = self->surface->corners + 3 * at->face;
    return (float)(at->weights[0] * values[ends[0] * stride] +
                   at->weights[1] * values[ends[1] * stride] +
                   at->weights[2] * values[ends[2] * stride]);
}

static eco_vector normal_at(const cutter *self, const corner *at) {
    const float *normals = (const float *)self->normals;
    eco_vector own = face_normal(self->surface, at->face);
    return own.y == 0 ? eco_direction(own.x, 0, own.z)
                      : eco_direction(blend(self, at, normals, 3), blend(self, at, normals + 1, 3),
                                      blend(self, at, normals + 2, 3));
}

/* Which of an attribute's values a corner takes, if they cannot be blended. */
static uint32_t pick(const cutter *self, const corner *at, eco_domain domain) {
    if (domain != ECO_PER_VERTEX) {
        return domain == ECO_PER_FACE ? at->face : 3 * at->face + at->side % CUT;
    }
    uint32_t nearest = at->weights[1] > at->weights[0];
    nearest = at->weights[2] > at->weights[nearest] ? 2 : nearest;
    return self->surface->corners[3 * at->face + nearest];
}

static float number_at(const cutter *self, const corner *at, const eco_attribute *source,
                       const void *values) {
    if (source->domain == ECO_PER_EDGE && at->side == CUT) {
        return source->type == ECO_LABELS ? -1 : 0;
    }
    if (source->type == ECO_LABELS) {
        return ((const eco_label *)values)[pick(self, at, source->domain)];
    }
    return source->domain == ECO_PER_VERTEX
               ? blend(self, at, values, 1)
               : ((const float *)values)[pick(self, at, source->domain)];
}

static eco_color *colors_of(const cutter *self, size_t attribute) {
    eco_domain domain = self->scene->plan->baked[attribute].source.domain;
    const eco_color *values = self->surface->attributes[attribute];
    eco_color *colors = ECO_TAKE(self->scene->call->scratch, eco_color, self->count);
    for (size_t i = 0; colors && i < self->count; i++) {
        colors[i] = values[pick(self, &self->corners[i], domain)];
    }
    return colors;
}

static bool add_attribute(const cutter *self, json_t *attributes, size_t index) {
    eco_document *document = &self->scene->document;
    const eco_glb_attribute *baked = &self->scene->plan->baked[index];
    if (baked->source.type == ECO_COLORS) {
        const eco_color *colors = colors_of(self, index);
        if (colors) {
            eco_document_colors(document, attributes, baked->name, colors, NULL, self->count);
        }
        return colors != NULL;
    }
    float *out =
        eco_document_floats(document, attributes, baked->name, self->count, 1, ECO_GLB_VERTICES);
    for (size_t i = 0; out && i < self->count; i++) {
        out[i] =
            number_at(self, &self->corners[i], &baked->source, self->surface->attributes[index]);
    }
    return true;
}

/* Layers are read a little inside each corner, so that one that changes along an edge gives each
 * face its own side's value. */
static bool sample_corners(const cutter *self, const void **values) {
    const double inset = 1e-4;
    eco_call *call = self->scene->call;
    double *x = ECO_TAKE(call->scratch, double, self->count);
    double *z = ECO_TAKE(call->scratch, double, self->count);
    if (!x || !z) {
        return false;
    }
    for (size_t i = 0; i < self->count; i++) {
        const corner *face = &self->corners[i - i % 3];
        double at[2];
        for (size_t axis = 0; axis < 2; axis++) {
            double middle = (face[0].at[axis] + face[1].at[axis] + face[2].at[axis]) / 3;
            at[axis] = self->corners[i].at[axis] + inset * (middle - self->corners[i].at[axis]);
        }
        x[i] = call->area.x + at[0];
        z[i] = call->area.z + at[1];
    }
    eco_batch batch = eco_batch_points(self->count, x, z);
    return eco_scene_sample(self->scene, &batch, values);
}

static bool make_patch(const cutter *self, eco_patch *patch) {
    eco_arena *arena = self->scene->call->scratch;
    eco_triangles *ground = &patch->ground;
    *ground = (eco_triangles){self->count, ECO_TAKE(arena, eco_vector, self->count),
                              ECO_TAKE(arena, eco_vector, self->count), self->count / 3,
                              ECO_TAKE(arena, uint32_t, self->count)};
    if (eco_arena_failed(arena)) {
        return false;
    }
    for (uint32_t i = 0; i < self->count; i++) {
        const corner *at = &self->corners[i];
        ground->positions[i] = (eco_vector){
            (float)at->at[0], blend(self, at, self->surface->height, 1), (float)at->at[1]};
        ground->normals[i] = normal_at(self, at);
        ground->corners[i] = i;
    }
    patch->picks = ground->corners;
    return eco_flood_patch(self->scene->plan, patch, false, arena);
}

static bool add_patch(const cutter *self) {
    eco_scene *scene = self->scene;
    const void *values[ECO_GLB_MOST_SAMPLED];
    eco_patch patch = {.values = values};
    if (!sample_corners(self, values) || !make_patch(self, &patch)) {
        return false;
    }
    const eco_layer *mesh = eco_call_layer(scene->call, ECO_GLB_MESH);
    int color =
        eco_get(scene->call->with, "ground") ? -1 : eco_attribute_typed(mesh, "color", ECO_COLORS);
    if (color >= 0) {
        values[ECO_GLB_COLOR] = colors_of(self, (size_t)color);
    }
    bool sound = values[ECO_GLB_COLOR] != NULL;
    json_t *attributes = sound ? eco_scene_patch(scene, &patch, -1) : NULL;
    for (size_t i = 0; attributes && i < scene->plan->baked_count; i++) {
        sound = sound && ((int)i == color || add_attribute(self, attributes, i));
    }
    return sound && eco_document_check(&scene->document, scene->call->report);
}

static bool check_size(const cutter *self) {
    const eco_surface *surface = self->surface;
    double size = 0;
    for (size_t i = 0; i < 3 * surface->face_count; i++) {
        uint32_t vertex = surface->corners[i];
        size += eco_area_holds(self->scene->call->area, surface->x[vertex], surface->z[vertex]);
    }
    size *= (double)eco_glb_vertex_size(self->scene->plan);
    return size <= ECO_GLB_LIMIT || eco_refuse_size(self->scene->call->report, size);
}

bool eco_add_baked(eco_scene *scene) {
    eco_call *call = scene->call;
    cutter self = {scene, eco_call_surface(call, ECO_GLB_MESH)};
    if (!self.surface || !check_size(&self)) {
        return false;
    }
    if (scene->plan->tolerance > 0) {
        eco_report_add(call->report, ECO_WARNING, eco_get(call->with, "simplify")->place,
                       "a world's own mesh is not simplified, since its faces carry values: give "
                       "the world fewer sites instead");
    }
    self.normals = find_normals(self.surface, call->scratch);
    self.corners = ECO_TAKE(call->scratch, corner, 3 * (PATCH_FACES + MOST_CORNERS));
    bool sound = self.normals && self.corners;
    bool empty = true;
    eco_mark mark = eco_arena_mark(call->scratch);
    size_t face_count = self.surface->face_count;
    for (uint32_t face = 0; sound && face < face_count; face++) {
        cut_face(&self, face);
        if (self.count >= 3 * PATCH_FACES || (face + 1 == face_count && self.count > 0)) {
            sound = eco_call_progress(call, (double)face / (double)face_count) && add_patch(&self);
            eco_arena_rewind(call->scratch, mark);
            self.count = 0;
            empty = false;
        }
    }
    if (sound && empty) {
        eco_report_add(call->report, ECO_WARNING, ECO_NOWHERE,
                       "world.glb has no terrain, since the world's mesh lies outside the area");
    }
    return sound;
}
