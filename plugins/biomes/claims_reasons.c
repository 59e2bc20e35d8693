/* Says why each claim won or lost. Unlike the contest, it tries every condition of every claim. */
#include "claims.h"

#include <string.h>

typedef struct inquiry {
    eco_call *call;
    const state *self;
    const eco_label *winners;
    const double *best;
    const claim **by_label;
    uint8_t *stands; /* where the claim in hand has passed everything so far */
    uint8_t *mask;   /* where the finding in hand holds */
    double *shortfalls;
} inquiry;

static eco_finding loss(const inquiry *all, const claim *biome, const char *rule, eco_place place) {
    return (eco_finding){"biome", biome->name, "lost", rule, place, .mask = all->mask};
}

static bool tell_labels(const inquiry *all, const claim *biome, const condition *test,
                        const eco_label *values) {
    eco_call *call = all->call;
    eco_finding finding = loss(all, biome, "where", test->written->key_place);
    if (!eco_call_example(call, NULL, &finding)) {
        return true;
    }
    const char *wanted = test->written->items[0]->text;
    for (size_t i = 1; wanted && i < test->written->count; i++) {
        wanted = eco_arena_format(call->scratch, "%s or %s", wanted, test->written->items[i]->text);
    }
    const char *layer = eco_call_input_name(call, test->input);
    const char *value = eco_call_layer(call, test->input)->labels.names[values[finding.position]];
    finding.facts[0] = (eco_fact){"layer", .text = layer};
    finding.facts[1] = (eco_fact){"value", .text = value};
    return wanted && eco_call_tell(call, finding, "%s is %s, not %s", layer, value, wanted);
}

ECO_KERNEL(measure_misses,
           (const float *values, float min, float max, size_t count, double *restrict shortfalls),
           (values, min, max, count, shortfalls)) {
    for (size_t i = 0; i < count; i++) {
        shortfalls[i] = eco_max(min - values[i], values[i] - max);
    }
}

static bool tell_range(const inquiry *all, const claim *biome, const condition *test,
                       const float *values) {
    eco_call *call = all->call;
    measure_misses(values, test->min, test->max, call->batch.count, all->shortfalls);
    eco_finding finding = test->written ? loss(all, biome, "where", test->written->key_place)
                                        : loss(all, biome, "dry_land", biome->place);
    if (!eco_call_example(call, all->shortfalls, &finding)) {
        return true;
    }
    float value = values[finding.position];
    bool low = value < test->min;
    const char *key = low ? "min" : "max";
    float limit = low ? test->min : test->max;
    const char *layer = eco_call_input_name(call, test->input);
    const char *figure = eco_call_figure(call, value, limit);
    finding.facts[0] = (eco_fact){"layer", .text = layer};
    finding.facts[1] = (eco_fact){"value", value};
    if (!test->written) {
        return eco_call_tell(
            call, finding,
            "%s is %s, and it claims only dry land unless `where` names water or water_kind", layer,
            figure);
    }
    const eco_value *written = eco_get(test->written, key);
    finding.place = written->place;
    finding.facts[2] = (eco_fact){key, written->number};
    return eco_call_tell(call, finding, "%s is %s, %s its %s of %.9g", layer, figure,
                         low ? "below" : "above", key, written->number);
}

/* Turns the mask of where a condition holds into that of where it fails. */
ECO_KERNEL(note_failures, (uint8_t *restrict stands, uint8_t *restrict mask, size_t count),
           (stands, mask, count)) {
    for (size_t i = 0; i < count; i++) {
        stands[i] &= mask[i];
        mask[i] ^= 1;
    }
}

static bool tell_condition(const inquiry *all, const claim *biome, const condition *test) {
    size_t count = all->call->batch.count;
    const void *values = eco_call_input(all->call, test->input);
    if (!values) {
        return false;
    }
    eco_apply_condition(test, values, count, memset(all->mask, 1, count));
    note_failures(all->stands, all->mask, count);
    return test->label_count > 0 ? tell_labels(all, biome, test, values)
                                 : tell_range(all, biome, test, values);
}

