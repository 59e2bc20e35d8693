/* Whole processes of the command, from their start to their files: every subcommand that its help
 * lists, and `generate` for every world in the registry. */
#include "process.h"
#include "run.h"
#include "worlds.h"

#include <math.h>
#include <netinet/in.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { TURNS_A_RUN = 3, MOST_WORDS = 32, LINE_SIZE = 512, TILE = 256, HUGE_SIDE = 8192 };

typedef struct recipe {
    const char *name;  /* the subcommand, and after a dot what sets this case apart */
    const char *words; /* after the subcommand. OUT is an empty folder, and MOD a small mod */
    size_t size;
    double units;
    const char *unit;
    const char *peer;
    bool wall_clock;
} recipe;

#define SQUARE(side) side, (double)(side) * (side), "pixel"

static const recipe RECIPES[] = {
    {"bake", "continent --area 6144,6144,2048,2048 --tile 1024 --pixels 256 -o OUT", 4, 4, "tile"},
    {"bake", "continent --area 4096,4096,8192,5120 --tile 1024 --pixels 256 -o OUT", 40, 40,
     "tile"},
    {"bake.endless", "endless --area 0,0,16384,16384 --tile 4096 --pixels 256 -o OUT", 16, 16,
     "tile"},
    {"check", ""},
    {"diff", "continent --mod MOD --area 5600,5600,5184,5184 --pixels 324 -o OUT", SQUARE(324)},
    {"diff", "continent --mod MOD -o OUT", SQUARE(1024)},
    {"diff.endless", "endless --mod MOD --area 0,0,5184,5184 --pixels 324 -o OUT", SQUARE(324)},
    {"explain", "continent --at 8000,8000"},
    {"explain.endless", "endless --at 8000,8000"},
    {"generate.1024", "continent --pixels 1024 -o OUT", SQUARE(1024), "worldengine", true},
    {"generate.island.glb", "island --export glb -o OUT"},
    {"list", "stages"},
    {"locate", "continent beach"},
    {"locate.endless", "endless beach"},
    {"new", "mod OUT"},
    {"sheet", "continent --seeds 7001-7004 -o OUT", 4, 4, "seed"},
    {"sheet.frontier", "frontier --seeds 7001-7004 -o OUT", 4, 4, "seed"},
    {"sheet.frontier", "frontier --seeds 7001-7040 -o OUT", 40, 40, "seed"},
    {"stats", "continent --area 5600,5600,5184,5184 --pixels 324", SQUARE(324)},
    {"stats", "continent", SQUARE(1024)},
    {"stats.endless", "endless --area 0,0,5184,5184 --pixels 324", SQUARE(324)},
    {"sweep", "continent --seeds 7001-7004 -o OUT", 4, 4, "seed"},
    {"sweep.frontier", "frontier --seeds 7001-7004 -o OUT", 4, 4, "seed"},
    {"sweep.frontier", "frontier --seeds 7001-7040 -o OUT", 40, 40, "seed"},
    {"verify-stage", "noise frontier"},
    {"verify-stage.erosion", "erosion continent"},
    {"view", "continent --port 0", 4, 4, "tile"},
    {"view", "continent --port 0", 36, 36, "tile"},
    {"view.endless", "endless --port 0", 36, 36, "tile"},
};

static const char MOD[] = "biomes:\n"
                          "  bog: {worlds: [continent], color: '#4f6b4a', priority: 10,\n"
                          "    where: {slope: {max: 0.1}, rain: {min: 900}, height: {max: 200}},\n"
                          "    trees: {density: 40, min_spacing: 6, species: {willow: {}}}}\n";

typedef struct job {
    char *arguments[MOST_WORDS];
    const char *output;
    size_t tiles; /* to ask a viewer for */
    double peak;  /* MiB; 0 if it failed */
} job;

static void clear(void *context) {
    process_remove(((job *)context)->output);
    process_take_peak();
}

static void run_to_end(void *context) {
    job *work = context;
    FILE *output = process_scratch();
    work->peak = process_finish(process_start(work->arguments, fileno(output)));
    fclose(output);
}

/* Asks the viewer on a port of this machine for something. Returns the start of the reply, which
 * the caller frees, or NULL if it was refused. */
