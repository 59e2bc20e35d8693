/* Lookup tables: bands of one or two layers, and a biome in each cell. */
#include "biomes.h"

static void check_axis(const eco_value *axis, eco_report *report) {
    const eco_value *bands = eco_get(axis, "bands");
    bool closed = false;
    for (size_t i = 0; i < bands->count; i++) {
        const eco_value *band = bands->items[i];
        closed |= band->type != ECO_NUMBER;
        for (size_t earlier = 0; earlier < i; earlier++) {
            if (eco_band_limit(bands->items[earlier]) == eco_band_limit(band)) {
                eco_error(report, band->place, "the bands \"%s\" and \"%s\" have the same limit",
                          bands->items[earlier]->key, band->key);
            }
        }
    }
    if (!closed) {
        eco_error(report, bands->place,
                  "the highest band must have the limit \"rest\", so that every value has one");
    }
}

/* That `cells` has exactly one entry for each band of the axis. */
static void check_cells(const eco_value *cells, const eco_value *axis, eco_report *report) {
    const eco_value *bands = eco_get(axis, "bands");
    const char *layer = eco_text(axis, "layer");
    bool misspelt = false;
    for (size_t i = 0; i < cells->count; i++) {
        eco_guess guess = {.typed = cells->items[i]->key};
        if (!eco_get(bands, guess.typed)) {
            for (size_t band = 0; band < bands->count; band++) {
                eco_guess_offer(&guess, bands->items[band]->key);
            }
            misspelt |= guess.best != NULL;
            eco_error(report, cells->items[i]->key_place, "\"%s\" has no band \"%s\"%s", layer,
                      guess.typed, guess.hint);
        }
    }
    for (size_t i = 0; !misspelt && i < bands->count; i++) {
        if (!eco_get(cells, bands->items[i]->key)) {
            eco_error(report, cells->key_place,
                      "the table is ragged: \"%s\" has nothing for the band \"%s\" of \"%s\"",
                      cells->key, bands->items[i]->key, layer);
        }
    }
}

static void check_table(const eco_value *table, eco_report *report) {
    const eco_value *columns = eco_get(table, "columns");
    const eco_value *cells = eco_get(table, "cells");
    check_axis(eco_get(table, "rows"), report);
    check_cells(cells, eco_get(table, "rows"), report);
    if (columns) {
        check_axis(columns, report);
    }
    for (size_t i = 0; i < cells->count; i++) {
        const eco_value *row = cells->items[i];
        if (row->type == ECO_MAP && columns) {
            check_cells(row, columns, report);
        } else if (row->type == ECO_MAP) {
            eco_error(report, row->place, "the table has no \"columns\", so a row is one biome");
        }
    }
}

static const eco_param axis_fields[] = {
    {"layer", ECO_TEXT, "The field that picks the band", .flags = ECO_REQUIRED},
    {"bands", ECO_MAP, "By name, the limit that a band's values are below; `rest` for the highest",
     NULL, "[1, 255]", .flags = ECO_REQUIRED,
     .item = ECO_ITEM(ECO_EITHER, .fields = ECO_PARAMS({"limit", ECO_NUMBER, "Not itself included"},
                                                       {"rest", ECO_CHOICE, "All higher values",
                                                        .choices = "rest"}))},
    {0}};

const eco_kind eco_table_kind = {
    .name = "tables",
    .function = "lookup",
    .help = "A lookup table from one or two layers to a biome",
    .fields = ECO_PARAMS(
        {"rows", ECO_RECORD, "The first axis", .flags = ECO_REQUIRED, .fields = axis_fields},
        {"columns", ECO_RECORD, "The second axis", .fields = axis_fields},
        {"cells", ECO_MAP, "By row", .flags = ECO_REQUIRED,
         .item = ECO_ITEM(
             ECO_EITHER,
             .fields = ECO_PARAMS({"biome", ECO_REFERENCE, "For the whole row", .kind = "biomes"},
                                  {"row", ECO_MAP, "By column",
                                   .item = ECO_ITEM(ECO_REFERENCE, .kind = "biomes")}))}),
    .check = check_table,
};
