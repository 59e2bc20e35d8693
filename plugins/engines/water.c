/* water.json: rivers and lakes in an engine's coordinates. */
#include "engines.h"

#include <ecotone/decimal.h>

/* With `widths`, each position has a fourth number. */
static void write_line(eco_file *file, const eco_bundle *bundle, const eco_shapes *lines,
                       size_t first, size_t last, const float *widths) {
    for (size_t vertex = first; vertex <= last; vertex++) {
        double numbers[4] = {[3] = widths ? widths[vertex] * bundle->space.units : 0};
        eco_bundle_place(bundle, lines->x[vertex], lines->z[vertex], lines->height[vertex],
                         numbers);
        char text[4 * (ECO_NUMBER_CHARS + 1) + 3] = {vertex == first ? '[' : ',', '['};
        char *end = text + 2;
        for (size_t i = 0; i < (widths ? 4U : 3U); i++) {
            end = eco_print_thousandths(end, numbers[i]);
            *end++ = ',';
        }
        end[-1] = ']';
        eco_file_write(file, text, (size_t)(end - text));
    }
    eco_file_write(file, "]", 1);
}

/* A segment belongs to the area that holds its middle, so that tiles share none and miss none. */
static bool owns(eco_area area, const eco_shapes *lines, size_t from) {
    return eco_area_holds(area, (lines->x[from] + lines->x[from + 1]) / 2,
                          (lines->z[from] + lines->z[from + 1]) / 2);
}

static bool write_rivers(const eco_writer *writer, eco_file *file, eco_area area) {
    int width = eco_attribute_typed(eco_call_layer(writer->call, RIVERS), "width", ECO_FIELD);
    const eco_shapes *lines = eco_call_shapes(writer->call, RIVERS, area);
    const char *separator = "\n";
    for (size_t line = 0; lines && line < lines->line_count; line++) {
        size_t end = lines->first[line + 1];
        for (size_t first = lines->first[line], last = first; first < end; first = ++last) {
            while (last + 1 < end && owns(area, lines, last)) {
                last++;
            }
            if (last > first) {
                eco_file_print(file, "%s", separator);
                write_line(file, writer->bundle, lines, first, last,
                           width < 0 ? NULL : lines->attributes[width]);
                separator = ",\n";
            }
        }
    }
    return lines != NULL;
}

static bool write_lakes(const eco_writer *writer, eco_file *file, eco_area area) {
    const eco_shapes *rings = eco_call_shapes(writer->call, LAKES, area);
    for (size_t ring = 0; rings && ring < rings->line_count; ring++) {
        bool island = ring > 0 && eco_line_area(rings, ring) < 0;
        eco_file_print(file, "%s", island ? "," : ring > 0 ? "],\n[" : "\n[");
        write_line(file, writer->bundle, rings, rings->first[ring], rings->first[ring + 1] - 1,
                   NULL);
        eco_file_write(file, "]", ring + 1 == rings->line_count);
    }
    return rings != NULL;
}

bool eco_write_water(const eco_writer *writer) {
    eco_call *call = writer->call;
    const eco_corners *corners = &writer->bundle->corners;
    eco_area area = {corners->across.start, corners->down.start, corners->across.span,
                     corners->down.span};
    eco_file *file = eco_bundle_create(writer, "water.json");
    if (!file) {
        return false;
    }
    eco_file_print(file, "{\"sea_level\":0,\n\"rivers\":[");
    bool sound = !eco_call_layer(call, RIVERS) || write_rivers(writer, file, area);
    eco_file_print(file, "],\n\"lakes\":[");
    sound = sound && (!eco_call_layer(call, LAKES) || write_lakes(writer, file, area));
    eco_file_print(file, "]}\n");
    return sound;
}
