/* The parts of `ecotone verify-stage`. */
#ifndef ECO_CLI_VERIFY_H
#define ECO_CLI_VERIFY_H

#include "command.h"

/* What a stage is called in a world that it is added to. */
#define ECO_TRIAL_NAME "trial"

/* ---- verify_trial.c -------------------------------------------------------------------------- */

/* A stage that no world uses is added to the end of one. */
typedef struct eco_trial {
    const eco_registry *registry;
    const eco_stage *stage;
    const eco_value *world;
    json_t *made_up;  /* an object: what each input and parameter was given */
    const char *file; /* a temporary one, for the caller to remove; or NULL */
} eco_trial;

/* Adds the settings that do so to the job's. False, with no error, if the world has no layer of a
 * type that the stage reads. */
bool eco_trial_arrange(eco_job *job, eco_trial *trial);
/* A name for mkstemp or mkdtemp. */
char *eco_temporary_pattern(eco_job *job);

/* ---- verify_export.c ------------------------------------------------------------------------- */

/* Writes a format several times, and reports a file that differs. Returns the bytes compared. */
size_t eco_verify_export(eco_job *job, const eco_stage_entry *format, const char *world,
                         const eco_listener *listener);

#endif
