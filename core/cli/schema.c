/* A JSON Schema (draft 7) for a mod's YAML files. It accepts any name of a definition or a stage,
 * and only suggests the known ones, since the file being edited may define more. */
#include "generated.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define NUMBER_PATTERN "^[-+]?([0-9]+\\.?[0-9]*|\\.[0-9]+)([eE][-+]?[0-9]+)?$"
#define BOOLEAN_PATTERN \
    "^([Tt][Rr][Uu][Ee]|[Ff][Aa][Ll][Ss][Ee]|[Yy][Ee][Ss]|[Nn][Oo]|[Oo][Nn]|[Oo][Ff][Ff])$"
#define COLOR_PATTERN "^#([0-9a-fA-F]{3}|[0-9a-fA-F]{6}|[0-9a-fA-F]{8})$"

/* Where a value is written, which decides what else it may be. */
typedef struct context {
    eco_job *job;
    const eco_registry *registry;
    json_t *definitions;
    const eco_lineage *line;
    bool partial;  /* it is merged into another: no key is required, and null deletes */
    bool in_world; /* it may be $name */
} context;

static json_t *value_schema(context at, const eco_param *param);
static json_t *record_schema(context at, const eco_param *fields);

static context with_partial(context at, bool partial) {
    at.partial = partial;
    return at;
}

/* Points to the shared schema of a subject in this context, which `*fresh` is if it is yet to be
 * filled in. Subjects are numbered, since a name might need escaping in a pointer. */
static json_t *refer(context at, const char *subject, size_t index, json_t **fresh) {
    const char *name = eco_job_format(at.job, "%s-%zu%s%s", subject, index,
                                      at.partial ? "-partial" : "", at.in_world ? "-in-world" : "");
    *fresh = json_object_get(at.definitions, name) ? NULL : json_object();
    if (*fresh) {
        json_object_set_new(at.definitions, name, eco_need(*fresh));
    }
    return json_pack("{s:s+}", "$ref", "#/definitions/", name);
}

static json_t *either(json_t *first, json_t *second) {
    json_t *alternatives = json_object_get(first, "anyOf");
    if (alternatives) {
        json_array_append_new(alternatives, second);
        return first;
    }
    return json_pack("{s:[o,o]}", "anyOf", first, second);
}

static json_t *or_null(json_t *schema) {
    return either(schema, json_pack("{s:s}", "type", "null"));
}

static json_t *map_of(json_t *item) {
    return json_pack("{s:[s,s], s:o}", "type", "object", "null", "additionalProperties", item);
}

/* Every YAML scalar is text until a schema types it, so 12 and true will do. */
static json_t *text_schema(void) {
    return json_pack("{s:[s,s,s]}", "type", "string", "number", "boolean");
}

static json_t *typed_or_quoted(const char *type, const char *pattern) {
    return json_pack("{s:[s,s], s:s}", "type", type, "string", "pattern", pattern);
}

static json_t *number_schema(const eco_param *param) {
    static const char *const keywords[2][2] = {{"minimum", "exclusiveMinimum"},
                                               {"maximum", "exclusiveMaximum"}};
    json_t *schema =
        typed_or_quoted(param->type == ECO_INTEGER ? "integer" : "number", NUMBER_PATTERN);
    eco_limits limits = eco_param_limits(param);
    for (int end = 0; end < 2; end++) {
        if (isfinite(limits.ends[end])) {
            json_object_set_new(schema, keywords[end][limits.open[end]],
                                json_real(limits.ends[end]));
        }
    }
    return schema;
}

static json_t *choice_schema(context at, const eco_param *param) {
    json_t *words = json_array();
    char *rest = eco_job_format(at.job, "%s", param->choices);
    while (rest) {
        const char *word = strsep(&rest, " ");
        if (*word) {
            json_array_append_new(words, eco_json_text(word));
            /* Unquoted, a word such as 8 or true reaches a validator as a number or boolean. */
            json_array_append_new(words, json_loads(word, JSON_DECODE_ANY, NULL));
        }
    }
    return json_pack("{s:o}", "enum", words);
}

