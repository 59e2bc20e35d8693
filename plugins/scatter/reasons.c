/* Says what could stand at a position, if one of a table's points fell there, and why. */
#include "rules.h"

typedef struct inquiry {
    eco_call *call;
    const eco_scatter *scatter;
    eco_ground ground;
    const float *slopes;
    size_t position;
    eco_site site;
    const eco_table_use *use;
    bool barred; /* by something that holds for all species */
} inquiry;

static eco_finding of_table(const inquiry *at, const char *verdict, const char *rule,
                            const eco_value *written) {
    return (eco_finding){
        "scatter",   at->use->name, verdict, rule, written ? written->key_place : at->call->place,
        at->position};
}

static bool tell_no_table(const inquiry *at, const char *biome) {
    const eco_value *table = at->use->written;
    if (!table) {
        eco_finding finding = {"scatter", biome, "cannot", "table", at->call->place, at->position};
        return eco_call_tell(at->call, finding,
                             "the biome gives no table for this layer, and the stage no default");
    }
    bool enabled = eco_number(table, "enabled") != 0;
    bool empty = eco_get(table, "species")->count == 0;
    const char *key = !enabled ? "enabled" : empty ? "species" : "density";
    return eco_call_tell(at->call, of_table(at, "cannot", key, eco_get(table, key)),
                         "the table for %s %s", biome,
                         !enabled ? "is not enabled"
                         : empty  ? "has no species"
                                  : "has a density of 0");
}

static bool tell_table(const inquiry *at, const char *biome) {
    const eco_value *density = eco_get(at->use->written, "density");
    eco_finding finding = of_table(at, "applies", "table", density);
    finding.facts[0] = (eco_fact){"biome", .text = biome};
    finding.facts[1] = (eco_fact){"density", density->number};
    return eco_call_tell(at->call, finding, "%s for %s: %g positions a hectare",
                         at->use->by_default ? "the stage's default table" : "the table", biome,
                         density->number);
}

static bool tell_bounds(inquiry *at) {
    const eco_area *bounds = eco_planted_bounds(at->scatter);
    at->barred = bounds && !eco_area_holds(*bounds, at->site.spot.x / 1000, at->site.spot.z / 1000);
    return !at->barred || eco_call_tell(at->call, of_table(at, "cannot", "bounds", NULL),
                                        "nothing is placed outside the world's bounds");
}

static bool tell_slope(inquiry *at) {
    const eco_value *limit = eco_get(at->use->written, "max_slope");
    if (!limit) {
        return true;
    }
    float slope = at->slopes[at->position];
    bool steep = eco_is_too_steep(at->site.table, slope);
    at->barred |= steep;
    eco_finding finding = of_table(at, steep ? "cannot" : "passes", "max_slope", limit);
    finding.facts[0] = (eco_fact){"value", slope};
    finding.facts[1] = (eco_fact){"limit", limit->number};
    return eco_call_tell(at->call, finding, "the slope is %s, %s its max_slope of %.9g",
                         eco_call_figure(at->call, slope, at->site.table->max_slope),
                         steep ? "above" : "within", limit->number);
}

static bool tell_clearances(inquiry *at, eco_area area) {
    bool sound = true;
    for (size_t i = 0; sound && i < at->scatter->clearance_count; i++) {
        const eco_value *written = eco_get(at->call->with, "keep_clear")->items[i];
        eco_site site = at->site;
        sound = eco_keep_clear(at->call, at->scatter->clearances[i], area, &site, 1);
        if (sound && site.cause == ECO_CLEARANCE) {
            at->barred = true;
            eco_finding finding = of_table(at, "cannot", "keep_clear", written);
            finding.facts[0] = (eco_fact){"layer", .text = written->key};
            finding.facts[1] = (eco_fact){"limit", written->number};
            sound = eco_call_tell(at->call, finding, "a point of %s is within %g m", written->key,
                                  written->number);
        }
    }
    return sound;
}

