/* The options that several commands take, and what they mean. */
#include "command.h"

#include <ecotone/baking.h>
#include <ecotone/parallel.h>

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { DEFAULT_PIXELS = 2048 };

void eco_job_append(eco_job *job, const char *const **items, size_t *count, const char *item) {
    const char **grown = eco_need(eco_arena_grow(job->arena, (void *)*items, *count, sizeof item));
    grown[(*count)++] = item;
    *items = grown;
}

/* Adds each name of "a,b,c" that is not there yet. */
static const char *append_names(eco_job *job, const char *const **names, size_t *count,
                                const char *list) {
    char *rest = eco_job_format(job, "%s", list);
    while (rest) {
        const char *name = strsep(&rest, ",");
        name += strspn(name, " ");
        if (!*name) {
            return "names with commas between them";
        }
        size_t index = 0;
        while (index < *count && strcmp((*names)[index], name) != 0) {
            index++;
        }
        if (index == *count) {
            eco_job_append(job, names, count, name);
        }
    }
    return NULL;
}

/* Reads digits and steps past them. Returns 0 unless they are a number from 1 to `most`. */
static size_t read_count(const char **text, size_t most) {
    size_t digits = strspn(*text, "0123456789");
    unsigned long long count = digits > 0 ? strtoull(*text, NULL, 10) : 0;
    *text += digits;
    return count <= most ? (size_t)count : 0;
}

static const char *read_seed(eco_job *job, const char *value) {
    job->options.seed = value;
    job->seed_given = true;
    return NULL;
}

static const char *read_mod(eco_job *job, const char *value) {
    eco_job_append(job, &job->options.sources.mods, &job->options.sources.mod_count, value);
    return NULL;
}

static const char *read_plugins(eco_job *job, const char *value) {
    eco_job_append(job, &job->options.sources.plugins, &job->options.sources.plugin_count, value);
    return NULL;
}

void eco_job_set(eco_job *job, const char *setting) {
    eco_job_append(job, &job->options.sources.settings, &job->options.sources.setting_count,
                   setting);
}

static const char *read_setting(eco_job *job, const char *value) {
    eco_job_set(job, value);
    return value[0] != '=' && strchr(value, '=') ? NULL : "KEY=VALUE";
}

static const char *read_threads(eco_job *job, const char *value) {
    job->options.threads = (int)read_count(&value, ECO_MAX_THREADS);
    bool valid = job->options.threads > 0 && !*value;
    return valid ? NULL : eco_job_format(job, "a whole number from 1 to %d", ECO_MAX_THREADS);
}

static const char *read_pixels(eco_job *job, const char *value) {
    job->pixels[0] = read_count(&value, ECO_MAX_SIDE);
    job->pixels[1] = 0;
    bool exact = *value == 'x' || *value == 'X';
    if (exact) {
        value++;
        job->pixels[1] = read_count(&value, ECO_MAX_SIDE);
    }
    bool valid = job->pixels[0] > 0 && (!exact || job->pixels[1] > 0) && !*value;
    return valid ? NULL : eco_job_format(job, "N or NxM, whole numbers from 1 to %d", ECO_MAX_SIDE);
}

bool eco_read_numbers(const char *text, char separator, double *numbers, size_t count) {
    for (size_t i = 0; i < count; i++) {
        char *end = NULL;
        numbers[i] = strtod(text, &end);
        if (end == text || !isfinite(numbers[i]) || *end != (i + 1 < count ? separator : '\0')) {
            return false;
        }
        text = end + 1;
    }
    return true;
}

static const char *read_area(eco_job *job, const char *value) {
    double numbers[4];
    if (!eco_read_numbers(value, ',', numbers, ECO_COUNT(numbers)) || numbers[2] <= 0 ||
        numbers[3] <= 0) {
        return "X,Z,W,H in metres, with W and H above 0";
    }
    job->area = (eco_area){numbers[0], numbers[1], numbers[2], numbers[3]};
    return NULL;
}

static const char *read_position(eco_job *job, const char *value) {
    job->positioned = eco_read_numbers(value, ',', job->position, ECO_COUNT(job->position));
    return job->positioned ? NULL : "X,Z in metres";
}

static const char *read_radius(eco_job *job, const char *value) {
    return eco_read_numbers(value, ',', &job->radius, 1) && job->radius > 0 ? NULL
                                                                            : "metres, above 0";
}

static const char *read_tile(eco_job *job, const char *value) {
    bool valid = eco_read_numbers(value, ',', &job->tile_size, 1) && job->tile_size > 0;
    return valid ? NULL : "metres, above 0";
}

