/* Binds a step's ports to layers. */
#include "engine/setup.h"

#include <string.h>

void *eco_wiring_fail(eco_wiring *wiring, eco_place place, const char *format, ...) {
    wiring->failed = true;
    if (format) {
        va_list arguments;
        va_start(arguments, format);
        eco_report_vadd(wiring->setup.report, ECO_ERROR, place, format, arguments);
        va_end(arguments);
    }
    return NULL;
}

/* A lone name under `in` or `out` is for the stage's first port. */
static const char *first_port(const eco_use *use, bool output) {
    for (const eco_stage *step = use->provider->entry.stage; step; step = step->next) {
        const eco_port *port = output ? step->outputs : step->inputs;
        for (; port && port->name; port++) {
            if (!(port->flags & ECO_PRIVATE)) {
                return port->name;
            }
        }
    }
    return NULL;
}

/* The value that names the layer for a port, or NULL if the port keeps its own name. */
static const eco_value *renaming(const eco_use *use, const char *port, bool output) {
    const eco_value *names = output ? use->out : use->in;
    if (names && names->text) {
        const char *first = first_port(use, output);
        return first && strcmp(first, port) == 0 ? names : NULL;
    }
    return eco_get(names, port);
}

static const eco_version *find_output(const eco_node *node, const char *port) {
    for (; node; node = node->earlier_step) {
        for (size_t i = 0; i < node->output_count; i++) {
            if (strcmp(node->outputs[i]->port, port) == 0) {
                return node->outputs[i];
            }
        }
    }
    return NULL;
}

const eco_version *eco_wiring_source(const eco_wiring *wiring, const char *port) {
    const eco_version *own = find_output(wiring->node->earlier_step, port);
    if (own) {
        return own;
    }
    const eco_value *renamed = renaming(&wiring->node->use, port, false);
    return eco_plan_find(wiring->plan, renamed ? renamed->text : port);
}

static void report_missing(eco_wiring *wiring, const char *layer, eco_place place) {
    const eco_plan *plan = wiring->plan;
    eco_guess guess = {.typed = layer};
    eco_plan_guess(plan, &guess);
    if (plan->blind) {
        eco_wiring_fail(wiring, place, NULL);
    } else if (wiring->setup.order) {
        eco_wiring_fail(wiring, place,
                        "export \"%s\" needs the layer \"%s\", which nothing in world \"%s\" "
                        "writes%s",
                        wiring->setup.name, layer, plan->blueprint->name, guess.hint);
    } else {
        eco_wiring_fail(wiring, place,
                        "stage \"%s\" reads the layer \"%s\", which nothing above it in world "
                        "\"%s\" writes%s",
                        wiring->setup.name, layer, plan->blueprint->name, guess.hint);
    }
}

/* Whether the step may read `source`. `type` is NULL if any will do. */
static bool check_source(eco_wiring *wiring, const eco_version *source, const eco_layer_type *type,
                         eco_place place) {
    const eco_layer *layer = &source->layer;
    eco_stage_kind kind = wiring->node->stage->kind;
    if (source->spoilt) {
        return eco_wiring_fail(wiring, place, NULL);
    }
    if (type && layer->type != *type) {
        return eco_wiring_fail(wiring, place,
                               "stage \"%s\" needs a layer of type %s, but \"%s\" is of type %s",
                               wiring->setup.name, eco_layer_type_name(*type), layer->name,
                               eco_layer_type_name(layer->type));
    }
    if (layer->drawn && (eco_is_simulated(wiring->node) || kind == ECO_STAGE_FEATURE)) {
        return eco_wiring_fail(wiring, place,
                               "stage \"%s\" cannot read \"%s\", which is drawn on pixels and so "
                               "has no value at a position",
                               wiring->setup.name, layer->name);
    }
    return true;
}

static int find_input(const eco_node *node, const char *port) {
    for (size_t i = 0; i < node->input_count; i++) {
        if (strcmp(node->inputs[i].port, port) == 0) {
            return (int)i;
        }
    }
    return -1;
}

static int append_input(eco_wiring *wiring, const char *port, const eco_version *source) {
    eco_node *node = wiring->node;
    eco_arena *arena = wiring->plan->arena;
    eco_input *inputs = eco_arena_grow(arena, node->inputs, node->input_count, sizeof *inputs);
    const char *name = eco_arena_format(arena, "%s", port);
    if (!inputs || !name) {
        return -1;
    }
    node->inputs = inputs;
    inputs[node->input_count] = (eco_input){name, source, true};
    return (int)node->input_count++;
}

