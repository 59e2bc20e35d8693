/* Describes stages, kinds and layers from the tables that the plugins declare. */
#include "generated.h"
#include "list.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* Characters of labels after which the line about a layer trails off. */
enum { LONGEST_LIST = 1000 };

bool eco_encloses(const eco_lineage *line, const eco_param *param) {
    return line && (line->param == param || eco_encloses(line->outer, param));
}

static const char *join(eco_job *job, const char *list, const char *separator, const char *item) {
    return eco_job_format(job, "%s%s%s", list, *list ? separator : "", item);
}

/* A key that holds nothing is left out. */
static void put_text(json_t *object, const char *key, const char *text) {
    if (text && *text) {
        json_object_set_new(object, key, eco_json_text(text));
    }
}

static json_t *add_entry(json_t *entries, const char *name, const char *help) {
    json_t *entry = json_pack("{s:o}", "name", eco_json_text(name));
    put_text(entry, "help", help);
    json_array_append_new(entries, entry);
    return entry;
}

static bool is_key(const eco_param *param) {
    return param && param->name;
}

static bool is_collection(const eco_param *param) {
    return param->type == ECO_LIST || param->type == ECO_MAP;
}

static const char *bounded_type(eco_job *job, const eco_param *param, const eco_lineage *outer);

eco_limits eco_param_limits(const eco_param *param) {
    if (!param->range) {
        return (eco_limits){{-INFINITY, INFINITY}};
    }
    char *end = NULL;
    double low = strtod(param->range + 1, &end);
    double high = strtod(end + strspn(end, ", "), NULL);
    return (eco_limits){{low, high}, {param->range[0] == '(', strchr(end, ')') != NULL}};
}

eco_limits eco_length_limits(const eco_param *param) {
    eco_limits limits = eco_param_limits(param);
    return (eco_limits){{limits.ends[0] + limits.open[0], limits.ends[1] - limits.open[1]}};
}

const char *eco_param_tip(eco_job *job, const eco_param *param) {
    const char *tip = param->help ? param->help : "";
    if (param->unit) {
        tip = eco_job_format(job, "%s (%s)", tip, param->unit);
    }
    return param->fallback ? join(job, tip, ". ", join(job, "Default", ": ", param->fallback))
                           : tip;
}

/* The range of a collection's length, in words: "[2, 2]" becomes " (2)". */
static const char *length_of(eco_job *job, const eco_param *param) {
    if (!param->range) {
        return "";
    }
    eco_limits limits = eco_length_limits(param);
    double least = limits.ends[0];
    double most = limits.ends[1];
    if (isinf(most)) {
        return eco_job_format(job, " (%g or more)", least);
    }
    return least == most ? eco_job_format(job, " (%g)", least)
                         : eco_job_format(job, " (%g to %g)", least, most);
}

static const char *collection_type(eco_job *job, const eco_lineage *line) {
    const eco_param *param = line->param;
    const char *length = length_of(job, param);
    const char *item = param->item ? bounded_type(job, param->item, line) : "anything";
    if (strstr(item, " or ")) {
        item = eco_job_format(job, "(%s)", item);
    }
    if (param->type == ECO_LIST) {
        return eco_job_format(job, "list%s of %s", length, item);
    }
    return eco_job_format(job, "map%s from %s to %s", length, param->kind ? param->kind : "names",
                          item);
}

static const char *compound_type(eco_job *job, const eco_lineage *line) {
    const eco_param *param = line->param;
    if (is_collection(param)) {
        return collection_type(job, line);
    }
    bool either = param->type == ECO_EITHER;
    if (!either && !(param->flags & ECO_POSITIONAL)) {
        return "record";
    }
    const char *list = "";
    for (const eco_param *field = param->fields; is_key(field); field++) {
        list = either ? join(job, list, " or ", bounded_type(job, field, line))
                      : join(job, list, ", ", field->name);
    }
    return either ? list : eco_job_format(job, "record or [%s]", list);
}

