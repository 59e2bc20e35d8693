/* The stages that worlds can use, those written in Lua among them, and the parameters that such a
 * stage or a world declares. */
#include "registry/loader.h"

#include <stdlib.h>
#include <string.h>

static const eco_param any_item = {.type = ECO_ANY};

eco_raw *eco_declared_default(eco_raw *declaration) {
    eco_raw *node =
        eco_raw_is(declaration, ECO_FORM_MAP) ? eco_raw_get(declaration, "default") : declaration;
    return eco_raw_is(node, ECO_FORM_NULL) || eco_raw_is(node, ECO_FORM_BLANK) ? NULL : node;
}

/* A scalar as YAML that eco_read_yaml_value reads back as the same. */
static const char *write_scalar(eco_loader *loader, const char *text) {
    double number = 0;
    if (eco_parse_number(text, &number) || eco_parse_boolean(text, &number)) {
        return text;
    }
    char *quoted = ECO_KEEP(loader, char, 4 * strlen(text) + 3);
    if (!quoted) {
        return "";
    }
    char *at = quoted;
    *at++ = '"';
    for (const uint8_t *letter = (const uint8_t *)text; *letter; letter++) {
        if (*letter < ' ' || strchr("\"\\\x7f", *letter)) {
            *at++ = '\\';
            *at++ = 'x';
            *at++ = "0123456789abcdef"[*letter >> 4];
            *at++ = "0123456789abcdef"[*letter & 15];
        } else {
            *at++ = (char)*letter;
        }
    }
    *at = '"';
    return quoted;
}

/* The texts of a list's items, joined; NULL if one is no scalar. */
static const char *join_items(eco_loader *loader, const eco_value *list, const char *joint,
                              bool as_yaml) {
    const char *joined = "";
    for (size_t i = 0; i < list->count; i++) {
        const char *text = list->items[i]->text;
        if (!text) {
            return NULL;
        }
        joined = eco_loader_format(loader, "%s%s%s", joined, i ? joint : "",
                                   as_yaml ? write_scalar(loader, text) : text);
    }
    return joined;
}

static const char *write_default(eco_loader *loader, const eco_value *value) {
    if (value->type != ECO_LIST) {
        return value->text ? write_scalar(loader, value->text) : NULL;
    }
    const char *items = join_items(loader, value, ", ", true);
    return items ? eco_loader_format(loader, "[%s]", items) : NULL;
}

/* Returns what is wrong with the range or the choices, or NULL. */
static const char *declare_limits(eco_loader *loader, const eco_value *declaration,
                                  eco_param *param) {
    const eco_value *range = eco_get(declaration, "range");
    const eco_value *choices = eco_get(declaration, "choices");
    if (range && choices) {
        return "give it a range or choices, not both";
    }
    if (range) {
        eco_range parsed;
        param->type = ECO_NUMBER;
        param->range = eco_loader_format(loader, range->count == 1 ? "%s" : "[%s]",
                                         join_items(loader, range, ", ", false));
        return eco_parse_range(param->range, &parsed)
                   ? NULL
                   : "write its range as [0, 1] or \"(0, inf)\", with the lower end first";
    }
    for (size_t i = 0; i < eco_count(choices); i++) {
        if (!*choices->items[i]->text || strchr(choices->items[i]->text, ' ')) {
            return "each of its choices must be one word";
        }
    }
    if (choices) {
        param->type = ECO_CHOICE;
        param->choices = join_items(loader, choices, " ", false);
    }
    return NULL;
}

static bool declare(eco_fitting fitting, eco_raw *written, const eco_value *declaration,
                    eco_param *param) {
    eco_loader *loader = fitting.loader;
    const eco_value *fallback =
        declaration->type == ECO_RECORD ? eco_get(declaration, "default") : declaration;
    const char *help = eco_text(declaration, "help");
    *param =
        (eco_param){declaration->key, fallback ? fallback->type : ECO_NUMBER, help ? help : "",
                    .unit = eco_text(declaration, "unit"), .flags = fallback ? 0 : ECO_REQUIRED};
    const char *problem = declare_limits(loader, declaration, param);
    if (fallback) {
        param->fallback = write_default(loader, fallback);
        param->item = param->type == ECO_LIST ? &any_item : NULL;
    }
    /* In a world a default is not written out, so it may be of any shape; but it must be there. */
    if (fitting.params && !fallback) {
        problem = "a world's parameter needs a default";
    } else if (!fitting.params && fallback && !param->fallback) {
        problem = "its default must be a number, true or false, text, or a list of those";
    }
    if (problem) {
        eco_misfit(fitting, written, "%s", problem);
        return false;
    }
    eco_raw *node = eco_declared_default(written);
    fitting.params = NULL;
    return !node || (!param->range && !param->choices) ||
           eco_fit(fitting, (eco_pair){param->name, node->place, node}, param);
}

const eco_param *eco_declare_params(eco_fitting fitting, const eco_raw *written,
                                    const eco_value *params) {
    eco_param *table = ECO_KEEP(fitting.loader, eco_param, eco_count(params) + 1);
    eco_path outer = {fitting.path, "params"};
    bool sound = table != NULL;
    for (size_t i = 0; table && i < eco_count(params); i++) {
        const eco_value *declaration = params->items[i];
        eco_path path = {&outer, declaration->key};
        fitting.path = &path;
        eco_raw *node = eco_raw_get(written, declaration->key);
        sound = node && declare(fitting, node, declaration, &table[i]) && sound;
    }
    return sound ? table : NULL;
}

