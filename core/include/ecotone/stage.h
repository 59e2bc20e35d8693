/* How a plugin describes itself. plugin.h includes this, and has the calls that a stage makes. */
#ifndef ECOTONE_STAGE_H
#define ECOTONE_STAGE_H

#include <ecotone/resample.h>
#include <ecotone/value.h>

/* Raised whenever a plugin built with earlier headers would no longer work. */
#define ECO_ABI_VERSION 1

typedef enum eco_stage_kind {
    /* Gets a batch of positions and its inputs there; writes its outputs there. A value may depend
     * on its position, but never on what else is in the batch. */
    ECO_STAGE_FIELD,
    /* Gets a region's bounds, and places the sites of its first output, which the host then
     * triangulates. It may emit points and lines too. */
    ECO_STAGE_SITES,
    /* Gets every site of a region at once, and runs once for it. It writes a value for each site,
     * which is read elsewhere as its port says, or emits points, lines and meshes. */
    ECO_STAGE_REGION,
    /* Gets a rectangle, and emits the points that lie in it. */
    ECO_STAGE_FEATURE,
    /* A field stage on pixels. It gets their size, and its inputs with a margin around them. */
    ECO_STAGE_DRAW,
    /* Gets finished layers for the whole area, and writes files. `--export` names it. */
    ECO_STAGE_EXPORT
} eco_stage_kind;

enum {
    ECO_OPTIONAL = 1,   /* an input that nothing need write; its values are then NULL */
    ECO_ON_DEMAND = 2,  /* an input that is not evaluated up front: the stage samples it */
    ECO_PRIVATE = 4,    /* an output that only the later steps of the same stage can read */
    ECO_ON_REQUEST = 8, /* an output that is exported only if the user names it */
    ECO_RINGS = 16      /* an output of lines that are the rings of polygons: see eco_layer */
};

/* An input or output. It binds to the layer of its own name unless the world says otherwise. A
 * table of ports ends with {0}. */
typedef struct eco_port {
    const char *name;
    eco_layer_type type;
    const char *help;
    unsigned flags;
    eco_reading reading; /* of a region stage's field; labels and colours are read as nearest */
    const char *labels;  /* of an output whose names are fixed, in sorted order: "lake none sea" */
    const struct eco_port *attributes; /* of an output of points, lines or a mesh */
    eco_domain domain;                 /* of a mesh's attribute */
} eco_port;

typedef struct eco_setup eco_setup;
typedef struct eco_call eco_call;

typedef struct eco_stage {
    const char *name;
    const char *help;
    eco_stage_kind kind;
    const eco_port *inputs; /* each table may be NULL */
    const eco_port *outputs;
    const eco_param *params;

    /* The host gives `prepare` this many bytes of zeros, and `run` the same bytes as const. */
    size_t state_size;
    /* Optional. Called once for each use of the stage, on the thread that opens the world. */
    bool (*prepare)(eco_setup *setup, void *state);
    /* Called on any thread, on many at once. It must write every value of every output. */
    bool (*run)(eco_call *call, const void *state);
    /* Optional. Frees what `prepare` took from elsewhere than its arena, even if it failed. */
    void (*release)(void *state);

    /* Optional: a further step, of any kind but export, which is run only when its own outputs are
     * needed. Steps share the first one's name and parameters. An input that is named after an
     * earlier step's output reads that output. */
    const struct eco_stage *next;

    /* Optional: says why, with eco_call_tell. Whatever the step's kind, the call is like a field
     * stage's, but `out` holds what the step gave at those positions, and is only to be read. It
     * should ask the functions that `run` asks. Draw and export steps are never asked. */
    bool (*explain)(eco_call *call, const void *state);
} eco_stage;

typedef struct eco_plugin {
    uint32_t abi_version;
    uint32_t size; /* of this struct */
    const char *name;
    const eco_stage *const *stages; /* each list ends with NULL, or is NULL */
    const eco_kind *const *kinds;
} eco_plugin;

/* The one symbol that a plugin exports. To link several into a program, compile each with
 * another name for it, and list them in eco_sources.linked. */
#ifndef ECO_PLUGIN_SYMBOL
#define ECO_PLUGIN_SYMBOL ecotone_plugin
#endif

/* ECO_PLUGIN("dunes", .stages = ECO_STAGES(&drift, &settle), .kinds = ECO_KINDS(&winds)); */
#define ECO_PLUGIN(...) \
    ECO_API const eco_plugin ECO_PLUGIN_SYMBOL; \
    const eco_plugin ECO_PLUGIN_SYMBOL = {ECO_ABI_VERSION, sizeof(eco_plugin), __VA_ARGS__}
#define ECO_STAGES(...) ((const eco_stage *const[]){__VA_ARGS__, NULL})
#define ECO_KINDS(...) ((const eco_kind *const[]){__VA_ARGS__, NULL})

/* Tables written in place, with their ends added: ECO_PORTS({"height", ECO_FIELD, "Metres"}). */
#define ECO_PORTS(...) ((const eco_port[]){__VA_ARGS__, {0}})
#define ECO_PARAMS(...) ((const eco_param[]){__VA_ARGS__, {0}})
#define ECO_ITEM(...) (&(const eco_param){.type = __VA_ARGS__})

#endif
