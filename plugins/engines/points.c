/* Trees and other points in an engine's coordinates. They stand on the exported ground, which
 * between samples is not quite the world's. */
#include "engines.h"

/* The cell that holds a position, among `cells` from `first` on, and how far into it that is. */
static size_t locate(const eco_axis *axis, double position, size_t first, size_t cells,
                     float *share) {
    double along = (position - axis->start) / axis->span * (double)axis->cells - (double)first;
    double cell = fmin(fmax(floor(along), 0), (double)cells - 1);
    *share = (float)(along - cell);
    return (size_t)cell;
}

static double ground_at(const eco_band *band, double x, double z) {
    const eco_bundle *bundle = band->bundle;
    float east = 0;
    float south = 0;
    size_t column = locate(&band->corners->across, x, 0, band->columns, &east);
    size_t row = locate(&band->corners->down, z, band->first_row, band->rows, &south);
    const float *upper = eco_field_row(band, HEIGHT, row) + column;
    const float *lower = upper + band->stride;
    float height =
        eco_mix(eco_mix(upper[0], upper[1], east), eco_mix(lower[0], lower[1], east), south);
    return eco_clamp(height, (float)bundle->low, (float)(bundle->low + bundle->range));
}

static bool add_positions(eco_table *table, const eco_band *band, const eco_shapes *points,
                          eco_arena *arena) {
    static const char *const names[] = {"x", "y", "z"};
    const eco_bundle *bundle = band->bundle;
    const eco_corners *corners = band->corners;
    size_t count = points->count;
    double *lengths = ECO_TAKE(arena, double, bundle->space.shares ? 0 : 3 * count);
    float *shares = ECO_TAKE(arena, float, bundle->space.shares ? 3 * count : 0);
    if (!lengths || !shares) {
        return false;
    }
    for (size_t i = 0; i < count; i++) {
        double x = points->x[i];
        double z = points->z[i];
        double height = ground_at(band, x, z);
        if (bundle->space.shares) {
            shares[i] = (float)((x - corners->across.start) / corners->across.span);
            shares[count + i] = (float)((height - bundle->low) / bundle->range);
            shares[2 * count + i] = (float)(1 - (z - corners->down.start) / corners->down.span);
        } else {
            double place[3];
            eco_bundle_place(bundle, x, z, height, place);
            for (size_t axis = 0; axis < 3; axis++) {
                lengths[axis * count + i] = place[axis];
            }
        }
    }
    for (size_t axis = 0; axis < 3; axis++) {
        table->columns[table->column_count++] =
            bundle->space.shares ? (eco_column){names[axis], .numbers = shares + axis * count}
                                 : (eco_column){names[axis], lengths + axis * count};
    }
    return true;
}

/* The world's rotations are radians, counter-clockwise from above. */
static bool convert_rotations(eco_table *table, const eco_space *space, eco_arena *arena) {
    for (size_t i = 0; i < table->column_count; i++) {
        eco_column *column = &table->columns[i];
        if (column->numbers && strcmp(column->name, "rotation") == 0) {
            float *turns = ECO_TAKE(arena, float, table->rows);
            for (size_t row = 0; turns && row < table->rows; row++) {
                turns[row] = (float)(column->numbers[row] * (space->full_turn / (2 * ECO_PI)) +
                                     fmax(-space->full_turn, 0));
            }
            *column = (eco_column){space->turn, .numbers = turns};
        }
    }
    return !eco_arena_failed(arena);
}

static bool write_layer(eco_call *call, const eco_band *band, int input, eco_file *file) {
    const eco_corners *corners = band->corners;
    size_t last = eco_min_size(band->first_row + band->rows, corners->down.cells);
    double north = eco_corner(&corners->down, (int64_t)band->first_row);
    double south = eco_corner(&corners->down, (int64_t)last);
    /* A little more, since north plus a depth may round to less than south. */
    eco_area area = {corners->across.start, north, corners->across.span, south - north + 0.001};
    const eco_layer *layer = eco_call_layer(call, input);
    const eco_shapes *found = eco_call_shapes(call, input, area);
    if (!found) {
        return false;
    }
    eco_shapes points = *found;
    while (points.count > 0 && points.z[points.count - 1] >= south) {
        points.count--;
    }
    eco_table table = {points.count};
    if (!add_positions(&table, band, &points, call->scratch)) {
        return false;
    }
    eco_table_add_attributes(&table, layer, &points);
    return convert_rotations(&table, &band->bundle->space, call->scratch) &&
           (band->first_row > 0 || eco_table_write_header(call, file, &table)) &&
           eco_table_write_rows(call, file, &table);
}

bool eco_write_points(eco_writer *writer, const eco_band *band) {
    const eco_selection *layers = &writer->bundle->points;
    for (size_t i = 0; i < layers->count; i++) {
        if (!write_layer(writer->call, band, layers->items[i].input, writer->point_files[i])) {
            return false;
        }
    }
    return true;
}