static const eco_port *field_ports(eco_loader *loader, const eco_value *layers) {
    eco_port *ports = ECO_KEEP(loader, eco_port, eco_count(layers) + 1);
    for (size_t i = 0; ports && i < eco_count(layers); i++) {
        ports[i] = (eco_port){layers->items[i]->text, ECO_FIELD, ""};
    }
    return ports;
}

static void add_lua_stage(eco_loader *loader, const eco_shelf *shelf, eco_definition *definition) {
    eco_check_definition(loader, shelf, definition);
    const eco_value *value = definition->value;
    eco_stage *stage = value ? ECO_KEEP(loader, eco_stage, 1) : NULL;
    if (!stage) {
        return;
    }
    eco_path path[2];
    eco_fitting fitting = eco_definition_fitting(loader, shelf, definition, path);
    const char *help = eco_text(value, "help");
    *stage = (eco_stage){definition->name,
                         help ? help : "",
                         ECO_STAGE_FIELD,
                         field_ports(loader, eco_get(value, "inputs")),
                         field_ports(loader, eco_get(value, "outputs")),
                         eco_declare_params(fitting, eco_raw_get(definition->merged, "params"),
                                            eco_get(value, "params"))};
    if (!stage->params) {
        definition->value = NULL;
        return;
    }
    eco_offer offer = {
        .provider = {{stage, definition->written.place.file}, .function = eco_get(value, "run")}};
    eco_value_digest(&offer.provider.digest, eco_get(value, "inputs"));
    eco_value_digest(&offer.provider.digest, eco_get(value, "outputs"));
    eco_value_digest(&offer.provider.digest, offer.provider.function);
    eco_registry *registry = loader->registry;
    ECO_PUSH(loader, loader->arena, registry->offers, registry->offer_count, offer);
}

static const char *offer_name(const eco_offer *offer) {
    return offer->provider.entry.stage->name;
}

static int compare_offers(const void *first, const void *second) {
    const eco_offer *a = first;
    const eco_offer *b = second;
    int order = strcmp(offer_name(a), offer_name(b));
    order = order ? order : (a->provider.function != NULL) - (b->provider.function != NULL);
    return order ? order : strcmp(a->provider.entry.origin, b->provider.entry.origin);
}

static void find_export_defaults(eco_loader *loader, eco_offer *offer) {
    eco_place place = {offer->provider.entry.origin, 0, 0};
    eco_path path = {.key = offer_name(offer)};
    eco_fitting fitting = {loader, &path, .partial = true};
    eco_param record = {.type = ECO_RECORD, .fields = offer->provider.entry.stage->params};
    eco_raw *nothing = eco_raw_create(loader, ECO_FORM_MAP, place, NULL);
    offer->defaults = eco_fit(fitting, (eco_pair){"with", place, nothing}, &record);
}

void eco_close_stages(eco_loader *loader) {
    eco_registry *registry = loader->registry;
    const eco_shelf *shelf = eco_shelf_named(registry, "stages");
    for (size_t i = 0; i < shelf->count; i++) {
        add_lua_stage(loader, shelf, &shelf->definitions[i]);
    }
    eco_sort(registry->offers, registry->offer_count, sizeof *registry->offers, compare_offers);
    size_t kept = 0;
    for (size_t i = 0; i < registry->offer_count; i++) {
        eco_offer offer = registry->offers[i];
        if (kept > 0 && strcmp(offer_name(&registry->offers[kept - 1]), offer_name(&offer)) == 0) {
            eco_place place = {offer.provider.entry.origin, 0, 0};
            if (offer.provider.function) {
                place = eco_definition_named(shelf, NULL, offer_name(&offer))->written.place;
            }
            eco_loader_error(loader, place,
                             "the stage \"%s\" is defined twice, here and in %s: rename one, and "
                             "pick it with \"use\"",
                             offer_name(&offer), registry->offers[kept - 1].provider.entry.origin);
            continue;
        }
        if (offer.provider.entry.stage->kind == ECO_STAGE_EXPORT) {
            find_export_defaults(loader, &offer);
        }
        registry->offers[kept++] = offer;
    }
    registry->offer_count = kept;
}

static int compare_offer_name(const void *name, const void *offer) {
    return strcmp(name, offer_name(offer));
}

const eco_offer *eco_offer_named(const eco_registry *registry, const char *name) {
    if (registry->offer_count == 0) {
        return NULL;
    }
    return bsearch(name, registry->offers, registry->offer_count, sizeof *registry->offers,
                   compare_offer_name);
}

void eco_offer_guess(const eco_registry *registry, bool exports, eco_guess *guess) {
    for (size_t i = 0; i < registry->offer_count; i++) {
        const eco_stage *stage = registry->offers[i].provider.entry.stage;
        if ((stage->kind == ECO_STAGE_EXPORT) == exports) {
            eco_guess_offer(guess, stage->name);
        }
    }
}
