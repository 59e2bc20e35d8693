/* Findings as columns of text. */
#include "findings.h"

const char *eco_finding_text(eco_job *job, const json_t *finding) {
    const char *file = eco_json_get(finding, "file");
    const char *reason = eco_json_get(finding, "reason");
    double line = eco_json_real(finding, "line");
    return line > 0 ? eco_job_format(job, "%s (%s:%.0f)", reason, file, line)
           : *file  ? eco_job_format(job, "%s (%s)", reason, file)
                    : reason;
}

void eco_name_world(eco_job *job, const eco_world_info *world) {
    json_object_set_new(job->result, "world", eco_json_text(world->name));
    json_object_set_new(job->result, "seed", eco_json_text(world->seed));
}
