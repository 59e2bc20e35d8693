/* What `site` means, in the interpreter and in vector programs alike. */
#ifndef ECO_SCRIPT_SITE_H
#define ECO_SCRIPT_SITE_H

#include "script/script.h"

typedef enum eco_site_member {
    ECO_SITE_X,
    ECO_SITE_Z,
    ECO_SITE_NOISE,
    ECO_SITE_CELL,
    ECO_SITE_LAYER /* any other name */
} eco_site_member;

extern const char *const eco_site_members[ECO_SITE_LAYER];

eco_site_member eco_site_member_of(const char *name);

/* One call of site:noise or site:cell. */
typedef struct eco_pattern {
    bool cells;
    uint64_t stream;
    double length; /* the wavelength or the spacing */
    double octaves;
} eco_pattern;

/* What is wrong with the call's arguments, or NULL. */
const char *eco_pattern_fault(const eco_pattern *pattern);
/* The index of `pattern` in a list, to which it is added if need be. */
size_t eco_pattern_add(eco_pattern *list, size_t *count, const eco_pattern *pattern);
/* Only cells have a `second` result. */
void eco_pattern_sample(const eco_pattern *pattern, const eco_extent *extent,
                        const eco_batch *batch, float *first, float *second);

#endif
