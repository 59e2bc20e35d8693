/* Pyramids of tiles for web maps. Colours are drawn anew at each zoom, so rivers stay visible from
 * afar; each height is the mean of the four below it. The pyramid is walked depth first, in blocks
 * of tiles, so memory grows only with its number of levels. */
#include "tiles.h"

enum { SIDE = 256, MOST_LEVELS = 7, BLOCK_TILES = 4, HEIGHT = 0 };

static const float TERRARIUM_LIMIT = 32768;

typedef struct state {
    eco_selection layers; /* of colours */
    double side;          /* of the square at zoom 0, in metres */
    int own_zoom;         /* at which a tile of the bake is one tile */
    int min_zoom;
    int max_zoom;
} state;

static size_t nth_size(size_t index) {
    return index < MOST_LEVELS ? (size_t)SIDE << index : 0;
}

static int doublings_to_hold(size_t count) {
    int doublings = 0;
    while ((size_t)1 << doublings < count) {
        doublings++;
    }
    return doublings;
}

static bool prepare(eco_setup *setup, void *context) {
    state *self = context;
    const eco_tiling *tiling = &setup->order->tiling;
    eco_grid grid;
    if (!eco_choose_size(setup, &(eco_sizes){"pixels", nth_size}, &grid)) {
        return false;
    }
    double longer = fmax(grid.area.width, grid.area.depth);
    double size = (double)(grid.columns > grid.rows ? grid.columns : grid.rows);
    self->own_zoom =
        doublings_to_hold(tiling->columns > tiling->rows ? tiling->columns : tiling->rows);
    self->max_zoom = self->own_zoom + doublings_to_hold((size_t)size / SIDE);
    self->side = ldexp(longer, self->own_zoom);
    /* Without bounds, one such tile may need more regions than a request can have. */
    bool overviews = eco_number_or(setup->with, "overviews", setup->extent.bounded) != 0;
    self->min_zoom = overviews ? 0 : self->own_zoom;
    self->layers.flags = ECO_ON_DEMAND;
    return eco_check_shape(setup, (size_t)ceil(size * grid.area.width / longer),
                           (size_t)ceil(size * grid.area.depth / longer)) &&
           eco_select(setup, &self->layers, "map", ECO_TYPE_SET(ECO_COLORS)) &&
           eco_select_ordered(setup, &self->layers, ECO_TYPE_SET(ECO_COLORS));
}

/* ---- Blocks ---------------------------------------------------------------------------------- */

/* A square of tiles at one zoom. */
typedef struct block {
    int zoom;
    size_t x;
    size_t y;
    size_t tiles;        /* along a side */
    eco_grid grid;       /* its pixels that lie in the area; there may be none */
    const void **values; /* the heights, and then each layer */
} block;

static size_t pixels_within(double span, double pixel, size_t first_tile, size_t tiles) {
    double left = ceil(span / pixel - 1e-6) - (double)(first_tile * SIDE);
    return (size_t)fmin(fmax(left, 0), (double)(tiles * SIDE));
}

static block block_at(const eco_call *call, const state *self, int zoom, size_t x, size_t y,
                      size_t tiles) {
    const eco_area *whole = &call->order->tiling.whole;
    double pixel = ldexp(self->side / SIDE, -zoom);
    size_t columns = pixels_within(whole->width, pixel, x, tiles);
    size_t rows = pixels_within(whole->depth, pixel, y, tiles);
    eco_area area = {whole->x + (double)(x * SIDE) * pixel, whole->z + (double)(y * SIDE) * pixel,
                     (double)columns * pixel, (double)rows * pixel};
    return (block){zoom, x, y, tiles, {area, columns, rows}};
}

/* Metres are 256 R + G + B / 256 - 32768. */
ECO_KERNEL(encode_heights, (eco_color *restrict out, const float *heights, size_t count),
           (out, heights, count)) {
    for (size_t i = 0; i < count; i++) {
        float held = eco_clamp(heights[i], -TERRARIUM_LIMIT, TERRARIUM_LIMIT - 1.0F / 256);
        uint32_t steps = (uint32_t)(int32_t)(((double)held + TERRARIUM_LIMIT) * 256 + 0.5);
        uint32_t word = steps >> 16 | (steps & 0xff00) | (steps & 0xff) << 16 | 0xff000000U;
        memcpy(&out[i], &word, sizeof word);
    }
}

