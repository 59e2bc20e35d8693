/* The parts of `ecotone list`. What is registered is first described as JSON, which is then either
 * printed as it is or laid out as a page, so that the forms cannot disagree. */
#ifndef ECO_CLI_LIST_H
#define ECO_CLI_LIST_H

#include "command.h"

/* ---- describe.c: each returns an array of objects that have a "name" and may have "help" ----- */

json_t *eco_describe_kinds(eco_job *job, const eco_registry *registry);
/* The exports, or the other stages. */
json_t *eco_describe_stages(eco_job *job, const eco_registry *registry, bool exports);
json_t *eco_describe_definitions(const eco_value *definitions);
json_t *eco_describe_layers(eco_job *job, const eco_world_info *world);

/* ---- page.c: plain text, or Markdown if the job asks for it ---------------------------------- */

/* A line for each entry of a description. */
void eco_print_names(eco_job *job, const char *title, const json_t *entries);
/* All about one entry of eco_describe_kinds, and of eco_describe_stages. */
void eco_print_kind(eco_job *job, const json_t *kind);
void eco_print_stage(eco_job *job, const json_t *stage);

/* ---- definition.c ---------------------------------------------------------------------------- */

/* Prints YAML, with comments that say where each value was written. */
void eco_print_definition(eco_job *job, const char *kind, const eco_value *definition);
/* An object with the "definition", and the "origins" of its values by their paths. */
json_t *eco_describe_definition(eco_job *job, const eco_value *definition);

#endif
