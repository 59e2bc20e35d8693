/* Chooses the biome that is nearest in a space of layers. Ties go to the first name. */
#include "biomes.h"

#include <string.h>

typedef enum method { BY_GRADIENTS, BY_POINTS, BY_AXIS } method;

/* What one biome wants of one axis. */
typedef struct ideal {
    float value;                  /* of the axis itself, or of the gradient */
    const eco_gradient *gradient; /* or NULL */
    size_t turn_count;
    float *turns; /* where its pieces begin and end; between them it only rises or only falls */
} ideal;

typedef struct candidate {
    ideal *ideals;
    double strength;
    const char *name;
    eco_place place;
} candidate;

typedef struct state {
    size_t axis_count;
    int *inputs;
    size_t candidate_count;
    candidate *candidates; /* by label */
    size_t most_turns;
} state;

static bool read_gradient(eco_setup *setup, state *self, const eco_value *reference, ideal *wish) {
    const eco_value *definition = eco_setup_resolve(setup, "gradients", reference);
    if (!definition) {
        return false;
    }
    const eco_value *keys = eco_get(definition, "keys");
    *wish = (ideal){1, eco_gradient_read(definition, setup->arena), 0,
                    ECO_TAKE(setup->arena, float, 2 * keys->count)};
    if (!wish->gradient || !wish->turns) {
        return false;
    }
    for (size_t i = 0; i < keys->count; i++) {
        float at = (float)eco_number(keys->items[i], "at");
        wish->turns[wish->turn_count++] = nextafterf(at, -INFINITY);
        wish->turns[wish->turn_count++] = at;
    }
    self->most_turns = wish->turn_count > self->most_turns ? wish->turn_count : self->most_turns;
    return true;
}

static bool read_candidate(eco_setup *setup, state *self, const char *name, const eco_value *wishes,
                           candidate *biome) {
    const eco_value *const *axes = eco_get(setup->with, "axes")->items;
    bool by_gradients = (method)eco_number(setup->with, "method") == BY_GRADIENTS;
    biome->strength = by_gradients ? eco_setup_key(setup, "biomes", name, "strength")->number : 1;
    biome->name = name;
    biome->place = wishes->key_place;
    biome->ideals = ECO_CLEAR(setup->arena, ideal, self->axis_count);
    bool sound = biome->ideals != NULL;
    for (size_t i = 0; biome->ideals && i < self->axis_count; i++) {
        const eco_value *wish = eco_get(wishes, axes[i]->text);
        if (!wish) {
            sound = eco_error(setup->report, wishes->key_place,
                              "\"%s\" of biome \"%s\" lacks \"%s\", an axis of stage \"%s\"",
                              wishes->key, name, axes[i]->text, setup->name);
        } else if (by_gradients) {
            sound &= read_gradient(setup, self, wish, &biome->ideals[i]);
        } else {
            biome->ideals[i].value = (float)wish->number;
        }
    }
    return sound;
}

static bool prepare(eco_setup *setup, void *context) {
    state *self = context;
    method chosen = (method)eco_number(setup->with, "method");
    const char *key = chosen == BY_GRADIENTS ? "gradients" : "point";
    const eco_value *axes = eco_get(setup->with, "axes");
    const eco_labels *members = eco_setup_members(setup, "biomes");
    if (!members) {
        return false;
    }
    self->axis_count = chosen == BY_AXIS ? 1 : axes->count;
    self->inputs = ECO_TAKE(setup->arena, int, self->axis_count);
    self->candidates = ECO_TAKE(setup->arena, candidate, members->count);
    const char **names = ECO_TAKE(setup->arena, const char *, members->count);
    if (!self->inputs || !self->candidates || !names) {
        return false;
    }
    bool sound = true;
    for (size_t i = 0; i < self->axis_count; i++) {
        const eco_value *axis = axes->items[i];
        self->inputs[i] = eco_setup_typed_input(setup, axis->text, ECO_FIELD, 0, axis->place);
        sound &= self->inputs[i] >= 0;
    }
    if (!sound) {
        return false;
    }
    /* Members come in order of name, as labels do. */
    for (size_t i = 0; i < members->count; i++) {
        const eco_value *wishes = eco_setup_key(setup, "biomes", members->names[i], key);
        if (wishes) {
            names[self->candidate_count] = members->names[i];
            sound &= read_candidate(setup, self, members->names[i], wishes,
                                    &self->candidates[self->candidate_count++]);
        }
    }
    if (self->candidate_count == 0) {
        return eco_error(setup->report, setup->place,
                         "stage \"%s\" has nothing to choose from: no biome that joins this world "
                         "has \"%s\"",
                         setup->name, key);
    }
    return sound && eco_setup_labels(setup, 0, NULL, names, self->candidate_count);
}