static json_t *with_length(json_t *schema, const eco_param *param, const char *noun, context at) {
    eco_limits limits = eco_length_limits(param);
    for (int end = 0; end < 2; end++) {
        if (limits.ends[end] >= 1 && limits.ends[end] < INT32_MAX) {
            json_object_set_new(schema, eco_job_format(at.job, "%s%s", end ? "max" : "min", noun),
                                json_integer((json_int_t)limits.ends[end]));
        }
    }
    return schema;
}

/* A list is replaced, never merged, so its items are whole. */
static json_t *list_schema(context at, const eco_param *param) {
    json_t *item = value_schema(with_partial(at, false), param->item);
    json_t *list = json_pack("{s:[s,s], s:o}", "type", "array", "null", "items", item);
    with_length(list, param, "Items", at);
    if (!list || eco_length_limits(param).ends[0] > 1) {
        return list;
    }
    return either(list, json_pack("{s:{s:s}, s:[O]}", "not", "type", "array", "allOf", item));
}

/* What a key of a map or record holds. */
static json_t *entry_schema(context at, const eco_param *param) {
    json_t *schema = value_schema(at, param);
    return at.partial ? or_null(schema) : schema;
}

static json_t *positional_schema(context at, const eco_param *fields) {
    json_t *items = json_array();
    size_t least = 0;
    for (; fields && fields->name; fields++) {
        json_array_append_new(items, value_schema(with_partial(at, false), fields));
        least = fields->flags & ECO_REQUIRED ? json_array_size(items) : least;
    }
    return json_pack("{s:s, s:o, s:b, s:I}", "type", "array", "items", items, "additionalItems",
                     false, "minItems", (json_int_t)least);
}

static json_t *record_schema(context at, const eco_param *fields) {
    json_t *properties = json_object();
    json_t *required = json_array();
    for (; fields && fields->name; fields++) {
        json_object_set_new(properties, fields->name,
                            json_pack("{s:o, s:[o]}", "description",
                                      eco_json_text(eco_param_tip(at.job, fields)), "allOf",
                                      entry_schema(at, fields)));
        if (fields->flags & ECO_REQUIRED && !fields->fallback && !at.partial) {
            json_array_append_new(required, eco_json_text(fields->name));
        }
    }
    json_t *type =
        json_array_size(required) ? json_string("object") : json_pack("[s,s]", "object", "null");
    return json_pack("{s:o, s:o, s:o, s:b}", "type", type, "properties", properties, "required",
                     required, "additionalProperties", false);
}

static json_t *property(const json_t *schema, const char *name) {
    return json_object_get(json_object_get(schema, "properties"), name);
}

/* ---- Stage lines ----------------------------------------------------------------------------- */

/* Holds a line's `with` to the parameters of the stage at `index`. */
static json_t *with_schema(context at, size_t index) {
    json_t *fresh = NULL;
    json_t *reference = refer(at, "with", index, &fresh);
    if (fresh) {
        json_t *with = record_schema(at, eco_registry_stage(at.registry, index)->stage->params);
        if (json_array_size(json_object_get(with, "required")) > 0) {
            json_object_set_new(fresh, "required", json_pack("[s]", "with"));
        }
        json_object_set_new(fresh, "properties", json_pack("{s:o}", "with", with));
    }
    return reference;
}

static json_t *line_schema(context at, const eco_param *fields) {
    json_t *schema = record_schema(at, fields);
    json_t *names = json_array();
    json_t *cases = json_array();
    for (size_t i = 0; eco_registry_stage(at.registry, i); i++) {
        const eco_stage *stage = eco_registry_stage(at.registry, i)->stage;
        if (stage->kind != ECO_STAGE_EXPORT) {
            json_array_append_new(names, eco_json_text(stage->name));
            json_t *test =
                json_pack("{s:s, s:[s], s:{s:{s:o}}}", "type", "object", "required", "use",
                          "properties", "use", "const", eco_json_text(stage->name));
            json_array_append_new(cases,
                                  json_pack("{s:o, s:o}", "if", test, "then", with_schema(at, i)));
        }
    }
    json_object_set_new(property(schema, "use"), "examples", names);
    json_object_set_new(schema, "allOf", cases);
    return schema;
}

