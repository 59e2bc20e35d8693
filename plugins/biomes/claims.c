/* Biomes with `where` or `suits` claim ground: by priority, then score, then name. */
#include "claims.h"

#include "common/season.h"
#include <math.h>
#include <stdlib.h>
#include <string.h>

static bool read_names(eco_setup *setup, const eco_value *names, condition *test) {
    const eco_layer *layer = eco_setup_layer(setup, test->input);
    test->label_count = names->count;
    test->labels = ECO_TAKE(setup->arena, eco_label, names->count);
    bool sound = test->labels != NULL;
    for (size_t i = 0; test->labels && i < names->count; i++) {
        const eco_value *name = names->items[i];
        int label = eco_label_find(&layer->labels, name->text);
        if (label < 0) {
            sound = eco_report_no_label(setup->report, ECO_ERROR, name->place, &layer->labels,
                                        name->text);
        }
        test->labels[i] = (eco_label)label;
    }
    return sound;
}

static bool read_condition(eco_setup *setup, const eco_value *written, condition *test) {
    bool on_labels = written->type == ECO_LIST;
    const eco_layer *layer = eco_setup_find(setup, written->key);
    if (layer && layer->type == (on_labels ? ECO_FIELD : ECO_LABELS)) {
        *test = (condition){0};
        return eco_error(setup->report, written->place,
                         on_labels ? "\"%s\" is a number, so its condition is {min: ..., max: ...}"
                                   : "\"%s\" is a name, so its condition is a list of names",
                         written->key);
    }
    *test = (condition){.input = eco_setup_typed_input(setup, written->key,
                                                       on_labels ? ECO_LABELS : ECO_FIELD,
                                                       ECO_ON_DEMAND, written->key_place),
                        .min = on_labels ? 0 : (float)eco_number_or(written, "min", -INFINITY),
                        .max = on_labels ? 0 : (float)eco_number_or(written, "max", INFINITY),
                        .written = written};
    return test->input >= 0 && (!on_labels || read_names(setup, written, test));
}

static bool read_claim(eco_setup *setup, const eco_value *where, const eco_value *suits,
                       claim *biome) {
    const eco_value *priority = eco_setup_key(setup, "biomes", biome->name, "priority");
    biome->priority = priority->number;
    biome->priority_place = priority->place;
    biome->place = (where ? where : suits)->key_place;
    biome->conditions = ECO_TAKE(setup->arena, condition, eco_count(where) + 1);
    if (!biome->conditions) {
        return false;
    }
    bool sound = true;
    if (eco_setup_layer(setup, WATER) && !eco_get(where, "water") &&
        !eco_get(where, "water_kind")) {
        biome->conditions[biome->condition_count++] = (condition){WATER, -INFINITY, 0};
    }
    for (size_t i = 0; i < eco_count(where); i++) {
        sound &=
            read_condition(setup, where->items[i], &biome->conditions[biome->condition_count++]);
    }
    if (suits) {
        biome->suits_place = suits->place;
        biome->suits = eco_setup_function(setup, suits, ECO_RESULT_SCORE,
                                          eco_biome_stream(setup, biome->name));
        sound &= biome->suits != NULL;
    }
    return sound;
}

static int compare_claims(const void *left, const void *right) {
    const claim *a = left;
    const claim *b = right;
    if (a->priority != b->priority) {
        return a->priority > b->priority ? -1 : 1;
    }
    return strcmp(a->name, b->name);
}

/* For a biome that joins the world and makes no claim. */
static void warn_if_idle(eco_setup *setup, const char *name) {
    const eco_layer *earlier = eco_setup_layer(setup, EARLIER);
    const char *fallback = eco_text(setup->with, "default");
    const eco_value *worlds = eco_setup_key(setup, "biomes", name, "worlds");
    bool chosen = earlier ? eco_label_find(&earlier->labels, name) >= 0
                          : fallback && strcmp(eco_plain_name(fallback), name) == 0;
    if (worlds && !chosen && !eco_setup_key(setup, "biomes", name, "point") &&
        !eco_setup_key(setup, "biomes", name, "gradients")) {
        eco_report_add(
            setup->report, ECO_WARNING, worlds->key_place,
            "biome \"%s\" can never appear: give it \"where\" or \"suits\", or a cell in "
            "the world's table",
            name);
    }
}

static bool read_claims(eco_setup *setup, state *self) {
    const eco_labels *members = eco_setup_members(setup, "biomes");
    self->claims = members ? ECO_CLEAR(setup->arena, claim, members->count) : NULL;
    if (!self->claims) {
        return false;
    }
    self->members = members;
    bool sound = true;
    for (size_t i = 0; i < members->count; i++) {
        const eco_value *where = eco_setup_key(setup, "biomes", members->names[i], "where");
        const eco_value *suits = eco_setup_key(setup, "biomes", members->names[i], "suits");
        if (where || suits) {
            claim *biome = &self->claims[self->claim_count++];
            biome->name = members->names[i];
            sound &= read_claim(setup, where, suits, biome);
            for (size_t k = 0; k < biome->condition_count; k++) {
                size_t needed = (size_t)biome->conditions[k].input + 1;
                self->input_count = needed > self->input_count ? needed : self->input_count;
            }
        } else {
            warn_if_idle(setup, members->names[i]);
        }
    }
    qsort(self->claims, self->claim_count, sizeof *self->claims, compare_claims);
    return sound;
}

