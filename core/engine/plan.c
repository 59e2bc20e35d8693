/* A plan's table of layers, and its life as a whole. */
#include "engine/plan.h"

#include <string.h>

/* Where the layer named by the first `length` bytes of `name` is, or would be. */
static size_t locate(const eco_plan *plan, const char *name, size_t length, bool *found) {
    size_t low = 0;
    size_t high = plan->layer_count;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (strncmp(plan->layers[middle]->layer.name, name, length) < 0) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    const char *there = low < plan->layer_count ? plan->layers[low]->layer.name : NULL;
    *found = there && strncmp(there, name, length) == 0 && there[length] == '\0';
    return low;
}

static const eco_node *last_step_of(const eco_plan *plan, const char *stage) {
    for (size_t i = plan->node_count; i-- > 0;) {
        if (strcmp(plan->nodes[i]->use.name, stage) == 0) {
            return plan->nodes[i];
        }
    }
    return NULL;
}

const eco_version *eco_plan_find(const eco_plan *plan, const char *name) {
    size_t length = strcspn(name, "@");
    bool found = false;
    size_t position = locate(plan, name, length, &found);
    const eco_version *version = found ? plan->layers[position] : NULL;
    if (name[length] == '@') {
        const eco_node *stage = last_step_of(plan, name + length + 1);
        while (version && (!stage || version->node->index > stage->index)) {
            version = version->previous;
        }
    }
    return version;
}

void eco_plan_guess(const eco_plan *plan, eco_guess *guess) {
    for (size_t i = 0; i < plan->layer_count; i++) {
        eco_guess_offer(guess, plan->layers[i]->layer.name);
    }
}

const eco_version *eco_plan_require(const eco_plan *plan, const char *name, eco_report *report) {
    const eco_version *version = eco_plan_find(plan, name);
    if (version) {
        return version;
    }
    const char *world = plan->blueprint->name;
    const char *stage = strchr(name, '@');
    if (stage && !last_step_of(plan, stage + 1)) {
        eco_guess guess = {.typed = stage + 1};
        for (size_t i = 0; i < plan->node_count; i++) {
            eco_guess_offer(&guess, plan->nodes[i]->use.name);
        }
        eco_error(report, ECO_NOWHERE, "world \"%s\" has no stage \"%s\"%s", world, stage + 1,
                  guess.hint);
        return NULL;
    }
    eco_guess guess = {.typed = name};
    eco_plan_guess(plan, &guess);
    eco_error(report, ECO_NOWHERE, "nothing in world \"%s\" writes the layer \"%s\"%s", world, name,
              guess.hint);
    return NULL;
}

bool eco_plan_publish(eco_plan *plan, eco_version *version) {
    bool found = false;
    size_t position = locate(plan, version->layer.name, strlen(version->layer.name), &found);
    if (found) {
        version->previous = plan->layers[position];
    } else {
        const eco_version **layers =
            eco_arena_grow(plan->arena, plan->layers, plan->layer_count, sizeof *layers);
        if (!layers) {
            return false;
        }
        memmove(layers + position + 1, layers + position,
                (plan->layer_count++ - position) * sizeof *layers);
        plan->layers = layers;
    }
    plan->layers[position] = version;
    return true;
}

eco_digest eco_plan_fingerprint(const eco_plan *plan) {
    eco_digest digest = {0};
    eco_digest_bytes(&digest, plan->blueprint->height_range, sizeof plan->blueprint->height_range);
    for (size_t i = 0; i < plan->node_count; i++) {
        const eco_node *node = plan->nodes[i];
        eco_digest_add(&digest, node->digest);
        for (size_t slot = 0; slot < node->output_count; slot++) {
            eco_digest_text(&digest, node->outputs[slot]->layer.name);
            eco_digest_integer(&digest, node->outputs[slot]->reading);
        }
    }
    return digest;
}

void eco_plan_release(eco_plan *plan) {
    for (size_t i = plan->node_count; i-- > plan->borrowed;) {
        const eco_node *node = plan->nodes[i];
        if (node->state && node->stage->release) {
            node->stage->release(node->state);
        }
    }
    eco_arena_destroy(plan->arena);
    *plan = (eco_plan){0};
}