static char *ask_viewer(unsigned long port, const char *target) {
    struct sockaddr_in address = {AF_INET, htons((uint16_t)port), {htonl(INADDR_LOOPBACK)}};
    int connection = socket(AF_INET, SOCK_STREAM, 0);
    FILE *reply = connection >= 0 ? fdopen(connection, "r") : NULL;
    if (!reply || connect(connection, (struct sockaddr *)&address, sizeof address) != 0) {
        bench_fail("cannot reach the viewer on port %lu", port);
    }
    dprintf(connection, "GET /api/%s HTTP/1.0\r\nHost: 127.0.0.1:%lu\r\n\r\n", target, port);
    char *text = NULL;
    size_t room = 0;
    bool sound = getdelim(&text, &room, '\0', reply) > 0 && strncmp(text + 8, " 200", 4) == 0;
    for (char rest[BUFSIZ]; !feof(reply) && !ferror(reply) && fread(rest, 1, sizeof rest, reply);) {
    }
    fclose(reply);
    if (!sound) {
        free(text);
    }
    return sound ? text : NULL;
}

/* Rows of six tiles, with pixels of 8 m. */
static bool fetch_tiles(unsigned long port, size_t count) {
    char *reply = ask_viewer(port, "scene");
    const char *key = reply ? strstr(reply, "\"id\":") : NULL;
    unsigned long scene = key ? strtoul(key + strlen("\"id\":"), NULL, 10) : 0;
    bool sound = key != NULL;
    free(reply);
    for (size_t i = 0; sound && i < count; i++) {
        char target[LINE_SIZE];
        size_t metres = (size_t)8 * TILE;
        snprintf(target, sizeof target,
                 "tile?scene=%lu&layer=map&x=%zu&z=%zu&width=%zu&depth=%zu&columns=%d&rows=%d",
                 scene, (1 + i % 6) * metres, (1 + i / 6) * metres, metres, metres, TILE, TILE);
        reply = ask_viewer(port, target);
        sound = reply != NULL;
        free(reply);
    }
    return sound;
}

static void run_viewer(void *context) {
    job *work = context;
    int ends[2];
    FILE *output = pipe(ends) == 0 ? fdopen(ends[0], "r") : NULL;
    if (!output) {
        bench_fail("cannot make a pipe");
    }
    pid_t child = process_start(work->arguments, ends[1]);
    close(ends[1]);
    char address[LINE_SIZE];
    const char *colon = fgets(address, sizeof address, output) ? strrchr(address, ':') : NULL;
    bool sound = colon && fetch_tiles(strtoul(colon + 1, NULL, 10), work->tiles);
    kill(child, SIGTERM);
    process_finish(child);
    work->peak = sound;
    fclose(output);
}

static job prepare_job(bench_run *bench, const recipe *how) {
    job work = {.output = process_path(bench, "out"), .tiles = how->size};
    char *line =
        bench_format(bench, "%.*s --quiet --seed SEED %s%s", (int)strcspn(how->name, "."),
                     how->name, strstr(how->words, "--threads") ? "" : "--threads 1 ", how->words);
    size_t count = 0;
    work.arguments[count++] = ECOTONE_COMMAND;
    for (char *word = NULL; (word = strtok_r(line, " ", &line));) {
        work.arguments[count++] = strcmp(word, "OUT") == 0    ? (char *)work.output
                                  : strcmp(word, "MOD") == 0  ? process_path(bench, "bog")
                                  : strcmp(word, "SEED") == 0 ? (char *)bench_seed(bench)
                                                              : word;
    }
    return work;
}

/* Returns the process's peak memory in MiB, or 0 if it was not wanted or failed. */
static double measure(bench_run *bench, const recipe *how) {
    const char *name = bench_format(bench, "command.%s", how->name);
    job work = prepare_job(bench, how);
    bool viewer = strncmp(how->name, "view", strlen("view")) == 0;
    if (bench_measure(bench, &(bench_case){name, how->size, how->units, how->unit,
                                           viewer ? run_viewer : run_to_end, clear, &work,
                                           .wall_clock = how->wall_clock, .peer = how->peer}) > 0 &&
        work.peak == 0) {
        bench_gap(bench, "`%s` failed, so its time means nothing", name);
    }
    return work.peak;
}