static bool is_outranked(const inquiry *all, const claim *biome, size_t i) {
    return all->best[i] > 0 && all->by_label[all->winners[i]]->priority > biome->priority;
}

/* The contest never calls `suits` where a higher priority has won, so a failure there is no
 * mistake. It then counts as a score of 1 there. */
static const double *find_scores(const inquiry *all, const claim *biome) {
    eco_call *call = all->call;
    const double *scores = NULL;
    if (biome->suits) {
        eco_report *kept = call->report;
        call->report = eco_report_create();
        scores = call->report ? eco_call_function(call, biome->suits, all->stands) : NULL;
        eco_report_destroy(call->report);
        call->report = kept;
    }
    if (scores) {
        return scores;
    }
    for (size_t i = 0; i < call->batch.count; i++) {
        all->mask[i] = biome->suits && all->stands[i] && !is_outranked(all, biome, i);
    }
    const double *asked = biome->suits ? eco_call_function(call, biome->suits, all->mask) : NULL;
    double *mixed = ECO_TAKE(call->scratch, double, call->batch.count);
    for (size_t i = 0; mixed && i < call->batch.count; i++) {
        mixed[i] = asked && all->mask[i] ? asked[i] : 1;
    }
    return asked || !biome->suits ? mixed : NULL;
}

typedef enum outcome { DECLINED, WON, BY_PRIORITY, BY_SCORE, BY_NAME } outcome;

static outcome outcome_at(const inquiry *all, const claim *biome, double score, size_t i) {
    if (!(score > 0)) {
        return DECLINED;
    }
    if (all->winners[i] == biome->label) {
        return WON;
    }
    return is_outranked(all, biome, i) ? BY_PRIORITY : score < all->best[i] ? BY_SCORE : BY_NAME;
}

static bool tell_outcome(const inquiry *all, const claim *biome, const double *scores,
                         outcome which) {
    static const char *const rules[] = {"suits", "claim", "priority", "score", "name"};
    eco_call *call = all->call;
    for (size_t i = 0; i < call->batch.count; i++) {
        all->mask[i] = all->stands[i] && outcome_at(all, biome, scores[i], i) == which;
    }
    eco_finding finding = loss(all, biome, rules[which], biome->place);
    if (!eco_call_example(call, NULL, &finding)) {
        return true;
    }
    double score = scores[finding.position];
    double best = all->best[finding.position];
    finding.eligible = which != DECLINED;
    finding.facts[0] = (eco_fact){"score", score};
    finding.facts[1] = (eco_fact){"priority", biome->priority};
    if (biome->suits && (which == DECLINED || which == BY_SCORE)) {
        finding.place = biome->suits_place;
    }
    if (which == DECLINED) {
        return eco_call_tell(call, finding, "its `suits` declined, with a score of %.5g", score);
    }
    if (which == WON) {
        finding.verdict = "won";
        return eco_call_tell(call, finding, "its conditions hold, with priority %g and score %.5g",
                             biome->priority, score);
    }
    const claim *winner = all->by_label[all->winners[finding.position]];
    finding.facts[2] = (eco_fact){"winner", .text = winner->name};
    finding.facts[3] = (eco_fact){"winner_score", best};
    finding.facts[4] = (eco_fact){"winner_priority", winner->priority};
    if (which == BY_PRIORITY) {
        finding.place = biome->priority_place;
        return eco_call_tell(call, finding, "outranked by %s, whose priority is %g against %g",
                             winner->name, winner->priority, biome->priority);
    }
    if (which == BY_SCORE) {
        return eco_call_tell(
            call, finding, "outranked by %s, whose score is %s against %s at the same priority",
            winner->name, eco_call_figure(call, best, score), eco_call_figure(call, score, best));
    }
    return eco_call_tell(call, finding,
                         "outranked by %s, whose name comes first, at the same priority and score",
                         winner->name);
}

