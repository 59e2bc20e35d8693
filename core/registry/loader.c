/* The loader's memory and messages. */
#include "registry/loader.h"
#include "base/report.h"

#include <stdlib.h>
#include <string.h>

enum {
    /* Aliases, `extends` and parameters multiply what was written; this bounds them all. */
    MOST_MEGABYTES = 512,
    /* Errors that repeat a message are counted, but not kept. */
    MOST_ERRORS = 1000,
    MOST_SEARCHES = 200,
};

static void *run_out(eco_loader *loader) {
    if (!loader->exhausted) {
        eco_out_of_memory(loader->report);
    }
    loader->exhausted = true;
    return NULL;
}

static bool has_room(eco_loader *loader) {
    size_t held = eco_arena_size(loader->arena) + eco_arena_size(loader->scratch);
    if (held > (size_t)MOST_MEGABYTES << 20) {
        eco_loader_error(loader, loader->reached,
                         "the definitions take more than %d MiB once aliases and \"extends\" are "
                         "written out: make them smaller",
                         MOST_MEGABYTES);
        loader->exhausted = true;
    }
    return !loader->exhausted;
}

void *eco_loader_take(eco_loader *loader, eco_arena *arena, size_t count, size_t size) {
    void *memory = has_room(loader) ? eco_arena_clear(arena, count, size) : NULL;
    return memory ? memory : run_out(loader);
}

bool eco_loader_push(eco_loader *loader, eco_arena *arena, void *array, size_t *count,
                     const void *item, size_t size) {
    char *items = NULL;
    memcpy((void *)&items, array, sizeof items);
    items = has_room(loader) ? eco_arena_grow(arena, items, *count, size) : NULL;
    if (!items) {
        run_out(loader);
        return false;
    }
    memcpy(items + *count * size, item, size);
    memcpy(array, (const void *)&items, sizeof items);
    ++*count;
    return true;
}

const char *eco_loader_format(eco_loader *loader, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    char *text = has_room(loader) ? eco_arena_vformat(loader->arena, format, arguments) : NULL;
    va_end(arguments);
    if (!text) {
        run_out(loader);
    }
    return text ? text : "";
}

bool eco_loader_error(eco_loader *loader, eco_place place, const char *format, ...) {
    if (!loader->exhausted) {
        va_list arguments;
        va_start(arguments, format);
        eco_report_vadd(loader->report, ECO_ERROR, place, format, arguments);
        va_end(arguments);
    }
    return false;
}

const char *eco_loader_cite(eco_loader *loader, eco_place place) {
    if (place.line <= 0) {
        return place.file ? place.file : "the core";
    }
    if (place.column <= 0) {
        return eco_loader_format(loader, "%s:%d", place.file, place.line);
    }
    return eco_loader_format(loader, "%s:%d:%d", place.file, place.line, place.column);
}

bool eco_loader_heard(const eco_loader *loader) {
    return !loader->exhausted && eco_report_count(loader->report) <= ECO_MAX_MESSAGES &&
           eco_report_errors(loader->report) < MOST_ERRORS;
}

void eco_loader_unread(eco_loader *loader, eco_bytes file) {
    eco_registry *registry = loader->registry;
    char *copy = file.bytes ? ECO_KEEP(loader, char, file.size) : NULL;
    if (copy) {
        file.bytes = memcpy(copy, file.bytes, file.size);
    }
    ECO_PUSH(loader, loader->arena, registry->unread, registry->unread_count, file);
}

bool eco_registry_excuses(const eco_registry *registry, const char *name) {
    for (size_t i = 0; i < registry->unread_count; i++) {
        eco_bytes file = registry->unread[i];
        if (!file.bytes || memmem(file.bytes, file.size, name, strlen(name))) {
            return true;
        }
    }
    return false;
}

bool eco_loader_excuses(eco_loader *loader, const char *name) {
    return loader->registry->unread_count > 0 && (++loader->unread_searches > MOST_SEARCHES ||
                                                  eco_registry_excuses(loader->registry, name));
}

void eco_sort(void *items, size_t count, size_t size, int (*compare)(const void *, const void *)) {
    if (count > 1) {
        qsort(items, count, size, compare);
    }
}