static const char *read_shard(eco_job *job, const char *value) {
    const char *rest = value + strspn(value, "0123456789");
    bool valid = rest > value && *rest++ == '/';
    job->shard[0] = (size_t)strtoull(value, NULL, 10);
    job->shard[1] = valid ? read_count(&rest, ECO_MAX_TILES) : 0;
    return job->shard[0] < job->shard[1] && !*rest
               ? NULL
               : eco_job_format(job, "I/N, with I from 0 to N - 1 and N at most %zu",
                                ECO_MAX_TILES);
}

static const char *read_formats(eco_job *job, const char *value) {
    return append_names(job, &job->request.formats, &job->request.format_count, value);
}

static const char *read_layers(eco_job *job, const char *value) {
    return append_names(job, &job->request.layers, &job->request.layer_count, value);
}

static const char *read_folder(eco_job *job, const char *value) {
    job->request.folder = value;
    return NULL;
}

const eco_option *const eco_common_options[] = {
    &(const eco_option){"--seed", NULL, "SEED", "A 64-bit integer, or any text (default 1)",
                        read_seed},
    &(const eco_option){"--mod", NULL, "DIR", "Load a mod; repeatable", read_mod},
    &(const eco_option){"--plugins", NULL, "DIR", "Run the native plugins in a folder; repeatable",
                        read_plugins},
    &(const eco_option){"--set", NULL, "KEY=VALUE",
                        "Set PARAM, STAGE.PARAM or KIND.NAME.KEY; repeatable", read_setting},
    &(const eco_option){"--threads", NULL, "N", "Threads to use (default: one for each processor)",
                        read_threads},
    &(const eco_option){"--json", .help = "Print the result as JSON",
                        .flag = offsetof(eco_job, json)},
    &(const eco_option){"--quiet", "-q", .help = "Print no progress, summary or notes",
                        .flag = offsetof(eco_job, quiet)},
    &(const eco_option){"--help", "-h", .help = "Print the help of a command",
                        .flag = offsetof(eco_job, help)},
    &(const eco_option){"--version", .help = "Print the version",
                        .flag = offsetof(eco_job, version)},
    NULL};

const eco_option eco_area_option = {
    "--area", NULL, "X,Z,W,H", "North-west corner and size in m (default: the world's)", read_area};
const eco_option eco_at_option = {"--at", NULL, "X,Z", "The position, in m", read_position};
const eco_option eco_census_pixels_option = {
    "--pixels", NULL, "N|NxM", "The longer side, or columns x rows (default 1024)", read_pixels};
const eco_option eco_from_option = {"--from", NULL, "X,Z",
                                    "Where to start (default: the middle of the world's area)",
                                    read_position};
const eco_option eco_radius_option = {
    "--radius", NULL, "METRES", "How far to look (default: all of a bounded world, else 20000)",
    read_radius};
const eco_option eco_export_option = {
    "--export", NULL, "LIST", "Formats, from \"ecotone list exports\" (default png)", read_formats};
const eco_option eco_layers_option = {
    "--layers", NULL, "LIST", "Layers to write, from \"ecotone list layers WORLD\"", read_layers};
const eco_option eco_output_option = {"--output", "-o", "DIR",
                                      "The folder to write in (default out/WORLD)", read_folder};
const eco_option eco_pixels_option = {
    "--pixels", NULL, "N|NxM", "The longer side, or columns x rows (default 2048)", read_pixels};
const eco_option eco_shard_option = {"--shard", NULL, "I/N",
                                     "Bake only share I of N, with I from 0", read_shard};
const eco_option eco_tile_option = {"--tile", NULL, "METRES", "The side of a tile", read_tile};
const eco_option eco_tile_pixels_option = {
    "--pixels", NULL, "N|NxM", "A tile's side, or its columns x rows (default 1024)", read_pixels};

eco_world *eco_job_world(eco_job *job, const char *name) {
    job->options.sources.world = name ? name : ECO_DEFAULT_WORLD;
    return eco_world_open(&job->options, job->report);
}

void eco_job_default_pixels(eco_job *job, size_t longer_side) {
    job->pixels[0] = job->pixels[0] > 0 ? job->pixels[0] : longer_side;
}

eco_grid eco_job_grid(const eco_job *job, const eco_world_info *world) {
    eco_grid grid = {job->area.width > 0 ? job->area : world->area, job->pixels[0], job->pixels[1]};
    if (grid.rows == 0) {
        double pixels = grid.columns > 0 ? (double)grid.columns : DEFAULT_PIXELS;
        double longer = fmax(grid.area.width, grid.area.depth);
        grid.columns = (size_t)fmax(1, round(grid.area.width / longer * pixels));
        grid.rows = (size_t)fmax(1, round(grid.area.depth / longer * pixels));
    }
    return grid;
}
