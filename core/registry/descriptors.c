/* Checks what a plugin says of itself, so that no later step need doubt it. */
#include "registry/loader.h"

#include <string.h>

enum { MOST_STEPS = 64 };

typedef struct inspection {
    eco_loader *loader;
    eco_place place;
    const char *subject; /* `the stage "noise"` */
    bool sound;
} inspection;

/* The parameters that enclose one, since a table may hold itself. */
typedef struct ancestry {
    const struct ancestry *outer;
    const eco_param *param;
} ancestry;

static void flaw(inspection *check, const char *part, const char *name, const char *problem) {
    if (part) {
        eco_loader_error(check->loader, check->place, "%s is malformed: its %s \"%s\" %s",
                         check->subject, part, name, problem);
    } else {
        eco_loader_error(check->loader, check->place, "%s is malformed: it %s", check->subject,
                         problem);
    }
    check->sound = false;
}

static const char *shape_problem(const eco_param *param) {
    eco_range range;
    if ((unsigned)param->type > ECO_ANY) {
        return "has an unknown type";
    }
    if (param->range && !eco_parse_range(param->range, &range)) {
        return "has a bad range: write it as \"[0, 1]\" or \"(0, inf)\"";
    }
    if ((param->type == ECO_LIST || param->type == ECO_MAP) && !param->item) {
        return "needs an item";
    }
    if (param->type == ECO_EITHER && (!param->fields || !param->fields[0].name)) {
        return "needs named fields to choose from";
    }
    if (param->type == ECO_CHOICE && !param->choices) {
        return "needs choices";
    }
    return param->type == ECO_REFERENCE && !param->kind ? "needs a kind" : NULL;
}

static void inspect_default(inspection *check, const eco_param *param, const char *name) {
    eco_raw *node = eco_read_yaml_value(check->loader, param->fallback, check->place, NULL);
    eco_fitting fitting = {check->loader, .trial = true, .early = true};
    if (!eco_fit(fitting, (eco_pair){name, check->place, node}, param)) {
        flaw(check, "parameter", name,
             eco_loader_format(check->loader, "has the default %s, which does not fit it",
                               param->fallback));
    }
}

/* Shapes are inspected in a first pass, since fitting a default relies on them all. */
static void inspect_param(inspection *check, const eco_param *param, const ancestry *outer,
                          bool defaults) {
    const char *name = param->name;
    for (const ancestry *at = outer; at; at = at->outer) {
        if (at->param == param) {
            return;
        }
        name = name ? name : at->param->name;
    }
    const char *problem = shape_problem(param);
    if (problem) {
        flaw(check, "parameter", name, problem);
    } else if (defaults && param->fallback) {
        inspect_default(check, param, name);
    }
    ancestry inner = {outer, param};
    if (param->item) {
        inspect_param(check, param->item, &inner, defaults);
    }
    for (const eco_param *field = param->fields; field && field->name; field++) {
        if (eco_field_named(param->fields, field->name) != field) {
            flaw(check, "parameter", field->name, "is declared twice");
        }
        inspect_param(check, field, &inner, defaults);
    }
}

static void inspect_table(inspection *check, const eco_param *fields) {
    eco_param record = {"", ECO_RECORD, .fields = fields};
    inspect_param(check, &record, NULL, false);
    if (check->sound) {
        inspect_param(check, &record, NULL, true);
    }
}

static bool words_rise(const char *words) {
    const char *last = "";
    size_t last_length = 0;
    while (*(words += strspn(words, " "))) {
        size_t length = strcspn(words, " ");
        int order = memcmp(last, words, length < last_length ? length : last_length);
        if (order > 0 || (order == 0 && length <= last_length)) {
            return false;
        }
        last = words;
        last_length = length;
        words += length;
    }
    return true;
}

