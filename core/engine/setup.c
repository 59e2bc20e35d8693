/* Hands a stage its definitions, files and functions, and adds each to its node's digest. */
#include "engine/setup.h"

#include <string.h>

static const eco_value *find_definition(eco_wiring *wiring, const char *kind, const char *name,
                                        bool *wrong) {
    *wrong = false;
    const eco_plan *plan = wiring->plan;
    const eco_value *found = eco_registry_find(plan->registry, plan->blueprint, kind, name, wrong);
    wiring->failed |= !found && *wrong;
    eco_digest_text(&wiring->node->digest, name);
    return found;
}

const eco_value *eco_setup_resolve(eco_setup *setup, const char *kind, const eco_value *reference) {
    eco_wiring *wiring = (eco_wiring *)setup;
    if (reference->type != ECO_REFERENCE) {
        return reference;
    }
    bool wrong = false;
    const eco_value *found = find_definition(wiring, kind, reference->text, &wrong);
    if (!found && !wrong) {
        eco_wiring_fail(wiring, reference->place,
                        "world \"%s\" has no \"%s\" among its %s: that name is scoped to another",
                        wiring->plan->blueprint->name, reference->text, kind);
    }
    eco_value_digest(&wiring->node->digest, found);
    return found;
}

const eco_gradient *eco_setup_gradient(eco_setup *setup, const eco_value *reference) {
    const eco_value *definition = eco_setup_resolve(setup, "gradients", reference);
    return definition ? eco_gradient_read(definition, setup->arena) : NULL;
}

bool eco_setup_exists(eco_setup *setup, const char *kind, const eco_value *reference) {
    eco_node *node = ((eco_wiring *)setup)->node;
    eco_digest before = node->digest;
    bool exists = eco_setup_resolve(setup, kind, reference) != NULL;
    node->digest = before;
    return exists;
}

const eco_value *eco_setup_key(eco_setup *setup, const char *kind, const char *name,
                               const char *key) {
    eco_wiring *wiring = (eco_wiring *)setup;
    bool wrong = false;
    const eco_value *value = eco_get(find_definition(wiring, kind, name, &wrong), key);
    eco_value_digest(&wiring->node->digest, value);
    if (value && value->function) {
        eco_function_path *paths =
            eco_arena_grow(setup->arena, wiring->paths, wiring->path_count, sizeof *paths);
        if (paths) {
            wiring->paths = paths;
            paths[wiring->path_count++] = (eco_function_path){
                value->function, eco_arena_format(setup->arena, "%s.%s.%s", kind, name, key)};
        }
    }
    return value;
}

const eco_labels *eco_setup_members(eco_setup *setup, const char *kind) {
    eco_wiring *wiring = (eco_wiring *)setup;
    const eco_plan *plan = wiring->plan;
    eco_labels *members = ECO_TAKE(plan->arena, eco_labels, 1);
    if (!members ||
        !eco_registry_members(plan->registry, plan->blueprint, kind, plan->arena, members)) {
        return eco_wiring_fail(wiring, setup->place, NULL);
    }
    for (size_t i = 0; i < members->count; i++) {
        eco_digest_text(&wiring->node->digest, members->names[i]);
    }
    return members;
}

const char *eco_setup_file(eco_setup *setup, const eco_value *file, size_t *size) {
    eco_wiring *wiring = (eco_wiring *)setup;
    wiring->files = wiring->files ? wiring->files : eco_arena_create();
    if (!wiring->files) {
        return eco_wiring_fail(wiring, ECO_NOWHERE, "out of memory");
    }
    const char *bytes = eco_registry_read_file(file, wiring->files, size, setup->report);
    if (!bytes) {
        return eco_wiring_fail(wiring, file->place, NULL);
    }
    eco_digest_bytes(&wiring->node->digest, bytes, *size);
    return bytes;
}