static int add_input(eco_wiring *wiring, const char *port, const eco_layer_type *type,
                     unsigned flags, eco_place place) {
    eco_node *node = wiring->node;
    const eco_value *renamed = renaming(&node->use, port, false);
    const eco_version *source = eco_wiring_source(wiring, port);
    place = renamed ? renamed->place : place;
    bool usable = source ? check_source(wiring, source, type, place) : true;
    if (!source && (renamed || !(flags & ECO_OPTIONAL))) {
        report_missing(wiring, renamed ? renamed->text : port, place);
        usable = false;
    }
    int index = find_input(node, port);
    index = index >= 0 ? index : append_input(wiring, port, usable ? source : NULL);
    if (index < 0 || !usable) {
        wiring->failed = true;
        return -1;
    }
    node->inputs[index].on_demand &= (flags & ECO_ON_DEMAND) != 0;
    return index;
}

void eco_wiring_port(eco_wiring *wiring, const eco_port *port) {
    add_input(wiring, port->name, &port->type, port->flags, wiring->setup.place);
}

int eco_setup_input(eco_setup *setup, const char *layer, unsigned flags, eco_place place) {
    return add_input((eco_wiring *)setup, layer, NULL, flags & ECO_ON_DEMAND, place);
}

int eco_setup_typed_input(eco_setup *setup, const char *layer, eco_layer_type type, unsigned flags,
                          eco_place place) {
    return add_input((eco_wiring *)setup, layer, &type, flags & ECO_ON_DEMAND, place);
}

const eco_layer *eco_setup_layer(const eco_setup *setup, int input) {
    const eco_node *node = ((const eco_wiring *)setup)->node;
    bool known = input >= 0 && (size_t)input < node->input_count;
    return known ? (const eco_layer *)node->inputs[input].source : NULL;
}

const eco_layer *eco_setup_written(const eco_setup *setup, int output) {
    const eco_node *node = ((const eco_wiring *)setup)->node;
    return output >= 0 && (size_t)output < node->output_count ? &node->outputs[output]->layer
                                                              : NULL;
}

const eco_layer *eco_setup_available(const eco_setup *setup, size_t index) {
    const eco_plan *plan = ((const eco_wiring *)setup)->plan;
    return index < plan->layer_count ? &plan->layers[index]->layer : NULL;
}

const char *const *eco_setup_versions(eco_setup *setup) {
    const eco_plan *plan = ((const eco_wiring *)setup)->plan;
    size_t most = 1;
    for (size_t i = 0; i < plan->node_count; i++) {
        most += plan->nodes[i]->output_count;
    }
    const char **names = ECO_CLEAR(setup->arena, const char *, most);
    for (size_t i = 0, count = 0; names && i < plan->node_count; i++) {
        const eco_node *node = plan->nodes[i];
        for (size_t slot = 0; slot < node->output_count; slot++) {
            const eco_version *version = node->outputs[slot];
            const char *name =
                eco_arena_format(setup->arena, "%s@%s", version->layer.name, node->use.name);
            /* What is private, or written again by a later step of the stage, has no name. */
            if (name && eco_plan_find(plan, name) == version) {
                names[count++] = name;
            }
        }
    }
    return eco_arena_failed(setup->arena) ? NULL : names;
}

const eco_layer *eco_setup_find(const eco_setup *setup, const char *layer) {
    return (const eco_layer *)eco_wiring_source((const eco_wiring *)setup, layer);
}

static eco_labels split_labels(eco_arena *arena, const char *words) {
    char *text = words ? eco_arena_format(arena, "%s", words) : NULL;
    const char **names = text ? ECO_TAKE(arena, const char *, strlen(text) / 2 + 1) : NULL;
    eco_labels labels = {0, names};
    char *rest = NULL;
    for (char *word = names ? strtok_r(text, " ", &rest) : NULL; word;
         word = strtok_r(NULL, " ", &rest)) {
        names[labels.count++] = word;
    }
    return labels;
}

