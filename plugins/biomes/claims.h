/* What the contest between claims shares with its explanation. */
#ifndef CLAIMS_H
#define CLAIMS_H

#include "biomes.h"

enum { EARLIER, WATER };

typedef struct condition {
    int input;
    float min; /* on a field */
    float max;
    size_t label_count; /* on labels; 0 on a field */
    eco_label *labels;
    const eco_value *written; /* NULL for the condition that the ground be dry */
} condition;

typedef struct claim {
    const char *name;
    eco_label label;
    double priority;
    size_t condition_count;
    condition *conditions;
    const eco_program *suits;
    eco_place place; /* of `where`, or else of `suits` */
    eco_place suits_place;
    eco_place priority_place;
} claim;

typedef struct state {
    size_t claim_count;
    claim *claims; /* in the order in which they win */
    size_t input_count;
    eco_label *relabelled; /* from the earlier layer's labels */
    const eco_labels *members;
    const eco_labels *labels;
} state;

/* Clears `mask`, which holds 0 or 1, where the condition fails. */
void eco_apply_condition(const condition *test, const void *values, size_t count, uint8_t *mask);
/* Writes each position's biome, and returns the scores of the claims that won: 0 where none did. */
const double *eco_hold_contest(eco_call *call, const state *self, eco_label *winners);
bool eco_explain_claims(eco_call *call, const void *context);

#endif