/* A list of lines; or where there is a pipeline to change, a map of them by name. */
static json_t *pipeline_schema(context at, const eco_param *fields) {
    json_t *fresh = NULL;
    json_t *line = refer(with_partial(at, false), "line", 0, &fresh);
    if (fresh) {
        json_object_update_new(fresh, line_schema(with_partial(at, false), fields));
    }
    json_t *list = json_pack("{s:s, s:o}", "type", "array", "items", line);
    return at.partial ? either(list, map_of(line_schema(at, fields))) : list;
}

/* A patch that changes a line's `with` need not repeat its `use`, which the world gives. */
static json_t *known_lines(context at, const eco_value *world) {
    json_t *lines = json_object();
    const eco_value *stages = eco_get(world, "stages");
    for (size_t i = 0; i < eco_count(stages); i++) {
        const char *use = eco_text(stages->items[i], "use");
        const char *name = eco_text(stages->items[i], "name");
        size_t index = 0;
        while (strcmp(eco_registry_stage(at.registry, index)->stage->name, use) != 0) {
            index++;
        }
        json_object_set_new(
            lines, name ? name : use,
            json_pack("{s:{s:[s]}, s:o}", "if", "required", "use", "else", with_schema(at, index)));
    }
    return json_pack("{s:{s:{s:o}}}", "properties", "stages", "properties", lines);
}

/* ---- Definitions ----------------------------------------------------------------------------- */

static json_t *kind_body(context at, const eco_kind *kind) {
    if (strcmp(kind->name, "defaults") == 0) {
        return line_schema(at, kind->fields);
    }
    json_t *schema = record_schema(at, kind->fields);
    for (const eco_param *field = kind->fields; field->name; field++) {
        if (strcmp(kind->name, "worlds") == 0 && strcmp(field->name, "stages") == 0) {
            json_object_set_new(property(schema, "stages"), "allOf",
                                json_pack("[o]", pipeline_schema(at, field->item->fields)));
        }
    }
    return schema;
}

static json_t *definition_schema(context at, size_t index) {
    const eco_kind *kind = eco_registry_kind(at.registry, index);
    at.line = NULL;
    at.in_world = at.in_world || strcmp(kind->name, "worlds") == 0;
    json_t *fresh = NULL;
    json_t *reference = refer(at, "kind", index, &fresh);
    if (fresh && at.partial) {
        json_object_update_new(fresh, kind_body(at, kind));
    } else if (fresh) {
        json_t *extension = definition_schema(with_partial(at, true), index);
        json_object_update_new(fresh, json_pack("{s:{s:s, s:[s]}, s:o, s:o}", "if", "type",
                                                "object", "required", "extends", "then", extension,
                                                "else", kind_body(at, kind)));
    }
    return reference;
}

static json_t *name_schema(context at, size_t index) {
    at.partial = false;
    at.in_world = false;
    json_t *fresh = NULL;
    json_t *reference = refer(at, "name", index, &fresh);
    if (fresh) {
        const char *kind = eco_registry_kind(at.registry, index)->name;
        const eco_value *known = eco_registry_definitions(at.registry, kind);
        json_t *names = json_array();
        for (size_t i = 0; i < eco_count(known); i++) {
            json_array_append_new(names, eco_json_text(known->items[i]->key));
        }
        json_object_update_new(fresh, text_schema());
        json_object_set_new(fresh, "examples", names);
    }
    return reference;
}

static json_t *reference_schema(context at, const eco_param *param) {
    for (size_t i = 0; eco_registry_kind(at.registry, i); i++) {
        if (strcmp(eco_registry_kind(at.registry, i)->name, param->kind) == 0) {
            json_t *name = name_schema(at, i);
            return param->flags & ECO_IN_PLACE ? either(name, definition_schema(at, i)) : name;
        }
    }
    return text_schema();
}

