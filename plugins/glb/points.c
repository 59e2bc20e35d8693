/* Trees and other points: a node for each layer, and under it the instances of each species. */
#include "common/common.h"
#include "glb.h"

static const char INSTANCING[] = "EXT_mesh_gpu_instancing";

/* The points of one layer that are in the file, grouped by species. */
struct eco_crowd {
    size_t total; /* in the area */
    size_t count;
    size_t first_spot;
    size_t *first; /* by species, and one more */
    float *scales;
    float *rotations;
    float *floors; /* the level of the water that each stands clear of, if any */
};

static size_t species_of(const eco_stand *stand, const eco_shapes *points, size_t index) {
    return stand->species < 0 ? 0 : ((const eco_label *)points->attributes[stand->species])[index];
}

static float number_of(const eco_shapes *points, int attribute, size_t index, float absent) {
    return attribute < 0 ? absent : ((const float *)points->attributes[attribute])[index];
}

/* By chosen point, the level of the nearest water if it stands above that; else minus infinity. */
static const float *find_floors(eco_call *call, const eco_shapes *points, const uint32_t *chosen,
                                size_t count) {
    double *x = ECO_TAKE(call->scratch, double, count);
    double *z = ECO_TAKE(call->scratch, double, count);
    float *floors = ECO_TAKE(call->scratch, float, count);
    if (!x || !z || !floors) {
        return NULL;
    }
    for (size_t i = 0; i < count; i++) {
        x[i] = points->x[chosen[i]];
        z[i] = points->z[chosen[i]];
    }
    eco_batch batch = eco_batch_points(count, x, z);
    const int input = ECO_GLB_WATER_LEVEL;
    const void *levels = NULL;
    if (!eco_call_sample(call, &batch, 1, &input, &levels)) {
        return NULL;
    }
    for (size_t i = 0; i < count; i++) {
        float level = levels ? ((const float *)levels)[i] : -INFINITY;
        floors[i] = points->height[chosen[i]] >= level ? level : -INFINITY;
    }
    return floors;
}

static bool gather(eco_scene *scene, const eco_stand *stand, eco_crowd *crowd) {
    eco_call *call = scene->call;
    const eco_shapes *points = eco_call_shapes(call, stand->layer.input, call->area);
    if (!points) {
        return false;
    }
    size_t count =
        points->count < scene->plan->max_points ? points->count : scene->plan->max_points;
    *crowd = (eco_crowd){points->count,
                         count,
                         scene->spot_count,
                         ECO_CLEAR(call->scratch, size_t, stand->look_count + 1),
                         ECO_TAKE(call->scratch, float, count),
                         ECO_TAKE(call->scratch, float, count),
                         ECO_TAKE(call->scratch, float, count)};
    const uint32_t *chosen = eco_thin(call, points->count, count);
    eco_vector *spots = eco_scene_spots(scene, count);
    const float *floors =
        eco_arena_failed(call->scratch) ? NULL : find_floors(call, points, chosen, count);
    if (!floors) {
        return false;
    }
    for (size_t i = 0; i < count; i++) {
        crowd->first[species_of(stand, points, chosen[i])]++;
    }
    for (size_t i = 0; i < stand->look_count; i++) {
        crowd->first[i + 1] += crowd->first[i];
    }
    for (size_t i = count; i-- > 0;) {
        size_t from = chosen[i];
        size_t to = --crowd->first[species_of(stand, points, from)];
        /* It has no height until the terrain gives it one. */
        spots[to] = (eco_vector){(float)(points->x[from] - call->area.x), NAN,
                                 (float)(points->z[from] - call->area.z)};
        crowd->floors[to] = floors[i];
        crowd->scales[to] = number_of(points, stand->scale, from, 1);
        crowd->rotations[to] = number_of(points, stand->rotation, from, 0);
    }
    if (count < points->count) {
        eco_report_add(call->report, ECO_NOTE, ECO_NOWHERE,
                       "world.glb has %zu of the %zu points of \"%s\"; for all, ask for a smaller "
                       "--area or add --set glb.max_points=%zu",
                       count, points->count, stand->layer.name, points->count);
    }
    return true;
}

const eco_crowd *eco_find_crowds(eco_scene *scene) {
    /* The least that a point takes: ten floats, or their text. */
    const double point_size = scene->plan->instancing ? 40 : 160;
    const eco_glb_plan *plan = scene->plan;
    eco_crowd *crowds = ECO_TAKE(scene->call->scratch, eco_crowd, plan->stand_count);
    for (size_t i = 0; crowds && i < plan->stand_count; i++) {
        if (!gather(scene, &plan->stands[i], &crowds[i])) {
            return NULL;
        }
        if ((double)scene->spot_count * point_size > ECO_GLB_LIMIT) {
            eco_refuse_size(scene->call->report, (double)scene->spot_count * point_size);
            return NULL;
        }
    }
    return crowds;
}

/* A run of a crowd's points, of one species. */
typedef struct group {
    const char *name;
    int mesh;
    size_t count;
    const eco_vector *spots;
    const float *scales;
    const float *rotations;
} group;

