#include "base/report.h"

#include <ecotone/arena.h>

#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

struct eco_report {
    pthread_mutex_t lock;
    eco_arena *arena;
    atomic_size_t errors;
    eco_logger *log;
    void *context;
    size_t count;
    bool closed; /* the last message says why no more are kept */
    eco_message messages[ECO_MAX_MESSAGES + 1];
};

static const eco_message no_memory = {ECO_ERROR, {0}, "out of memory", "error: out of memory"};
static const char cancelled[] = "cancelled";
static const eco_message too_many = {
    ECO_NOTE, {0}, "further messages are left out", "note: further messages are left out"};

eco_report *eco_report_create(void) {
    eco_report *report = calloc(1, sizeof *report);
    eco_arena *arena = eco_arena_create();
    if (!report || !arena) {
        free(report);
        eco_arena_destroy(arena);
        return NULL;
    }
    report->arena = arena;
    pthread_mutex_init(&report->lock, NULL);
    return report;
}

eco_report *eco_report_create_log(eco_logger *log, void *context) {
    eco_report *report = eco_report_create();
    if (report) {
        report->log = log;
        report->context = context;
    }
    return report;
}

void eco_report_destroy(eco_report *report) {
    if (report) {
        pthread_mutex_destroy(&report->lock);
        eco_arena_destroy(report->arena);
        free(report);
    }
}

static const char *format_place(eco_arena *arena, eco_place place) {
    if (!place.file) {
        return "";
    }
    if (place.line <= 0) {
        return eco_arena_format(arena, "%s: ", place.file);
    }
    if (place.column <= 0) {
        return eco_arena_format(arena, "%s:%d: ", place.file, place.line);
    }
    return eco_arena_format(arena, "%s:%d:%d: ", place.file, place.line, place.column);
}

static eco_message compose(eco_arena *arena, eco_severity severity, eco_place place,
                           const char *text) {
    static const char *const words[] = {"note", "warning", "error"};
    const char *prefix = format_place(arena, place);
    place.file = place.file ? eco_arena_format(arena, "%s", place.file) : NULL;
    char *line =
        text && prefix ? eco_arena_format(arena, "%s%s: %s", prefix, words[severity], text) : NULL;
    if (!line || eco_arena_failed(arena)) {
        return no_memory;
    }
    /* A mod's text must not start a line of its own, or steer the terminal. */
    for (char *at = line; *at; at++) {
        if ((unsigned char)*at < ' ' || *at == '\x7f') {
            *at = ' ';
        }
    }
    return (eco_message){severity, place, line + strlen(line) - strlen(text), line};
}

/* A mistake in a file that several worlds share is one mistake. */
static bool differ_only_in_world(const char *known, const char *line) {
    static const char lead[] = " in world \"";
    const char *name = strstr(line, lead);
    size_t length = name ? (size_t)(name - line) + strlen(lead) : 0;
    return name && strncmp(known, line, length) == 0 &&
           strcmp(strchrnul(known + length, '"'), strchrnul(line + length, '"')) == 0;
}

static bool is_known(const eco_report *report, const char *line) {
    for (size_t i = 0; i < report->count; i++) {
        const eco_message *known = &report->messages[i];
        if (strcmp(known->line, line) == 0 ||
            (known->place.file && differ_only_in_world(known->line, line))) {
            return true;
        }
    }
    return false;
}

static void forget(eco_report *report) {
    report->count = 0;
    report->closed = false;
    eco_arena_reset(report->arena);
}

/* A log hears of every failure that the caller did not ask for, and of anything else only if it has
 * not lately. */
static bool is_kept(const eco_report *report, const eco_message *message) {
    bool fresh = !is_known(report, message->line);
    bool asked_for = !message->place.file && strcmp(message->text, cancelled) == 0;
    if (report->log && !asked_for && (fresh || message->severity == ECO_ERROR)) {
        report->log(report->context, message);
    }
    return fresh;
}

void eco_report_vadd(eco_report *report, eco_severity severity, eco_place place, const char *format,
                     va_list arguments) {
    if (!report) {
        return;
    }
    pthread_mutex_lock(&report->lock);
    report->errors += severity == ECO_ERROR;
    if (report->log && report->closed) {
        forget(report);
    }
    if (!report->closed) {
        eco_mark mark = eco_arena_mark(report->arena);
        const char *text = eco_arena_vformat(report->arena, format, arguments);
        eco_message message = compose(report->arena, severity, place, text);
        if (!is_kept(report, &message)) {
            eco_arena_rewind(report->arena, mark);
        } else {
            bool full = report->count == ECO_MAX_MESSAGES;
            report->messages[report->count++] = full ? too_many : message;
            report->closed = full || eco_arena_failed(report->arena);
        }
    }
    pthread_mutex_unlock(&report->lock);
}

void eco_report_add(eco_report *report, eco_severity severity, eco_place place, const char *format,
                    ...) {
    va_list arguments;
    va_start(arguments, format);
    eco_report_vadd(report, severity, place, format, arguments);
    va_end(arguments);
}

bool eco_error(eco_report *report, eco_place place, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    eco_report_vadd(report, ECO_ERROR, place, format, arguments);
    va_end(arguments);
    return false;
}

bool eco_out_of_memory(eco_report *report) {
    return eco_error(report, ECO_NOWHERE, "%s", no_memory.text);
}

bool eco_cancelled(eco_report *report) {
    return eco_error(report, ECO_NOWHERE, "%s", cancelled);
}

size_t eco_report_errors(const eco_report *report) {
    return report ? report->errors : 0;
}

size_t eco_report_count(const eco_report *report) {
    return !report || report->log ? 0 : report->count;
}

const eco_message *eco_report_message(const eco_report *report, size_t index) {
    return index < eco_report_count(report) ? &report->messages[index] : NULL;
}

void eco_report_move(eco_report *from, eco_report *to) {
    for (size_t i = 0; i < from->count; i++) {
        const eco_message *message = &from->messages[i];
        eco_report_add(to, message->severity, message->place, "%s", message->text);
    }
    /* An error that was left out must still count. */
    if (to && from->closed && from->errors > 0) {
        to->errors++;
    }
    forget(from);
    from->errors = 0;
}
