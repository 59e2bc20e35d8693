/* What a step will cost, reckoned from the wiring alone. Stages that each read their input at
 * several places multiply each other's work, so a short pipeline could otherwise run for years. */
#include "engine/cost.h"

#include <sys/resource.h>
#include <unistd.h>

enum {
    MOST_WORK = 2000000,
    MOST_MARGINS = 256,
    MOST_REACH = 10000,
    MOST_POINTS_IN_REACH = 1000000,
    /* Fitted to the shipped worlds' peaks. Each result is kept, and leaves some scratch behind. */
    BYTES_A_GRID_SITE = 48,
    BYTES_A_MESH_SITE = 288,
    COPIES_OF_A_RESULT = 3,
};

static eco_input *input_of(eco_setup *setup, int input) {
    eco_node *node = ((eco_wiring *)setup)->node;
    return eco_setup_layer(setup, input) ? &node->inputs[input] : NULL;
}

void eco_setup_samples(eco_setup *setup, int input, double count) {
    eco_input *read = input_of(setup, input);
    if (read) {
        read->samples += count;
    }
}

bool eco_setup_reach(eco_setup *setup, int input, double metres, eco_place place) {
    eco_wiring *wiring = (eco_wiring *)setup;
    const eco_input *read = input_of(setup, input);
    if (!read) {
        return false;
    }
    const eco_node *source = read->source->node;
    double reach = source->cost.reach + metres;
    if (reach > MOST_REACH) {
        return eco_wiring_fail(wiring, place,
                               "stage \"%s\" depends on points %.0f m away, counting the stages "
                               "that it reads, and the limit is %d m: use shorter distances",
                               setup->name, reach, MOST_REACH);
    }
    if (source->density * 4 * metres * metres > MOST_POINTS_IN_REACH) {
        return eco_wiring_fail(wiring, place,
                               "more than %d points of \"%s\" may lie within %.0f m of a position: "
                               "use a shorter distance, or a lower density",
                               MOST_POINTS_IN_REACH, read->source->layer.name, metres);
    }
    wiring->node->cost.reach = fmax(wiring->node->cost.reach, reach);
    return true;
}

/* Marks in `shared` the steps that run at the same positions as the node's inputs, each once, and
 * returns their work. */
static double share_inputs(const eco_plan *plan, const eco_node *node, bool *shared) {
    for (size_t i = 0; i < node->input_count; i++) {
        const eco_version *source = node->inputs[i].source;
        const bool *theirs = source ? source->node->cost.shared : NULL;
        for (size_t step = 0; theirs && step <= source->node->index; step++) {
            shared[step] |= theirs[step];
        }
    }
    double work = 0;
    for (size_t step = 0; step < node->index; step++) {
        work += shared[step] ? plan->nodes[step]->cost.own_work : 0;
    }
    return work;
}

static void check_cost(eco_wiring *wiring, double work) {
    const eco_node *node = wiring->node;
    if (work > MOST_WORK) {
        eco_wiring_fail(wiring, node->use.place,
                        "one value of stage \"%s\" may take %.0f evaluations, and the limit is %d: "
                        "slopes, gullies and blends each read their input at several places, so "
                        "chain fewer of them, or put a \"resample\" stage between them",
                        node->use.name, work, MOST_WORK);
    } else if (node->cost.margins > MOST_MARGINS) {
        eco_wiring_fail(wiring, node->use.place,
                        "stage \"%s\" and those that it draws over need a margin of %zu pixels, "
                        "and the limit is %d: chain fewer of them",
                        node->use.name, node->cost.margins, MOST_MARGINS);
    } else {
        return;
    }
    wiring->plan->too_costly = true;
}

void eco_reckon_cost(eco_wiring *wiring) {
    eco_node *node = wiring->node;
    eco_cost *cost = &node->cost;
    bool *shared = ECO_CLEAR(wiring->plan->arena, bool, node->index + 1);
    if (!shared || wiring->plan->too_costly || node->stage->kind == ECO_STAGE_EXPORT) {
        return;
    }
    cost->own_work = 1;
    for (size_t i = 0; i < node->input_count; i++) {
        const eco_input *input = &node->inputs[i];
        const eco_cost *source = input->source ? &input->source->node->cost : &(eco_cost){0};
        cost->own_work += input->samples * source->work;
        if (node->stage->kind == ECO_STAGE_SITES && cost->sites == 0) {
            cost->sites = source->sites;
        }
        cost->margins = source->margins > cost->margins ? source->margins : cost->margins;
    }
    cost->margins += node->margin;
    cost->work = cost->own_work + share_inputs(wiring->plan, node, shared);
    check_cost(wiring, cost->work);

    /* Regions and points are kept, so reading them is one lookup. With a margin, a step has its
     * inputs evaluated at positions that no other step shares. */
    bool kept = eco_is_simulated(node) || node->stage->kind == ECO_STAGE_FEATURE;
    if (kept || node->margin > 0) {
        cost->own_work = cost->work = kept ? 1 : cost->work;
        memset(shared, 0, node->index);
    }
    shared[node->index] = true;
    cost->shared = shared;
}

static double memory_at_hand(void) {
    double memory = (double)sysconf(_SC_PHYS_PAGES) * (double)sysconf(_SC_PAGESIZE);
    struct rlimit cap;
    return getrlimit(RLIMIT_AS, &cap) == 0 ? fmin(memory, (double)cap.rlim_cur) : memory;
}

static double sites_of(const eco_node *node) {
    return (node->mesh ? node->mesh : node)->cost.sites;
}

/* The system grants more memory than it has, and ends the process that then uses it. */
bool eco_check_region_memory(const eco_plan *plan, const eco_node *node, double scale,
                             eco_report *report) {
    bool meshed = node->mesh || node->stage->kind == ECO_STAGE_SITES;
    double bytes = sites_of(node) * (meshed ? BYTES_A_MESH_SITE : BYTES_A_GRID_SITE);
    for (size_t i = 0; i <= node->index; i++) {
        const eco_node *step = plan->nodes[i];
        for (size_t slot = 0; eco_is_simulated(step) && slot < step->output_count; slot++) {
            bytes += COPIES_OF_A_RESULT * sites_of(step) *
                     (double)eco_value_size(step->outputs[slot]->layer.type);
        }
    }
    bytes *= scale;
    double memory = memory_at_hand();
    return bytes <= memory ||
           eco_error(report, node->use.place,
                     "stage \"%s\" needs about %.0f MiB for %.0f sites, and there are %.0f MiB of "
                     "memory: use fewer sites",
                     node->use.name, bytes / 0x1p20, scale * sites_of(node), memory / 0x1p20);
}
