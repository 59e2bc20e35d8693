#ifndef ECO_ENGINE_MANIFEST_H
#define ECO_ENGINE_MANIFEST_H

#include "engine/request.h"

#include <jansson.h>

/* Describes a finished export, all but its files. NULL, with an error, if it cannot. */
json_t *eco_manifest(const eco_request *request, const eco_order *order, json_t *entries,
                     eco_report *report);

#endif
