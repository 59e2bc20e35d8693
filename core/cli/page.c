/* Lays out descriptions for a terminal, or as Markdown. */
#include "list.h"

#include <stdio.h>
#include <string.h>

enum { LEAST_NAME_WIDTH = 14 };

/* Text for a page: in Markdown, with a backslash before whatever would be markup. */
static const char *escaped(eco_job *job, const json_t *entry, const char *key) {
    const char *text = eco_json_get(entry, key);
    if (!job->markdown) {
        return text;
    }
    char *result = eco_need(ECO_CLEAR(job->arena, char, 2 * strlen(text) + 1));
    bool in_code = false;
    for (char *end = result; *text; text++) {
        in_code ^= *text == '`';
        if (strchr(in_code ? "|" : "|*<$\\", *text)) {
            *end++ = '\\';
        }
        *end++ = *text;
    }
    return result;
}

void eco_print_names(eco_job *job, const char *title, const json_t *entries) {
    int width = eco_widest(entries, "name", LEAST_NAME_WIDTH);
    if (title) {
        eco_job_print(job, "%s:", title);
    }
    for (size_t i = 0; i < json_array_size(entries); i++) {
        const json_t *entry = json_array_get(entries, i);
        eco_job_print(job, "%s%-*s  %s", title ? "  " : "", width, eco_json_get(entry, "name"),
                      eco_json_get(entry, "help"));
    }
}

/* Ports or keys. `noun` is what one of them is called, and `step` is added to it. */
static void print_table(eco_job *job, const char *noun, const char *step, const json_t *entries) {
    if (json_array_size(entries) == 0) {
        return;
    }
    printf(job->markdown ? "\n| %s%s | Holds | Meaning |\n|---|---|---|\n" : "\n%ss%s:\n", noun,
           step);
    int width = eco_widest(entries, "name", LEAST_NAME_WIDTH);
    for (size_t i = 0; i < json_array_size(entries); i++) {
        const json_t *entry = json_array_get(entries, i);
        const char *name = eco_json_get(entry, "name");
        const char *detail = escaped(job, entry, "detail");
        const char *help = escaped(job, entry, "help");
        if (job->markdown) {
            eco_job_print(job, "| `%s` | %s | %s |", name, detail, help);
            continue;
        }
        eco_job_print(job, "  %-*s  %s", width, name, detail);
        if (*help) {
            eco_job_print(job, "  %*s    %s", width, "", help);
        }
    }
}

static void print_heading(eco_job *job, const json_t *entry) {
    const char *name = eco_json_get(entry, "name");
    if (job->markdown) {
        putchar('\n');
        eco_job_print(job, "### `%s`", name);
        putchar('\n');
        eco_job_print(job, "%s", escaped(job, entry, "help"));
        putchar('\n');
    } else {
        eco_job_print(job, "%s: %s", name, eco_json_get(entry, "help"));
    }
}

void eco_print_kind(eco_job *job, const json_t *kind) {
    print_heading(job, kind);
    eco_job_print(job, "In YAML, under `%s:`. In Lua, `%s \"name\" { ... }`.",
                  eco_json_get(kind, "name"), eco_json_get(kind, "function"));
    print_table(job, "Key", "", json_object_get(kind, "keys"));
}

void eco_print_stage(eco_job *job, const json_t *stage) {
    const json_t *steps = json_object_get(stage, "steps");
    size_t count = json_array_size(steps);
    print_heading(job, stage);
    for (size_t i = 0; i < count; i++) {
        printf("%s%s", i == 0 ? "Kind: " : ", then ",
               eco_json_get(json_array_get(steps, i), "kind"));
    }
    puts(".");
    /* A path would tie the reference to one machine. */
    if (!job->markdown) {
        eco_job_print(job, "From: %s", eco_json_get(stage, "file"));
    }
    for (size_t i = 0; i < count; i++) {
        const json_t *step = json_array_get(steps, i);
        const char *which = count > 1 ? eco_job_format(job, " of step %zu", i + 1) : "";
        print_table(job, "Input", which, json_object_get(step, "inputs"));
        print_table(job, "Output", which, json_object_get(step, "outputs"));
    }
    print_table(job, "Parameter", "", json_object_get(stage, "params"));
}
