/* The schema check: gives a tree of nodes its types and defaults, or reports why it cannot. */
#include "registry/loader.h"

#include <string.h>

/* Deeper than any file may be, so only a definition that holds itself gets there. */
enum { DEEPEST = 4 * ECO_MAX_NESTING };

static const eco_param anything = {.type = ECO_ANY};

static eco_value *fit_within(eco_fitting fitting, eco_pair entry, size_t index,
                             const eco_param *param) {
    eco_path path = {fitting.path, entry.key, index};
    fitting.path = &path;
    return eco_fit(fitting, entry, param);
}

static bool is_empty(const eco_raw *node) {
    return node->form == ECO_FORM_BLANK ||
           (node->form == ECO_FORM_MAP && node->from_lua && node->count == 0);
}

static const char *comma_hint(const eco_raw *list) {
    return list->decimal_comma ? ": write decimals with a point, since a comma separates items"
                               : "";
}

static bool fit_length(eco_fitting fitting, eco_raw *node, const eco_param *param, size_t count) {
    eco_range range;
    if (!param->range || !eco_parse_range(param->range, &range) ||
        eco_range_holds(range, (double)count)) {
        return true;
    }
    if (count == 1 && node->form == ECO_FORM_SCALAR) {
        eco_unexpected(fitting, node, param);
    } else {
        eco_misfit(fitting, node, "the number of items must be %s, but is %zu%s",
                   eco_range_words(fitting.loader, range), count, comma_hint(node));
    }
    return false;
}

static eco_value *fit_list(eco_fitting fitting, eco_raw *node, const eco_param *param,
                           eco_value *value) {
    if (node->form == ECO_FORM_NULL) {
        return eco_unexpected(fitting, node, param);
    }
    bool lone = node->form != ECO_FORM_LIST && !is_empty(node);
    value->count = lone ? 1 : node->count;
    const eco_value **items = ECO_KEEP(fitting.loader, const eco_value *, value->count);
    if (!items || !fit_length(fitting, node, param, value->count)) {
        return NULL;
    }
    value->items = items;
    if (lone) {
        items[0] = eco_fit(fitting, (eco_pair){NULL, node->place, node}, param->item);
        return items[0] ? value : NULL;
    }
    bool fits = true;
    for (size_t i = 0; i < node->count; i++) {
        items[i] = fit_within(fitting, node->entries[i], i, param->item);
        fits = fits && items[i];
    }
    return fits ? value : NULL;
}

/* Whether a mistake in an entry's key is to be reported; it will not be again. */
static bool blame_key(eco_fitting fitting, const eco_pair *entry) {
    bool fresh = !fitting.trial && !entry->node->key_blamed;
    entry->node->key_blamed = entry->node->key_blamed || fresh;
    return fresh;
}

static eco_value *fit_map(eco_fitting fitting, eco_raw *node, const eco_param *param,
                          eco_value *value) {
    eco_loader *loader = fitting.loader;
    if (node->form != ECO_FORM_MAP && node->form != ECO_FORM_BLANK) {
        return eco_unexpected(fitting, node, param);
    }
    const eco_value **items = ECO_KEEP(loader, const eco_value *, node->count);
    if (!items) {
        return NULL;
    }
    bool fits = true;
    for (size_t i = 0; i < node->count; i++) {
        const eco_pair *entry = &node->entries[i];
        if (entry->node->form == ECO_FORM_NULL) {
            if (!fitting.partial && blame_key(fitting, entry)) {
                eco_loader_error(loader, entry->place, "%s has no \"%.200s\" to remove%s",
                                 eco_path_text(loader, fitting.path), entry->key,
                                 eco_raw_guess(loader, node, entry->key));
            }
            fits = false;
            continue;
        }
        bool known = !param->kind || eco_fit_name(fitting, param->kind, entry->key, entry->place,
                                                  &entry->node->key_blamed);
        items[i] = fit_within(fitting, *entry, i, param->item);
        fits = fits && known && items[i];
    }
    value->items = items;
    value->count = node->count;
    return fits && fit_length(fitting, node, param, node->count) ? value : NULL;
}