bool eco_setup_answer(eco_setup *setup, const char *name, const eco_value *definition) {
    eco_node *node = ((eco_wiring *)setup)->node;
    eco_answer *answers =
        eco_arena_grow(setup->arena, node->answers, node->answer_count, sizeof *answers);
    if (answers) {
        node->answers = answers;
        answers[node->answer_count++] =
            (eco_answer){name ? eco_arena_format(setup->arena, "%s", name) : NULL, definition};
    }
    return !eco_arena_failed(setup->arena);
}

/* Adds the input for a name that a function mentions. -1 if it reads no such layer. */
static int bind_mention(eco_wiring *wiring, const eco_mention *mention, bool *sound) {
    const eco_version *source = eco_wiring_source(wiring, mention->name);
    bool readable = source && (source->layer.type == ECO_FIELD || source->layer.type == ECO_LABELS);
    if (!readable && !mention->certain) {
        return -1;
    }
    int input = eco_setup_input(&wiring->setup, mention->name, ECO_ON_DEMAND, mention->place);
    if (input >= 0 && source && !readable) {
        eco_wiring_fail(wiring, mention->place,
                        "\"%s\" is a layer of %s, and Lua can read only fields and labels",
                        mention->name, eco_layer_type_name(source->layer.type));
    }
    *sound &= input >= 0 && readable;
    return readable ? input : -1;
}

/* From the last, since a stage readies a function soon after it asks for it. */
static const char *path_of(const eco_wiring *wiring, const eco_function *function) {
    for (size_t i = wiring->path_count; i-- > 0;) {
        if (wiring->paths[i].function == function) {
            return wiring->paths[i].path;
        }
    }
    return NULL;
}

const eco_program *eco_wiring_function(eco_wiring *wiring, const eco_function *function,
                                       eco_binding binding) {
    eco_arena *arena = wiring->plan->arena;
    size_t mention_count = 0;
    const eco_mention *mentions = eco_function_mentions(function, &mention_count);
    eco_program *program = ECO_TAKE(arena, eco_program, 1);
    eco_binding *kept = ECO_TAKE(arena, eco_binding, 1);
    eco_layer *layers = ECO_TAKE(arena, eco_layer, mention_count);
    int *inputs = ECO_TAKE(arena, int, mention_count);
    if (!program || !kept || !layers || !inputs) {
        return eco_wiring_fail(wiring, ECO_NOWHERE, NULL);
    }
    bool sound = eco_function_check_returns(function, wiring->setup.report);
    size_t count = 0;
    for (size_t i = 0; i < mention_count; i++) {
        inputs[count] = bind_mention(wiring, &mentions[i], &sound);
        if (inputs[count] >= 0) {
            layers[count] = wiring->node->inputs[inputs[count]].source->layer;
            layers[count++].name = mentions[i].name;
        }
    }
    *kept = binding;
    kept->layer_count = count;
    kept->layers = layers;
    kept->extent = wiring->setup.extent;
    const eco_routine *routine =
        sound ? eco_routine_bind(function, kept, arena, wiring->setup.report) : NULL;
    if (!routine) {
        return eco_wiring_fail(wiring, ECO_NOWHERE, NULL);
    }
    eco_place place = ECO_NOWHERE;
    const char *obstacle = wiring->plan->advises ? eco_routine_obstacle(routine, &place) : NULL;
    if (obstacle) {
        eco_report_add(wiring->setup.report, ECO_NOTE, place,
                       "this function is interpreted, which is many times slower, because %s",
                       obstacle);
    }
    *program =
        (eco_program){routine, path_of(wiring, function), count, inputs, binding.result_count};
    return program;
}

const eco_program *eco_setup_function(eco_setup *setup, const eco_value *function,
                                      eco_result result, uint64_t stream) {
    eco_binding binding = {.params = eco_get(setup->with, "params"),
                           .result = result,
                           .result_count = 1,
                           .stream = stream};
    return eco_wiring_function((eco_wiring *)setup, function->function, binding);
}