static const char *plain_type(eco_job *job, const eco_param *param, const eco_lineage *outer) {
    static const char *const names[] = {[ECO_NUMBER] = "number",
                                        [ECO_INTEGER] = "integer",
                                        [ECO_BOOLEAN] = "boolean",
                                        [ECO_TEXT] = "text",
                                        [ECO_COLOR] = "colour",
                                        [ECO_FILE] = "file",
                                        [ECO_FUNCTION] = "Lua function or expression",
                                        [ECO_ANY] = "anything"};
    if (names[param->type]) {
        return names[param->type];
    }
    if (param->type == ECO_CHOICE) {
        return eco_job_format(job, "one of: %s", param->choices);
    }
    if (param->type == ECO_REFERENCE) {
        return eco_job_format(job, "name from %s%s", param->kind,
                              param->flags & ECO_IN_PLACE ? ", or a definition" : "");
    }
    return eco_encloses(outer, param) ? "the same again"
                                      : compound_type(job, &(eco_lineage){param, outer});
}

static const char *bounded_type(eco_job *job, const eco_param *param, const eco_lineage *outer) {
    const char *type = plain_type(job, param, outer);
    if (param->range && !is_collection(param)) {
        type = join(job, type, " in ", param->range);
    }
    return param->unit ? join(job, type, ", ", param->unit) : type;
}

static void add_keys(eco_job *job, json_t *keys, const char *path, const eco_param *table,
                     const eco_lineage *outer);

/* The keys inside a value, under paths such as "species.*.weight" and "stops[].color". */
static void add_inner_keys(eco_job *job, json_t *keys, const char *path, const eco_param *param,
                           const eco_lineage *outer) {
    if (!param || eco_encloses(outer, param)) {
        return;
    }
    const eco_lineage line = {param, outer};
    if (param->type == ECO_RECORD) {
        add_keys(job, keys, path, param->fields, &line);
    } else if (param->type == ECO_EITHER) {
        for (const eco_param *field = param->fields; is_key(field); field++) {
            add_inner_keys(job, keys, path, field, &line);
        }
    } else if (is_collection(param)) {
        path = join(job, path, "", param->type == ECO_LIST ? "[]" : ".*");
        add_inner_keys(job, keys, path, param->item, &line);
    }
}

static void add_keys(eco_job *job, json_t *keys, const char *path, const eco_param *table,
                     const eco_lineage *outer) {
    for (const eco_param *param = table; is_key(param); param++) {
        const char *name = join(job, path, ".", param->name);
        const char *detail = bounded_type(job, param, NULL);
        if (param->flags & ECO_REQUIRED) {
            detail = join(job, detail, "; ", "required");
        } else if (param->fallback) {
            detail = join(job, detail, "; default ", param->fallback);
        }
        json_t *key = add_entry(keys, name, param->help);
        put_text(key, "detail", detail);
        put_text(key, "type", plain_type(job, param, NULL));
        put_text(key, "default", param->fallback);
        put_text(key, "range", param->range);
        put_text(key, "unit", param->unit);
        json_object_set_new(key, "required", json_boolean(param->flags & ECO_REQUIRED));
        add_inner_keys(job, keys, name, param, outer);
    }
}

static json_t *describe_keys(eco_job *job, const eco_param *table) {
    json_t *keys = json_array();
    add_keys(job, keys, "", table, NULL);
    return keys;
}

json_t *eco_describe_kinds(eco_job *job, const eco_registry *registry) {
    json_t *entries = json_array();
    for (size_t i = 0; eco_registry_kind(registry, i); i++) {
        const eco_kind *kind = eco_registry_kind(registry, i);
        json_t *entry = add_entry(entries, kind->name, kind->help);
        put_text(entry, "function", kind->function);
        json_object_set_new(entry, "keys", describe_keys(job, kind->fields));
    }
    return entries;
}

