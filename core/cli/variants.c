/* Pictures of many variants of a world: with other seeds, or other values of one setting. */
#include "command.h"

#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_VARIANTS = 4096 };

/* Whether the text is two integers with a dash between them. */
static bool read_range(const char *text, long long *first, long long *last) {
    char *end = NULL;
    errno = 0;
    *first = strtoll(text, &end, 10);
    if (end == text || *end != '-') {
        return false;
    }
    text = end + 1;
    *last = strtoll(text, &end, 10);
    return end != text && !*end && errno == 0;
}

static const char *read_seeds(eco_job *job, const char *list) {
    eco_labels *seeds = &job->variants;
    if (job->varied) {
        return "left out when there is --vary";
    }
    for (char *rest = eco_job_format(job, "%s", list); rest;) {
        const char *item = strsep(&rest, ",");
        item += strspn(item, " ");
        long long first = 0;
        long long last = 0;
        bool range = read_range(item, &first, &last);
        if (!*item || (range && last < first)) {
            return "seeds and rising ranges with commas between them, such as 1-8,42,alps";
        }
        unsigned long long more = range ? (unsigned long long)last - (unsigned long long)first : 0;
        if (more >= MOST_VARIANTS - seeds->count) {
            return eco_job_format(job, "at most %d seeds", MOST_VARIANTS);
        }
        for (long long i = 0; i <= (long long)more; i++) {
            eco_job_append(job, &seeds->names, &seeds->count,
                           range ? eco_job_format(job, "%lld", first + i) : item);
        }
    }
    return NULL;
}

/* Adds the values of FROM:TO:COUNT, if the text is that. */
static bool read_steps(eco_job *job, const char *text) {
    double numbers[3];
    if (!eco_read_numbers(text, ':', numbers, ECO_COUNT(numbers))) {
        return false;
    }
    double count = numbers[2];
    if (count < 2 || count > MOST_VARIANTS || count != floor(count)) {
        return false;
    }
    for (size_t i = 0; i < (size_t)count; i++) {
        double value =
            (numbers[0] * (count - 1 - (double)i) + numbers[1] * (double)i) / (count - 1);
        eco_job_append(job, &job->variants.names, &job->variants.count,
                       eco_job_format(job, "%.7g", value));
    }
    return true;
}

/* To the first comma that is outside all brackets. */
static size_t value_length(const char *text) {
    size_t length = 0;
    for (int depth = 0; text[length] && (depth > 0 || text[length] != ','); length++) {
        depth += (strchr("[{(", text[length]) != NULL) - (strchr("]})", text[length]) != NULL);
    }
    return length;
}

static const char *read_vary(eco_job *job, const char *setting) {
    if (job->variants.count > 0) {
        return "given once, and not with --seeds";
    }
    const char *expected =
        eco_job_format(job, "KEY=A,B,C or KEY=FROM:TO:COUNT, with 2 to %d values", MOST_VARIANTS);
    size_t length = strcspn(setting, "=");
    if (length == 0 || !setting[length]) {
        return expected;
    }
    job->varied = eco_job_format(job, "%.*s", (int)length, setting);
    const char *rest = setting + length;
    if (read_steps(job, rest + 1)) {
        return NULL;
    }
    for (; *rest; rest += length) {
        length = value_length(++rest);
        if (length == 0 || job->variants.count == MOST_VARIANTS) {
            return expected;
        }
        eco_job_append(job, &job->variants.names, &job->variants.count,
                       eco_job_format(job, "%.*s", (int)length, rest));
    }
    return job->variants.count > 1 ? NULL : expected;
}

const eco_option eco_seeds_option = {
    "--seeds", NULL, "LIST", "Seeds and ranges, such as 1-8,42,alps (default 1-16)", read_seeds};

const eco_option eco_vary_option = {"--vary", NULL, "KEY=VALUES",
                                    "In place of seeds, values to --set: A,B,C or FROM:TO:COUNT",
                                    read_vary};

static bool check_layer(eco_job *job, const eco_world *world, const char *name) {
    const eco_layer *layer = eco_world_layer(world, name, job->report);
    return layer && (layer->type == ECO_COLORS ||
                     eco_error(job->report, ECO_NOWHERE,
                               "a %s shows colours, and \"%s\" is a layer of type %s: see "
                               "\"ecotone list layers %s\"",
                               job->command->name, name, eco_layer_type_name(layer->type),
                               eco_world_describe(world)->name));
}

/* Closes `last`. Values of a setting share its cache, which would hold nothing for another seed. */
static eco_world *open_variant(eco_job *job, eco_world *last, const char *value) {
    if (!job->varied) {
        eco_world_close(last);
        job->options.seed = value;
        return eco_job_world(job, job->operands[0]);
    }
    job->options.sources.setting_count -= last != NULL;
    eco_job_set(job, eco_job_format(job, "%s=%s", job->varied, value));
    eco_world *world = last ? eco_world_reload(last, &job->options, job->report)
                            : eco_job_world(job, job->operands[0]);
    eco_world_close(last);
    return world;
}

/* Takes room for all, once the first world has said how large they are. */
static bool make_room(eco_job *job, const eco_world *world, eco_variants *drawn) {
    drawn->grid = eco_job_grid(job, eco_world_describe(world));
    if (!eco_check_grid(&drawn->grid, job->report)) {
        return false;
    }
    size_t count = job->variants.count;
    size_t cells = drawn->grid.columns * drawn->grid.rows;
    if (count > ECO_MAX_PIXELS / cells) {
        return eco_error(job->report, ECO_NOWHERE,
                         "%zu pictures of %zu x %zu are outside the limits: %zu pixels in all",
                         count, drawn->grid.columns, drawn->grid.rows, ECO_MAX_PIXELS);
    }
    drawn->pixels = eco_need(ECO_TAKE(job->arena, eco_color, count * cells));
    return true;
}

eco_world *eco_draw_variants(eco_job *job, eco_variants *drawn, const eco_listener *listener) {
    if (job->request.layer_count > 1) {
        eco_job_misuse(job, "a %s shows one layer, so --layers takes one name", job->command->name);
        return NULL;
    }
    if (job->variants.count == 0) {
        read_seeds(job, "1-16");
    }
    const char *layer = job->request.layer_count > 0 ? job->request.layers[0] : "map";
    eco_world *world = NULL;
    for (size_t i = 0; i < job->variants.count; i++) {
        world = open_variant(job, world, job->variants.names[i]);
        bool begun =
            world && check_layer(job, world, layer) && (i > 0 || make_room(job, world, drawn));
        void *pixels = begun ? drawn->pixels + i * drawn->grid.columns * drawn->grid.rows : NULL;
        if (!begun || !eco_world_sample_grid(world, &drawn->grid, 1, &layer, &pixels, listener)) {
            if (begun || i > 0) {
                eco_report_add(job->report, ECO_NOTE, ECO_NOWHERE, "with %s %s",
                               job->varied ? job->varied : "seed", job->variants.names[i]);
            }
            eco_world_close(world);
            return NULL;
        }
    }
    return world;
}
