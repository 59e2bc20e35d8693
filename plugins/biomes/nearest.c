/* Chooses the biome that is nearest in a space of layers. Ties go to the first name. */
#include "biomes.h"

#include <string.h>

typedef enum method { BY_GRADIENTS, BY_POINTS, BY_AXIS } method;

/* What one biome wants of one axis. */
typedef struct ideal {
    const eco_gradient *gradient; /* or NULL, and: */
    float value;
} ideal;

typedef struct candidate {
    ideal *ideals;
    double strength;
} candidate;

typedef struct state {
    size_t axis_count;
    int *inputs;
    size_t candidate_count;
    candidate *candidates; /* by label */
} state;

static bool read_candidate(eco_setup *setup, const state *self, const char *name,
                           const eco_value *wishes, candidate *biome) {
    const eco_value *const *axes = eco_get(setup->with, "axes")->items;
    bool by_gradients = (method)eco_number(setup->with, "method") == BY_GRADIENTS;
    biome->strength = by_gradients ? eco_setup_key(setup, "biomes", name, "strength")->number : 1;
    biome->ideals = ECO_CLEAR(setup->arena, ideal, self->axis_count);
    bool sound = biome->ideals != NULL;
    for (size_t i = 0; biome->ideals && i < self->axis_count; i++) {
        const eco_value *wish = eco_get(wishes, axes[i]->text);
        if (!wish) {
            sound = eco_error(setup->report, wishes->key_place,
                              "\"%s\" of biome \"%s\" lacks \"%s\", an axis of stage \"%s\"",
                              wishes->key, name, axes[i]->text, setup->name);
        } else if (by_gradients) {
            biome->ideals[i].gradient = eco_setup_gradient(setup, wish);
            sound &= biome->ideals[i].gradient != NULL;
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

ECO_KERNEL(keep_nearer,
           (const double *sums, double strength, eco_label label, size_t count,
            double *restrict least, eco_label *restrict winners),
           (sums, strength, label, count, least, winners)) {
    for (size_t i = 0; i < count; i++) {
        double distance = sqrt(sums[i]) / strength;
        bool nearer = distance < least[i];
        winners[i] = nearer ? label : winners[i];
        least[i] = nearer ? distance : least[i];
    }
}

static bool run(eco_call *call, const void *context) {
    const state *self = context;
    size_t count = call->batch.count;
    double *least = ECO_TAKE(call->scratch, double, count);
    double *sums = ECO_TAKE(call->scratch, double, count);
    float *greys = ECO_TAKE(call->scratch, float, count);
    if (!least || !sums || !greys) {
        return false;
    }
    memset(call->out[0], 0, count * sizeof(eco_label));
    for (size_t i = 0; i < count; i++) {
        least[i] = INFINITY;
    }
    for (size_t label = 0; label < self->candidate_count; label++) {
        const candidate *biome = &self->candidates[label];
        memset(sums, 0, count * sizeof *sums);
        for (size_t axis = 0; axis < self->axis_count; axis++) {
            const ideal *wish = &biome->ideals[axis];
            const float *values = call->in[self->inputs[axis]];
            if (wish->gradient) {
                eco_gradient_numbers(wish->gradient, values, count, greys);
                add_squares(greys, 1, count, sums);
            } else {
                add_squares(values, wish->value, count, sums);
            }
        }
        keep_nearer(sums, biome->strength, (eco_label)label, count, least, call->out[0]);
    }
    return true;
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
};
