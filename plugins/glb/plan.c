/* Decides what goes into the file, and refuses what cannot work before anything is generated. */
#include "glb.h"

#include <math.h>

/* ---- The terrain's attributes ---------------------------------------------------------------- */

/* "height@erosion" becomes "_HEIGHT_EROSION", which shaders can use as a name. */
static const char *attribute_name(eco_arena *arena, const char *source) {
    char *name = eco_arena_format(arena, "_%s", source);
    for (char *at = name; at && *at; at++) {
        if (*at >= 'a' && *at <= 'z') {
            *at = (char)(*at - 'a' + 'A');
        } else if (!(*at >= 'A' && *at <= 'Z') && !(*at >= '0' && *at <= '9')) {
            *at = '_';
        }
    }
    return name;
}

static const eco_glb_attribute *attribute_named(const eco_glb_plan *plan, const char *name) {
    for (size_t i = 0; i < plan->baked_count + plan->layer_count; i++) {
        const eco_glb_attribute *known =
            i < plan->baked_count ? &plan->baked[i] : &plan->layers[i - plan->baked_count];
        if (strcmp(known->name, name) == 0) {
            return known;
        }
    }
    return NULL;
}

/* Passes over a layer that is missing, has no value at a vertex, or is there already. */
static bool add_layer(eco_setup *setup, eco_glb_plan *plan, const char *source) {
    const eco_layer *layer = eco_setup_find(setup, source);
    if (!layer || layer->drawn || eco_value_size(layer->type) == 0) {
        return true;
    }
    int input = eco_setup_input(setup, source, ECO_ON_DEMAND, setup->place);
    const char *name = attribute_name(setup->arena, source);
    if (input < 0 || !name) {
        return false;
    }
    const eco_glb_attribute *known = attribute_named(plan, name);
    if (known) {
        return strcmp(known->source.name, source) == 0 ||
               eco_error(
                   setup->report, setup->place,
                   "\"%s\" and \"%s\" would both be %s in world.glb: leave one out of --layers",
                   known->source.name, source, name);
    }
    if (plan->layer_count == ECO_GLB_MOST_LAYERS) {
        return eco_error(setup->report, setup->place,
                         "world.glb holds at most %d layers as attributes: name fewer in --layers",
                         ECO_GLB_MOST_LAYERS);
    }
    plan->sampled[ECO_GLB_RIVERS + plan->layer_count] = input;
    plan->layers[plan->layer_count++] =
        (eco_glb_attribute){name, {source, layer->type, layer->labels}};
    return true;
}

static bool plan_attributes(eco_setup *setup, eco_glb_plan *plan) {
    static const char *const usual[] = {"elevation", "moisture", "biome", "water_kind"};
    const eco_layer *mesh = eco_setup_layer(setup, ECO_GLB_MESH);
    for (int i = 0; i < ECO_GLB_RIVERS; i++) {
        plan->sampled[i] = i;
    }
    const eco_value *ground = eco_get(setup->with, "ground");
    if (ground) {
        plan->sampled[ECO_GLB_COLOR] =
            eco_setup_typed_input(setup, ground->text, ECO_COLORS, ECO_ON_DEMAND, ground->place);
    }
    for (size_t i = 0; mesh && i < mesh->attribute_count; i++) {
        const char *name = attribute_name(setup->arena, mesh->attributes[i].name);
        if (!name) {
            return false;
        }
        plan->baked[plan->baked_count++] = (eco_glb_attribute){name, mesh->attributes[i]};
    }
    bool sound = plan->sampled[ECO_GLB_COLOR] >= 0;
    for (size_t i = 0; !mesh && i < ECO_COUNT(usual); i++) {
        sound = sound && add_layer(setup, plan, usual[i]);
    }
    for (size_t i = 0; i < setup->order->layer_count; i++) {
        sound = sound && add_layer(setup, plan, setup->order->layers[i]);
    }
    plan->marks_land =
        !mesh && eco_setup_layer(setup, ECO_GLB_WATER) && !attribute_named(plan, "_LAND");
    return sound;
}

size_t eco_glb_vertex_size(const eco_glb_plan *plan) {
    size_t words = 3 + 3 + 2 + plan->marks_land;
    for (size_t i = 0; i < plan->layer_count; i++) {
        words += plan->layers[i].source.type == ECO_COLORS ? 2 : 1;
    }
    for (size_t i = 0; i < plan->baked_count; i++) {
        words += plan->baked[i].source.type == ECO_COLORS ? 2 : 1;
    }
    return 4 * words;
}

/* ---- Points ---------------------------------------------------------------------------------- */

/* Keeps a model's bytes, and tries it out, so that a wrong one is reported before the work. */
static bool read_model(eco_setup *setup, eco_look *look) {
    size_t size = 0;
    const char *bytes = eco_setup_file(setup, look->model, &size);
    look->bytes = (eco_glb_block){
        bytes ? eco_arena_copy(setup->arena, bytes, size, size + 1, 1) : NULL, size};
    if (!look->bytes.bytes) {
        return false;
    }
    eco_document trial;
    eco_document_open(&trial);
    json_t *mesh = json_object();
    bool sound = eco_add_model(&trial, mesh, look, setup->report);
    json_decref(mesh);
    eco_document_close(&trial);
    return sound;
}

