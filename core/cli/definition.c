/* Shows a merged definition, and where each of its values came from. */
#include "list.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

/* Longer collections get a line for each item. Comments start in one column where they can. */
enum { LONGEST_FLOW = 72, COMMENT_COLUMN = 46 };

static bool is_collection(const eco_value *value) {
    return value->type == ECO_LIST || value->type == ECO_MAP || value->type == ECO_RECORD;
}

static eco_place written_at(const eco_value *value) {
    return value->defaulted ? ECO_NOWHERE : value->place;
}

static void add_origins(eco_job *job, const eco_value *value, const char *path, json_t *origins) {
    if (!is_collection(value)) {
        json_object_set_new(origins, path, eco_json_place(written_at(value)));
        return;
    }
    for (size_t i = 0; i < value->count; i++) {
        const eco_value *item = value->items[i];
        const char *inner = value->type == ECO_LIST
                                ? eco_job_format(job, "%s[%zu]", path, i)
                                : eco_job_format(job, "%s%s%s", path, *path ? "." : "", item->key);
        add_origins(job, item, inner, origins);
    }
}

json_t *eco_describe_definition(eco_job *job, const eco_value *definition) {
    json_t *origins = json_object();
    add_origins(job, definition, "", origins);
    return json_pack("{s:o, s:o}", "definition", eco_json_value(definition), "origins", origins);
}

static bool needs_quotes(const char *text) {
    static const char *const reserved[] = {"true", "false", "yes", "no", "on", "off", "null"};
    for (size_t i = 0; i < ECO_COUNT(reserved); i++) {
        if (strcasecmp(text, reserved[i]) == 0) {
            return true;
        }
    }
    const char *at = text;
    while (isalnum((unsigned char)*at) || (*at && strchr("_-./", *at))) {
        at++;
    }
    return *at || !isalpha((unsigned char)*text);
}

/* A JSON string is a YAML one too. */
static const char *yaml_text(eco_job *job, const char *text) {
    if (!needs_quotes(text)) {
        return text;
    }
    json_t *string = eco_json_text(text);
    char *quoted = eco_need(json_dumps(string, JSON_ENCODE_ANY));
    text = eco_job_format(job, "%s", quoted);
    free(quoted);
    json_decref(string);
    return text;
}

static const char *yaml_scalar(eco_job *job, const eco_value *value) {
    if (value->type == ECO_NUMBER || value->type == ECO_INTEGER) {
        const char *brief = eco_job_format(job, "%.15g", value->number);
        return strtod(brief, NULL) == value->number ? brief
                                                    : eco_job_format(job, "%.17g", value->number);
    }
    if (value->type == ECO_BOOLEAN) {
        return value->number != 0 ? "true" : "false";
    }
    json_t *string = eco_need(eco_json_value(value));
    const char *text = eco_job_format(job, "%s", json_string_value(string));
    json_decref(string);
    return yaml_text(job, text);
}

/* Whether "|" and the text's own lines, as eco_job_print leaves them, read back as the text. */
static bool fits_block(const char *text) {
    if (!text || !isgraph((unsigned char)*text)) {
        return false;
    }
    for (text++; *text; text++) {
        if (*text == '\n' ? isspace((unsigned char)text[-1]) : !isprint((unsigned char)*text)) {
            return false;
        }
    }
    return text[-1] == '\n';
}

static bool same_file(eco_place a, eco_place b) {
    return a.file && b.file ? strcmp(a.file, b.file) == 0 : a.file == b.file;
}

/* What stands before an item: `dash` in a list, and else its key. */
static const char *lead_of(eco_job *job, const eco_value *parent, size_t index, const char *dash) {
    if (parent->type == ECO_LIST) {
        return dash;
    }
    return eco_job_format(job, "%s: ", yaml_text(job, parent->items[index]->key));
}

/* A value on one line; NULL if it is too long, or if its parts were not all written on the line of
 * `*first`, which is set to the first of them. */
static const char *yaml_flow(eco_job *job, const eco_value *value, const eco_value **first) {
    if (value->count == 0 || !is_collection(value)) {
        *first = *first ? *first : value;
        eco_place place = written_at(*first);
        if (!same_file(place, written_at(value)) || place.line != written_at(value).line) {
            return NULL;
        }
    }
    if (!is_collection(value)) {
        return yaml_scalar(job, value);
    }
    const char *items = "";
    for (size_t i = 0; i < value->count; i++) {
        const char *item = yaml_flow(job, value->items[i], first);
        if (!item || strlen(items) + strlen(item) > LONGEST_FLOW) {
            return NULL;
        }
        items = eco_job_format(job, "%s%s%s%s", items, i > 0 ? ", " : "",
                               lead_of(job, value, i, ""), item);
    }
    return eco_job_format(job, value->type == ECO_LIST ? "[%s]" : "{%s}", items);
}

/* `home` is the place of the whole definition, whose file need not be named again. */
static const char *origin(eco_job *job, eco_place place, eco_place home) {
    if (!place.file) {
        return "default";
    }
    if (place.line <= 0) {
        return place.file;
    }
    return same_file(place, home) ? eco_job_format(job, "line %d", place.line)
                                  : eco_job_format(job, "%s:%d", place.file, place.line);
}

/* `lead` is what the first line starts with, and `indent` where the value's items start. */
static void print_value(eco_job *job, const eco_value *value, const char *lead, int indent,
                        eco_place home) {
    const eco_value *first = NULL;
    const char *flow = yaml_flow(job, value, &first);
    if (flow) {
        bool block = !is_collection(value) && fits_block(value->text);
        eco_job_print(job, "%-*s  # %s", COMMENT_COLUMN,
                      eco_job_format(job, "%s%s", lead, block ? "|" : flow),
                      origin(job, written_at(first ? first : value), home));
        for (const char *line = block ? value->text : ""; *line; line = strchr(line, '\n') + 1) {
            eco_job_print(job, "%*s%.*s", indent, "", (int)strcspn(line, "\n"), line);
        }
        return;
    }
    /* The first item shares the line of a dash, but not that of a key. */
    bool shares_line = lead[strlen(lead) - 2] == '-';
    if (!shares_line) {
        eco_job_print(job, "%s", lead);
    }
    for (size_t i = 0; i < value->count; i++) {
        const char *inner = eco_job_format(job, "%*s%s", indent, i == 0 && shares_line ? lead : "",
                                           lead_of(job, value, i, "- "));
        print_value(job, value->items[i], inner, indent + 2, home);
    }
}

void eco_print_definition(eco_job *job, const char *kind, const eco_value *definition) {
    eco_job_print(job, "# %s", origin(job, definition->key_place, ECO_NOWHERE));
    eco_job_print(job, "%s:", kind);
    print_value(job, definition, eco_job_format(job, "  %s: ", yaml_text(job, definition->key)), 4,
                definition->key_place);
}
