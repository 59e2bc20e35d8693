/* A folder of output. Files are written into a hidden folder inside it and renamed into place only
 * when all are whole, so a run that fails leaves what was there. */
#ifndef ECO_ENGINE_OUTPUT_H
#define ECO_ENGINE_OUTPUT_H

#include <ecotone/plugin.h>
#include <jansson.h>

#define ECO_MANIFEST "manifest.json"

typedef struct eco_output eco_output;

/* Makes the folder if need be, and locks it against other runs. */
eco_output *eco_output_open(const char *folder, eco_report *report);
/* Removes whatever was not committed. Accepts NULL. */
void eco_output_close(eco_output *output);

eco_file *eco_output_create(eco_output *output, const char *name);
/* Closes the files that are open. False if any write to them failed. */
bool eco_output_flush(eco_output *output);
/* Adds the lists of files to `manifest`, writes it, and moves everything into place. */
bool eco_output_commit(eco_output *output, json_t *manifest);

#endif
