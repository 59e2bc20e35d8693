/* What `explain`, `stats` and `locate` share. Each builds its JSON, and prints its text from that.
 */
#ifndef ECO_CLI_FINDINGS_H
#define ECO_CLI_FINDINGS_H

#include "command.h"

/* The reason of a finding in JSON, and then its file and line. */
const char *eco_finding_text(eco_job *job, const json_t *finding);
/* Adds the world's name and seed to the result. */
void eco_name_world(eco_job *job, const eco_world_info *world);

#endif
