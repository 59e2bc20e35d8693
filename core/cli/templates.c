/* Finds and reads the files under share/ecotone/templates. */
#include "generated.h"

#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>

const char *eco_job_prefix(eco_job *job) {
    char path[PATH_MAX];
    if (!realpath("/proc/self/exe", path)) {
        eco_error(job->report, ECO_NOWHERE, "cannot find this command's own file: %s",
                  strerror(errno));
        return "";
    }
    for (int level = 0; level < 2; level++) {
        char *slash = strrchr(path, '/');
        *(slash ? slash : path) = '\0';
    }
    return eco_job_format(job, "%s", path);
}

const char *eco_template_path(eco_job *job, const char *name) {
    return eco_job_format(job, "%s/share/ecotone/templates/%s", eco_job_prefix(job), name);
}

void eco_copy_file(eco_job *job, const char *path, FILE *out) {
    FILE *in = fopen(path, "rbe");
    char block[4096];
    while (in && !feof(in) && !ferror(in)) {
        fwrite(block, 1, fread(block, 1, sizeof block, in), out);
    }
    if (!in || ferror(in)) {
        eco_error(job->report, ECO_NOWHERE, "cannot read \"%s\": %s; install Ecotone again", path,
                  strerror(errno));
    }
    if (in) {
        fclose(in);
    }
}