/* One file, which a step of a parallel loop fills. */
typedef struct job {
    const block *from;
    size_t layer; /* among the block's values */
    size_t left;  /* in the block's pixels */
    size_t top;
    eco_png png;
    bool written;
} job;

/* Beyond the area, colours are clear and heights hold their last value. */
static void fill_tile(const job *work, eco_color *pixels) {
    const eco_grid *grid = &work->from->grid;
    size_t columns = eco_min_size(SIDE, grid->columns - work->left);
    size_t rows = eco_min_size(SIDE, grid->rows - work->top);
    for (size_t row = 0; row < (work->layer == HEIGHT ? SIDE : rows); row++) {
        eco_color *out = pixels + row * SIDE;
        size_t first = (work->top + eco_min_size(row, rows - 1)) * grid->columns + work->left;
        if (work->layer == HEIGHT) {
            encode_heights(out, (const float *)work->from->values[HEIGHT] + first, columns);
            for (size_t column = columns; column < SIDE; column++) {
                out[column] = out[columns - 1];
            }
        } else {
            memcpy(out, (const eco_color *)work->from->values[work->layer] + first,
                   columns * sizeof *out);
        }
    }
}

static void write_tile(void *context, size_t index) {
    job *work = (job *)context + index;
    eco_arena *arena = eco_arena_create();
    eco_color *pixels = arena ? ECO_CLEAR(arena, eco_color, SIDE * SIDE) : NULL;
    if (pixels) {
        fill_tile(work, pixels);
        work->png.scratch = arena;
        work->png.parallel = NULL;
        work->written = eco_png_write_colors(&work->png, pixels, NULL);
    } else {
        eco_out_of_memory(work->png.report);
    }
    eco_arena_destroy(arena);
}

static bool write_tiles(eco_call *call, const block *own, size_t layer, const char *folder) {
    job jobs[BLOCK_TILES * BLOCK_TILES];
    size_t count = 0;
    for (size_t left = 0; left < own->grid.columns; left += SIDE) {
        for (size_t top = 0; top < own->grid.rows; top += SIDE) {
            const char *name =
                eco_arena_format(call->scratch, "xyz/%s/%d/%zu/%zu.png", folder, own->zoom,
                                 own->x + left / SIDE, own->y + top / SIDE);
            eco_file *file = name ? eco_call_create_shared(call, name) : NULL;
            if (!file) {
                return false;
            }
            jobs[count++] = (job){own, layer, left, top, eco_png_into(call, file, SIDE, SIDE)};
        }
    }
    eco_parallel_for(call->parallel, count, write_tile, jobs);
    bool sound = true;
    for (size_t i = 0; i < count; i++) {
        eco_file_close(jobs[i].png.context);
        sound &= jobs[i].written;
    }
    return sound;
}

static bool sample_block(eco_call *call, const state *self, block *own) {
    size_t count = self->layers.count + 1;
    int *inputs = ECO_CLEAR(call->scratch, int, count);
    own->values = ECO_TAKE(call->scratch, const void *, count);
    for (size_t i = 1; inputs && i < count; i++) {
        inputs[i] = self->layers.items[i - 1].input;
    }
    if (!inputs || !own->values ||
        !eco_call_sample_grid(call, &own->grid, count, inputs, own->values)) {
        return false;
    }
    eco_span span = eco_span_of_field(own->values[HEIGHT], own->grid.columns * own->grid.rows);
    if (span.min < -TERRARIUM_LIMIT || span.max > TERRARIUM_LIMIT) {
        eco_report_add(call->report, ECO_WARNING, ECO_NOWHERE,
                       "xyz/terrarium is clipped: it holds heights only within %.0f m of 0",
                       (double)TERRARIUM_LIMIT);
    }
    return true;
}

/* A pixel that the area's edge cuts through keeps the height at its centre. */
static void average_into(const block *parent, const block *child) {
    size_t stride = child->grid.columns;
    for (size_t row = 0; row < child->grid.rows / 2; row++) {
        const float *upper = (const float *)child->values[HEIGHT] + 2 * row * stride;
        const float *lower = upper + stride;
        float *restrict out = (float *)parent->values[HEIGHT] +
                              ((child->y - 2 * parent->y) * SIDE / 2 + row) * parent->grid.columns +
                              (child->x - 2 * parent->x) * SIDE / 2;
        for (size_t i = 0; i < stride / 2; i++) {
            out[i] = ((upper[2 * i] + upper[2 * i + 1]) + (lower[2 * i] + lower[2 * i + 1])) / 4;
        }
    }
}