ECO_KERNEL(add_squares,
           (const float *values, double ideal_value, size_t count, double *restrict sums),
           (values, ideal_value, count, sums)) {
    for (size_t i = 0; i < count; i++) {
        double gap = ideal_value - values[i];
        sums[i] += gap * gap;
    }
}

ECO_INLINE double distance_of(double sum, double strength) {
    return sqrt(sum) / strength;
}

ECO_KERNEL(keep_nearer,
           (const double *sums, double strength, eco_label label, size_t count,
            double *restrict least, eco_label *restrict winners),
           (sums, strength, label, count, least, winners)) {
    for (size_t i = 0; i < count; i++) {
        double distance = distance_of(sums[i], strength);
        bool nearer = distance < least[i];
        winners[i] = nearer ? label : winners[i];
        least[i] = nearer ? distance : least[i];
    }
}

/* Bounds a biome's distance while each axis is within its span, and returns the upper bound. They
 * hold to the bit, since every step is that of the real distance and rounding keeps order. */
static double bound_distance(const state *self, const candidate *biome, const eco_span *spans,
                             float *work, double *lower) {
    double least = 0;
    double most = 0;
    for (size_t axis = 0; axis < self->axis_count; axis++) {
        const ideal *wish = &biome->ideals[axis];
        eco_span span = spans[axis];
        if (wish->gradient) {
            for (size_t i = 0; i < wish->turn_count; i++) {
                work[i] = eco_clamp(wish->turns[i], span.min, span.max);
            }
            float *greys = work + wish->turn_count;
            eco_gradient_numbers(wish->gradient, work, wish->turn_count, greys);
            span = eco_span_of_field(greys, wish->turn_count);
        }
        double value = wish->value;
        double near = value - eco_clamp(wish->value, span.min, span.max);
        double far = fmax(value - span.min, span.max - value);
        least += near * near;
        most += far * far;
    }
    *lower = sqrt(least) / biome->strength;
    return sqrt(most) / biome->strength;
}

/* Lists the biomes that can win anywhere in the batch, in order. NULL when out of memory. */
static const eco_label *shortlist(eco_call *call, const state *self, size_t *count) {
    eco_span *spans = ECO_TAKE(call->scratch, eco_span, self->axis_count);
    float *work = ECO_TAKE(call->scratch, float, 2 * self->most_turns);
    double *lower = ECO_TAKE(call->scratch, double, self->candidate_count);
    eco_label *labels = ECO_TAKE(call->scratch, eco_label, self->candidate_count);
    if (eco_arena_failed(call->scratch)) {
        return NULL;
    }
    for (size_t axis = 0; axis < self->axis_count; axis++) {
        spans[axis] = eco_span_of_field(call->in[self->inputs[axis]], call->batch.count);
    }
    double surest = INFINITY;
    for (size_t i = 0; i < self->candidate_count; i++) {
        surest = fmin(surest, bound_distance(self, &self->candidates[i], spans, work, &lower[i]));
    }
    *count = 0;
    for (size_t i = 0; i < self->candidate_count; i++) {
        if (lower[i] <= surest) {
            labels[(*count)++] = (eco_label)i;
        }
    }
    return labels;
}

static void add_axis(const eco_call *call, const state *self, const candidate *biome, size_t axis,
                     float *greys, double *sums) {
    const ideal *wish = &biome->ideals[axis];
    const float *values = call->in[self->inputs[axis]];
    if (wish->gradient) {
        eco_gradient_numbers(wish->gradient, values, call->batch.count, greys);
    }
    add_squares(wish->gradient ? greys : values, wish->value, call->batch.count, sums);
}

static void sum_squares(const eco_call *call, const state *self, const candidate *biome,
                        float *greys, double *sums) {
    memset(sums, 0, call->batch.count * sizeof *sums);
    for (size_t axis = 0; axis < self->axis_count; axis++) {
        add_axis(call, self, biome, axis, greys, sums);
    }
}

static bool run(eco_call *call, const void *context) {
    const state *self = context;
    size_t count = call->batch.count;
    size_t listed = 0;
    const eco_label *labels = shortlist(call, self, &listed);
    double *least = ECO_TAKE(call->scratch, double, count);
    double *sums = ECO_TAKE(call->scratch, double, count);
    float *greys = ECO_TAKE(call->scratch, float, count);
    if (!labels || !least || !sums || !greys) {
        return false;
    }
    eco_label *winners = call->out[0];
    eco_label first = listed > 0 ? labels[0] : 0;
    for (size_t i = 0; i < count; i++) {
        winners[i] = first;
        least[i] = INFINITY;
    }
    for (size_t i = 0; listed > 1 && i < listed; i++) {
        const candidate *biome = &self->candidates[labels[i]];
        sum_squares(call, self, biome, greys, sums);
        keep_nearer(sums, biome->strength, labels[i], count, least, winners);
    }
    return true;
}

