/* `ecotone view`: loads the viewer, and runs it until a signal comes. */
#include "../viewer/viewer.h"
#include "generated.h"

#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { USUAL_PORT = 7340 };

static const char *read_port(eco_job *job, const char *value) {
    char *end = NULL;
    long port = strtol(value, &end, 10);
    job->port = (int)port;
    job->port_given = true;
    return !*end && port >= 0 && port <= UINT16_MAX ? NULL : "a whole number from 0 to 65535";
}

/* The viewer and the shipped plugins lie beside the library. */
static const char *library_folder(eco_job *job) {
    Dl_info library = {0};
    dladdr(dlsym(RTLD_DEFAULT, "eco_world_open"), &library);
    const char *file = library.dli_fname;
    const char *slash = file ? strrchr(file, '/') : NULL;
    return slash ? eco_job_format(job, "%.*s", (int)(slash - file), file) : ".";
}

static void announce(const char *address) {
    puts(address);
    fflush(stdout);
}

static void run(eco_job *job) {
    if (job->json) {
        eco_job_misuse(job, "view prints only its address, so it takes no --json");
        return;
    }
    const char *folder = library_folder(job);
    /* It stays loaded, since the libraries that it brings in keep state until the exit. */
    void *library = dlopen(eco_job_format(job, "%s/libecotone_viewer.so", folder), RTLD_NOW);
    void *symbol = library ? dlsym(library, "eco_viewer_serve") : NULL;
    if (!symbol) {
        eco_error(job->report, ECO_NOWHERE, "cannot load the viewer: %s", dlerror());
        return;
    }
    eco_viewer *serve = NULL;
    memcpy(&serve, &symbol, sizeof serve);
    job->options.sources.world = job->operands[0] ? job->operands[0] : ECO_DEFAULT_WORLD;
    job->options.recent_bytes = job->options.memory_bytes / 4;
    eco_viewing viewing = {job->options,
                           job->port_given ? job->port : USUAL_PORT,
                           job->port_given,
                           eco_job_format(job, "%s/share/ecotone", eco_job_prefix(job)),
                           eco_job_format(job, "%s/ecotone", folder),
                           announce};
    /* The page shows progress. */
    job->quiet = true;
    eco_listener listener = eco_progress_begin(job);
    serve(&viewing, &listener);
    eco_forget_held_signal();
}

static const eco_option port_option = {
    "--port", NULL, "N", "The port on 127.0.0.1, or 0 for any (default 7340, if it is free)",
    read_port};

const eco_command eco_view_command = {
    .name = "view",
    .operands = "[WORLD]",
    .most_operands = 1,
    .summary = "Show worlds in a browser, and redraw them as files are saved",
    .details = "It prints the address to open, which only this machine can reach, and runs until\n"
               "it is interrupted. It writes no file.",
    .options = ECO_OPTIONS(&port_option),
    .run = run};