/* Leaves the block's values in scratch. `done` counts the pixels of the deepest zoom. */
static bool write_block(eco_call *call, const state *self, block *own, double *done) {
    if (!sample_block(call, self, own)) {
        return false;
    }
    size_t tiles = eco_min_size(2 * own->tiles, BLOCK_TILES);
    bool descends = own->zoom >= self->own_zoom && own->zoom < self->max_zoom;
    size_t across = descends ? 2 * own->tiles / tiles : 0;
    for (size_t i = 0; i < across * across; i++) {
        eco_mark mark = eco_arena_mark(call->scratch);
        block child = block_at(call, self, own->zoom + 1, 2 * own->x + i % across * tiles,
                               2 * own->y + i / across * tiles, tiles);
        if (child.grid.columns > 0 && child.grid.rows > 0) {
            if (!write_block(call, self, &child, done)) {
                return false;
            }
            average_into(own, &child);
        }
        eco_arena_rewind(call->scratch, mark);
    }
    bool sound = write_tiles(call, own, HEIGHT, "terrarium");
    for (size_t i = 0; sound && i < self->layers.count; i++) {
        sound = write_tiles(call, own, i + 1, self->layers.items[i].name);
    }
    *done += own->zoom == self->max_zoom ? own->grid.area.width * own->grid.area.depth : 0;
    return sound && eco_call_progress(call, fmin(*done / (call->area.width * call->area.depth), 1));
}

/* ---- The whole ------------------------------------------------------------------------------- */

/* Pans and zooms, and loads nothing but tiles. Its lengths are pixels of zoom 0. */
static const char PAGE_SCRIPT[] =
    "const map = document.getElementById('map');\n"
    "const fit = Math.log2(Math.min(innerWidth / width, innerHeight / depth));\n"
    "const within = (value, low, high) => Math.min(Math.max(value, low), high);\n"
    "const allowed = (wanted) => within(wanted, minZoom - 2, Math.max(fit, maxZoom + 2));\n"
    "let x = width / 2, y = depth / 2, zoom = allowed(fit), shown = new Map();\n"
    "function span(middle, pixels, whole, level) {\n"
    "  const size = 256 / 2 ** level, reach = pixels / 2 ** (zoom + 1);\n"
    "  return [Math.max(0, Math.floor((middle - reach) / size)),\n"
    "          Math.min(middle + reach, whole) / size - 1e-8];\n"
    "}\n"
    "function draw() {\n"
    "  x = within(x, 0, width);\n"
    "  y = within(y, 0, depth);\n"
    "  const level = within(Math.round(zoom), minZoom, maxZoom);\n"
    "  const side = 256 * 2 ** (zoom - level), wanted = new Map();\n"
    "  const [west, east] = span(x, innerWidth, width, level);\n"
    "  const [north, south] = span(y, innerHeight, depth, level);\n"
    "  for (let column = west; column < east; column++) {\n"
    "    for (let row = north; row < south; row++) {\n"
    "      const src = `map/${level}/${column}/${row}.png`;\n"
    "      const tile = shown.get(src) ?? Object.assign(new Image(), {src, alt: ''});\n"
    "      tile.style.left = `${innerWidth / 2 + column * side - x * 2 ** zoom}px`;\n"
    "      tile.style.top = `${innerHeight / 2 + row * side - y * 2 ** zoom}px`;\n"
    "      tile.style.width = tile.style.height = `${side}px`;\n"
    "      wanted.set(src, tile);\n"
    "    }\n"
    "  }\n"
    "  shown = wanted;\n"
    "  map.replaceChildren(...shown.values());\n"
    "}\n"
    "function move(right, down, closer = 0) {\n"
    "  x += right / 2 ** zoom;\n"
    "  y += down / 2 ** zoom;\n"
    "  zoom = allowed(zoom + closer);\n"
    "  draw();\n"
    "}\n"
    "onpointermove = (event) => event.buttons ? move(-event.movementX, -event.movementY) : true;\n"
    "onwheel = (event) => {\n"
    "  const closer = allowed(zoom - Math.sign(event.deltaY) / 2) - zoom;\n"
    "  const share = 1 - 2 ** -closer;\n"
    "  move((event.x - innerWidth / 2) * share, (event.y - innerHeight / 2) * share, closer);\n"
    "};\n"
    "const keys = {ArrowLeft: [-80, 0], ArrowRight: [80, 0], ArrowUp: [0, -80],\n"
    "              ArrowDown: [0, 80], '+': [0, 0, 1], '=': [0, 0, 1], '-': [0, 0, -1]};\n"
    "onkeydown = (event) => event.key in keys ? move(...keys[event.key]) : true;\n"
    "onresize = draw;\n"
    "draw();\n";

