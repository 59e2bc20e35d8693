/* Decides where a step that runs on whole regions has its sites. */
#include "engine/setup.h"

/* Where region stages run in a world that does not say. */
static const char SITES_LAYER[] = "sites";

static void find_mesh(eco_wiring *wiring, const eco_value *named) {
    eco_node *node = wiring->node;
    const char *name = named ? named->text : SITES_LAYER;
    const eco_version *sites = eco_plan_find(wiring->plan, name);
    if (sites && sites->layer.type == ECO_SITES && !sites->spoilt) {
        node->mesh = sites->node;
        wiring->plan->nodes[sites->node->index]->carries = true;
        eco_digest_add(&node->digest, sites->node->digest);
    } else if (wiring->plan->blind || (sites && sites->spoilt)) {
        eco_wiring_fail(wiring, ECO_NOWHERE, NULL);
    } else if (named) {
        eco_wiring_fail(wiring, named->place, "no stage above \"%s\" makes sites called \"%s\"",
                        node->use.name, name);
    } else {
        eco_wiring_fail(wiring, node->use.place,
                        "stage \"%s\" simulates a whole region, so world \"%s\" needs \"sites\", "
                        "such as sites: {grid: 512}, or a stage above it that makes some",
                        node->use.name, wiring->plan->blueprint->name);
    }
}

/* The first region stage settles which version of the ground outlines the regions. */
static void add_charts(eco_wiring *wiring) {
    eco_plan *plan = wiring->plan;
    const eco_value *named = eco_get(plan->blueprint->regions, "ground");
    const eco_version *ground = eco_plan_find(plan, named->text);
    if (!ground || ground->spoilt || ground->layer.type != ECO_FIELD || ground->layer.drawn) {
        eco_guess guess = {.typed = named->text};
        eco_plan_guess(plan, &guess);
        bool told = plan->blind || plan->groundless || (ground && ground->spoilt);
        eco_wiring_fail(wiring, named->place,
                        told ? NULL : "no stage above \"%s\" writes a field called \"%s\"%s",
                        wiring->node->use.name, named->text, ground ? "" : guess.hint);
        plan->groundless = true;
        return;
    }
    eco_node *charts = ECO_TAKE(plan->arena, eco_node, 1);
    eco_input *input = ECO_TAKE(plan->arena, eco_input, 1);
    if (charts && input) {
        /* It shares the ledger of the ground's step, which needs none for regions. */
        *input = (eco_input){"ground", ground};
        *charts = (eco_node){.use = ground->node->use,
                             .stream = eco_hash_name(plan->seed, "regions"),
                             .index = ground->node->index,
                             .rank = ground->node->rank + 1,
                             .digest = ground->node->digest,
                             .input_count = 1,
                             .inputs = input};
        double identity[] = {plan->extent.region_size, (double)ground->slot};
        eco_digest_bytes(&charts->digest, identity, sizeof identity);
        plan->charts = charts;
    }
}

static void join_regions(eco_wiring *wiring, const eco_value *grid) {
    eco_plan *plan = wiring->plan;
    eco_node *node = wiring->node;
    const eco_value *overlap = eco_get(node->use.sites, "overlap");
    node->regional = true;
    if (node->stage->kind == ECO_STAGE_SITES || !grid) {
        eco_wiring_fail(
            wiring, node->use.place,
            "the regions of an endless world are grids, so stage \"%s\" %s", node->use.name,
            node->stage->kind == ECO_STAGE_SITES ? "cannot make a mesh"
                                                 : "needs \"sites\", such as sites: {grid: 512}");
    } else if (overlap && overlap->number > plan->extent.region_size) {
        eco_wiring_fail(wiring, overlap->place, "an overlap is at most the regions' size, %g m",
                        plan->extent.region_size);
    } else if (!plan->charts) {
        add_charts(wiring);
    }
    if (plan->charts) {
        eco_digest_add(&node->digest, plan->charts->digest);
    }
}

void eco_wiring_sites(eco_wiring *wiring) {
    eco_node *node = wiring->node;
    const eco_value *grid = eco_get(node->use.sites, "grid");
    node->sites.area = wiring->setup.extent.area;
    if (wiring->setup.extent.region_size > 0) {
        join_regions(wiring, grid);
    }
    if (node->regional && wiring->failed) {
        return;
    }
    if (!wiring->setup.extent.bounded && !node->regional) {
        eco_wiring_fail(wiring, node->use.place,
                        "stage \"%s\" simulates a whole region, so world \"%s\" needs a \"size\" "
                        "and \"sites\", such as sites: {grid: 512}; or \"regions\", to be endless",
                        node->use.name, wiring->plan->blueprint->name);
    } else if (node->stage->kind == ECO_STAGE_SITES && wiring->setup.extent.wraps) {
        eco_wiring_fail(wiring, node->use.place, "stage \"%s\" makes a mesh, which cannot wrap",
                        node->use.name);
    } else if (grid && eco_get(node->use.sites, "layer")) {
        eco_wiring_fail(wiring, grid->key_place, "sites are a \"grid\" or a \"layer\", not both");
    } else if (node->stage->kind == ECO_STAGE_REGION && grid) {
        node->sites.columns = (size_t)grid->items[0]->number;
        node->sites.rows = (size_t)grid->items[grid->count - 1]->number;
        eco_digest_bytes(&node->digest, &node->sites, sizeof node->sites);
    } else if (node->stage->kind == ECO_STAGE_REGION) {
        find_mesh(wiring, eco_get(node->use.sites, "layer"));
    }
}