static int add_attribute(eco_wiring *wiring, eco_layer *layer, const eco_port *from) {
    eco_arena *arena = wiring->plan->arena;
    bool plain =
        (from->type == ECO_FIELD || from->type == ECO_LABELS) && from->domain == ECO_PER_VERTEX;
    bool allowed = layer->type == ECO_MESH ? eco_value_size(from->type) > 0
                                           : eco_has_shapes(layer->type) && plain;
    if (!allowed || layer->attribute_count == ECO_MAX_ATTRIBUTES) {
        eco_wiring_fail(wiring, wiring->setup.place,
                        allowed ? "\"%s\" has no room for the attribute \"%s\": the limit is 16"
                                : "\"%s\" cannot carry an attribute of the type of \"%s\"",
                        layer->name, from->name);
        return -1;
    }
    eco_attribute *attributes = eco_arena_grow(arena, (void *)layer->attributes,
                                               layer->attribute_count, sizeof *attributes);
    const char *name = eco_arena_format(arena, "%s", from->name);
    if (!attributes || !name) {
        wiring->failed = true;
        return -1;
    }
    layer->attributes = attributes;
    attributes[layer->attribute_count] =
        (eco_attribute){name, from->type, split_labels(arena, from->labels), from->domain};
    return (int)layer->attribute_count++;
}

int eco_setup_attribute(eco_setup *setup, int output, const eco_port *attribute) {
    eco_layer *layer = (eco_layer *)eco_setup_written(setup, output);
    return layer ? add_attribute((eco_wiring *)setup, layer, attribute) : -1;
}

int eco_setup_carry(eco_setup *setup, int output, const char *attribute, eco_domain domain,
                    int input, eco_place place) {
    const eco_layer *from = eco_setup_layer(setup, input);
    const eco_layer *layer = eco_setup_written(setup, output);
    if (!from || !layer) {
        return -1;
    }
    if (eco_attribute_find(layer, attribute) >= 0) {
        eco_wiring_fail((eco_wiring *)setup, place,
                        "\"%s\" has an attribute \"%s\" already; give this one another name",
                        layer->name, attribute);
        return -1;
    }
    int index =
        eco_setup_attribute(setup, output, &(eco_port){attribute, from->type, .domain = domain});
    if (index >= 0) {
        ((eco_attribute *)layer->attributes)[index].labels = from->labels;
    }
    return index;
}

/* A layer's name becomes a file's, an entry of `--layers` and a key of a Lua function's site. */
static void check_layer_name(eco_wiring *wiring, const char *name, eco_place place) {
    if (strcmp(name, "x") == 0 || strcmp(name, "z") == 0) {
        eco_wiring_fail(wiring, place, "a layer cannot be called \"%s\": that is the position",
                        name);
    } else if (!*name || strchr(".-", *name) || strpbrk(name, "/\\@,:\t\r\n") ||
               strlen(name) > 100) {
        eco_wiring_fail(wiring, place,
                        "\"%s\" cannot name a layer: use at most 100 bytes, without / \\ @ , or : "
                        "and with no . or - at the start",
                        name);
    }
}

static bool may_write(const eco_node *node, eco_layer_type type) {
    switch (node->stage->kind) {
    case ECO_STAGE_SITES:
        return node->output_count == 0 ? type == ECO_SITES : eco_has_shapes(type);
    case ECO_STAGE_REGION:
        return type != ECO_SITES;
    case ECO_STAGE_FEATURE:
        return type == ECO_POINTS;
    case ECO_STAGE_EXPORT:
        return false;
    default:
        return eco_value_size(type) > 0;
    }
}

static void check_output_type(eco_wiring *wiring, const eco_port *port) {
    if (!may_write(wiring->node, port->type)) {
        eco_wiring_fail(wiring, wiring->setup.place,
                        "stage \"%s\" is of a kind that cannot write %s, as its output \"%s\" does",
                        wiring->setup.name, eco_layer_type_name(port->type), port->name);
    }
}

