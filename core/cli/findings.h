/* What `explain`, `stats` and `locate` share. Each builds its JSON, and prints its text from that.
 */
#ifndef ECO_CLI_FINDINGS_H
#define ECO_CLI_FINDINGS_H

#include "command.h"

#define ECO_BIOME_LAYER "biome"

/* An integer if it is whole, and null if it is not finite. */
json_t *eco_json_number(double number);
json_t *eco_json_finding(const eco_finding *finding);
/* The number under `key`, or 0. */
double eco_json_real(const json_t *object, const char *key);
/* The reason of a finding in JSON, and then its file and line. */
const char *eco_finding_text(eco_job *job, const json_t *finding);
/* The length of the longest text under `key` in an array of objects, or else `least`. */
int eco_widest(const json_t *entries, const char *key, int least);
/* Adds the world's name and seed to the result. */
void eco_name_world(eco_job *job, const eco_world_info *world);
/* NULL, with an error, if the world has no biomes. */
const eco_layer *eco_biome_layer(eco_job *job, const eco_world *world);

#endif