static bool write_page(eco_call *call, const state *self) {
    const eco_area *whole = &call->order->tiling.whole;
    eco_file *file = eco_call_create_shared(call, "xyz/index.html");
    if (!file) {
        return false;
    }
    eco_file_print(file,
                   "<!doctype html>\n<meta charset=\"utf-8\">\n<title>Ecotone</title>\n"
                   "<style>\n"
                   "#map { position: fixed; inset: 0; background: #181818; cursor: grab; "
                   "touch-action: none }\n"
                   "img { position: absolute; pointer-events: none; user-select: none }\n"
                   "</style>\n<div id=\"map\"></div>\n<script>\n"
                   "const width = %.17g, depth = %.17g, minZoom = %d, maxZoom = %d;\n%s</script>\n",
                   SIDE * whole->width / self->side, SIDE * whole->depth / self->side,
                   self->min_zoom, self->max_zoom, PAGE_SCRIPT);
    return true;
}

static bool describe(eco_call *call, const state *self) {
    const eco_area *whole = &call->order->tiling.whole;
    const double square[] = {whole->x, whole->z, self->side, self->side};
    eco_call_note(call,
                  "xyz: the tiles are %sxyz/map/{z}/{x}/{y}.png, for zooms %d to %d; open "
                  "%sxyz/index.html to see them",
                  call->order->shared_folder, self->min_zoom, self->max_zoom,
                  call->order->shared_folder);
    return eco_manifest_text(call, "tiles", "xyz/map/{z}/{x}/{y}.png") &&
           eco_manifest_text(call, "heights", "xyz/terrarium/{z}/{x}/{y}.png") &&
           eco_manifest_number(call, "tile_size", SIDE) &&
           eco_manifest_number(call, "min_zoom", self->min_zoom) &&
           eco_manifest_number(call, "max_zoom", self->max_zoom) &&
           eco_manifest_numbers(call, "square", square, ECO_COUNT(square)) &&
           eco_manifest_text(call, "metres", "256 * red + green + blue / 256 - 32768");
}

/* A tile that covers several of a bake's belongs to the one in its north-west corner. */
static bool run(eco_call *call, const void *context) {
    const state *self = context;
    const eco_tiling *tiling = &call->order->tiling;
    double done = 0;
    for (int zoom = self->own_zoom; zoom >= self->min_zoom; zoom--) {
        size_t covered = (size_t)1 << (self->own_zoom - zoom);
        eco_mark mark = eco_arena_mark(call->scratch);
        block own = block_at(call, self, zoom, tiling->column / covered, tiling->row / covered, 1);
        if (tiling->column % covered == 0 && tiling->row % covered == 0 &&
            !write_block(call, self, &own, &done)) {
            return false;
        }
        eco_arena_rewind(call->scratch, mark);
    }
    return (tiling->column + tiling->row > 0 || write_page(call, self)) && describe(call, self);
}

const eco_stage eco_xyz_stage = {
    .name = "xyz",
    .help = "Writes xyz/: z/x/y tiles of the map and of Terrarium heights, for web maps",
    .kind = ECO_STAGE_EXPORT,
    .inputs = ECO_PORTS({"height", ECO_FIELD, "Metres", ECO_ON_DEMAND},
                        {"map", ECO_COLORS, "Drawn at each zoom", ECO_ON_DEMAND}),
    .params = ECO_PARAMS(ECO_SIZE_PARAM("Pixels along the longer side at the deepest zoom"),
                         {"overviews", ECO_BOOLEAN,
                          "Whether a bake has the zooms above its tiles; by default, if the world "
                          "is bounded"}),
    .state_size = sizeof(state),
    .prepare = prepare,
    .run = run,
};