static void inspect_ports(inspection *check, const eco_port *ports, const char *part,
                          eco_layer_type last_type) {
    for (const eco_port *port = ports; port && port->name; port++) {
        if ((unsigned)port->type > last_type || (unsigned)port->reading > ECO_FACETS) {
            flaw(check, part, port->name, "has a type or reading that it cannot have");
        }
        if (port->labels && !words_rise(port->labels)) {
            flaw(check, part, port->name, "must give its labels in sorted order, each once");
        }
        for (const eco_port *earlier = ports; earlier < port; earlier++) {
            if (strcmp(earlier->name, port->name) == 0) {
                flaw(check, part, port->name, "is declared twice");
            }
        }
        if (last_type == ECO_MESH) {
            inspect_ports(check, port->attributes, "attribute", ECO_COLORS);
        } else if (port - ports == ECO_MAX_ATTRIBUTES) {
            flaw(check, part, port->name, "is one more than ECO_MAX_ATTRIBUTES");
        }
    }
}

static void inspect_stage(inspection *check, const eco_stage *stage) {
    check->subject =
        stage->name ? eco_loader_format(check->loader, "the stage \"%s\"", stage->name) : "a stage";
    if (!stage->name || !*stage->name) {
        flaw(check, NULL, NULL, "has no name");
    }
    inspect_table(check, stage->params);
    int steps = 0;
    for (const eco_stage *step = stage; step; step = step->next) {
        if (++steps > MOST_STEPS) {
            flaw(check, NULL, NULL, "has steps that never end");
            return;
        }
        if ((unsigned)step->kind > ECO_STAGE_EXPORT) {
            flaw(check, NULL, NULL, "has an unknown kind");
        }
        if (step->kind == ECO_STAGE_EXPORT && stage->next) {
            flaw(check, NULL, NULL, "has several steps, so none can be an export");
        }
        if (!step->run) {
            flaw(check, NULL, NULL, "has no run function");
        }
        inspect_ports(check, step->inputs, "input", ECO_MESH);
        inspect_ports(check, step->outputs, "output", ECO_MESH);
    }
}

static void inspect_kind(inspection *check, const eco_kind *kind) {
    check->subject =
        kind->name ? eco_loader_format(check->loader, "the kind \"%s\"", kind->name) : "a kind";
    if (!kind->name || !*kind->name || strcmp(kind->name, "patch") == 0) {
        flaw(check, NULL, NULL, "needs a name, other than \"patch\"");
    }
    const char *function = kind->function ? kind->function : kind->name;
    if (function && eco_word_index("math patch remove string table", function) >= 0) {
        flaw(check, "function", function, "would hide one that scripts need");
    }
    inspect_table(check, kind->fields);
}

bool eco_admit_plugin(eco_loader *loader, const eco_plugin *plugin, const char *origin,
                      eco_digest digest) {
    inspection check = {loader, {origin, 0, 0}, "the plugin", true};
    if (plugin->abi_version != ECO_ABI_VERSION) {
        return eco_loader_error(loader, check.place,
                                "the plugin was built for ABI version %u, but this Ecotone has "
                                "version %d: rebuild it with this Ecotone's headers",
                                plugin->abi_version, ECO_ABI_VERSION);
    }
    if (plugin->size != sizeof *plugin) {
        return eco_loader_error(loader, check.place,
                                "the plugin's descriptor has a size of %u bytes, but this ABI's "
                                "has %zu: rebuild it with this Ecotone's headers",
                                plugin->size, sizeof *plugin);
    }
    for (const eco_stage *const *stage = plugin->stages; stage && *stage; stage++) {
        inspect_stage(&check, *stage);
    }
    for (const eco_kind *const *kind = plugin->kinds; kind && *kind; kind++) {
        inspect_kind(&check, *kind);
    }
    if (!check.sound) {
        return false;
    }
    eco_registry *registry = loader->registry;
    for (const eco_stage *const *stage = plugin->stages; stage && *stage; stage++) {
        eco_offer offer = {.provider = {{*stage, origin}, digest}};
        ECO_PUSH(loader, loader->arena, registry->offers, registry->offer_count, offer);
    }
    for (const eco_kind *const *kind = plugin->kinds; kind && *kind; kind++) {
        eco_add_kind(loader, *kind, origin);
    }
    return true;
}