/* The two take turns, so that both meet the same drift in the machine's speed. */
static void measure_threads(bench_run *bench) {
    static const recipe both[] = {{"generate.one-thread", "-o OUT", SQUARE(2048)},
                                  {"generate.two-threads", "--threads 2 -o OUT", SQUARE(2048)}};
    double best[] = {INFINITY, INFINITY};
    for (long turn = 0; turn < 2 * TURNS_A_RUN * bench->runs; turn++) {
        const char *name = bench_format(bench, "command.%s", both[turn % 2].name);
        if (!bench_wants(bench, name)) {
            continue;
        }
        job work = prepare_job(bench, &both[turn % 2]);
        clear(&work);
        double start = bench_now(true);
        run_to_end(&work);
        best[turn % 2] = fmin(best[turn % 2], bench_now(true) - start);
        if (work.peak == 0) {
            bench_fail("`%s` failed", name);
        }
    }
    for (size_t i = 0; i < ECO_COUNT(both); i++) {
        if (isfinite(best[i])) {
            bench_record(bench,
                         &(bench_case){bench_format(bench, "command.%s", both[i].name),
                                       both[i].size, both[i].units, both[i].unit},
                         best[i]);
        }
    }
}

/* A picture of one pixel needs only the region. */
static void measure_memory(bench_run *bench) {
    const char *name = "command.generate.8192";
    double peak =
        measure(bench, &(recipe){"generate.8192", "--pixels 8192 -o OUT", SQUARE(HUGE_SIDE)});
    if (peak > 0) {
        job region = prepare_job(bench, &(recipe){"generate", "--pixels 1 -o OUT"});
        clear(&region);
        run_to_end(&region);
        bench_figure(bench, name, "peak", peak, "MiB");
        bench_figure(bench, name, "beyond-region", peak > region.peak ? peak - region.peak : 0,
                     "MiB");
        bench_figure(bench, name, "raw-pixels", 3.0 * HUGE_SIDE * HUGE_SIDE / 0x1p20, "MiB");
    }
}

static void measure_worlds(bench_run *bench) {
    eco_registry *registry = eco_registry_open(&(eco_sources){0}, bench_listener(bench).report);
    const eco_value *worlds = eco_registry_definitions(registry, "worlds");
    static const size_t sides[] = {648, 2048};
    for (size_t i = 0; i < 2 * worlds->count; i++) {
        const char *world = worlds->items[i / 2]->key;
        size_t side = sides[i % 2];
        measure(bench, &(recipe){bench_format(bench, "generate.%s", world),
                                 bench_format(bench, "%s --pixels %zu -o OUT", world, side), side,
                                 (double)(side * side), "pixel"});
    }
    eco_registry_close(registry);
}

static void measure_subcommand(bench_run *bench, const char *subcommand) {
    size_t length = strlen(subcommand);
    bool known = false;
    for (const recipe *how = RECIPES; how < RECIPES + ECO_COUNT(RECIPES); how++) {
        if (strcspn(how->name, ".") == length && strncmp(how->name, subcommand, length) == 0) {
            measure(bench, how);
            known = true;
        }
    }
    if (!known) {
        bench_gap(bench, "the subcommand `%s` has no line in RECIPES in bench_command.c",
                  subcommand);
    }
    if (strcmp(subcommand, "generate") == 0) {
        measure_threads(bench);
        measure_memory(bench);
        measure_worlds(bench);
    }
}

BENCH(command) {
    FILE *mod = process_create(bench, "bog/data/bog.yaml");
    fputs(MOD, mod);
    process_close(mod);

    FILE *help = process_scratch();
    process_finish(process_start((char *[]){ECOTONE_COMMAND, "--help", NULL}, fileno(help)));
    rewind(help);
    char line[LINE_SIZE] = "";
    while (strcmp(line, "Commands:\n") != 0) {
        if (!fgets(line, sizeof line, help)) {
            bench_fail("the help of %s lists no commands", ECOTONE_COMMAND);
        }
    }
    for (char *rest = NULL; fgets(line, sizeof line, help) && *line == ' ';) {
        measure_subcommand(bench, strtok_r(line, " ", &rest));
    }
    fclose(help);
}
