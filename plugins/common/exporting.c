/* Pictures, heights, labels and layers, as several exports treat them. */
#include "common.h"

static void write_bytes(void *file, const void *bytes, size_t size) {
    eco_file_write(file, bytes, size);
}

eco_png eco_png_into(eco_call *call, eco_file *file, size_t columns, size_t rows) {
    return (eco_png){.columns = columns,
                     .rows = rows,
                     .write = write_bytes,
                     .context = file,
                     .scratch = call->scratch,
                     .parallel = call->parallel,
                     .report = call->report};
}

bool eco_warn_if_clipped(const eco_call *call, const char *file, eco_span found) {
    const double *range = call->order->height_range;
    bool clipped = found.min < (float)range[0] || found.max > (float)range[1];
    if (clipped) {
        eco_report_add(call->report, ECO_WARNING, call->place,
                       "%s is clipped: heights run from %.0f to %.0f m, beyond the world's "
                       "`height_range` of %.0f to %.0f; widen it with "
                       "--set 'worlds.%s.height_range=[%.0f, %.0f]'",
                       file, (double)found.min, (double)found.max, range[0], range[1],
                       call->order->world, floor(fmin(found.min, range[0])),
                       ceil(fmax(found.max, range[1])));
    }
    return clipped;
}

eco_color *eco_label_colors(eco_setup *setup, const eco_labels *labels) {
    eco_color *colors = eco_hashed_colors(labels, setup->arena);
    for (size_t i = 0; colors && i < labels->count; i++) {
        const eco_value *color = eco_setup_key(setup, "biomes", labels->names[i], "color");
        colors[i] = color ? color->color : colors[i];
        colors[i].alpha = UINT8_MAX;
    }
    return colors;
}

bool eco_write_each(eco_call *call, const eco_selection *layers,
                    bool (*write)(eco_call *call, eco_selected layer)) {
    bool sound = true;
    for (size_t i = 0; sound && i < layers->count; i++) {
        eco_mark mark = eco_arena_mark(call->scratch);
        sound = eco_call_progress(call, (double)i / (double)layers->count) &&
                write(call, layers->items[i]);
        eco_arena_rewind(call->scratch, mark);
    }
    return sound;
}

/* Knuth's selection sampling. */
const uint32_t *eco_thin(eco_call *call, size_t total, size_t count) {
    uint32_t *chosen = ECO_TAKE(call->scratch, uint32_t, count);
    for (size_t i = 0, taken = 0; chosen && taken < count; i++) {
        if ((eco_hash(call->stream, i) >> 32) * (total - i) >> 32 < count - taken) {
            chosen[taken++] = (uint32_t)i;
        }
    }
    return chosen;
}
