/* Formats that allow only some sizes. */
#include "common.h"

size_t eco_any_size(size_t index) {
    return index < 4096 ? index + 1 : 0;
}

/* Where several exports share --pixels, it may have been meant for another, and none might suit
 * them all. */
static eco_severity severity_of(const eco_setup *setup) {
    return setup->order->format_count > 1 && !eco_get(setup->with, "size") ? ECO_WARNING
                                                                           : ECO_ERROR;
}

static bool object(eco_setup *setup, const eco_sizes *sizes, size_t asked, size_t below,
                   size_t above, size_t nearest) {
    const eco_value *size = eco_get(setup->with, "size");
    const char *choices =
        below > 0 && above > 0
            ? eco_arena_format(setup->arena, "the nearest are %zu and %zu", below, above)
            : eco_arena_format(setup->arena, "the %s is %zu", above > 0 ? "least" : "most",
                               nearest);
    bool lenient = severity_of(setup) == ECO_WARNING;
    const char *outcome =
        lenient
            ? eco_arena_format(setup->arena, "; it takes %zu, and --set %s.size=N picks another",
                               nearest, setup->name)
            : "";
    if (choices && outcome) {
        eco_report_add(setup->report, severity_of(setup), size ? size->place : ECO_NOWHERE,
                       "the %s export cannot have %zu %s along its longer side: %s%s", setup->name,
                       asked, sizes->unit, choices, outcome);
    }
    return lenient;
}

static size_t scaled(size_t length, size_t from, size_t to) {
    size_t rounded = (length * to + from / 2) / from;
    return rounded > 0 ? rounded : 1;
}

bool eco_choose_size(eco_setup *setup, const eco_sizes *sizes, eco_grid *grid) {
    *grid = setup->order->grid;
    size_t longer = grid->columns > grid->rows ? grid->columns : grid->rows;
    bool loose = setup->order->loose_size && !eco_get(setup->with, "size");
    size_t asked = (size_t)eco_number_or(setup->with, "size", (double)longer);
    asked = loose && sizes->usual > 0 ? eco_min_size(asked, sizes->usual) : asked;
    size_t below = 0;
    size_t above = sizes->nth(0);
    for (size_t i = 1; above > 0 && above < asked; i++) {
        below = above;
        above = sizes->nth(i);
    }
    size_t nearest = above == 0 || (below > 0 && asked - below < above - asked) ? below : above;
    if (longer > 0) {
        grid->columns = scaled(grid->columns, longer, nearest);
        grid->rows = scaled(grid->rows, longer, nearest);
    }
    return loose || asked == nearest || (int)asked == (int)nearest + sizes->alias ||
           object(setup, sizes, asked, below, above, nearest);
}

bool eco_check_shape(eco_setup *setup, size_t columns, size_t rows) {
    const eco_grid *grid = &setup->order->grid;
    double across = (double)grid->columns;
    double down = (double)grid->rows;
    /* A lone number gives pixels as square as they can be. */
    bool lone = fabs(across * grid->area.depth - down * grid->area.width) <=
                fmax(grid->area.width, grid->area.depth);
    bool met = fabs(across - (double)columns) <= 1 && fabs(down - (double)rows) <= 1;
    if (lone || met || setup->order->loose_size || eco_get(setup->with, "size")) {
        return true;
    }
    bool lenient = severity_of(setup) == ECO_WARNING;
    eco_report_add(setup->report, severity_of(setup), ECO_NOWHERE,
                   "the %s export cannot be %zux%zu for this area: the nearest is %zux%zu%s",
                   setup->name, grid->columns, grid->rows, columns, rows,
                   lenient ? ", and it takes that" : "");
    return lenient;
}