static eco_guess guess_field(const eco_param *fields, const char *typed) {
    eco_guess guess = {.typed = typed};
    for (; fields && fields->name; fields++) {
        eco_guess_offer(&guess, fields->name);
    }
    return guess;
}

static void report_unknown_key(eco_fitting fitting, const eco_pair *entry,
                               const eco_param *fields) {
    eco_loader *loader = fitting.loader;
    if (!blame_key(fitting, entry) || !eco_loader_heard(loader)) {
        return;
    }
    eco_guess guess = guess_field(fields, entry->key);
    const char *hint = guess.hint;
    if (!guess.best && loader->plugins_lost && eco_loader_excuses(loader, entry->key)) {
        return;
    }
    if (entry->node->form == ECO_FORM_BLANK && strchr(entry->key, ':')) {
        hint = ": put a space after the colon";
    } else if (!guess.best) {
        hint = fields && fields->name ? ": the keys are" : ": it takes none";
        for (const eco_param *field = fields; field && field->name; field++) {
            hint =
                eco_loader_format(loader, "%s%s %s", hint, field == fields ? "" : ",", field->name);
        }
    }
    eco_loader_error(loader, entry->place, "%s: unknown key \"%.200s\"%s",
                     eco_path_text(loader, fitting.path), entry->key, hint);
}

/* Unless the key is there but misspelt, which has its own message. */
static void report_missing_key(eco_fitting fitting, eco_pair record, const eco_param *fields,
                               const eco_param *field) {
    eco_loader *loader = fitting.loader;
    if (fitting.trial || fitting.partial) {
        return;
    }
    for (size_t i = 0; i < record.node->count && eco_loader_heard(loader); i++) {
        const char *key = record.node->entries[i].key;
        size_t length = strlen(field->name);
        if (!eco_field_named(fields, key) &&
            (guess_field(fields, key).best == field->name ||
             (strncmp(key, field->name, length) == 0 && key[length] == ':'))) {
            return;
        }
    }
    eco_loader_error(loader, record.place, "%s: the key \"%s\" is missing: give it %s",
                     eco_path_text(loader, fitting.path), field->name,
                     eco_expectation(loader, field));
}

static eco_value *fit_default(eco_fitting fitting, const eco_raw *record, const eco_param *field) {
    eco_raw *node =
        eco_read_yaml_value(fitting.loader, field->fallback, record->place, record->source);
    fitting.defaulted = true;
    fitting.params = NULL;
    return fit_within(fitting, (eco_pair){field->name, record->place, node}, 0, field);
}

static int compare_keys(const void *a, const void *b) {
    return strcmp((*(const eco_value *const *)a)->key, (*(const eco_value *const *)b)->key);
}

void eco_sort_by_key(const eco_value **items, size_t count) {
    eco_sort((void *)items, count, sizeof *items, compare_keys);
}

/* The map that a list of fields in their order stands for. */
static eco_raw *name_positions(eco_fitting fitting, eco_raw *list, const eco_param *param) {
    eco_raw *map = eco_raw_like(fitting.loader, list, ECO_FORM_MAP, NULL, 0);
    if (list->count > eco_field_count(param->fields)) {
        eco_misfit(fitting, list, "expected %s, but found %zu items%s",
                   eco_expectation(fitting.loader, param), list->count, comma_hint(list));
        return &fitting.loader->wrong;
    }
    for (size_t i = 0; i < list->count; i++) {
        eco_pair entry = list->entries[i];
        entry.key = param->fields[i].name;
        eco_raw_append(fitting.loader, map, entry);
    }
    eco_raw_sort(fitting.loader, map);
    return map;
}

