/* Finds the bands of height at which no species of a table may stand. */
#include "rules.h"

typedef struct inquiry {
    eco_call *call;
    const eco_scatter *scatter;
    int table;
    const eco_table_use *use;
    bool present; /* the table applies somewhere in the batch */
    uint8_t *mask;
} inquiry;

/* Between the max_height of one species and the min_height of another. Either may be NULL. */
static bool tell_gap(const inquiry *of, const eco_value *low, const eco_value *high) {
    eco_call *call = of->call;
    const float *height = call->in[HEIGHT];
    const float *water = call->in[WATER];
    const eco_label *biomes = call->in[BIOME];
    float bottom = low ? (float)low->number : -INFINITY;
    float top = high ? (float)high->number : INFINITY;
    for (size_t i = 0; of->present && i < call->batch.count; i++) {
        of->mask[i] = of->scatter->table_of[biomes[i]] == of->table && height[i] > bottom &&
                      height[i] < top && !(water && water[i] > 0);
    }
    eco_finding finding = {
        "gap", of->use->name, "cannot", "height", (low ? low : high)->place, .mask = of->mask};
    if (!of->present || !eco_call_example(call, NULL, &finding)) {
        if (!low || !high) {
            return true;
        }
        finding.general = true;
        finding.mask = NULL;
    }
    if (low && high) {
        finding.facts[0] = (eco_fact){"above", low->number};
        finding.facts[1] = (eco_fact){"below", high->number};
        return eco_call_tell(call, finding, "no species fits between %g and %g m", low->number,
                             high->number);
    }
    eco_fact edge = {low ? "above" : "below", (low ? low : high)->number};
    finding.facts[0] = edge;
    return eco_call_tell(call, finding, "no species fits %s %g m", edge.name, edge.number);
}

/* Climbs from the bottom, each time by the species that starts lowest among those that reach
 * higher. */
static bool tell_table(const inquiry *of) {
    const eco_table *table = &of->scatter->tables[of->table];
    const eco_value *const *written = eco_get(of->use->written, "species")->items;
    const eco_value *low = NULL;
    float reached = -INFINITY;
    while (reached < INFINITY) {
        const eco_species_rule *next = NULL;
        for (size_t i = 0; i < table->rule_count; i++) {
            const eco_species_rule *rule = &table->rules[i];
            if (rule->pace < INFINITY && rule->max_height > reached &&
                (!next || rule->min_height < next->min_height)) {
                next = rule;
            }
        }
        if (!next) {
            return !low || tell_gap(of, low, NULL);
        }
        const eco_value *species = written[next - table->rules];
        const eco_value *high = eco_get(species, "min_height");
        if (high && next->min_height > reached && !tell_gap(of, low, high)) {
            return false;
        }
        reached = next->max_height;
        low = eco_get(species, "max_height");
    }
    return true;
}

bool eco_explain_gaps(eco_call *call, const eco_scatter *scatter) {
    const eco_label *biomes = call->in[BIOME];
    bool *present = ECO_CLEAR(call->scratch, bool, scatter->table_count);
    bool *told = ECO_CLEAR(call->scratch, bool, scatter->table_count);
    uint8_t *mask = ECO_TAKE(call->scratch, uint8_t, call->batch.count);
    bool sound = present && told && mask;
    for (size_t i = 0; sound && i < call->batch.count; i++) {
        if (scatter->table_of[biomes[i]] >= 0) {
            present[scatter->table_of[biomes[i]]] = true;
        }
    }
    for (size_t i = 0; sound && i < eco_call_layer(call, BIOME)->labels.count; i++) {
        int table = scatter->table_of[i];
        if (table >= 0 && !told[table]) {
            told[table] = true;
            sound = tell_table(
                &(inquiry){call, scatter, table, &scatter->uses[i], present[table], mask});
        }
    }
    return sound;
}
