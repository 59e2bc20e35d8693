/* What exports have in common: choosing the layers to write, and naming their files. */
#ifndef ECOTONE_EXPORTING_H
#define ECOTONE_EXPORTING_H

#include <ecotone/plugin.h>

/* Sets of layer types. */
#define ECO_TYPE_SET(type) (1U << (type))
#define ECO_VALUE_TYPES \
    (ECO_TYPE_SET(ECO_FIELD) | ECO_TYPE_SET(ECO_LABELS) | ECO_TYPE_SET(ECO_COLORS))

typedef struct eco_selected {
    const char *name; /* as it was asked for: "height@erosion" */
    int input;
} eco_selected;

/* The layers that an export writes. It starts as {0}. */
typedef struct eco_selection {
    size_t count;
    eco_selected *items;
    unsigned flags; /* ECO_ON_DEMAND, for an export that samples them itself */
} eco_selection;

/* In `prepare`, adds the layer called `name` if there is one, it is of one of `types`, and it has
 * not been added yet. */
ECO_API bool eco_select(eco_setup *setup, eco_selection *selection, const char *name,
                        unsigned types);
/* The same for each of `--layers`. */
ECO_API bool eco_select_ordered(eco_setup *setup, eco_selection *selection, unsigned types);
/* Adds all of the world's layers of one type, and the earlier versions among `--layers`. It is an
 * error if there are none. */
ECO_API bool eco_select_all(eco_setup *setup, eco_selection *selection, eco_layer_type type);
/* Adds the layers of points that have a `species`, but for those that are only for the asking. */
ECO_API bool eco_select_species(eco_setup *setup, eco_selection *selection);

/* In `run`, starts the file of one selected layer: "height.npy" for the extension "npy". */
ECO_API eco_file *eco_create_selected(eco_call *call, eco_selected layer, const char *extension);

#endif