static bool name_labels(eco_setup *setup, state *self, eco_labels earlier) {
    const char **names = eco_arena_copy(setup->arena, earlier.names, earlier.count,
                                        earlier.count + self->claim_count, sizeof *names);
    self->relabelled = ECO_TAKE(setup->arena, eco_label, earlier.count);
    if (!names || !self->relabelled) {
        return false;
    }
    for (size_t i = 0; i < self->claim_count; i++) {
        names[earlier.count + i] = self->claims[i].name;
    }
    const eco_labels *labels =
        eco_setup_labels(setup, 0, NULL, names, earlier.count + self->claim_count);
    for (size_t i = 0; labels && i < earlier.count; i++) {
        self->relabelled[i] = (eco_label)eco_label_find(labels, earlier.names[i]);
    }
    for (size_t i = 0; labels && i < self->claim_count; i++) {
        self->claims[i].label = (eco_label)eco_label_find(labels, self->claims[i].name);
    }
    self->labels = labels;
    return labels != NULL;
}

static bool prepare(eco_setup *setup, void *context) {
    state *self = context;
    bool sound = read_claims(setup, self);
    const eco_layer *earlier = eco_setup_layer(setup, EARLIER);
    if (earlier) {
        return sound && name_labels(setup, self, earlier->labels);
    }
    const eco_value *fallback = eco_get(setup->with, "default");
    if (!fallback) {
        return eco_error(
            setup->report, setup->place,
            "stage \"%s\" needs a \"default\" biome, since nothing above it writes the "
            "layer \"biome\"",
            setup->name);
    }
    const char *name = eco_plain_name(fallback->text);
    return eco_setup_exists(setup, "biomes", fallback) && sound &&
           name_labels(setup, self, (eco_labels){1, &name});
}

/* An input's values in this batch. */
typedef struct reading {
    const void *values;
    eco_span span;
} reading;

static bool may_hold(const condition *test, eco_span span) {
    bool possible = test->label_count == 0 && test->min <= span.max && test->max >= span.min;
    for (size_t i = 0; i < test->label_count; i++) {
        possible |= (float)test->labels[i] >= span.min && (float)test->labels[i] <= span.max;
    }
    return possible;
}

ECO_KERNEL(keep_in_range,
           (uint8_t *restrict mask, const float *values, float min, float max, size_t count),
           (mask, values, min, max, count)) {
    for (size_t i = 0; i < count; i++) {
        mask[i] &= (uint8_t)((values[i] >= min) & (values[i] <= max));
    }
}

/* Sets the second bit where the label is found; the first still says where the claim stands. */
ECO_KERNEL(keep_labelled,
           (uint8_t *restrict mask, const eco_label *values, const condition *test, size_t count),
           (mask, values, test, count)) {
    for (size_t k = 0; k < test->label_count; k++) {
        eco_label label = test->labels[k];
        for (size_t i = 0; i < count; i++) {
            mask[i] |= values[i] == label ? 2 : 0;
        }
    }
    for (size_t i = 0; i < count; i++) {
        mask[i] = mask[i] == 3;
    }
}

void eco_apply_condition(const condition *test, const void *values, size_t count, uint8_t *mask) {
    if (test->label_count > 0) {
        keep_labelled(mask, values, test, count);
    } else {
        keep_in_range(mask, values, test->min, test->max, count);
    }
}

typedef struct contest {
    size_t count;
    eco_label *winners;
    double *best;    /* the winner's score, or 0 */
    uint8_t *open;   /* no claim of a higher priority has won */
    uint8_t *won;    /* some claim has */
    uint8_t *mask;   /* where the present claim stands */
    reading *inputs; /* read when first needed */
    bool changed;    /* `won` may have, since `open` last did */
} contest;

ECO_KERNEL(award, (const contest *all, const double *scores, eco_label label),
           (all, scores, label)) {
    const uint8_t *restrict mask = all->mask;
    uint8_t *restrict won = all->won;
    double *restrict best = all->best;
    eco_label *restrict winners = all->winners;
    size_t count = all->count;
    for (size_t i = 0; i < count; i++) {
        double score = scores[i];
        bool wins = (mask[i] != 0) & (score > best[i]);
        best[i] = wins ? score : best[i];
        winners[i] = wins ? label : winners[i];
        won[i] |= wins;
    }
}

ECO_KERNEL(close_won, (uint8_t *restrict open, const uint8_t *won, size_t count),
           (open, won, count)) {
    for (size_t i = 0; i < count; i++) {
        open[i] &= (uint8_t)~won[i];
    }
}

