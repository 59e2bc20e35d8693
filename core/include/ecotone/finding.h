/* What a stage says of what it did. Stages give findings with eco_call_tell, in plugin.h, and
 * programs hear them with eco_world_explain, in ecotone.h. */
#ifndef ECOTONE_FINDING_H
#define ECOTONE_FINDING_H

#include <ecotone/report.h>

/* A value that a finding rests on: `text`, or if that is NULL, `number`. */
typedef struct eco_fact {
    const char *name;
    double number;
    const char *text;
} eco_fact;

#define ECO_MAX_FACTS 6

typedef struct eco_finding {
    const char *topic;   /* what is being decided: "biome" */
    const char *subject; /* of whom */
    const char *verdict; /* "won", "lost" */
    const char *rule;    /* what decided it, as a word for programs: "priority" */
    eco_place place;     /* where that was written */

    size_t position;     /* in the batch: the one that the reason and the facts are about */
    const uint8_t *mask; /* 1 at each position where it holds; NULL for `position` alone */
    bool general;        /* it is about the definitions, and no position */
    bool eligible;       /* the subject's own conditions hold, whether or not it won */
    double shortfall;    /* how far the subject is from passing the rule, if that is known */
    eco_fact facts[ECO_MAX_FACTS]; /* up to the first with no name */

    /* The host fills these in. */
    const char *reason; /* in words */
    const char *stage;
    const char *layer; /* the first that the step writes */
} eco_finding;

#endif
