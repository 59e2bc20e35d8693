/* An animation: the world forming stage by stage, or the frames that the caller hands over. */
#include "gif.h"

#include <cgif.h>
#include <ecotone/lettering.h>
#include <stdlib.h>

enum { USUAL_SIZE = 512, PIXELS_A_DOT = 170 };

/* A frame is worth showing if one pixel in so many changes by so much. */
enum { NOTICED_SHARE = 40, NOTICED_CHANGE = 24 };

static const eco_color paper = {24, 24, 24, 255};
static const eco_color ink = {240, 240, 240, 255};

typedef struct reel {
    eco_call *call;
    const eco_film *film;
    CGIF *gif;
    eco_color *pixels;
    size_t count; /* of pixels */
    size_t shown;
    const char **captions; /* of the frames shown */
} reel;

static bool prepare(eco_setup *setup, void *state) {
    eco_film *film = state;
    const eco_order *order = setup->order;
    if (order->frame_count > 0) {
        film->grid = order->grid;
        film->frame_count = order->frame_count;
        if (order->grid.columns > UINT16_MAX || order->grid.rows > UINT16_MAX) {
            return eco_error(setup->report, ECO_NOWHERE, "a gif has at most %d pixels along a side",
                             UINT16_MAX);
        }
        return eco_setup_input(setup, order->layers[0], 0, setup->place) >= 0;
    }
    return eco_choose_size(setup, &(eco_sizes){"pixels", eco_any_size, 0, USUAL_SIZE},
                           &film->grid) &&
           eco_plan_frames(setup, film);
}

/* In the lower left corner, if there is room. */
static void add_caption(const reel *self, const char *caption) {
    const eco_grid *grid = &self->film->grid;
    size_t scale = grid->columns > PIXELS_A_DOT ? grid->columns / PIXELS_A_DOT : 1;
    size_t edge = 2 * scale;
    size_t rows = ECO_LETTER_HEIGHT * scale + 2 * edge;
    size_t columns =
        eco_min_size(strlen(caption) * ECO_LETTER_ADVANCE * scale + 2 * edge, grid->columns);
    if (grid->rows < 4 * rows || columns <= 2 * edge) {
        return;
    }
    eco_color *corner = self->pixels + (grid->rows - rows) * grid->columns;
    for (size_t i = 0; i < rows * columns; i++) {
        corner[i / columns * grid->columns + i % columns] = paper;
    }
    eco_strip strip = {corner + edge * grid->columns + edge, grid->columns, columns - 2 * edge};
    eco_draw_text(strip, caption, scale, ink);
}

static bool show(reel *self, const char *caption, const char *delay) {
    eco_call *call = self->call;
    if (eco_number(call->with, "captions") != 0) {
        add_caption(self, caption);
    }
    eco_palette palette;
    uint8_t *indices = ECO_TAKE(call->scratch, uint8_t, self->count);
    if (!indices || !eco_reduce_colors(call, self->pixels, self->count, &palette, indices)) {
        return false;
    }
    self->captions[self->shown++] = caption;
    CGIF_FrameConfig frame = {.pLocalPalette = palette.colors[0],
                              .pImageData = indices,
                              .attrFlags = CGIF_FRAME_ATTR_USE_LOCAL_TABLE,
                              .delay = (uint16_t)(100 * eco_number(call->with, delay) + 0.5),
                              .numLocalPaletteEntries = (uint16_t)palette.count};
    return cgif_addframe(self->gif, &frame) == CGIF_OK || eco_out_of_memory(call->report);
}

static bool differs(const eco_color *a, const eco_color *b, size_t count) {
    size_t changed = 0;
    for (size_t i = 0; i < count; i++) {
        changed +=
            abs(a[i].red - b[i].red) + abs(a[i].green - b[i].green) + abs(a[i].blue - b[i].blue) >=
            NOTICED_CHANGE;
    }
    return changed > count / NOTICED_SHARE;
}