static bool tell_claim(const inquiry *all, const claim *biome) {
    size_t count = all->call->batch.count;
    memset(all->stands, 1, count);
    bool sound = true;
    for (size_t i = 0; sound && i < biome->condition_count; i++) {
        sound = tell_condition(all, biome, &biome->conditions[i]);
    }
    if (!sound || !memchr(all->stands, 1, count)) {
        return sound;
    }
    const double *scores = find_scores(all, biome);
    sound = scores != NULL;
    for (int which = DECLINED; sound && which <= BY_NAME; which++) {
        sound = tell_outcome(all, biome, scores, (outcome)which);
    }
    return sound;
}

/* Of the biome that the ground had before the claims. `earlier` is NULL for the default one. */
static bool tell_holder(const inquiry *all, const eco_label *earlier, size_t label, bool claimed) {
    eco_call *call = all->call;
    eco_label own = all->self->relabelled[label];
    for (size_t i = 0; i < call->batch.count; i++) {
        all->mask[i] = (!earlier || earlier[i] == label) &&
                       (claimed ? all->winners[i] != own : all->best[i] == 0);
    }
    const char *const *names = all->self->labels->names;
    eco_finding finding = {"biome",
                           names[own],
                           claimed ? "lost" : "won",
                           claimed ? "claimed" : "unclaimed",
                           earlier ? call->place : eco_get(call->with, "default")->place,
                           .mask = all->mask,
                           .eligible = true};
    const char *role = earlier ? "it was the earlier choice" : "it is the default";
    if (!eco_call_example(call, NULL, &finding)) {
        return true;
    }
    if (!claimed) {
        return eco_call_tell(call, finding, "%s, and no biome claims the ground", role);
    }
    const char *winner = names[all->winners[finding.position]];
    finding.facts[0] = (eco_fact){"winner", .text = winner};
    return eco_call_tell(call, finding, "%s, but %s claims the ground", role, winner);
}

static bool tell_holders(const inquiry *all) {
    const eco_layer *layer = eco_call_layer(all->call, EARLIER);
    const eco_label *earlier = layer ? eco_call_input(all->call, EARLIER) : NULL;
    bool sound = earlier || !layer;
    for (size_t label = 0; sound && label < (layer ? layer->labels.count : 1); label++) {
        sound = tell_holder(all, earlier, label, false) && tell_holder(all, earlier, label, true);
    }
    return sound;
}

static bool tell_bystanders(eco_call *call, const state *self) {
    bool sound = true;
    for (size_t i = 0; sound && i < self->members->count; i++) {
        const char *name = self->members->names[i];
        if (eco_label_find(self->labels, name) < 0) {
            sound = eco_call_tell(
                call, (eco_finding){"biome", name, "lost", "no_claim", .general = true},
                "it joins the world, but has no `where` or `suits`, and no earlier stage picks it");
        }
    }
    return sound;
}

bool eco_explain_claims(eco_call *call, const void *context) {
    const state *self = context;
    size_t count = call->batch.count;
    if (!eco_call_asks(call, "biome")) {
        return true;
    }
    eco_label *winners = ECO_TAKE(call->scratch, eco_label, count);
    inquiry all = {call,
                   self,
                   winners,
                   winners ? eco_hold_contest(call, self, winners) : NULL,
                   ECO_CLEAR(call->scratch, const claim *, self->labels->count),
                   ECO_TAKE(call->scratch, uint8_t, count),
                   ECO_TAKE(call->scratch, uint8_t, count),
                   ECO_TAKE(call->scratch, double, count)};
    if (!all.best || eco_arena_failed(call->scratch)) {
        return false;
    }
    for (size_t i = 0; i < self->claim_count; i++) {
        all.by_label[self->claims[i].label] = &self->claims[i];
    }
    bool sound = tell_holders(&all);
    for (size_t i = 0; sound && i < self->claim_count; i++) {
        eco_mark mark = eco_arena_mark(call->scratch);
        sound = tell_claim(&all, &self->claims[i]);
        eco_arena_rewind(call->scratch, mark);
    }
    return sound && tell_bystanders(call, self);
}