/* Tells of each rule that a species fails, and sets `*entry` to the chance that it runs. */
static bool tell_failures(const inquiry *at, const eco_species_rule *rule, const eco_value *written,
                          double *entry) {
    const eco_ground *ground = &at->ground;
    size_t i = at->position;
    eco_passes passes = eco_test_rules(rule, ground, i);
    float above_water = ground->height[i] - ground->water_level[i];
    const struct {
        const char *key;
        const char *what;
        const char *relation;
        float value;
        int32_t passed;
    } tests[] = {{"max_water_depth", "the water's depth", "above its", ground->water[i],
                  passes.max_water_depth},
                 {"min_height", "the height", "below its", ground->height[i], passes.min_height},
                 {"max_height", "the height", "above its", ground->height[i], passes.max_height},
                 {"avoids_water_below", "the height over the water's level", "below its",
                  above_water, passes.avoids_water_below},
                 {"max_water_distance", "the distance to water", "above its",
                  ground->water_distance[i], passes.max_water_distance},
                 {"water_proximity_height", "its water_affinity is 1, and the height over water",
                  "not below its", above_water, passes.near_water || rule->water_affinity < 1}};
    *entry = passes.near_water ? 1 : 1 - (double)rule->water_affinity;
    eco_finding finding = {
        "species", rule->name, "cannot", "weight", eco_get(written, "weight")->place, i};
    bool sound = true;
    if (rule->pace == INFINITY) {
        *entry = 0;
        sound = eco_call_tell(at->call, finding, "its weight is 0");
    }
    for (size_t k = 0; sound && k < ECO_COUNT(tests); k++) {
        if (!tests[k].passed) {
            const eco_value *limit = eco_get(written, tests[k].key);
            *entry = 0;
            finding.rule = tests[k].key;
            finding.place = limit->place;
            finding.facts[0] = (eco_fact){"value", tests[k].value};
            finding.facts[1] = (eco_fact){"limit", limit->number};
            sound = eco_call_tell(at->call, finding, "%s is %s m, %s %s of %.9g", tests[k].what,
                                  eco_call_figure(at->call, tests[k].value, (float)limit->number),
                                  tests[k].relation, tests[k].key, limit->number);
        }
    }
    return sound;
}

/* The chance that each species wins the race, given the chance that it runs: the integral, over the
 * logarithm of time, of its finishing just then while no other has yet. The integrand is smooth and
 * dies away at both ends, so equal steps are exact to about 1e-9. */
static void find_chances(const eco_table *table, const double *entries, double *hazards,
                         double *chances) {
    static const double STEP = 0.25;
    double quickest = INFINITY;
    double slowest = 0;
    for (size_t i = 0; i < table->rule_count; i++) {
        quickest = entries[i] > 0 ? fmin(quickest, table->rules[i].pace) : quickest;
        slowest = entries[i] > 0 ? fmax(slowest, table->rules[i].pace) : slowest;
    }
    double time = 1e-12 * quickest;
    while (time < 30 * slowest) {
        double unfinished = 1;
        for (size_t i = 0; i < table->rule_count; i++) {
            double laps = time / table->rules[i].pace;
            double running = entries[i] * eco_exp(-fmin(laps, 100));
            double out = (1 - entries[i]) + running;
            hazards[i] = laps * running / out;
            unfinished *= out;
        }
        for (size_t i = 0; i < table->rule_count; i++) {
            chances[i] += STEP * hazards[i] * unfinished;
        }
        time *= eco_exp(STEP);
    }
}