static const reading *read_input(eco_call *call, contest *all, const condition *test) {
    reading *input = &all->inputs[test->input];
    if (!input->values) {
        input->values = eco_call_input(call, test->input);
        if (input->values && test->label_count > 0) {
            input->span = eco_span_of_labels(input->values, all->count);
        } else if (input->values) {
            input->span = eco_span_of_field(input->values, all->count);
        }
    }
    return input->values ? input : NULL;
}

static bool press_claim(eco_call *call, contest *all, const claim *biome, const double *ones) {
    for (size_t i = 0; i < biome->condition_count; i++) {
        const reading *input = read_input(call, all, &biome->conditions[i]);
        if (!input || !may_hold(&biome->conditions[i], input->span)) {
            return input != NULL;
        }
    }
    memcpy(all->mask, all->open, all->count);
    for (size_t i = 0; i < biome->condition_count; i++) {
        const condition *test = &biome->conditions[i];
        eco_apply_condition(test, all->inputs[test->input].values, all->count, all->mask);
    }
    if (!memchr(all->mask, 1, all->count)) {
        return true;
    }
    eco_mark mark = eco_arena_mark(call->scratch);
    const double *scores = biome->suits ? eco_call_function(call, biome->suits, all->mask) : ones;
    if (scores) {
        award(all, scores, biome->label);
        all->changed = true;
    }
    eco_arena_rewind(call->scratch, mark);
    return scores != NULL;
}

/* Whatever no one has claimed keeps its earlier biome, which is evaluated only if there is any. */
static bool fill_rest(eco_call *call, const state *self, const contest *all) {
    bool inherits = eco_call_layer(call, EARLIER) != NULL;
    const eco_label *earlier = inherits ? eco_call_input(call, EARLIER) : NULL;
    if (inherits && !earlier) {
        return false;
    }
    for (size_t i = 0; i < all->count; i++) {
        eco_label label = self->relabelled[earlier ? earlier[i] : 0];
        all->winners[i] = all->open[i] ? label : all->winners[i];
    }
    return true;
}

const double *eco_hold_contest(eco_call *call, const state *self, eco_label *winners) {
    size_t count = call->batch.count;
    contest all = {count,
                   memset(winners, 0, count * sizeof(eco_label)),
                   ECO_CLEAR(call->scratch, double, count),
                   ECO_TAKE(call->scratch, uint8_t, count),
                   ECO_CLEAR(call->scratch, uint8_t, count),
                   ECO_TAKE(call->scratch, uint8_t, count),
                   ECO_CLEAR(call->scratch, reading, self->input_count)};
    double *ones = ECO_TAKE(call->scratch, double, count);
    if (eco_arena_failed(call->scratch)) {
        return NULL;
    }
    memset(all.open, 1, count);
    for (size_t i = 0; i < count; i++) {
        ones[i] = 1;
    }
    for (size_t i = 0; i < self->claim_count; i++) {
        const claim *biome = &self->claims[i];
        if (!press_claim(call, &all, biome, ones)) {
            return NULL;
        }
        if (all.changed && (i + 1 == self->claim_count || biome[1].priority != biome->priority)) {
            close_won(all.open, all.won, count);
            all.changed = false;
            if (!memchr(all.open, 1, count)) {
                return all.best;
            }
        }
    }
    return fill_rest(call, self, &all) ? all.best : NULL;
}

static bool run(eco_call *call, const void *context) {
    return eco_hold_contest(call, context, call->out[0]) != NULL;
}

const eco_stage eco_claims_step = {
    .name = "biomes",
    .help = "Lets biomes claim ground, then adds their relief and colours, cross-faded",
    .kind = ECO_STAGE_FIELD,
    .inputs = ECO_PORTS(
        {"biome", ECO_LABELS, "What unclaimed ground stays", ECO_OPTIONAL | ECO_ON_DEMAND},
        {"water", ECO_FIELD, "Only dry ground is claimed, unless `where` names the water",
         ECO_OPTIONAL | ECO_ON_DEMAND}),
    .outputs = ECO_PORTS({"biome", ECO_LABELS, "The biome"}),
    .params = ECO_PARAMS(
        {"default", ECO_REFERENCE, "The biome of unclaimed ground, if no earlier stage chose one",
         .kind = "biomes"},
        {"blend", ECO_NUMBER,
         "Reliefs and colours are cross-faded, to at most this far beyond a border", "48",
         "[0, 1e6]", "m"},
        {"edge", ECO_NUMBER, "How much of a change in colour stays sharp, at the border itself",
         "0", "[0, 1]"},
        {"shore", ECO_NUMBER,
         "Where there is `water_distance`, relief fades out within this of water", "40", "(0, 1e6]",
         "m"},
        ECO_SEASON_PARAM),
    .state_size = sizeof(state),
    .prepare = prepare,
    .run = run,
    .explain = eco_explain_claims,
    .next = &eco_relief_step,
};
