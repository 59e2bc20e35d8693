/* Keeps what a step wrote, and words the first difference between two runs of it. */
#include "engine/region.h"
#include "engine/verify.h"

#include <string.h>

static size_t item_size(eco_item_type item) {
    return item == ECO_ITEM_DOUBLE  ? sizeof(double)
           : item == ECO_ITEM_INDEX ? sizeof(uint32_t)
                                    : eco_value_size((eco_layer_type)item);
}

/* Returns the copy of the items. */
static const void *add(eco_record *record, eco_column column) {
    eco_column *columns =
        eco_arena_grow(record->arena, record->columns, record->count, sizeof *columns);
    column.items = eco_arena_copy(record->arena, column.items, column.count, column.count,
                                  item_size(column.item));
    if (columns && column.items) {
        record->columns = columns;
        columns[record->count++] = column;
    }
    return column.items;
}

void eco_record_values(eco_record *record, const eco_layer *layer, const void *values,
                       const eco_batch *where) {
    add(record,
        (eco_column){layer->name, NULL, (eco_item_type)layer->type, where->count, values, *where});
}

static eco_batch add_positions(eco_record *record, const eco_layer *layer, eco_positions at) {
    const double *x = add(record, (eco_column){layer->name, "x", ECO_ITEM_DOUBLE, at.count, at.x});
    const double *z = add(record, (eco_column){layer->name, "z", ECO_ITEM_DOUBLE, at.count, at.z});
    eco_batch where = eco_batch_points(at.count, x, z);
    if (!eco_arena_failed(record->arena)) {
        record->columns[record->count - 2].where = where;
        record->columns[record->count - 1].where = where;
    }
    return where;
}

static void add_vertices(eco_record *record, const eco_layer *layer, const eco_surface *surface) {
    size_t count = surface->vertex_count;
    eco_batch where = add_positions(record, layer, (eco_positions){count, surface->x, surface->z});
    add(record, (eco_column){layer->name, "height", ECO_ITEM_FLOAT, count, surface->height, where});
    for (size_t i = 0; i < layer->attribute_count; i++) {
        const eco_attribute *what = &layer->attributes[i];
        add(record, (eco_column){layer->name, what->name, (eco_item_type)what->type,
                                 eco_domain_size(surface, what->domain), surface->attributes[i],
                                 what->domain == ECO_PER_VERTEX ? where : (eco_batch){0}});
    }
}

static void add_indices(eco_record *record, const eco_layer *layer, const char *part, size_t count,
                        const uint32_t *indices) {
    add(record, (eco_column){layer->name, part, ECO_ITEM_INDEX, count, indices});
}

void eco_record_shapes(eco_record *record, const eco_layer *layer, const eco_shapes *shapes) {
    eco_surface vertices = {shapes->count, shapes->x, shapes->z, shapes->height};
    memcpy(vertices.attributes, shapes->attributes, sizeof vertices.attributes);
    add_vertices(record, layer, &vertices);
    add_indices(record, layer, "first", shapes->line_count, shapes->first);
}

void eco_record_call(eco_record *record, const eco_running *running) {
    for (size_t slot = 0; slot < running->node->output_count; slot++) {
        const eco_layer *layer = &running->node->outputs[slot]->layer;
        if (eco_value_size(layer->type) > 0) {
            eco_record_values(record, layer, running->call.out[slot], &running->call.batch);
        } else if (layer->type == ECO_SITES) {
            add_positions(record, layer, running->products[slot].sites.mesh.sites);
        } else if (layer->type == ECO_MESH) {
            const eco_surface *surface = &running->products[slot].surface;
            add_vertices(record, layer, surface);
            add_indices(record, layer, "corners", 3 * surface->face_count, surface->corners);
            add_indices(record, layer, "twins", 3 * surface->face_count, surface->twins);
        } else {
            eco_record_shapes(record, layer, &running->products[slot].set.shapes);
        }
    }
}

/* ---- Differences ----------------------------------------------------------------------------- */

static const struct wording {
    const char *name;
    const char *charge;
    const char *cure;
} wordings[] = {
    [ECO_FAULT_STATE] = {"state", "keeps state between calls",
                         "change nothing but outputs and scratch, and hash random numbers from "
                         "call->stream"},
    [ECO_FAULT_UNINITIALISED] = {"uninitialised", "reads memory that it has not written",
                                 "outputs and scratch are not cleared beforehand"},
    [ECO_FAULT_UNWRITTEN] = {"unwritten", "leaves output unwritten",
                             "write every value of every output"},
    [ECO_FAULT_BATCH] = {"batch", "depends on the batch",
                         "work each value out from its own position and inputs"},
    [ECO_FAULT_THREADS] = {
        "threads", "depends on how its work is divided among threads",
        "share nothing that changes, and cut work into batches of a fixed size"}};

