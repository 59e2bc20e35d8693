/* Messages about mistakes. The library never prints: it adds to a report that the caller owns. */
#ifndef ECOTONE_REPORT_H
#define ECOTONE_REPORT_H

#include <ecotone/api.h>
#include <stdarg.h>

/* Where something was written. Lines and columns count from 1; 0 and NULL mean unknown. */
typedef struct eco_place {
    const char *file;
    int line;
    int column;
} eco_place;

#define ECO_NOWHERE ((eco_place){NULL, 0, 0})

typedef enum eco_severity { ECO_NOTE, ECO_WARNING, ECO_ERROR } eco_severity;

typedef struct eco_message {
    eco_severity severity;
    eco_place place;
    const char *text; /* what is wrong */
    const char *line; /* the whole of "file:line:column: error: text" */
} eco_message;

typedef struct eco_report eco_report;

/* NULL when out of memory. */
ECO_API eco_report *eco_report_create(void);
/* Called on any thread, one call at a time. The message is valid until it returns. It must not call
 * the library. */
typedef void eco_logger(void *context, const eco_message *message);
/* A report that hands each message to `log` and keeps none, so it can serve all of a program's
 * threads for as long as that runs. Repeats of recent notes and warnings are dropped, and
 * so is the error "cancelled". */
ECO_API eco_report *eco_report_create_log(eco_logger *log, void *context);
/* Accepts NULL. */
ECO_API void eco_report_destroy(eco_report *report);

/* Any thread may add. Everything is copied, control characters become spaces, and a message that
 * is there already is dropped. After 200 messages, one more says that the rest are left out. */
ECO_API void eco_report_add(eco_report *report, eco_severity severity, eco_place place,
                            const char *format, ...) ECO_PRINTF(4, 5);
ECO_API void eco_report_vadd(eco_report *report, eco_severity severity, eco_place place,
                             const char *format, va_list arguments) ECO_PRINTF(4, 0);
/* Adds an error and returns false, for `return eco_error(...)`. */
ECO_API bool eco_error(eco_report *report, eco_place place, const char *format, ...)
    ECO_PRINTF(3, 4);
/* Adds "out of memory" and returns false. */
ECO_API bool eco_out_of_memory(eco_report *report);

/* How often an error was added, dropped ones included: compare it before and after a step. */
ECO_API size_t eco_report_errors(const eco_report *report);
ECO_API size_t eco_report_count(const eco_report *report);
ECO_API const eco_message *eco_report_message(const eco_report *report, size_t index);

/* Finds what a misspelt name was meant to be:
 *
 *     eco_guess guess = {.typed = name};
 *     for (...) eco_guess_offer(&guess, known[i]);
 *     eco_error(report, place, "unknown name \"%s\"%s", name, guess.hint);
 */
typedef struct eco_guess {
    const char *typed;
    const char *best; /* NULL while nothing offered is close */
    size_t distance;
    char hint[160]; /* " (did you mean \"best\"?)", or empty */
} eco_guess;

ECO_API void eco_guess_offer(eco_guess *guess, const char *candidate);

#endif
