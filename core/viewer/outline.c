/* Describes a world to the page: its bounds, stages, layers, parameters and definitions. */
#include "server.h"

#include <ecotone/plugin.h>

static json_t *describe_param(const eco_param *param, const eco_value *with) {
    static const char *const types[ECO_ANY + 1] = {
        [ECO_NUMBER] = "number", [ECO_INTEGER] = "integer",   [ECO_BOOLEAN] = "boolean",
        [ECO_TEXT] = "text",     [ECO_CHOICE] = "choice",     [ECO_COLOR] = "color",
        [ECO_FILE] = "file",     [ECO_FUNCTION] = "function", [ECO_REFERENCE] = "reference"};
    return json_pack(
        "{s:o, s:s, s:o*, s:o*, s:o*, s:o*, s:o*, s:o*}", "name", eco_json_text(param->name),
        "type", types[param->type] ? types[param->type] : "yaml", "help",
        eco_json_text(param->help), "range", eco_json_text(param->range), "unit",
        eco_json_text(param->unit), "choices", eco_json_text(param->choices), "kind",
        eco_json_text(param->kind), "value", eco_json_value(eco_get(with, param->name)));
}

static json_t *describe_layer(const eco_layer *layer) {
    return json_pack("{s:o, s:s, s:b}", "name", eco_json_text(layer->name), "type",
                     eco_layer_type_name(layer->type), "scattered",
                     layer->type == ECO_POINTS && eco_attribute_find(layer, "species") >= 0);
}

static json_t *describe_stage(const eco_world_stage *line) {
    json_t *params = json_array();
    for (const eco_param *param = line->stage->params; param && param->name; param++) {
        json_array_append_new(params, describe_param(param, line->with));
    }
    json_t *layers = json_array();
    for (size_t i = 0; i < line->layer_count; i++) {
        json_array_append_new(layers, describe_layer(line->layers[i]));
    }
    return json_pack("{s:o, s:o, s:o*, s:b, s:o, s:o}", "name", eco_json_text(line->name), "use",
                     eco_json_text(line->stage->name), "help", eco_json_text(line->stage->help),
                     "added", line->added, "params", params, "layers", layers);
}

static json_t *describe_stages(const eco_world *world, eco_arena *arena) {
    const eco_world_stage *line = eco_world_stages(world, arena);
    json_t *stages = line ? json_array() : NULL;
    for (; line && line->name; line++) {
        json_array_append_new(stages, describe_stage(line));
    }
    return stages;
}

static void add_entry(json_t *entries, const char *name, const char *help) {
    json_array_append_new(entries, json_pack("{s:o, s:o*}", "name", eco_json_text(name), "help",
                                             eco_json_text(help)));
}

static json_t *list_worlds(const eco_value *worlds) {
    json_t *entries = json_array();
    for (size_t i = 0; i < worlds->count; i++) {
        add_entry(entries, worlds->items[i]->key, eco_text(worlds->items[i], "help"));
    }
    return entries;
}

static json_t *list_exports(const eco_registry *registry) {
    json_t *entries = json_array();
    for (size_t i = 0; eco_registry_stage(registry, i); i++) {
        const eco_stage *stage = eco_registry_stage(registry, i)->stage;
        if (stage->kind == ECO_STAGE_EXPORT) {
            add_entry(entries, stage->name, stage->help);
        }
    }
    return entries;
}

json_t *eco_outline(const eco_world *world, eco_arena *arena) {
    const eco_world_info *info = eco_world_describe(world);
    const eco_registry *registry = eco_world_registry(world);
    const eco_value *worlds = eco_registry_definitions(registry, "worlds");
    const eco_value *own = eco_get(worlds, info->name);
    const eco_area *area = &info->area;
    return json_pack(
        "{s:o, s:o, s:s, s:{s:f, s:f, s:f, s:f}, s:[f, f], s:f, s:o*, s:o*, s:o*, s:o, s:o, s:o}",
        "world", eco_json_text(info->name), "seed", eco_json_text(info->seed), "fingerprint",
        info->fingerprint, "area", "x", area->x, "z", area->z, "width", area->width, "depth",
        area->depth, "heights", info->height_range[0], info->height_range[1], "region",
        info->region_size, "size", eco_json_value(eco_get(own, "size")), "grid",
        eco_json_value(eco_get(eco_get(own, "sites"), "grid")), "params",
        eco_json_value(eco_get(own, "params")), "stages", describe_stages(world, arena), "worlds",
        list_worlds(worlds), "exports", list_exports(registry));
}

/* Those of a kind, by the names that they have in this world. */
bool eco_answer_definitions(eco_exchange *exchange) {
    const char *kind = eco_read_text(exchange, "kind");
    if (!kind) {
        return false;
    }
    const eco_value *all = eco_registry_definitions(eco_world_registry(exchange->world), kind);
    if (!all) {
        return eco_refuse(exchange, MHD_HTTP_NOT_FOUND, "unknown kind \"%.200s\"", kind);
    }
    json_t *definitions = json_object();
    for (size_t i = 0; i < all->count; i++) {
        const char *name = eco_plain_name(all->items[i]->key);
        if (eco_world_definition(exchange->world, kind, name) == all->items[i]) {
            json_object_set_new(definitions, name, eco_json_value(all->items[i]));
        }
    }
    json_object_set_new(exchange->result, "definitions", definitions);
    return true;
}