static void add_ports(eco_job *job, json_t *entries, const char *path, const eco_port *port) {
    for (; port && port->name; port++) {
        const char *name = join(job, path, ".", port->name);
        const char *type = eco_layer_type_name(port->type);
        const char *detail = port->labels ? join(job, type, ": ", port->labels) : type;
        if (port->flags & (ECO_OPTIONAL | ECO_PRIVATE)) {
            detail = join(job, detail, "; ", port->flags & ECO_PRIVATE ? "private" : "optional");
        }
        json_t *entry = add_entry(entries, name, port->help);
        put_text(entry, "detail", detail);
        put_text(entry, "type", type);
        add_ports(job, entries, name, port->attributes);
    }
}

const char *eco_stage_kind_name(eco_stage_kind kind) {
    static const char *const kinds[] = {
        [ECO_STAGE_FIELD] = "field",   [ECO_STAGE_SITES] = "sites",
        [ECO_STAGE_REGION] = "region", [ECO_STAGE_FEATURE] = "feature",
        [ECO_STAGE_DRAW] = "draw",     [ECO_STAGE_EXPORT] = "export"};
    return kinds[kind];
}

static json_t *describe_steps(eco_job *job, const eco_stage *step) {
    json_t *steps = json_array();
    for (; step; step = step->next) {
        json_t *entry = json_pack("{s:s, s:[], s:[]}", "kind", eco_stage_kind_name(step->kind),
                                  "inputs", "outputs");
        add_ports(job, json_object_get(entry, "inputs"), "", step->inputs);
        add_ports(job, json_object_get(entry, "outputs"), "", step->outputs);
        json_array_append_new(steps, entry);
    }
    return steps;
}

json_t *eco_describe_stages(eco_job *job, const eco_registry *registry, bool exports) {
    json_t *entries = json_array();
    for (size_t i = 0; eco_registry_stage(registry, i); i++) {
        const eco_stage_entry *found = eco_registry_stage(registry, i);
        const eco_stage *stage = found->stage;
        if ((stage->kind == ECO_STAGE_EXPORT) == exports) {
            json_t *entry = add_entry(entries, stage->name, stage->help);
            put_text(entry, "file", found->origin);
            json_object_set_new(entry, "steps", describe_steps(job, stage));
            json_object_set_new(entry, "params", describe_keys(job, stage->params));
        }
    }
    return entries;
}

json_t *eco_describe_definitions(const eco_value *definitions) {
    json_t *entries = json_array();
    for (size_t i = 0; i < definitions->count; i++) {
        const eco_value *definition = definitions->items[i];
        json_t *entry = add_entry(entries, definition->key, eco_text(definition, "help"));
        json_object_update_new(entry, eco_json_place(definition->key_place));
    }
    return entries;
}

json_t *eco_describe_layers(eco_job *job, const eco_world_info *world) {
    json_t *entries = json_array();
    for (size_t i = 0; i < world->layer_count; i++) {
        const eco_layer *layer = world->layers[i];
        json_t *names = json_array();
        const char *list = "";
        bool labelled = layer->type == ECO_LABELS;
        for (size_t j = 0; j < (labelled ? layer->labels.count : layer->attribute_count); j++) {
            const char *name = labelled ? layer->labels.names[j] : layer->attributes[j].name;
            json_array_append_new(names, eco_json_text(name));
            if (strlen(list) < LONGEST_LIST) {
                list = join(job, list, " ", name);
                list = strlen(list) < LONGEST_LIST ? list : join(job, list, " ", "...");
            }
        }
        const char *type = eco_layer_type_name(layer->type);
        const char *help = *list ? join(job, type, labelled ? ": " : " with: ", list) : type;
        json_t *entry =
            add_entry(entries, layer->name, layer->drawn ? join(job, help, ", ", "drawn") : help);
        put_text(entry, "type", type);
        json_object_set_new(entry, "drawn", json_boolean(layer->drawn));
        json_object_set_new(entry, labelled ? "labels" : "attributes", names);
    }
    return entries;
}

const char *eco_use_name(const eco_value *line) {
    return eco_text(line, eco_get(line, "name") ? "name" : "use");
}
