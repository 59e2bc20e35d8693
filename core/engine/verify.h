/* The parts of eco_verify_stage. A step is run in one way, its results are recorded, and those of
 * every other way must have the same bits. */
#ifndef ECO_ENGINE_VERIFY_H
#define ECO_ENGINE_VERIFY_H

#include "engine/call.h"

/* ---- verify_record.c ------------------------------------------------------------------------- */

typedef enum eco_item_type {
    ECO_ITEM_FLOAT = ECO_FIELD,
    ECO_ITEM_LABEL = ECO_LABELS,
    ECO_ITEM_COLOR = ECO_COLORS,
    ECO_ITEM_DOUBLE,
    ECO_ITEM_INDEX
} eco_item_type;

/* One array of one output. */
typedef struct eco_column {
    const char *output;
    const char *part; /* of points, lines or a mesh; else NULL */
    eco_item_type item;
    size_t count;
    const void *items;
    eco_batch where; /* the items' positions; of count 0 if they have none */
} eco_column;

/* Copies of all that a step wrote. If the arena has failed, some are missing. */
typedef struct eco_record {
    eco_arena *arena;
    eco_area area; /* its corner stands for what has no position */
    size_t count;
    eco_column *columns;
} eco_record;

/* `where` is not copied. */
void eco_record_values(eco_record *record, const eco_layer *layer, const void *values,
                       const eco_batch *where);
void eco_record_shapes(eco_record *record, const eco_layer *layer, const eco_shapes *shapes);
/* Every output of a call that has returned. */
void eco_record_call(eco_record *record, const eco_running *running);

/* The bytes that outputs and scratch hold beforehand: as a rule, and to find what is unwritten. */
enum { ECO_USUAL_PREFILL = 0, ECO_OTHER_PREFILL = 0xc3 };

typedef enum eco_fault {
    ECO_FAULT_STATE,
    ECO_FAULT_UNINITIALISED,
    ECO_FAULT_UNWRITTEN,
    ECO_FAULT_BATCH,
    ECO_FAULT_THREADS
} eco_fault;

/* What a difference would mean, and what was done to bring it out. */
typedef struct eco_suspicion {
    eco_fault fault;
    const char *circumstance;
} eco_suspicion;

/* One step under trial. */
typedef struct eco_suspect {
    const eco_node *node;
    eco_verdict verdict;
} eco_suspect;

/* If the records differ, fills in the verdict and fails the request. */
bool eco_records_agree(eco_worker *worker, eco_suspect *suspect, const eco_record *first,
                       const eco_record *second, eco_suspicion suspicion);

/* ---- verify_call.c --------------------------------------------------------------------------- */

/* Takes a node's place. Whenever the engine calls it, it makes that call to the node's stage
 * several times over, and compares the results. Only one thread at a time may. */
typedef struct eco_stand_in {
    eco_node node;
    eco_stage stage;
    eco_suspect *suspect;
} eco_stand_in;

void eco_stand_in_begin(eco_stand_in *self, eco_suspect *suspect);

/* ---- verify_probe.c -------------------------------------------------------------------------- */

/* How the positions of a grid are dealt into calls. */
typedef enum eco_manner {
    ECO_WHOLE,
    ECO_SPLIT,
    ECO_CONCURRENT,
    /* These three are for steps that have a value at any position. */
    ECO_LISTED,
    ECO_SHUFFLED,
    ECO_SCATTERED
} eco_manner;

enum { ECO_PROBE_COLUMNS = 48, ECO_PROBE_ROWS = 40 };

/* Runs a field or draw step on a grid over the record's area, or a feature step on four squares at
 * its middle, and records the results. Nothing of the step's own comes from the cache, so long as
 * `serial` is new. */
bool eco_probe(eco_worker *worker, const eco_node *node, eco_manner manner, uint64_t serial,
               eco_record *record);
/* Makes one call of a field or draw step, as large as any that the engine makes. */
bool eco_probe_largest(eco_worker *worker, const eco_node *node, eco_area area);

#endif