/* ---- Reasons --------------------------------------------------------------------------------- */

typedef struct inquiry {
    eco_call *call;
    const state *self;
    double *least; /* the winner's distance */
    double *sums;
    double *shortfalls;
    float *greys;
    uint8_t *mask;
} inquiry;

/* The axis that adds most to a biome's distance at a position. */
static size_t worst_axis(const inquiry *all, const candidate *biome, size_t position) {
    size_t worst = 0;
    double most = 0;
    for (size_t axis = 0; axis < all->self->axis_count; axis++) {
        memset(all->shortfalls, 0, all->call->batch.count * sizeof *all->shortfalls);
        add_axis(all->call, all->self, biome, axis, all->greys, all->shortfalls);
        worst = all->shortfalls[position] > most ? axis : worst;
        most = fmax(most, all->shortfalls[position]);
    }
    return worst;
}

static bool tell_candidate(const inquiry *all, size_t label, bool won) {
    eco_call *call = all->call;
    const candidate *biome = &all->self->candidates[label];
    const eco_label *winners = call->out[0];
    for (size_t i = 0; i < call->batch.count; i++) {
        all->mask[i] = (winners[i] == label) == won;
        all->shortfalls[i] = distance_of(all->sums[i], biome->strength) - all->least[i];
    }
    eco_finding finding = {"biome",      biome->name,       won ? "won" : "lost", "distance",
                           biome->place, .mask = all->mask, .eligible = won};
    if (!eco_call_example(call, all->shortfalls, &finding)) {
        return true;
    }
    double distance = distance_of(all->sums[finding.position], biome->strength);
    double least = all->least[finding.position];
    finding.facts[0] = (eco_fact){"distance", distance};
    if (won) {
        return eco_call_tell(call, finding, "it is the nearest, at a distance of %.5g", distance);
    }
    const char *winner = all->self->candidates[winners[finding.position]].name;
    finding.facts[1] = (eco_fact){"winner", .text = winner};
    finding.facts[2] = (eco_fact){"winner_distance", least};
    if (distance == least) {
        finding.rule = "name";
        finding.eligible = true;
        return eco_call_tell(call, finding, "%s is as near, at %.5g, and its name comes first",
                             winner, least);
    }
    const char *axis =
        eco_call_input_name(call, all->self->inputs[worst_axis(all, biome, finding.position)]);
    finding.facts[3] = (eco_fact){"axis", .text = axis};
    return eco_call_tell(call, finding, "its distance is %s, most of all in %s, against %s for %s",
                         eco_call_figure(call, distance, least), axis,
                         eco_call_figure(call, least, distance), winner);
}

static bool explain(eco_call *call, const void *context) {
    const state *self = context;
    size_t count = call->batch.count;
    if (!eco_call_asks(call, "biome")) {
        return true;
    }
    inquiry all = {call,
                   self,
                   ECO_TAKE(call->scratch, double, count),
                   ECO_TAKE(call->scratch, double, count),
                   ECO_TAKE(call->scratch, double, count),
                   ECO_TAKE(call->scratch, float, count),
                   ECO_TAKE(call->scratch, uint8_t, count)};
    const eco_label *winners = call->out[0];
    bool sound = !eco_arena_failed(call->scratch);
    for (size_t label = 0; sound && label < self->candidate_count; label++) {
        const candidate *biome = &self->candidates[label];
        sum_squares(call, self, biome, all.greys, all.sums);
        for (size_t i = 0; i < count; i++) {
            if (winners[i] == label) {
                all.least[i] = distance_of(all.sums[i], biome->strength);
            }
        }
    }
    for (size_t label = 0; sound && label < self->candidate_count; label++) {
        sum_squares(call, self, &self->candidates[label], all.greys, all.sums);
        sound = tell_candidate(&all, label, true) && tell_candidate(&all, label, false);
    }
    return sound;
}

const eco_stage eco_nearest_stage = {
    .name = "nearest",
    .help = "Chooses the nearest of the biomes that join the world, in a space of layers",
    .kind = ECO_STAGE_FIELD,
    .outputs = ECO_PORTS({"biome", ECO_LABELS, "The nearest biome; ties go to the first name"}),
    .params = ECO_PARAMS(
        {"axes", ECO_LIST, "The fields that span the space", NULL, "[1, 64]", .flags = ECO_REQUIRED,
         .item = ECO_ITEM(ECO_TEXT)},
        {"method", ECO_CHOICE,
         "By each biome's `gradients` and `strength`, by its `point`, or by its point's first axis",
         "gradients", .choices = "gradients points axis"}),
    .state_size = sizeof(state),
    .prepare = prepare,
    .run = run,
    .explain = explain,
};
