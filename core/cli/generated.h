/* Files for editors, shells and `man`, made from the tables that the command itself goes by. */
#ifndef ECO_CLI_GENERATED_H
#define ECO_CLI_GENERATED_H

#include "command.h"

#include <stdio.h>

/* Writes one whole file. The caller checks the stream for errors. */
typedef void eco_generator(eco_job *job, const eco_registry *registry, FILE *out);

eco_generator eco_write_schema;     /* schema.c */
eco_generator eco_write_luals;      /* luals.c */
eco_generator eco_write_man_page;   /* usage.c */
eco_generator eco_write_completion; /* usage.c */

/* ---- templates.c ----------------------------------------------------------------------------- */

/* The folder that holds this command's bin/, built or installed. */
const char *eco_job_prefix(eco_job *job);
/* The path of a file or folder among the shipped templates. */
const char *eco_template_path(eco_job *job, const char *name);
/* Copies a file's bytes, or reports why it cannot be read. */
void eco_copy_file(eco_job *job, const char *path, FILE *out);

/* ---- describe.c ------------------------------------------------------------------------------ */

/* The keys that enclose one, innermost first. A table may name itself. */
typedef struct eco_lineage {
    const eco_param *param;
    const struct eco_lineage *outer;
} eco_lineage;

bool eco_encloses(const eco_lineage *line, const eco_param *param);

/* The ends of a parameter's `range`; infinite if it has none. */
typedef struct eco_limits {
    double ends[2];
    bool open[2];
} eco_limits;

eco_limits eco_param_limits(const eco_param *param);
/* The same for a list's or map's length, with both ends closed. */
eco_limits eco_length_limits(const eco_param *param);
/* A key's help, unit and default in one line, for an editor to show. */
const char *eco_param_tip(eco_job *job, const eco_param *param);

#endif
