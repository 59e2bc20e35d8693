/* Text for people and for programs. */
#include "command.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

void *eco_need(void *memory) {
    if (!memory) {
        fputs("error: out of memory\n", stderr);
        _Exit(EXIT_FAILURE);
    }
    return memory;
}

char *eco_job_format(eco_job *job, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    char *text = eco_arena_vformat(job->arena, format, arguments);
    va_end(arguments);
    return eco_need(text);
}

void eco_blank_controls(char *text) {
    for (; *text; text++) {
        if (iscntrl((unsigned char)*text)) {
            *text = ' ';
        }
    }
}

void eco_job_print(eco_job *job, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    char *line = eco_need(eco_arena_vformat(job->arena, format, arguments));
    va_end(arguments);
    eco_blank_controls(line);
    size_t length = strlen(line);
    while (length > 0 && line[length - 1] == ' ') {
        line[--length] = '\0';
    }
    puts(line);
}

int eco_widest(const json_t *entries, const char *key, int least) {
    for (size_t i = 0; i < json_array_size(entries); i++) {
        int width = (int)strlen(eco_json_get(json_array_get(entries, i), key));
        least = width > least ? width : least;
    }
    return least;
}