static json_t *alternatives_schema(context at, const eco_param *fields) {
    json_t *alternatives = json_array();
    for (; fields && fields->name; fields++) {
        json_array_append_new(alternatives, value_schema(at, fields));
    }
    return json_pack("{s:o}", "anyOf", alternatives);
}

static json_t *typed_schema(context at, const eco_param *param) {
    switch (param->type) {
    case ECO_NUMBER:
    case ECO_INTEGER:
        return number_schema(param);
    case ECO_BOOLEAN:
        return typed_or_quoted("boolean", BOOLEAN_PATTERN);
    case ECO_COLOR:
        return json_pack("{s:s, s:s}", "type", "string", "pattern", COLOR_PATTERN);
    case ECO_CHOICE:
        return choice_schema(at, param);
    case ECO_REFERENCE:
        return reference_schema(at, param);
    case ECO_LIST:
        return list_schema(at, param);
    case ECO_MAP: {
        json_t *map = map_of(entry_schema(at, param->item));
        return at.partial ? map : with_length(map, param, "Properties", at);
    }
    case ECO_RECORD: {
        json_t *record = record_schema(at, param->fields);
        return param->flags & ECO_POSITIONAL ? either(record, positional_schema(at, param->fields))
                                             : record;
    }
    case ECO_EITHER:
        return alternatives_schema(at, param->fields);
    default:
        return text_schema();
    }
}

static json_t *value_schema(context at, const eco_param *param) {
    if (!param || param->type == ECO_ANY || eco_encloses(at.line, param)) {
        return json_object();
    }
    eco_lineage line = {param, at.line};
    at.line = &line;
    json_t *schema = typed_schema(at, param);
    return at.in_world ? either(schema, json_pack("{s:s}", "$ref", "#/definitions/parameter"))
                       : schema;
}

/* The top level of a file, or of its `patch`. */
static json_t *kinds_schema(context at) {
    json_t *kinds = json_object();
    for (size_t i = 0; eco_registry_kind(at.registry, i); i++) {
        const eco_kind *kind = eco_registry_kind(at.registry, i);
        json_t *map = map_of(definition_schema(at, i));
        json_object_set_new(map, "description", eco_json_text(kind->help));
        json_object_set_new(kinds, kind->name, map);
    }
    return json_pack("{s:[s,s], s:o, s:b}", "type", "object", "null", "properties", kinds,
                     "additionalProperties", false);
}

static json_t *patch_schema(context at) {
    at.partial = true;
    json_t *patch = kinds_schema(at);
    json_object_set_new(patch, "description", json_string("Changes to existing definitions"));
    at.in_world = true;
    json_t *known = json_object();
    const eco_value *worlds = eco_registry_definitions(at.registry, "worlds");
    for (size_t i = 0; i < eco_count(worlds); i++) {
        json_object_set_new(known, worlds->items[i]->key, known_lines(at, worlds->items[i]));
    }
    json_object_set_new(property(patch, "worlds"), "allOf",
                        json_pack("[{s:o}]", "properties", known));
    return patch;
}

void eco_write_schema(eco_job *job, const eco_registry *registry, FILE *out) {
    context at = {job, registry,
                  eco_need(json_pack("{s:{s:s, s:s, s:s}}", "parameter", "description",
                                     "One of the world's params", "type", "string", "pattern",
                                     "^\\$[^ ]+$"))};
    json_t *schema = json_pack("{s:s, s:s}", "$schema", "http://json-schema.org/draft-07/schema#",
                               "title", "Ecotone " ECO_VERSION " definitions");
    json_object_update_new(schema, kinds_schema(at));
    json_object_set_new(json_object_get(schema, "properties"), "patch", patch_schema(at));
    json_object_set_new(schema, "definitions", at.definitions);
    json_dumpf(schema, out, JSON_COMPACT | JSON_REAL_PRECISION(15));
    fputc('\n', out);
    json_decref(schema);
}