static const uint8_t *item_at(const eco_column *column, size_t index) {
    return (const uint8_t *)column->items + index * item_size(column->item);
}

static const char *describe_item(eco_arena *arena, const eco_column *column, size_t index) {
    if (index >= column->count) {
        return "missing";
    }
    const void *item = item_at(column, index);
    const eco_color *color = item;
    switch (column->item) {
    case ECO_ITEM_FLOAT:
        return eco_arena_format(arena, "%.9g", (double)*(const float *)item);
    case ECO_ITEM_LABEL:
        return eco_arena_format(arena, "label %d", *(const eco_label *)item);
    case ECO_ITEM_COLOR:
        return eco_arena_format(arena, "#%02x%02x%02x%02x", color->red, color->green, color->blue,
                                color->alpha);
    case ECO_ITEM_DOUBLE:
        return eco_arena_format(arena, "%.17g", *(const double *)item);
    default:
        return eco_arena_format(arena, "%u", *(const uint32_t *)item);
    }
}

/* Whether an item differs only in bytes that still hold what they were filled with. */
static bool is_unwritten(const eco_column *first, const eco_column *second, size_t index) {
    bool unwritten = index < first->count && index < second->count;
    for (size_t i = 0; unwritten && i < item_size(first->item); i++) {
        uint8_t usual = item_at(first, index)[i];
        uint8_t other = item_at(second, index)[i];
        unwritten = usual == other || (usual == ECO_USUAL_PREFILL && other == ECO_OTHER_PREFILL);
    }
    return unwritten;
}

/* The index of the first item that differs or that one column lacks, or SIZE_MAX. */
static size_t find_difference(const eco_column *first, const eco_column *second) {
    size_t shared = first->count < second->count ? first->count : second->count;
    for (size_t i = 0; i < shared; i++) {
        if (memcmp(item_at(first, i), item_at(second, i), item_size(first->item)) != 0) {
            return i;
        }
    }
    return first->count == second->count ? SIZE_MAX : shared;
}

static bool accuse(eco_worker *worker, eco_suspect *suspect, const eco_column *first,
                   const eco_column *second, size_t index, eco_suspicion suspicion) {
    eco_arena *arena = worker->scratch;
    const char *part =
        first->part ? eco_arena_format(arena, "%s[%zu] of ", first->part, index) : "";
    const char *before = describe_item(arena, first, index);
    const char *after = describe_item(arena, second, index);
    if (eco_arena_failed(arena)) {
        return eco_worker_starved(worker);
    }
    bool unwritten =
        suspicion.fault == ECO_FAULT_UNINITIALISED && is_unwritten(first, second, index);
    const char *evidence = unwritten ? "still holds what was there before the call"
                                     : eco_arena_format(arena, "was %s, but %s %s", before, after,
                                                        suspicion.circumstance);
    if (!evidence) {
        return eco_worker_starved(worker);
    }
    const struct wording *wording = &wordings[unwritten ? ECO_FAULT_UNWRITTEN : suspicion.fault];
    eco_verdict *verdict = &suspect->verdict;
    const eco_batch *where = index < first->where.count ? &first->where : &second->where;
    if (index < where->count) {
        verdict->x = eco_batch_x(where, index);
        verdict->z = eco_batch_z(where, index);
    }
    verdict->fault = wording->name;
    verdict->output = first->output;
    const eco_use *use = &suspect->node->use;
    eco_error(worker->report, (eco_place){use->provider->entry.origin, 0, 0},
              "stage \"%s\" %s: %s\"%s\" at x = %.10g, z = %.10g %s; %s",
              use->provider->entry.stage->name, wording->charge, part, first->output, verdict->x,
              verdict->z, evidence, wording->cure);
    return eco_worker_fail(worker);
}

bool eco_records_agree(eco_worker *worker, eco_suspect *suspect, const eco_record *first,
                       const eco_record *second, eco_suspicion suspicion) {
    if (eco_arena_failed(first->arena) || eco_arena_failed(second->arena)) {
        return eco_worker_starved(worker);
    }
    for (size_t i = 0; i < first->count && i < second->count; i++) {
        size_t index = find_difference(&first->columns[i], &second->columns[i]);
        if (index != SIZE_MAX) {
            suspect->verdict.x = first->area.x;
            suspect->verdict.z = first->area.z;
            return accuse(worker, suspect, &first->columns[i], &second->columns[i], index,
                          suspicion);
        }
        suspect->verdict.compared += first->columns[i].count;
    }
    return true;
}