int eco_setup_output(eco_setup *setup, const eco_port *port) {
    eco_wiring *wiring = (eco_wiring *)setup;
    eco_node *node = wiring->node;
    eco_arena *arena = wiring->plan->arena;
    eco_version **outputs =
        eco_arena_grow(arena, node->outputs, node->output_count, sizeof *outputs);
    eco_version *version = ECO_TAKE(arena, eco_version, 1);
    const char *name = eco_arena_format(arena, "%s", port->name);
    if (!outputs || !version || !name) {
        wiring->failed = true;
        return -1;
    }
    bool is_private = (port->flags & ECO_PRIVATE) != 0;
    const eco_value *renamed = is_private ? NULL : renaming(&node->use, name, true);
    const eco_value *read = is_private ? NULL : node->use.read;
    *version = (eco_version){
        .layer = {renamed ? renamed->text : name, port->type, split_labels(arena, port->labels)},
        .port = name,
        .node = node,
        .slot = node->output_count,
        .reading = read ? (eco_reading)read->number : port->reading,
        .is_private = is_private};
    version->layer.on_request = (port->flags & ECO_ON_REQUEST) != 0;
    version->layer.rings = port->type == ECO_LINES && (port->flags & ECO_RINGS);
    for (const eco_port *from = port->attributes; from && from->name; from++) {
        add_attribute(wiring, &version->layer, from);
    }
    check_layer_name(wiring, version->layer.name, renamed ? renamed->place : setup->place);
    check_output_type(wiring, port);
    for (size_t i = 0; i < node->output_count; i++) {
        if (strcmp(outputs[i]->layer.name, version->layer.name) == 0) {
            eco_wiring_fail(wiring, setup->place, "stage \"%s\" writes the layer \"%s\" twice",
                            setup->name, version->layer.name);
        }
    }
    node->outputs = outputs;
    outputs[node->output_count] = version;
    return (int)node->output_count++;
}

const eco_labels *eco_setup_labels(eco_setup *setup, int output, const char *attribute,
                                   const char *const *names, size_t count) {
    eco_wiring *wiring = (eco_wiring *)setup;
    eco_layer *layer = (eco_layer *)eco_setup_written(setup, output);
    int column = layer && attribute ? eco_attribute_find(layer, attribute) : 0;
    if (!layer || column < 0) {
        return eco_wiring_fail(wiring, setup->place, "stage \"%s\" labels an output that it lacks",
                               setup->name);
    }
    const char **sorted = eco_arena_copy(setup->arena, names, count, count, sizeof *sorted);
    if (!sorted) {
        return eco_wiring_fail(wiring, setup->place, NULL);
    }
    eco_sort_names(sorted, count);
    size_t kept = 0;
    for (size_t i = 0; i < count; i++) {
        if (kept == 0 || strcmp(sorted[kept - 1], sorted[i]) != 0) {
            sorted[kept] = eco_arena_format(setup->arena, "%s", sorted[i]);
            if (!sorted[kept++]) {
                return eco_wiring_fail(wiring, setup->place, NULL);
            }
        }
    }
    if (kept > ECO_MAX_LABELS) {
        return eco_wiring_fail(wiring, setup->place,
                               "layer \"%s\" has %zu names, and the limit is %d", layer->name, kept,
                               ECO_MAX_LABELS);
    }
    eco_labels *labels =
        attribute ? (eco_labels *)&layer->attributes[column].labels : &layer->labels;
    *labels = (eco_labels){kept, sorted};
    return labels;
}

static bool has_port(const eco_node *last, bool output, eco_guess *guess) {
    for (const eco_node *node = last; node; node = node->earlier_step) {
        for (size_t i = 0; i < (output ? node->output_count : node->input_count); i++) {
            const char *port = output ? node->outputs[i]->port : node->inputs[i].port;
            if (strcmp(port, guess->typed) == 0) {
                return true;
            }
            eco_guess_offer(guess, port);
        }
    }
    return false;
}

static bool check_renamings(const eco_node *last, bool output, eco_report *report) {
    const eco_value *names = output ? last->use.out : last->use.in;
    const char *side = output ? "output" : "input";
    const char *stage = last->use.provider->entry.stage->name;
    if (names && names->text && !first_port(&last->use, output)) {
        return eco_error(report, names->place, "\"%s\" has no fixed %s for this layer", stage,
                         side);
    }
    bool sound = true;
    for (size_t i = 0; i < eco_count(names); i++) {
        eco_guess guess = {.typed = names->items[i]->key};
        if (!has_port(last, output, &guess)) {
            sound = eco_error(report, names->items[i]->key_place, "\"%s\" has no %s \"%s\"%s",
                              stage, side, guess.typed, guess.hint);
        }
    }
    return sound;
}

bool eco_check_port_names(const eco_node *last, eco_report *report) {
    bool inputs = check_renamings(last, false, report);
    return check_renamings(last, true, report) && inputs;
}
