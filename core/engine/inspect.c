/* Tells a program what a world is made of. */
#include "engine/request.h"

#include <string.h>

const eco_value *eco_world_definition(const eco_world *world, const char *kind, const char *name) {
    bool wrong = false;
    return eco_registry_find(world->registry, world->plan.blueprint, kind, name, &wrong);
}

const eco_registry *eco_world_registry(const eco_world *world) {
    return world->registry;
}

/* A later step's version replaces an earlier one's. */
static bool add_layer(eco_world_stage *line, const eco_layer *layer, eco_arena *arena) {
    const eco_layer **layers =
        eco_arena_grow(arena, (void *)line->layers, line->layer_count, sizeof *layers);
    if (!layers) {
        return false;
    }
    size_t index = 0;
    while (index < line->layer_count && strcmp(layers[index]->name, layer->name) != 0) {
        index++;
    }
    layers[index] = layer;
    line->layers = layers;
    line->layer_count += index == line->layer_count;
    return true;
}

const eco_world_stage *eco_world_stages(const eco_world *world, eco_arena *arena) {
    const eco_plan *plan = &world->plan;
    eco_world_stage *lines = ECO_CLEAR(arena, eco_world_stage, plan->node_count + 1);
    size_t count = 0;
    for (size_t i = 0; lines && i < plan->node_count; i++) {
        const eco_node *node = plan->nodes[i];
        const eco_use *use = &node->use;
        if (!node->earlier_step) {
            lines[count] = (eco_world_stage){use->name, use->provider->entry.stage, use->with,
                                             use->place, count >= plan->blueprint->use_count};
            count++;
        }
        for (size_t slot = 0; slot < node->output_count; slot++) {
            const eco_version *version = node->outputs[slot];
            if (!version->is_private && !add_layer(&lines[count - 1], &version->layer, arena)) {
                return NULL;
            }
        }
    }
    return lines;
}