/* Of the default frames, one that looks like the one before is passed over. */
static bool show_stages(reel *self) {
    eco_call *call = self->call;
    const eco_film *film = self->film;
    eco_color *before = ECO_TAKE(call->scratch, eco_color, self->count);
    eco_backdrop backdrop = {ECO_TAKE(call->scratch, float, self->count),
                             ECO_TAKE(call->scratch, eco_color, self->count)};
    bool chosen = call->order->layer_count > 0 || !eco_get(call->with, "frames")->defaulted;
    bool sound = before && backdrop.light && backdrop.sea;
    for (size_t i = 0; sound && i < self->count; i++) {
        backdrop.light[i] = 1;
    }
    for (size_t i = 0; sound && i < film->frame_count; i++) {
        eco_mark mark = eco_arena_mark(call->scratch);
        bool last = i + 1 == film->frame_count;
        sound = eco_call_progress(call, (double)i / (double)film->frame_count) &&
                eco_paint_frame(call, film, &film->frames[i], &backdrop, self->pixels);
        if (sound && (i == 0 || last || chosen || differs(before, self->pixels, self->count))) {
            memcpy(before, self->pixels, self->count * sizeof *before);
            sound = show(self, film->frames[i].caption, last ? "hold" : "delay");
        }
        eco_arena_rewind(call->scratch, mark);
    }
    return sound;
}

static bool show_given(reel *self) {
    eco_call *call = self->call;
    bool sound = true;
    for (size_t i = 0; sound && i < self->film->frame_count; i++) {
        eco_mark mark = eco_arena_mark(call->scratch);
        memcpy(self->pixels, (const eco_color *)call->in[0] + i * self->count,
               self->count * sizeof(eco_color));
        sound = eco_call_progress(call, (double)i / (double)self->film->frame_count) &&
                show(self, call->order->captions[i], "delay");
        eco_arena_rewind(call->scratch, mark);
    }
    return sound;
}

static int write_bytes(void *file, const uint8_t *bytes, const size_t size) {
    eco_file_write(file, bytes, size);
    return 0;
}

static bool run(eco_call *call, const void *state) {
    const eco_film *film = state;
    bool given = call->order->frame_count > 0;
    const char *name =
        eco_arena_format(call->scratch, "%s.gif", given ? call->order->layers[0] : "world");
    size_t count = film->grid.columns * film->grid.rows;
    reel self = {call, film, .pixels = ECO_TAKE(call->scratch, eco_color, count), count,
                 .captions = ECO_TAKE(call->scratch, const char *, film->frame_count)};
    CGIF_Config config = {.attrFlags = CGIF_ATTR_IS_ANIMATED | CGIF_ATTR_NO_GLOBAL_TABLE,
                          .width = (uint16_t)film->grid.columns,
                          .height = (uint16_t)film->grid.rows,
                          .numLoops = CGIF_INFINITE_LOOP,
                          .pWriteFn = write_bytes,
                          .pContext = name ? eco_call_create(call, name) : NULL};
    if (!self.pixels || !self.captions || !config.pContext) {
        return false;
    }
    self.gif = cgif_newgif(&config);
    if (!self.gif) {
        return eco_out_of_memory(call->report);
    }
    bool sound = given ? show_given(&self) : show_stages(&self);
    bool closed = cgif_close(self.gif) == CGIF_OK;
    const double size[] = {config.width, config.height};
    return sound && (closed || eco_out_of_memory(call->report)) &&
           eco_manifest_numbers(call, "pixels", size, 2) &&
           eco_manifest_texts(call, "frames", self.captions, self.shown);
}

static const eco_stage stage = {
    .name = "gif",
    .help = "Writes world.gif: the world forming, stage by stage",
    .kind = ECO_STAGE_EXPORT,
    .params = ECO_PARAMS(
        ECO_SIZE_PARAM("Pixels along the longer side"),
        {"frames", ECO_LIST,
         "Without --layers: the layers to show, each after every stage that "
         "writes it, or after the one named with @",
         "[height, temperature, rain, biome, map]", "[1, 1000]", .item = ECO_ITEM(ECO_TEXT)},
        {"delay", ECO_NUMBER, "How long a frame is shown", "0.9", "[0.02, 600]", "s"},
        {"hold", ECO_NUMBER, "How long the finished world is shown", "3", "[0.02, 600]", "s"},
        {"captions", ECO_BOOLEAN, "Whether each frame says what it shows", "true"}, ECO_TINT_PARAM,
        ECO_SEA_PARAM,
        ECO_GRADIENT_PARAM("ramp", "Other fields, from their least at 0 to their greatest at 1",
                           "field_ramp"),
        {"ramps", ECO_MAP, "By layer, a gradient in place of `ramp`",
         "{rain: rain_ramp, moisture: rain_ramp}",
         .item = ECO_ITEM(ECO_REFERENCE, .flags = ECO_IN_PLACE, .kind = "gradients")}),
    .state_size = sizeof(eco_film),
    .prepare = prepare,
    .run = run,
};

ECO_PLUGIN("gif", .stages = ECO_STAGES(&stage));
