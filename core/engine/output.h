/* The files of an export, on their way to a destination that takes all of them or none. */
#ifndef ECO_ENGINE_OUTPUT_H
#define ECO_ENGINE_OUTPUT_H

#include <ecotone/ecotone.h>
#include <ecotone/plugin.h>
#include <jansson.h>
#include <locale.h>
#include <stdio.h>

#define ECO_MANIFEST "manifest.json"

typedef struct eco_output eco_output;

struct eco_file {
    eco_output *output;
    const char *name;
    bool shared;  /* see eco_call_create_shared */
    FILE *stream; /* NULL once closed */
    int error;    /* of the first write that failed */

    /* The destination's own. */
    const char *staged;
    char *bytes; /* from malloc */
    size_t size;
};

/* These report their failures. */
typedef struct eco_destination {
    /* Sets the file's stream. */
    bool (*open)(eco_output *output, eco_file *file);
    /* Completes the manifest, writes it, and delivers everything. */
    bool (*commit)(eco_output *output, json_t *manifest);
    /* Optional. Removes whatever was not committed. */
    void (*close)(eco_output *output);
} eco_destination;

/* A destination's state starts with this. */
struct eco_output {
    const eco_destination *destination;
    eco_arena *arena;
    eco_report *report;
    const char *prefix; /* what messages put before a file's name */
    locale_t c_locale;
    json_t *taken; /* the files' names, as keys */
    size_t file_count;
    size_t closed_count;
    eco_file **files;
};

/* A folder, which is made if need be, and locked against other runs. */
eco_output *eco_output_to_folder(const char *folder, eco_report *report);
eco_output *eco_output_to_caller(const eco_receiver *receiver, eco_report *report);
/* Accepts NULL. */
void eco_output_close(eco_output *output);

eco_file *eco_output_create(eco_output *output, const char *name, bool shared);
/* Closes the files that are open. False if any write to them failed. */
bool eco_output_flush(eco_output *output);

/* ---- For destinations ------------------------------------------------------------------------ */

/* `size` bytes of state, of which all but the eco_output are zeros. */
void *eco_output_begin(const eco_destination *destination, size_t size, eco_report *report);
/* Opens the file's stream on a new file at `path`, which may be NULL for want of memory. */
bool eco_output_stage(eco_output *output, eco_file *file, const char *path);
/* Sets the manifest's `files`. With `apart`, the shared ones go in `shared_files`. */
bool eco_output_list(const eco_output *output, json_t *manifest, bool apart);
/* Writes the last file. Accepts the NULL of a failure. */
bool eco_output_finish(eco_output *output, const char *manifest);

/* No part of the name is empty or starts with a dot, so it cannot leave its folder. */
bool eco_stays_inside(const char *name);
/* Reports "cannot ACTION PATH: what `error` means". Returns false. */
bool eco_cannot(eco_report *report, const char *action, const char *path, int error);

/* The folders that a run made, outermost first. */
typedef struct eco_made {
    size_t count;
    const char **folders;
} eco_made;

/* Makes each folder that comes before a slash in `path`, which may be NULL for want of memory.
 * `made` is optional. */
bool eco_make_folders(const char *path, eco_made *made, eco_arena *arena, eco_report *report);
/* Removes a folder of staged files, if there is one, and follows no link. */
void eco_remove_staging(const char *path);

#endif
