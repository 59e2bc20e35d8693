#include <ecotone/exporting.h>
#include <string.h>

bool eco_select(eco_setup *setup, eco_selection *selection, const char *name, unsigned types) {
    const eco_layer *layer = eco_setup_find(setup, name);
    if (!layer || !(ECO_TYPE_SET(layer->type) & types)) {
        return true;
    }
    for (size_t i = 0; i < selection->count; i++) {
        if (strcmp(selection->items[i].name, name) == 0) {
            return true;
        }
    }
    int input = eco_setup_input(setup, name, selection->flags, setup->place);
    selection->items =
        eco_arena_grow(setup->arena, selection->items, selection->count, sizeof *selection->items);
    if (input < 0 || !selection->items) {
        return false;
    }
    selection->items[selection->count++] = (eco_selected){name, input};
    return true;
}

bool eco_select_ordered(eco_setup *setup, eco_selection *selection, unsigned types) {
    for (size_t i = 0; i < setup->order->layer_count; i++) {
        if (!eco_select(setup, selection, setup->order->layers[i], types)) {
            return false;
        }
    }
    return true;
}

bool eco_select_all(eco_setup *setup, eco_selection *selection, eco_layer_type type) {
    for (size_t i = 0; eco_setup_available(setup, i); i++) {
        const eco_layer *layer = eco_setup_available(setup, i);
        if (!layer->on_request && !eco_select(setup, selection, layer->name, ECO_TYPE_SET(type))) {
            return false;
        }
    }
    if (!eco_select_ordered(setup, selection, ECO_TYPE_SET(type))) {
        return false;
    }
    return selection->count > 0 ||
           eco_error(setup->report, setup->place,
                     "the %s export writes layers of %s, and world \"%s\" has none; add a stage "
                     "that makes some, or leave %s out of --export",
                     setup->name, eco_layer_type_name(type), setup->order->world, setup->name);
}

bool eco_select_species(eco_setup *setup, eco_selection *selection) {
    bool sound = true;
    for (size_t i = 0; eco_setup_available(setup, i); i++) {
        const eco_layer *layer = eco_setup_available(setup, i);
        if (!layer->on_request && eco_attribute_typed(layer, "species", ECO_LABELS) >= 0) {
            sound &= eco_select(setup, selection, layer->name, ECO_TYPE_SET(ECO_POINTS));
        }
    }
    return sound;
}

eco_file *eco_create_selected(eco_call *call, eco_selected layer, const char *extension) {
    const char *name = eco_arena_format(call->scratch, "%s.%s", layer.name, extension);
    return name ? eco_call_create(call, name) : NULL;
}
