/* Reads a request's arguments, and tells whether its answer is still wanted. */
#include "server.h"

#include <math.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>

bool eco_refuse(eco_exchange *exchange, unsigned status, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    eco_report_vadd(exchange->report, ECO_ERROR, ECO_NOWHERE, format, arguments);
    va_end(arguments);
    exchange->status = status;
    return false;
}

bool eco_is_abandoned(const eco_exchange *exchange) {
    struct pollfd client = {
        MHD_get_connection_info(exchange->connection, MHD_CONNECTION_INFO_CONNECTION_FD)
            ->connect_fd,
        POLLRDHUP};
    return exchange->server->stopping || poll(&client, 1, 0) > 0;
}

struct timespec eco_next_look(void) {
    const long second = 1000000000;
    struct timespec time;
    clock_gettime(CLOCK_REALTIME, &time);
    time.tv_nsec += second / 10;
    return (struct timespec){time.tv_sec + time.tv_nsec / second, time.tv_nsec % second};
}

const char *eco_optional_text(const eco_exchange *exchange, const char *name, const char *absent) {
    const char *text =
        MHD_lookup_connection_value(exchange->connection, MHD_GET_ARGUMENT_KIND, name);
    return text && *text ? text : absent;
}

const char *eco_read_text(eco_exchange *exchange, const char *name) {
    const char *text = eco_optional_text(exchange, name, NULL);
    if (!text) {
        eco_refuse(exchange, MHD_HTTP_BAD_REQUEST, "the argument \"%s\" is missing", name);
    }
    return text;
}

bool eco_read_number(eco_exchange *exchange, const char *name, double low, double high,
                     double *number) {
    const char *text = eco_optional_text(exchange, name, "");
    char *end = NULL;
    *number = strtod(text, &end);
    return (*text && !*end && *number >= low && *number <= high) ||
           eco_refuse(exchange, MHD_HTTP_BAD_REQUEST,
                      "the argument \"%s\" must be a number from %g to %g", name, low, high);
}

bool eco_read_position(eco_exchange *exchange, double *x, double *z) {
    return eco_read_number(exchange, "x", -ECO_MAX_COORDINATE, ECO_MAX_COORDINATE, x) &&
           eco_read_number(exchange, "z", -ECO_MAX_COORDINATE, ECO_MAX_COORDINATE, z);
}

static bool read_side(eco_exchange *exchange, const char *name, size_t longest, size_t *side) {
    double number = 0;
    if (!eco_read_number(exchange, name, 1, (double)longest, &number)) {
        return false;
    }
    *side = (size_t)number;
    return number == floor(number) ||
           eco_refuse(exchange, MHD_HTTP_BAD_REQUEST, "the argument \"%s\" must be whole", name);
}

bool eco_read_grid(eco_exchange *exchange, size_t longest_side, eco_grid *grid) {
    const double least = 1e-3;
    eco_area *area = &grid->area;
    return eco_read_position(exchange, &area->x, &area->z) &&
           eco_read_number(exchange, "width", least, ECO_MAX_COORDINATE, &area->width) &&
           eco_read_number(exchange, "depth", least, ECO_MAX_COORDINATE, &area->depth) &&
           read_side(exchange, "columns", longest_side, &grid->columns) &&
           read_side(exchange, "rows", longest_side, &grid->rows);
}

typedef struct gathering {
    const char *name;
    const char **items;
    size_t count;
} gathering;

static enum MHD_Result gather(void *context, enum MHD_ValueKind kind, const char *name,
                              const char *value) {
    (void)kind;
    gathering *list = context;
    if (value && strcmp(name, list->name) == 0 && list->count++ < ECO_MOST_ITEMS) {
        list->items[list->count - 1] = value;
    }
    return MHD_YES;
}

bool eco_read_list(eco_exchange *exchange, const char *name, const char **items, size_t *count) {
    gathering list = {name, items};
    MHD_get_connection_values(exchange->connection, MHD_GET_ARGUMENT_KIND, gather, &list);
    *count = list.count;
    return list.count <= ECO_MOST_ITEMS ||
           eco_refuse(exchange, MHD_HTTP_BAD_REQUEST, "\"%s\" may be given at most %d times", name,
                      ECO_MOST_ITEMS);
}

void *eco_sample_layer(eco_exchange *exchange, const char *name, const eco_grid *grid) {
    void *values = ECO_TAKE(exchange->arena, float, grid->columns * grid->rows);
    bool sampled = values ? eco_world_sample_grid(exchange->world, grid, 1, &name, &values,
                                                  &exchange->listener)
                          : eco_out_of_memory(exchange->report);
    return sampled ? values : NULL;
}