/* As a quaternion: counter-clockwise from above. */
static void turn(float angle, float *rotation) {
    rotation[0] = rotation[2] = 0;
    rotation[1] = (float)eco_sin(angle / 2);
    rotation[3] = (float)eco_cos(angle / 2);
}

static void add_instances(eco_document *document, json_t *parent, const group *members) {
    size_t count = members->count;
    json_t *attributes = json_object();
    float *spots =
        eco_document_floats(document, attributes, "TRANSLATION", count, 3, ECO_GLB_NO_TARGET);
    float *rotations =
        eco_document_floats(document, attributes, "ROTATION", count, 4, ECO_GLB_NO_TARGET);
    float *scales = eco_document_floats(document, attributes, "SCALE", count, 3, ECO_GLB_NO_TARGET);
    for (size_t i = 0; spots && rotations && scales && i < count; i++) {
        memcpy(spots + 3 * i, &members->spots[i], sizeof *members->spots);
        turn(members->rotations[i], rotations + 4 * i);
        scales[3 * i] = scales[3 * i + 1] = scales[3 * i + 2] = members->scales[i];
    }
    int node = eco_document_add(document, "nodes",
                                json_pack("{s:s,s:i,s:{s:{s:o}}}", "name", members->name, "mesh",
                                          members->mesh, "extensions", INSTANCING, "attributes",
                                          attributes));
    eco_document_append(document, parent, "children", json_integer(node));
    eco_document_set(document, document->root, "extensionsUsed", json_pack("[s]", INSTANCING));
}

static void add_nodes(eco_document *document, json_t *parent, const group *members) {
    for (size_t i = 0; i < members->count && !document->starved; i++) {
        eco_vector at = members->spots[i];
        double scale = members->scales[i];
        float rotation[4];
        turn(members->rotations[i], rotation);
        int node = eco_document_add(document, "nodes",
                                    json_pack("{s:s,s:i,s:[fff],s:[ifif],s:[fff]}", "name",
                                              members->name, "mesh", members->mesh, "translation",
                                              at.x, at.y, at.z, "rotation", 0, rotation[1], 0,
                                              rotation[3], "scale", scale, scale, scale));
        eco_document_append(document, parent, "children", json_integer(node));
    }
}

/* The index of a new mesh for a species, or -1. */
static int add_look(eco_scene *scene, const eco_look *look) {
    json_t *mesh = json_pack("{s:s}", "name", look->name);
    bool sound = true;
    if (look->model) {
        sound = eco_add_model(&scene->document, mesh, look, scene->call->report);
    } else {
        eco_add_shape(&scene->document, mesh, look, scene->plan->bark);
    }
    int index = eco_document_add(&scene->document, "meshes", mesh);
    return sound && eco_document_check(&scene->document, scene->call->report) ? index : -1;
}

/* Coarse terrain moves the shore. Drops the points that it has let sink into the water, and those
 * with no terrain under them, and closes each species' run up toward its start. Returns how many of
 * the run are left. */
static size_t keep_dry(eco_vector *spots, const eco_crowd *crowd, size_t first, size_t end) {
    size_t kept = first;
    for (size_t i = first; i < end; i++) {
        if (spots[i].y >= crowd->floors[i]) {
            spots[kept] = spots[i];
            crowd->scales[kept] = crowd->scales[i];
            crowd->rotations[kept++] = crowd->rotations[i];
        }
    }
    return kept - first;
}

/* `meshes` has, by look, its mesh plus 1 once it has one. */
static bool add_crowd(eco_scene *scene, const eco_stand *stand, const eco_crowd *crowd,
                      int *meshes) {
    eco_document *document = &scene->document;
    json_t *parent = json_pack("{s:s}", "name", stand->layer.name);
    size_t written = 0;
    bool sound = true;
    for (size_t i = 0; sound && i < stand->look_count; i++) {
        const eco_look *look = &scene->plan->looks[stand->looks[i]];
        int *mesh = &meshes[stand->looks[i]];
        size_t first = crowd->first[i];
        size_t count =
            keep_dry(scene->spots + crowd->first_spot, crowd, first, crowd->first[i + 1]);
        written += count;
        if (count == 0) {
            continue;
        }
        *mesh = *mesh ? *mesh : add_look(scene, look) + 1;
        sound = *mesh > 0;
        group members = {look->name,
                         *mesh - 1,
                         count,
                         scene->spots + crowd->first_spot + first,
                         crowd->scales + first,
                         crowd->rotations + first};
        (scene->plan->instancing ? add_instances : add_nodes)(document, parent, &members);
    }
    eco_document_set(
        document, parent, "extras",
        json_pack("{s:I,s:I}", "count", (json_int_t)written, "total", (json_int_t)crowd->total));
    eco_document_append(document, scene->root, "children",
                        json_integer(eco_document_add(document, "nodes", parent)));
    return sound;
}

bool eco_add_crowds(eco_scene *scene, const eco_crowd *crowds) {
    const eco_glb_plan *plan = scene->plan;
    int *meshes = ECO_CLEAR(scene->call->scratch, int, plan->look_count);
    bool sound = meshes != NULL;
    for (size_t i = 0; sound && i < plan->stand_count; i++) {
        sound = crowds[i].count == 0 || add_crowd(scene, &plan->stands[i], &crowds[i], meshes);
    }
    return sound;
}
