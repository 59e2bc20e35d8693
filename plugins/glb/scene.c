/* Puts the scene together. One node at the area's corner holds everything, so that the floats under
 * it are as precise far from the origin as near it. */
#include "glb.h"

eco_vector *eco_scene_spots(eco_scene *scene, size_t count) {
    size_t first = scene->spot_count;
    scene->spot_count += count;
    scene->spots = eco_arena_copy(scene->call->scratch, scene->spots, first, scene->spot_count,
                                  sizeof *scene->spots);
    return scene->spots ? scene->spots + first : NULL;
}

bool eco_scene_sample(const eco_scene *scene, const eco_batch *batch, const void **values) {
    const eco_glb_plan *plan = scene->plan;
    if (!eco_call_sample(scene->call, batch, ECO_GLB_RIVERS + plan->layer_count, plan->sampled,
                         values)) {
        return false;
    }
    if (!values[ECO_GLB_COLOR]) {
        eco_color *colors = ECO_TAKE(scene->call->scratch, eco_color, batch->count);
        if (!colors) {
            return false;
        }
        eco_gradient_colors(plan->tint, values[ECO_GLB_HEIGHT], batch->count, colors);
        values[ECO_GLB_COLOR] = colors;
    }
    return true;
}

/* Labels are floats too: a vertex takes four bytes for them anyway, and every importer reads these.
 */
static void add_values(eco_document *document, json_t *attributes, const eco_patch *patch,
                       const eco_glb_attribute *layer, const void *values) {
    size_t count = patch->ground.vertex_count;
    if (layer->source.type == ECO_COLORS) {
        eco_document_colors(document, attributes, layer->name, values, patch->picks, count);
        return;
    }
    float *out = eco_document_floats(document, attributes, layer->name, count, 1, ECO_GLB_VERTICES);
    for (size_t i = 0; out && i < count; i++) {
        out[i] = layer->source.type == ECO_FIELD
                     ? ((const float *)values)[patch->picks[i]]
                     : (float)((const eco_label *)values)[patch->picks[i]];
    }
}

json_t *eco_scene_patch(eco_scene *scene, const eco_patch *patch, int indices) {
    const eco_glb_plan *plan = scene->plan;
    eco_document *document = &scene->document;
    size_t count = patch->ground.vertex_count;
    json_t *attributes = eco_document_vertices(document, &patch->ground);
    eco_document_colors(document, attributes, "COLOR_0", patch->values[ECO_GLB_COLOR], patch->picks,
                        count);
    for (size_t i = 0; i < plan->layer_count; i++) {
        add_values(document, attributes, patch, &plan->layers[i],
                   patch->values[ECO_GLB_RIVERS + i]);
    }
    float *land = plan->marks_land ? eco_document_floats(document, attributes, "_LAND", count, 1,
                                                         ECO_GLB_VERTICES)
                                   : NULL;
    for (size_t i = 0; land && i < count; i++) {
        land[i] = ((const float *)patch->values[ECO_GLB_WATER])[patch->picks[i]] > 0 ? 0.0F : 1.0F;
    }
    eco_document_primitive(document, scene->terrain, attributes, indices,
                           eco_document_material(document, "ground", ECO_GLB_ROUGH));
    eco_document_painted(document, scene->water, &patch->water, patch->water_colors, "water",
                         ECO_GLB_WET);
    eco_drape_over(scene->drape, &patch->ground);
    return document->starved ? NULL : attributes;
}

void eco_scene_mesh(eco_scene *scene, json_t *mesh, const char *name) {
    eco_document *document = &scene->document;
    if (!json_object_get(mesh, "primitives")) {
        json_decref(mesh);
        return;
    }
    eco_document_set(document, mesh, "name", json_string(name));
    int index = eco_document_add(document, "meshes", mesh);
    int node =
        eco_document_add(document, "nodes", json_pack("{s:s,s:i}", "name", name, "mesh", index));
    eco_document_append(document, scene->root, "children", json_integer(node));
}

static void describe(eco_document *document, json_t *legend, const eco_glb_attribute *attributes,
                     size_t count) {
    static const char *const domains[] = {
        [ECO_PER_VERTEX] = "vertex", [ECO_PER_FACE] = "face", [ECO_PER_EDGE] = "edge"};
    for (size_t i = 0; i < count; i++) {
        const eco_attribute *source = &attributes[i].source;
        json_t *entry =
            json_pack("{s:s,s:s}", "name", source->name, "per", domains[source->domain]);
        for (size_t label = 0; source->type == ECO_LABELS && label < source->labels.count;
             label++) {
            eco_document_append(document, entry, "labels",
                                json_string(source->labels.names[label]));
        }
        eco_document_set(document, legend, attributes[i].name, entry);
    }
}

static bool add_terrain(eco_scene *scene) {
    const eco_glb_plan *plan = scene->plan;
    eco_document *document = &scene->document;
    json_t *legend = json_object();
    describe(document, legend, plan->baked, plan->baked_count);
    describe(document, legend, plan->layers, plan->layer_count);
    scene->terrain = json_pack("{s:{s:o}}", "extras", "attributes", legend);
    scene->water = json_object();
    scene->drape = eco_drape_create(scene->spots, scene->spot_count, scene->call->scratch);
    bool sound = scene->drape && (eco_call_layer(scene->call, ECO_GLB_MESH) ? eco_add_baked(scene)
                                                                            : eco_add_grid(scene));
    eco_scene_mesh(scene, scene->terrain, "terrain");
    eco_scene_mesh(scene, scene->water, "water");
    return sound;
}

static bool build(eco_scene *scene) {
    eco_document *document = &scene->document;
    eco_call *call = scene->call;
    eco_area area = call->area;
    eco_document_set(document, document->root, "scene", json_integer(0));
    eco_document_add(document, "scenes", json_pack("{s:[i]}", "nodes", 0));
    scene->root =
        json_pack("{s:s,s:[fff],s:{s:[ffff]}}", "name", call->order->world, "translation", area.x,
                  0.0, area.z, "extras", "area", area.x, area.z, area.width, area.depth);
    eco_document_add(document, "nodes", scene->root);
    if (!eco_document_check(document, call->report)) {
        return false;
    }
    const eco_crowd *crowds = eco_find_crowds(scene);
    const eco_ribbons *rivers = crowds ? eco_find_ribbons(scene) : NULL;
    return rivers && add_terrain(scene) && eco_add_ribbons(scene, rivers) &&
           eco_add_crowds(scene, crowds);
}

bool eco_glb_run(eco_call *call, const void *state) {
    eco_scene scene = {state, call};
    eco_document_open(&scene.document);
    bool sound = build(&scene) && eco_document_write(&scene.document, call, "world.glb");
    eco_document_close(&scene.document);
    return sound;
}
