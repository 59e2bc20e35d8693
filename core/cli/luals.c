/* Annotations for the Lua Language Server: the site's, and then a function for each kind. Every key
 * is optional in them, since `extends` or a patched definition may supply it. */
#include "generated.h"

#include <string.h>

#define WORD_LETTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_"

typedef struct writer {
    eco_job *job;
    const eco_registry *registry;
    FILE *out;
    const eco_lineage *line;
    bool in_world; /* any value may be "$name" */
} writer;

static const char *type_of(writer to, const char *path, const eco_param *param);

/* Text that cannot end the comment that it is in. */
static const char *one_line(writer to, const char *text) {
    char *copy = eco_job_format(to.job, "%s", text);
    eco_blank_controls(copy);
    return copy;
}

static bool is_word(const char *text) {
    return *text && !text[strspn(text, WORD_LETTERS)];
}

/* Adds a string to a union of types, unless it cannot be written in one. */
static const char *or_literal(writer to, const char *types, const char *text) {
    if (!*text || strpbrk(text, "\"\\")) {
        return types;
    }
    return eco_job_format(to.job, "%s%s\"%s\"", types, *types ? "|" : "", one_line(to, text));
}

/* A record within a record becomes a class too, which is written first. */
static const char *write_class(writer to, const char *path, const eco_param *fields) {
    const char *lines = "";
    for (; fields && fields->name; fields++) {
        if (is_word(fields->name)) {
            const char *inner = eco_job_format(to.job, "%s.%s", path, fields->name);
            const char *type = type_of(to, inner, fields);
            lines = eco_job_format(to.job, "%s---%s\n---@field %s? %s\n", lines,
                                   one_line(to, eco_param_tip(to.job, fields)), fields->name, type);
        }
    }
    fprintf(to.out, "\n---@class (exact) %s\n%s", path, lines);
    return path;
}

static const char *union_type(writer to, const char *path, const eco_param *param) {
    const char *types = "";
    if (param->type == ECO_CHOICE) {
        for (char *rest = eco_job_format(to.job, "%s", param->choices); rest;) {
            types = or_literal(to, types, strsep(&rest, " "));
        }
        return *types ? types : "string";
    }
    for (const eco_param *field = param->fields; field->name; field++) {
        const char *inner = eco_job_format(to.job, "%s.%td", path, field - param->fields + 1);
        types =
            eco_job_format(to.job, "%s%s%s", types, *types ? "|" : "", type_of(to, inner, field));
    }
    return types;
}

static const char *compound_type(writer to, const char *path, const eco_param *param) {
    if (param->type == ECO_RECORD) {
        return eco_job_format(to.job, "%s%s", write_class(to, path, param->fields),
                              param->flags & ECO_POSITIONAL ? "|any[]" : "");
    }
    const char *item = type_of(to, path, param->item);
    if (strcmp(path, "ecotone.worlds.stages") == 0) {
        return eco_job_format(to.job, "%s[]|table<string, %s>", path, path);
    }
    if (param->type == ECO_MAP) {
        return eco_job_format(to.job, "table<string, %s>", item);
    }
    bool lone = eco_length_limits(param).ends[0] <= 1;
    return eco_job_format(to.job, "(%s)[]%s%s", item, lone ? "|" : "", lone ? item : "");
}

static const char *plain_type(writer to, const char *path, const eco_param *param) {
    static const char *const names[] = {
        [ECO_NUMBER] = "number",
        [ECO_INTEGER] = "integer",
        [ECO_BOOLEAN] = "boolean",
        [ECO_TEXT] = "string|number",
        [ECO_COLOR] = "string",
        [ECO_FILE] = "string",
        [ECO_FUNCTION] = "(fun(site: Site, params: table<string, any>): ...)|string|number",
        [ECO_ANY] = "any"};
    if (names[param->type]) {
        return names[param->type];
    }
    if (param->type == ECO_CHOICE || param->type == ECO_EITHER) {
        return union_type(to, path, param);
    }
    if (param->type != ECO_REFERENCE) {
        return compound_type(to, path, param);
    }
    if (!eco_registry_definitions(to.registry, param->kind)) {
        return "string";
    }
    bool in_place = param->flags & ECO_IN_PLACE;
    return eco_job_format(to.job, "ecotone.names.%s%s%s", param->kind, in_place ? "|ecotone." : "",
                          in_place ? param->kind : "");
}

static const char *type_of(writer to, const char *path, const eco_param *param) {
    if (!param || eco_encloses(to.line, param)) {
        return "any";
    }
    eco_lineage line = {param, to.line};
    to.line = &line;
    const char *type = plain_type(to, path, param);
    return to.in_world && !strstr(type, "string") ? eco_job_format(to.job, "%s|string", type)
                                                  : type;
}

static void write_kind(writer to, const eco_kind *kind) {
    const eco_value *known = eco_registry_definitions(to.registry, kind->name);
    fprintf(to.out, "\n---@alias ecotone.names.%s string\n", kind->name);
    for (size_t i = 0; i < eco_count(known); i++) {
        const char *literal = or_literal(to, "", known->items[i]->key);
        if (*literal) {
            fprintf(to.out, "---| %s\n", literal);
        }
    }
    to.in_world = strcmp(kind->name, "worlds") == 0;
    const char *class =
        write_class(to, eco_job_format(to.job, "ecotone.%s", kind->name), kind->fields);
    if (is_word(kind->function)) {
        fprintf(to.out,
                "\n---%s\n---@param name string\n---@return fun(definition: %s)\n"
                "function %s(name) end\n",
                one_line(to, kind->help), class, kind->function);
    }
}

void eco_write_luals(eco_job *job, const eco_registry *registry, FILE *out) {
    eco_copy_file(job, eco_template_path(job, "site.d.lua"), out);
    for (size_t i = 0; eco_registry_kind(registry, i); i++) {
        write_kind((writer){job, registry, out}, eco_registry_kind(registry, i));
    }
    fputs("\n---@class (exact) ecotone.patch\n", out);
    for (size_t i = 0; eco_registry_kind(registry, i); i++) {
        const char *kind = eco_registry_kind(registry, i)->name;
        fprintf(out, "---@field %s? table<string, ecotone.%s>\n", kind, kind);
    }
    fputs("\n---Changes existing definitions: maps merge, and lists are replaced.\n"
          "---@param changes ecotone.patch\nfunction patch(changes) end\n"
          "\n---Deletes a key, in a patch or under `extends`.\n---@type any\nremove = {}\n",
          out);
}
