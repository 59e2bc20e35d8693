/* `ecotone sheet`: one picture of a world with many seeds. Only one world is open at a time. */
#include "command.h"

#include <ecotone/lettering.h>
#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { DEFAULT_PIXELS = 256, MOST_SEEDS = 4096, GAP = 4, PIXELS_A_DOT = 80 };

static const eco_color paper = {24, 24, 24, 255};
static const eco_color ink = {240, 240, 240, 255};

/* ---- Seeds ----------------------------------------------------------------------------------- */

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
    eco_labels *seeds = &job->seeds;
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
        if (more >= MOST_SEEDS - seeds->count) {
            return eco_job_format(job, "at most %d seeds", MOST_SEEDS);
        }
        for (long long i = 0; i <= (long long)more; i++) {
            eco_job_append(job, &seeds->names, &seeds->count,
                           range ? eco_job_format(job, "%lld", first + i) : item);
        }
    }
    return NULL;
}

/* ---- The picture ----------------------------------------------------------------------------- */

typedef struct sheet {
    const char *layer;
    eco_grid tile;
    size_t across;
    size_t scale; /* of the lettering */
    size_t label_rows;
    eco_grid whole;
    eco_color *pixels;
    eco_color *tile_pixels;
} sheet;

static bool check_layer(eco_job *job, const eco_world *world, const char *name) {
    const eco_layer *layer = eco_world_layer(world, name, job->report);
    return layer &&
           (layer->type == ECO_COLORS ||
            eco_error(job->report, ECO_NOWHERE,
                      "a sheet shows colours, and \"%s\" is a layer of type %s: see "
                      "\"ecotone list layers %s\"",
                      name, eco_layer_type_name(layer->type), eco_world_describe(world)->name));
}

/* As nearly square as whole rows of tiles make it. */
static bool lay_out(eco_job *job, const eco_world *world, sheet *self) {
    size_t count = job->seeds.count;
    self->tile = eco_job_grid(job, eco_world_describe(world));
    self->scale = self->tile.columns > PIXELS_A_DOT ? self->tile.columns / PIXELS_A_DOT : 1;
    self->label_rows = (ECO_LETTER_HEIGHT + 2) * self->scale;
    size_t width = self->tile.columns + GAP;
    size_t depth = self->tile.rows + self->label_rows + GAP;
    double across =
        ceil(sqrt((double)count * (double)self->tile.rows / (double)self->tile.columns));
    self->across = (size_t)fmin(across, (double)count);
    size_t down = (count + self->across - 1) / self->across;
    self->whole = (eco_grid){self->tile.area, self->across * width + GAP, down * depth + GAP};
    if (!check_layer(job, world, self->layer) || !eco_check_grid(&self->whole, job->report)) {
        return false;
    }
    size_t cells = self->whole.columns * self->whole.rows;
    self->pixels = eco_need(ECO_TAKE(job->arena, eco_color, cells));
    self->tile_pixels =
        eco_need(ECO_TAKE(job->arena, eco_color, self->tile.columns * self->tile.rows));
    for (size_t i = 0; i < cells; i++) {
        self->pixels[i] = paper;
    }
    return true;
}

/* Returns where the tile went. */
static json_t *paste(const sheet *self, size_t index, const char *seed) {
    size_t stride = self->whole.columns;
    size_t columns = self->tile.columns;
    size_t left = GAP + index % self->across * (columns + GAP);
    size_t top = GAP + index / self->across * (self->tile.rows + self->label_rows + GAP);
    for (size_t row = 0; row < self->tile.rows; row++) {
        memcpy(self->pixels + (top + row) * stride + left, self->tile_pixels + row * columns,
               columns * sizeof(eco_color));
    }
    eco_color *label = self->pixels + (top + self->tile.rows + self->scale) * stride + left;
    eco_draw_text((eco_strip){label, stride, columns}, seed, self->scale, ink);
    return json_pack("{s:o, s:I, s:I}", "seed", eco_json_text(seed), "left", (json_int_t)left,
                     "top", (json_int_t)top);
}

/* Returns the last seed's world, or NULL if any fails. */
static eco_world *draw_tiles(eco_job *job, sheet *self, const eco_listener *listener) {
    json_t *tiles = json_array();
    eco_world *world = NULL;
    bool sound = true;
    for (size_t i = 0; sound && i < job->seeds.count; i++) {
        eco_world_close(world);
        job->options.seed = job->seeds.names[i];
        world = eco_job_world(job, job->operands[0]);
        sound = world && (i > 0 || lay_out(job, world, self));
        void *values = self->tile_pixels;
        if (sound &&
            eco_world_sample_grid(world, &self->tile, 1, &self->layer, &values, listener)) {
            json_array_append_new(tiles, paste(self, i, job->options.seed));
        } else if (sound) {
            eco_report_add(job->report, ECO_NOTE, ECO_NOWHERE, "with seed %s", job->options.seed);
            sound = false;
        }
    }
    json_object_set_new(job->result, "tiles", tiles);
    if (!sound) {
        eco_world_close(world);
        return NULL;
    }
    return world;
}

static void run(eco_job *job) {
    if (job->request.layer_count > 1) {
        eco_job_misuse(job, "a sheet shows one layer, so --layers takes one name");
        return;
    }
    if (job->seeds.count == 0) {
        read_seeds(job, "1-16");
    }
    job->pixels[0] = job->pixels[0] > 0 ? job->pixels[0] : DEFAULT_PIXELS;
    sheet self = {job->request.layer_count > 0 ? job->request.layers[0] : "map"};
    double start = eco_seconds();
    eco_listener listener = eco_progress_begin(job);
    eco_world *world = draw_tiles(job, &self, &listener);
    const char *path =
        world ? eco_job_write_picture(job, world, "sheet", self.whole, self.pixels, &listener)
              : NULL;
    eco_progress_end(&listener);
    json_object_set_new(
        job->result, "tile_pixels",
        json_pack("[II]", (json_int_t)self.tile.columns, (json_int_t)self.tile.rows));
    if (path && !job->json && !job->quiet) {
        eco_job_print(job, "%s, %zu seed%s, %zu to a row: %zu x %zu pixels each, in %.2f s",
                      job->options.sources.world, job->seeds.count, job->seeds.count > 1 ? "s" : "",
                      self.across, self.tile.columns, self.tile.rows, eco_seconds() - start);
        eco_job_print(job, "  %s", path);
    }
    eco_world_close(world);
}

static const eco_option seeds_option = {
    "--seeds", NULL, "LIST", "Seeds and ranges, such as 1-8,42,alps (default 1-16)", read_seeds};

const eco_command eco_sheet_command = {
    .name = "sheet",
    .operands = "[WORLD]",
    .most_operands = 1,
    .summary = "Draw a contact sheet of many seeds",
    .details =
        "It writes sheet.png, with a labelled tile for each of --seeds. Here --pixels is the\n"
        "size of a tile, --layers is one layer of colours, and the defaults are --pixels 256,\n"
        "--layers map and -o out/WORLD-sheet.",
    .options = ECO_OPTIONS(&seeds_option, &eco_pixels_option, &eco_area_option, &eco_layers_option,
                           &eco_output_option),
    .run = run};
