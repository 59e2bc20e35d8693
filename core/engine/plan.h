/* A world's stages, wired together by the layers that they read and write. Once built, a plan never
 * changes. */
#ifndef ECO_ENGINE_PLAN_H
#define ECO_ENGINE_PLAN_H

#include "registry/lookup.h"
#include "script/script.h"

#include <ecotone/plugin.h>

/* Evaluation recurses once for each step in a chain. */
#define ECO_MAX_STEPS 1000

typedef struct eco_node eco_node;

/* A layer as one step wrote it. */
typedef struct eco_version {
    eco_layer layer; /* first, so that the version can be found from it */
    const char *port;
    const eco_node *node;
    size_t slot; /* among the node's outputs */
    eco_reading reading;
    bool is_private;
    bool spoilt;       /* its stage has a mistake, so what it would hold is unknown */
    const void *given; /* the values, if they are the caller's: see eco_export */
    const struct eco_version *previous;
} eco_version;

typedef struct eco_input {
    const char *port;
    const eco_version *source; /* NULL for an optional input that nothing writes */
    bool on_demand;
    double samples; /* see eco_setup_samples */
} eco_input;

/* Work is the evaluations of steps that one value may take, were nothing cached. */
typedef struct eco_cost {
    double work;
    double own_work;    /* the part that no other reader of its inputs shares */
    const bool *shared; /* by index, up to its own: the steps that run at the same positions */
    size_t margins;     /* pixels, along the longest chain of steps that draw */
    double reach;       /* metres to the farthest points that it depends on */
    double sites;       /* of its grid, or that it places */
} eco_cost;

/* See eco_setup_answer. */
typedef struct eco_answer {
    const char *name;
    const eco_value *definition;
} eco_answer;

/* One step of one use of a stage. */
struct eco_node {
    eco_use use;
    const eco_stage *stage;
    const eco_node *earlier_step;
    void *state;
    uint64_t stream;
    size_t index;      /* in the plan */
    size_t rank;       /* above that of all that it reads: see base/pool.h */
    eco_digest digest; /* of everything that its results depend on */
    eco_digest recipe; /* the same, but for the values of inputs that are not simulated */
    eco_cost cost;

    size_t input_count;
    eco_input *inputs;
    size_t output_count;
    eco_version **outputs;
    size_t answer_count;
    eco_answer *answers;

    bool regional;  /* it is, or reads, a region step of an endless world */
    double overlap; /* m: of such a step's regions */
    /* Region: its bounds, and its cells unless it runs on a mesh. In an endless world, the cells of
     * one square. */
    eco_grid sites;
    const eco_node *mesh; /* region: the node that makes its sites, if any */
    bool carries;         /* sites: some region stage runs on them */
    size_t margin;        /* draw */
    double density;       /* feature */
    double tile_size;     /* feature */
};

/* Whether it runs once for a whole region. */
ECO_INLINE bool eco_is_simulated(const eco_node *node) {
    return node->stage->kind == ECO_STAGE_REGION || node->stage->kind == ECO_STAGE_SITES;
}

typedef struct eco_plan {
    eco_arena *arena;
    const eco_registry *registry;
    const eco_blueprint *blueprint;
    uint64_t seed;
    eco_extent extent;

    size_t node_count;
    eco_node **nodes;
    size_t borrowed; /* the first so many nodes belong to the plan that this one extends */
    size_t layer_count;
    const eco_version **layers; /* the last version of each, in order of name */

    const eco_node *charts; /* stands for the outlines of an endless world's regions, or NULL */

    bool advises; /* notes say which Lua functions will run slowly */
    bool failed;
    bool groundless; /* the layer that outlines regions is missing, which has been said */
    bool too_costly; /* one step was, and those below it need not say so again */
    bool blind;      /* a wrong stage may have been meant to write any layer, so none is missed */
} eco_plan;

struct eco_program {
    const eco_routine *routine;
    const char *path; /* of the key that holds the function; NULL if it is the stage's own */
    size_t input_count;
    const int *inputs; /* the node's, in the order of the routine's binding */
    size_t result_count;
};

/* Wires a world and reports every mistake. Release the plan whatever the result. */
bool eco_plan_build(eco_plan *plan, const eco_registry *registry, const eco_blueprint *blueprint,
                    uint64_t seed, bool advise, eco_report *report);
/* Makes a plan of the nodes of `base` and one more for each format. Likewise. */
bool eco_plan_exports(eco_plan *plan, const eco_plan *base, const char *const *formats,
                      size_t format_count, const eco_order *order, eco_report *report);
void eco_plan_release(eco_plan *plan);

/* The version that "layer" or "layer@stage" names, or NULL. */
const eco_version *eco_plan_find(const eco_plan *plan, const char *name);
/* The same, with an error if there is none. */
const eco_version *eco_plan_require(const eco_plan *plan, const char *name, eco_report *report);
/* Makes `version` the last of its name. */
bool eco_plan_publish(eco_plan *plan, eco_version *version);
/* Offers every layer's name to a guess. */
void eco_plan_guess(const eco_plan *plan, eco_guess *guess);
eco_digest eco_plan_fingerprint(const eco_plan *plan);

#endif
