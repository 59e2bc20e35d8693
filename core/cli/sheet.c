/* `ecotone sheet`: one picture of a world's variants. */
#include "command.h"

#include <ecotone/lettering.h>
#include <math.h>
#include <string.h>

enum { DEFAULT_PIXELS = 256, GAP = 4, PIXELS_A_DOT = 80 };

static const eco_color paper = {24, 24, 24, 255};
static const eco_color ink = {240, 240, 240, 255};

typedef struct sheet {
    eco_variants tiles;
    size_t across;
    size_t scale; /* of the lettering */
    size_t label_rows;
    eco_grid whole;
    eco_color *pixels;
} sheet;

/* As nearly square as whole rows of tiles make it. */
static bool lay_out(eco_job *job, sheet *self) {
    size_t count = job->variants.count;
    self->scale =
        self->tiles.grid.columns > PIXELS_A_DOT ? self->tiles.grid.columns / PIXELS_A_DOT : 1;
    self->label_rows = (ECO_LETTER_HEIGHT + 2) * self->scale;
    size_t width = self->tiles.grid.columns + GAP;
    size_t depth = self->tiles.grid.rows + self->label_rows + GAP;
    double across = ceil(
        sqrt((double)count * (double)self->tiles.grid.rows / (double)self->tiles.grid.columns));
    self->across = (size_t)fmin(across, (double)count);
    size_t down = (count + self->across - 1) / self->across;
    self->whole = (eco_grid){self->tiles.grid.area, self->across * width + GAP, down * depth + GAP};
    if (!eco_check_grid(&self->whole, job->report)) {
        return false;
    }
    size_t cells = self->whole.columns * self->whole.rows;
    self->pixels = eco_need(ECO_TAKE(job->arena, eco_color, cells));
    for (size_t i = 0; i < cells; i++) {
        self->pixels[i] = paper;
    }
    return true;
}

/* Returns where the tile went. */
static json_t *paste(const sheet *self, size_t index, const char *key, const char *value) {
    size_t stride = self->whole.columns;
    size_t columns = self->tiles.grid.columns;
    size_t left = GAP + index % self->across * (columns + GAP);
    size_t top = GAP + index / self->across * (self->tiles.grid.rows + self->label_rows + GAP);
    for (size_t row = 0; row < self->tiles.grid.rows; row++) {
        memcpy(self->pixels + (top + row) * stride + left,
               self->tiles.pixels + (index * self->tiles.grid.rows + row) * columns,
               columns * sizeof(eco_color));
    }
    eco_color *label = self->pixels + (top + self->tiles.grid.rows + self->scale) * stride + left;
    eco_draw_text((eco_strip){label, stride, columns}, value, self->scale, ink);
    return json_pack("{s:o, s:I, s:I}", key, eco_json_text(value), "left", (json_int_t)left, "top",
                     (json_int_t)top);
}

static const char *write_sheet(eco_job *job, eco_world *world, sheet *self,
                               const eco_listener *listener) {
    if (!lay_out(job, self)) {
        return NULL;
    }
    json_t *tiles = json_array();
    for (size_t i = 0; i < job->variants.count; i++) {
        json_array_append_new(
            tiles, paste(self, i, job->varied ? "value" : "seed", job->variants.names[i]));
    }
    json_object_set_new(job->result, "tiles", tiles);
    return eco_job_write_picture(job, world, "sheet",
                                 (eco_export){self->whole, .picture = self->pixels}, listener);
}

static void run(eco_job *job) {
    eco_job_default_pixels(job, DEFAULT_PIXELS);
    sheet self = {0};
    double start = eco_seconds();
    eco_listener listener = eco_progress_begin(job);
    eco_world *world = eco_draw_variants(job, &self.tiles, &listener);
    const char *path = world ? write_sheet(job, world, &self, &listener) : NULL;
    eco_progress_end(&listener);
    json_object_set_new(
        job->result, "tile_pixels",
        json_pack("[II]", (json_int_t)self.tiles.grid.columns, (json_int_t)self.tiles.grid.rows));
    if (path && !job->json && !job->quiet) {
        eco_job_print(job, "%s, %zu %s%s, %zu to a row: %zu x %zu pixels each, in %.2f s",
                      job->options.sources.world, job->variants.count,
                      job->varied ? "value" : "seed", job->variants.count > 1 ? "s" : "",
                      self.across, self.tiles.grid.columns, self.tiles.grid.rows,
                      eco_seconds() - start);
        eco_job_print(job, "  %s", path);
    }
    eco_world_close(world);
}

const eco_command eco_sheet_command = {
    .name = "sheet",
    .operands = "[WORLD]",
    .most_operands = 1,
    .summary = "Draw a contact sheet of many seeds",
    .details =
        "It writes sheet.png, with a labelled tile for each of --seeds or --vary. Here\n"
        "--pixels is the size of a tile, --layers is one layer of colours, and the defaults are\n"
        "--pixels 256, --layers map and -o out/WORLD-sheet.",
    .options = ECO_OPTIONS(&eco_seeds_option, &eco_vary_option, &eco_pixels_option,
                           &eco_area_option, &eco_layers_option, &eco_output_option),
    .run = run};