static eco_value *fit_record(eco_fitting fitting, eco_pair entry, const eco_param *param,
                             eco_value *value) {
    if (entry.node->form == ECO_FORM_LIST && param->flags & ECO_POSITIONAL) {
        entry.node = name_positions(fitting, entry.node, param);
    }
    eco_raw *node = entry.node;
    if (node->form != ECO_FORM_MAP && node->form != ECO_FORM_BLANK) {
        return eco_unexpected(fitting, node, param);
    }
    const eco_value **items =
        ECO_KEEP(fitting.loader, const eco_value *, eco_field_count(param->fields));
    if (!items) {
        return NULL;
    }
    bool fits = true;
    for (size_t i = 0; i < node->count; i++) {
        if (!eco_field_named(param->fields, node->entries[i].key)) {
            report_unknown_key(fitting, &node->entries[i], param->fields);
            fits = false;
        }
    }
    for (const eco_param *field = param->fields; field && field->name; field++) {
        const eco_pair *given = eco_raw_entry(node, field->name);
        const eco_value *item = NULL;
        if (given && given->node->form != ECO_FORM_NULL) {
            item = fit_within(fitting, *given, 0, field);
        } else if (field->fallback) {
            item = fit_default(fitting, node, field);
        } else if (field->flags & ECO_REQUIRED) {
            report_missing_key(fitting, entry, param->fields, field);
        } else {
            continue;
        }
        items[value->count++] = item;
        fits = fits && item;
    }
    if (!fits) {
        return NULL;
    }
    eco_sort_by_key(items, value->count);
    value->items = items;
    return value;
}

eco_value *eco_fit_definition(eco_fitting fitting, eco_pair entry, const eco_shelf *shelf) {
    eco_report *report = fitting.loader->report;
    eco_param record = {.type = ECO_RECORD, .fields = shelf->kind.fields};
    eco_value *value = eco_fit(fitting, entry, &record);
    if (!value || fitting.partial || fitting.loader->exhausted) {
        return NULL;
    }
    size_t errors = eco_report_errors(report);
    for (size_t i = 0; i < shelf->check_count && !fitting.trial; i++) {
        shelf->checks[i](value, report);
    }
    return eco_report_errors(report) == errors ? value : NULL;
}

static eco_value *fit_in_place(eco_fitting fitting, eco_pair entry, const eco_param *param,
                               eco_value *value) {
    eco_loader *loader = fitting.loader;
    const eco_shelf *shelf = eco_shelf_named(loader->registry, param->kind);
    if (fitting.early) {
        return value;
    }
    if (!shelf) {
        return eco_misfit(fitting, entry.node, "no plugin declares the kind \"%s\"", param->kind);
    }
    const char *name = eco_raw_text(entry.node, "extends");
    if (name) {
        eco_definition *parent = eco_find_parent(shelf, NULL, fitting.scope, name);
        if (parent && !parent->removed) {
            eco_check_definition(loader, shelf, parent);
            entry.node = eco_extend(loader, parent->merged, entry, ECO_PART_OTHER, fitting.path);
        } else if (!eco_loader_excuses(loader, name)) {
            eco_misfit(fitting, eco_raw_get(entry.node, "extends"), "%s",
                       eco_unknown_name(loader, shelf, name));
        }
        fitting.partial =
            fitting.partial || !parent || (!parent->value && parent->state == ECO_CHECKED);
    }
    return eco_fit_definition(fitting, entry, shelf);
}

/* Whether a node was surely meant as this alternative, so that its mistakes are the ones to tell.
 */
static bool resembles(const eco_raw *node, const eco_param *param) {
    double number = 0;
    switch (param->type) {
    case ECO_MAP:
        return node->form == ECO_FORM_MAP;
    case ECO_RECORD:
        return node->form == ECO_FORM_MAP ||
               (node->form == ECO_FORM_LIST && param->flags & ECO_POSITIONAL);
    case ECO_LIST:
        return node->form == ECO_FORM_LIST;
    case ECO_NUMBER:
    case ECO_INTEGER:
        return node->form == ECO_FORM_SCALAR && eco_parse_number(node->text, &number);
    case ECO_REFERENCE:
    case ECO_CHOICE:
    case ECO_FILE:
        return node->form == ECO_FORM_SCALAR ||
               (node->form == ECO_FORM_MAP && param->flags & ECO_IN_PLACE);
    default:
        return false;
    }
}

static eco_value *fit_either(eco_fitting fitting, eco_pair entry, const eco_param *param) {
    eco_fitting trial = fitting;
    trial.trial = true;
    for (const eco_param *field = param->fields; field->name; field++) {
        eco_value *value = eco_fit(trial, entry, field);
        if (value) {
            return fitting.trial ? value : eco_fit(fitting, entry, field);
        }
    }
    for (const eco_param *field = param->fields; field->name && !fitting.trial; field++) {
        if (resembles(entry.node, field)) {
            return eco_fit(fitting, entry, field);
        }
    }
    return eco_unexpected(fitting, entry.node, param);
}