static bool tell_chance(const inquiry *at, const eco_species_rule *rule, const eco_value *written,
                        double entry, double chance) {
    const eco_value *weight = eco_get(written, "weight");
    eco_finding finding = {"species",       rule->name,    at->barred ? "barred" : "can",
                           "weight",        weight->place, at->position,
                           .eligible = true};
    finding.facts[0] = (eco_fact){"chance", at->barred ? 0 : round(chance * 1e6) / 1e6};
    finding.facts[1] = (eco_fact){"weight", weight->number};
    if (at->barred) {
        return eco_call_tell(at->call, finding, "its own rules hold, but nothing may stand here");
    }
    return eco_call_tell(at->call, finding, "a chance of %.3g%%, by its weight of %g%s",
                         100 * chance, weight->number,
                         entry < 1 ? " and its water_affinity, away from water" : "");
}

static bool tell_species(const inquiry *at) {
    const eco_table *table = at->site.table;
    const eco_value *const *written = eco_get(at->use->written, "species")->items;
    size_t count = table->rule_count;
    double *entries = ECO_CLEAR(at->call->scratch, double, 3 * count);
    if (!entries) {
        return false;
    }
    double *chances = entries + count;
    bool sound = true;
    for (size_t i = 0; sound && i < count; i++) {
        sound = tell_failures(at, &table->rules[i], written[i], &entries[i]);
    }
    find_chances(table, entries, chances + count, chances);
    for (size_t i = 0; sound && i < count; i++) {
        sound = entries[i] == 0 ||
                tell_chance(at, &table->rules[i], written[i], entries[i], chances[i]);
    }
    return sound;
}

static bool tell_position(inquiry *at) {
    eco_call *call = at->call;
    eco_label biome = ((const eco_label *)call->in[BIOME])[at->position];
    const char *name = eco_call_layer(call, BIOME)->labels.names[biome];
    int table = at->scatter->table_of[biome];
    at->use = &at->scatter->uses[biome];
    if (table < 0) {
        return tell_no_table(at, name);
    }
    double x = call->batch.x[at->position];
    double z = call->batch.z[at->position];
    eco_area area = eco_area_grown((eco_area){x, z, 0, 0}, 0.01);
    at->site = (eco_site){{x * 1000, z * 1000}, &at->scatter->tables[table], biome, ECO_PLACED};
    return tell_table(at, name) && tell_bounds(at) && tell_slope(at) && tell_clearances(at, area) &&
           tell_species(at);
}

static bool tell_positions(eco_call *call, const eco_scatter *scatter) {
    float *slopes = ECO_TAKE(call->scratch, float, call->batch.count);
    inquiry at = {call, scatter, .slopes = slopes};
    bool sound = slopes && eco_read_slopes(call, &call->batch, slopes) &&
                 eco_read_ground(call, scatter, &call->batch, &at.ground);
    for (; sound && at.position < call->batch.count; at.position++) {
        eco_mark mark = eco_arena_mark(call->scratch);
        sound = tell_position(&at);
        eco_arena_rewind(call->scratch, mark);
    }
    return sound;
}

static bool tell_densities(eco_call *call, const eco_scatter *scatter) {
    const eco_labels *biomes = &eco_call_layer(call, BIOME)->labels;
    bool sound = true;
    for (size_t i = 0; sound && i < biomes->count; i++) {
        const eco_table_use *use = &scatter->uses[i];
        if (scatter->table_of[i] >= 0) {
            const eco_value *density = eco_get(use->written, "density");
            eco_finding finding = {
                "density",
                biomes->names[i],
                "applies",
                "table",
                density->key_place,
                .general = true,
                .facts = {{"table", .text = use->name}, {"density", density->number}}};
            sound = eco_call_tell(call, finding, "its table %s asks for %g positions a hectare",
                                  use->name, density->number);
        }
    }
    return sound;
}

bool eco_explain_scatter(eco_call *call, const void *context) {
    bool by_position = eco_call_asks(call, "scatter") || eco_call_asks(call, "species");
    return (!by_position || tell_positions(call, context)) &&
           (!eco_call_asks(call, "gap") || eco_explain_gaps(call, context)) &&
           (!eco_call_asks(call, "density") || tell_densities(call, context));
}
