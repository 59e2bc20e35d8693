/* Ground from a file, stretched over the world. */
#include "survey.h"

#include <ecotone/plugin.h>

typedef struct heightmap {
    eco_raster raster;
    eco_reading reading;
} heightmap;

static eco_survey_options read_options(const eco_value *with) {
    eco_survey_options options = eco_survey_defaults();
    const eco_value *range = eco_get(with, "range");
    for (size_t i = 0; i < eco_count(range); i++) {
        options.range[i] = range->items[i]->number;
    }
    options.scale = eco_number(with, "scale");
    options.offset = eco_number(with, "offset");
    options.missing = eco_number_or(with, "missing", NAN);
    options.nodata = eco_number_or(with, "nodata", NAN);
    const eco_value *size = eco_get(with, "size");
    if (size) {
        options.raw_columns = (size_t)size->items[0]->number;
        options.raw_rows = (size_t)size->items[size->count - 1]->number;
    }
    const char *encoding = eco_text(with, "encoding");
    options.raw_encoding = (eco_encoding){encoding[0], 2, encoding[3] == 'b'};
    return options;
}

static void flip_rows(eco_survey *survey) {
    for (size_t row = 0; row < survey->rows / 2; row++) {
        float *north = survey->heights + row * survey->columns;
        float *south = survey->heights + (survey->rows - 1 - row) * survey->columns;
        for (size_t column = 0; column < survey->columns; column++) {
            float kept = north[column];
            north[column] = south[column];
            south[column] = kept;
        }
    }
}

static bool find_area(const eco_setup *setup, eco_raster *raster) {
    const eco_value *area = eco_get(setup->with, "area");
    if (!area) {
        raster->grid.area = setup->extent.area;
        raster->wraps = setup->extent.wraps;
        return setup->extent.bounded ||
               eco_error(setup->report, setup->place,
                         "a heightmap is stretched over its world, and this one has no bounds; "
                         "give the world a `size`, or the stage an `area`");
    }
    const eco_value *const *items = area->items;
    raster->grid.area =
        (eco_area){items[0]->number, items[1]->number, items[2]->number, items[3]->number};
    return (raster->grid.area.width >= 1e-3 && raster->grid.area.depth >= 1e-3) ||
           eco_error(setup->report, area->place,
                     "`area` is [x, z, width, depth], and the last two must be at least 0.001");
}

static bool prepare(eco_setup *setup, void *state) {
    heightmap *map = state;
    const eco_value *file = eco_get(setup->with, "file");
    eco_survey survey = {.path = file->text,
                         .place = file->place,
                         .options = read_options(setup->with),
                         .arena = setup->arena,
                         .report = setup->report};
    bool placed = find_area(setup, &map->raster);
    survey.bytes = (const uint8_t *)eco_setup_file(setup, file, &survey.size);
    if (!survey.bytes || !eco_survey_read(&survey) || !placed) {
        return false;
    }
    if (eco_number(setup->with, "flip") != 0) {
        flip_rows(&survey);
    }
    map->raster.grid.columns = survey.columns;
    map->raster.grid.rows = survey.rows;
    map->raster.values = survey.heights;
    map->reading = (eco_reading)eco_number(setup->with, "reading");
    return true;
}

static bool run(eco_call *call, const void *state) {
    const heightmap *map = state;
    eco_raster_sample(&map->raster, map->reading, &call->batch, call->out[0]);
    return true;
}

static const eco_param params[] = {
    {"file", ECO_FILE, "A PNG, a .npy array, raw 16-bit cells or an ESRI ASCII grid",
     .flags = ECO_REQUIRED},
    {"range", ECO_LIST,
     "The heights of 0 and of the largest integer that the file can hold. Without it, the file's "
     "numbers are metres",
     NULL, "[2, 2]", "m", .item = ECO_ITEM(ECO_NUMBER, .range = "[-1e9, 1e9]")},
    {"scale", ECO_NUMBER, "Multiplies the heights: 0.3048 for a file in feet", "1", "[-1e9, 1e9]"},
    {"offset", ECO_NUMBER, "Is added after `scale`", "0", "[-1e9, 1e9]", "m"},
    {"nodata", ECO_NUMBER, "The height of cells with no data, which are an error without it", NULL,
     "[-1e9, 1e9]", "m"},
    {"missing", ECO_NUMBER, "A number that marks cells with no data, such as -32768"},
    {"reading", ECO_CHOICE, "How the ground runs between the cells' centres", "smooth",
     .choices = "smooth linear nearest"},
    {"flip", ECO_BOOLEAN, "The file's first row is the south one", "false"},
    {"area", ECO_LIST, "The x, z, width and depth to cover, instead of the world's bounds", NULL,
     "[4, 4]", "m", .item = ECO_ITEM(ECO_NUMBER, .range = "[-1e10, 1e10]")},
    {"size", ECO_LIST, "The columns and rows of a raw file that is not square", NULL, "[1, 2]",
     .item = ECO_ITEM(ECO_INTEGER, .range = "[1, 65536]")},
    {"encoding", ECO_CHOICE, "A raw file's cells: unsigned or signed, little- or big-endian",
     "u16le", .choices = "u16le u16be i16le i16be"},
    {0}};

static const eco_stage stage = {
    .name = "heightmap",
    .help = "Reads the ground from a file, stretched over the world",
    .kind = ECO_STAGE_FIELD,
    .outputs = ECO_PORTS({"height", ECO_FIELD, "Metres"}),
    .params = params,
    .state_size = sizeof(heightmap),
    .prepare = prepare,
    .run = run,
};

ECO_PLUGIN("heightmap", .stages = ECO_STAGES(&stage));
