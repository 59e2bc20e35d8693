#ifndef ECO_ENGINE_MANIFEST_H
#define ECO_ENGINE_MANIFEST_H

#include "engine/request.h"

#include <jansson.h>

/* Describes a finished export, all but its files. NULL, with an error, if it cannot. */
json_t *eco_manifest(const eco_request *request, const eco_order *order, json_t *entries,
                     eco_report *report);

/* The keys that a bake's record starts with too. Likewise. */
json_t *eco_manifest_heading(const eco_world_info *info, int format, eco_area area,
                             const eco_grid *pixels, eco_report *report);

/* A list of texts; NULL, with no error, if it cannot be made. */
json_t *eco_json_texts(const char *const *texts, size_t count);
/* As a file's text, in `arena`; NULL, with an error, for want of memory. */
char *eco_json_spell(const json_t *value, eco_arena *arena, eco_report *report);

#endif