static bool is_param_name(const eco_raw *node) {
    return node->form == ECO_FORM_SCALAR && node->text[0] == '$' && node->text[1] &&
           !strchr(node->text, ' ');
}

static eco_value *fit_param(eco_fitting fitting, eco_pair entry, const eco_param *param) {
    const char *name = entry.node->text + 1;
    eco_raw *given = eco_declared_default(eco_raw_get(fitting.params, name));
    if (!given) {
        bool excused = fitting.partial || eco_raw_get(fitting.params, name) ||
                       fitting.params->form == ECO_FORM_WRONG;
        const char *hint = eco_raw_guess(fitting.loader, fitting.params, name);
        return excused ? NULL
                       : eco_misfit(fitting, entry.node, "the world has no parameter \"%.200s\"%s",
                                    name, *hint ? hint : ": declare it under \"params\"");
    }
    entry.node = given;
    fitting.params = NULL;
    return eco_fit(fitting, entry, param);
}

eco_value *eco_fit(eco_fitting fitting, eco_pair entry, const eco_param *param) {
    eco_raw *node = entry.node;
    if (node->form == ECO_FORM_WRONG) {
        return NULL;
    }
    if (++fitting.depth > DEEPEST) {
        eco_loader_error(fitting.loader, node->place, "this definition holds itself, without end");
        node->form = ECO_FORM_WRONG;
        return NULL;
    }
    if (fitting.params && is_param_name(node)) {
        return fit_param(fitting, entry, param);
    }
    if (param->type == ECO_EITHER) {
        return fit_either(fitting, entry, param);
    }
    eco_value *value = ECO_KEEP(fitting.loader, eco_value, 1);
    if (!value) {
        return NULL;
    }
    *value = (eco_value){param->type, node->place, entry.key, entry.place,
                         .defaulted = fitting.defaulted};
    if (param->type == ECO_ANY && (node->form == ECO_FORM_LIST || node->form == ECO_FORM_MAP)) {
        eco_param nested = {.type = node->form == ECO_FORM_LIST ? ECO_LIST : ECO_MAP,
                            .item = &anything};
        value->type = nested.type;
        return (nested.type == ECO_LIST ? fit_list : fit_map)(fitting, node, &nested, value);
    }
    switch (param->type) {
    case ECO_LIST:
        return fit_list(fitting, node, param, value);
    case ECO_MAP:
        return fit_map(fitting, node, param, value);
    case ECO_RECORD:
        return fit_record(fitting, entry, param, value);
    default:
        if (param->type == ECO_REFERENCE && param->flags & ECO_IN_PLACE &&
            node->form == ECO_FORM_MAP) {
            return fit_in_place(fitting, entry, param, value);
        }
        return eco_fit_scalar(fitting, node, param, value);
    }
}

eco_fitting eco_definition_fitting(eco_loader *loader, const eco_shelf *shelf,
                                   const eco_definition *definition, eco_path *path) {
    path[0] = (eco_path){.key = shelf->kind.name};
    path[1] = (eco_path){&path[0], definition->name};
    loader->reached = definition->written.place;
    bool partial = definition->orphan || (definition->parent && !definition->parent->value);
    return (eco_fitting){loader, &path[1], definition->scope, .partial = partial};
}

void eco_check_definition(eco_loader *loader, const eco_shelf *shelf, eco_definition *definition) {
    if (definition->state != ECO_MERGED || loader->open_checks > DEEPEST) {
        return;
    }
    definition->state = ECO_CHECKING;
    loader->open_checks++;
    if (definition->parent) {
        eco_check_definition(loader, shelf, definition->parent);
    }
    eco_path path[2];
    eco_fitting fitting = eco_definition_fitting(loader, shelf, definition, path);
    eco_pair entry = {definition->name, definition->written.place, definition->merged};
    definition->value = eco_fit_definition(fitting, entry, shelf);
    definition->state = ECO_CHECKED;
    loader->open_checks--;
}
