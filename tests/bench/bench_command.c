/* Whole processes of the command, from their start to their files. */
#include "peer.h"

#include <ftw.h>
#include <stdio.h>
#include <stdlib.h>

enum { PIXELS = 1024, OPEN_FOLDERS = 8 };

static void generate(void *folder) {
    char pixels[16];
    (void)snprintf(pixels, sizeof pixels, "%d", PIXELS);
    char *arguments[] = {
        ECOTONE_COMMAND, "generate", "continent", "--pixels", pixels, "--threads", "1",
        "--quiet",       "-o",       folder,      NULL};
    peer_run_program(arguments, stdout);
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *where) {
    (void)status;
    (void)kind;
    (void)where;
    return remove(path);
}

BENCH(command) {
    const char *name = "command.generate";
    if (!bench_wants(bench, name)) {
        return;
    }
    char folder[] = "/tmp/ecotone-bench-XXXXXX";
    if (!mkdtemp(folder)) {
        bench_fail("cannot make %s", folder);
    }
    bench_measure(bench,
                  &(bench_case){name, PIXELS, (double)PIXELS * PIXELS, "pixel", generate,
                                .context = folder, .wall_clock = true, .peers = {"worldengine"}});
    (void)nftw(folder, remove_entry, OPEN_FOLDERS, FTW_DEPTH | FTW_PHYS);
}
