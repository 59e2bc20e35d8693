/* What the command and the viewer both say of a world, as JSON. Jansson takes NULL for any value,
 * so what could not be allocated is left out. */
#ifndef ECO_JSON_H
#define ECO_JSON_H

#include <ecotone/ecotone.h>

#include <jansson.h>

#define ECO_BIOME_LAYER "biome"

/* ---- values.c -------------------------------------------------------------------------------- */

/* A string, with "?" for what is beyond ASCII if the text is not UTF-8. NULL gives NULL. */
json_t *eco_json_text(const char *text);
/* An integer if it is whole, and null if it is not finite. */
json_t *eco_json_number(double number);
/* "#rrggbb", or "#rrggbbaa" if it is not opaque. */
json_t *eco_json_color(eco_color color);
/* A definition, or any part of one. NULL gives NULL. */
json_t *eco_json_value(const eco_value *value);
/* The file, line and column, as far as they are known. */
json_t *eco_json_place(eco_place place);
json_t *eco_json_messages(const eco_report *report);
json_t *eco_json_finding(const eco_finding *finding);
/* The string under `key`, or "". */
const char *eco_json_get(const json_t *object, const char *key);
/* The number under `key`, or 0. */
double eco_json_real(const json_t *object, const char *key);
/* The same for an item of the array there. */
double eco_json_real_at(const json_t *object, const char *key, size_t index);
/* Adds to the whole number under `key`, which starts at 0. */
void eco_json_add(json_t *object, const char *key, size_t count);

/* ---- Questions. Each adds its answer to `result`, or returns false after an error ------------ */

/* The "biome", "layers" and "units" at a position, and the stages' "findings" there. */
bool eco_json_explain(json_t *result, eco_world *world, double x, double z, eco_arena *arena,
                      const eco_listener *listener);
/* Whether a biome was "found", and where. `from` is an x and a z, or NULL for the middle of the
 * world's area. A `radius` of 0 is the usual one. Finding none is an error too. */
bool eco_json_locate(json_t *result, eco_world *world, const char *biome, const double *from,
                     double radius, const eco_listener *listener);
/* NULL, with an error, if the world has no biomes. */
const eco_layer *eco_biome_layer(const eco_world *world, eco_report *report);

#endif