/* What is not a species is marked by a white stone. */
static eco_look look_of(eco_setup *setup, const char *name) {
    const eco_value *shape = eco_setup_key(setup, "species", name, "shape");
    const eco_value *height = eco_setup_key(setup, "species", name, "height");
    const eco_value *width = eco_setup_key(setup, "species", name, "width");
    if (!shape || !height || !width) {
        return (eco_look){name, {255, 255, 255, 255}, "rock", 1, 1};
    }
    eco_foliage foliage = eco_foliage_in_season(setup, name);
    return (eco_look){name,
                      foliage.color,
                      foliage.bare ? "bare" : shape->text,
                      (float)height->number,
                      (float)width->number,
                      eco_setup_key(setup, "species", name, "model")};
}

static bool find_look(eco_setup *setup, eco_glb_plan *plan, const char *name, size_t *index) {
    for (*index = 0; *index < plan->look_count; ++*index) {
        if (strcmp(plan->looks[*index].name, name) == 0) {
            return true;
        }
    }
    eco_look *looks = eco_arena_grow(setup->arena, plan->looks, plan->look_count, sizeof *looks);
    if (!looks) {
        return false;
    }
    plan->looks = looks;
    looks[plan->look_count++] = look_of(setup, name);
    return !looks[*index].model || read_model(setup, &looks[*index]);
}

static bool plan_stand(eco_setup *setup, eco_glb_plan *plan, eco_selected selected) {
    const eco_layer *layer = eco_setup_layer(setup, selected.input);
    eco_stand *stand = &plan->stands[plan->stand_count++];
    *stand = (eco_stand){selected, eco_attribute_typed(layer, "species", ECO_LABELS),
                         eco_attribute_typed(layer, "scale", ECO_FIELD),
                         eco_attribute_typed(layer, "rotation", ECO_FIELD)};
    eco_labels names = stand->species < 0 ? (eco_labels){1, &layer->name}
                                          : layer->attributes[stand->species].labels;
    stand->look_count = names.count;
    stand->looks = ECO_TAKE(setup->arena, size_t, names.count);
    bool sound = stand->looks != NULL;
    for (size_t i = 0; stand->looks && i < names.count; i++) {
        sound &= find_look(setup, plan, names.names[i], &stand->looks[i]);
    }
    return sound;
}

static bool plan_stands(eco_setup *setup, eco_glb_plan *plan) {
    eco_selection selection = {0};
    bool sound = plan->max_points == 0 || eco_select_species(setup, &selection);
    sound &= eco_select_ordered(setup, &selection, ECO_TYPE_SET(ECO_POINTS));
    plan->stands = ECO_TAKE(setup->arena, eco_stand, selection.count);
    for (size_t i = 0; plan->stands && i < selection.count; i++) {
        sound &= plan_stand(setup, plan, selection.items[i]);
    }
    return sound && plan->stands;
}

/* ---- The whole ------------------------------------------------------------------------------- */

static eco_grid limited(eco_grid grid, double most) {
    double longest = fmax((double)grid.columns, (double)grid.rows);
    if (longest > most) {
        grid.columns = (size_t)ceil((double)grid.columns * most / longest);
        grid.rows = (size_t)ceil((double)grid.rows * most / longest);
    }
    return grid;
}

static bool check_inputs(eco_setup *setup, const eco_glb_plan *plan) {
    const eco_layer *rivers = eco_setup_layer(setup, ECO_GLB_RIVERS);
    if (rivers && eco_attribute_typed(rivers, "width", ECO_FIELD) < 0) {
        return eco_error(setup->report, setup->place,
                         "the lines of \"%s\" need a \"width\" to become ribbons", rivers->name);
    }
    double least = (double)(plan->grid.columns + 1) * (double)(plan->grid.rows + 1) *
                   (double)eco_glb_vertex_size(plan);
    return eco_setup_layer(setup, ECO_GLB_MESH) || plan->tolerance > 0 || least <= ECO_GLB_LIMIT ||
           eco_refuse_size(setup->report, least);
}

bool eco_glb_prepare(eco_setup *setup, void *state) {
    enum { MANY_INSTANCES = 200000, MANY_NODES = 10000 };
    eco_glb_plan *plan = state;
    const eco_value *with = setup->with;
    const eco_layer *kinds = eco_setup_layer(setup, ECO_GLB_WATER_KIND);
    plan->grid = limited(setup->order->grid, eco_number(with, "max_cells"));
    plan->tolerance = (float)eco_number(with, "simplify");
    plan->keeps_outlines = eco_number(with, "keep_outlines") != 0;
    plan->instancing = eco_number(with, "instancing") != 0;
    plan->max_points =
        (size_t)eco_number_or(with, "max_points", plan->instancing ? MANY_INSTANCES : MANY_NODES);
    plan->tint = eco_setup_gradient(setup, eco_get(with, "tint"));
    plan->sea = eco_setup_gradient(setup, eco_get(with, "sea"));
    plan->fresh = eco_setup_gradient(setup, eco_get(with, "fresh"));
    plan->ice = eco_get(with, "ice")->color;
    plan->bark = eco_get(with, "bark")->color;
    plan->sea_label = kinds ? eco_label_find(&kinds->labels, "sea") : -1;
    plan->river_label = kinds ? eco_label_find(&kinds->labels, "river") : -1;
    bool sound = plan_attributes(setup, plan) && check_inputs(setup, plan);
    return plan_stands(setup, plan) && sound && plan->tint && plan->sea && plan->fresh;
}
