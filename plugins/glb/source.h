/* Reads a GLB that came with a mod, and trusts nothing in it. */
#ifndef ECO_GLB_SOURCE_H
#define ECO_GLB_SOURCE_H

#include "document.h"

typedef struct eco_model {
    json_t *root; /* the caller releases it, even after a failure */
    eco_glb_block binary;
    eco_arena *arena;
    size_t numbers_read;
    const char *problem; /* the first; NULL after a failure means that memory ran out */
} eco_model;

/* An accessor's values, with normalised integers as shares. */
typedef struct eco_numbers {
    size_t count;
    size_t width;
    double *values;
} eco_numbers;

/* Records what is wrong, and returns false. */
bool eco_model_fail(eco_model *source, const char *problem);
bool eco_model_open(eco_model *source, eco_glb_block file);
/* An object in one of the file's arrays, such as "nodes"; NULL, as a failure, if there is none. */
json_t *eco_model_item(eco_model *source, const char *array, const json_t *index);
bool eco_model_view(eco_model *source, const json_t *index, eco_glb_block *bytes);
bool eco_model_numbers(eco_model *source, const json_t *index, eco_numbers *numbers);

#endif
