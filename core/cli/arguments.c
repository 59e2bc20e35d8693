/* Reads a command line by the tables of commands and options, and prints help from them. */
#include "command.h"

#include <stdio.h>
#include <string.h>

void eco_job_misuse(eco_job *job, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    eco_report_vadd(job->report, ECO_ERROR, ECO_NOWHERE, format, arguments);
    va_end(arguments);
    job->misused = true;
}

static const eco_option *search_options(const eco_option *const *options, eco_guess *guess) {
    for (; options && *options; options++) {
        const eco_option *option = *options;
        if (strcmp(option->name, guess->typed) == 0 ||
            (option->brief && strcmp(option->brief, guess->typed) == 0)) {
            return option;
        }
        eco_guess_offer(guess, option->name);
    }
    return NULL;
}

static const eco_option *find_option(eco_job *job, const eco_command *const *commands,
                                     const char *name) {
    eco_guess guess = {.typed = name};
    const eco_option *option = search_options(eco_common_options, &guess);
    if (!option && job->command) {
        option = search_options(job->command->options, &guess);
    }
    if (option) {
        return option;
    }
    for (; *commands; commands++) {
        if (search_options((*commands)->options, &(eco_guess){.typed = name})) {
            eco_job_misuse(job, "%s belongs after \"ecotone %s\"", name, (*commands)->name);
            return NULL;
        }
    }
    eco_job_misuse(job, "unknown option \"%s\"%s", name, guess.hint);
    return NULL;
}

static void apply_option(eco_job *job, const eco_option *option, const char *name,
                         const char *value) {
    if (!option->value && value) {
        eco_job_misuse(job, "%s takes no value", name);
    } else if (!option->value) {
        *(bool *)((char *)job + option->flag) = true;
    } else if (!value || !*value) {
        eco_job_misuse(job, "%s needs a value: %s %s", name, name, option->value);
    } else {
        const char *expected = option->read(job, value);
        if (expected) {
            eco_job_misuse(job, "%s must be %s, not \"%s\"", name, expected, value);
        }
    }
}

/* A negative number is a value, not an option. */
static bool is_option(const char *word) {
    return word[0] == '-' && word[1] != '\0' && !strchr("0123456789.", word[1]);
}

/* Reads "--name", "--name=value" or "--name value". Returns whether it took the next word. */
static bool read_option(eco_job *job, const eco_command *const *commands, const char *word,
                        const char *next) {
    int length = (int)strcspn(word, "=");
    const char *name = eco_job_format(job, "%.*s", length, word);
    const char *value = word[length] ? word + length + 1 : NULL;
    const eco_option *option = find_option(job, commands, name);
    if (!option) {
        return false;
    }
    bool takes_next = option->value && !value && next && !is_option(next);
    apply_option(job, option, name, takes_next ? next : value);
    return takes_next;
}

static void read_command(eco_job *job, const eco_command *const *commands, const char *word) {
    if (strcmp(word, "help") == 0) {
        job->help = true;
        return;
    }
    eco_guess guess = {.typed = word};
    for (; *commands; commands++) {
        if (strcmp((*commands)->name, word) == 0) {
            job->command = *commands;
            return;
        }
        eco_guess_offer(&guess, (*commands)->name);
    }
    eco_job_misuse(job, "unknown command \"%s\"%s", word, guess.hint);
}

static void read_operand(eco_job *job, const char *word) {
    for (size_t i = 0; i < job->command->most_operands; i++) {
        if (!job->operands[i]) {
            job->operands[i] = word;
            return;
        }
    }
    eco_job_misuse(job, "unexpected argument \"%s\": %s takes %s", word, job->command->name,
                   job->command->operands);
}

/* It stops at the first mistake, after which options cannot be told from their values. */
void eco_job_parse(eco_job *job, const eco_command *const *commands, char *const *words) {
    bool options_ended = false;
    for (; *words && !job->misused; words++) {
        if (!options_ended && strcmp(*words, "--") == 0) {
            options_ended = true;
        } else if (!options_ended && is_option(*words)) {
            words += read_option(job, commands, words[0], words[1]);
        } else if (job->command) {
            read_operand(job, *words);
        } else {
            read_command(job, commands, *words);
        }
    }
    if (!job->command && !job->help && !job->version && !job->misused) {
        eco_job_misuse(job, "no command given: try \"ecotone %s\"", commands[0]->name);
    }
}

static void print_options(const char *title, const eco_option *const *options) {
    printf("\n%s:\n", title);
    for (; *options; options++) {
        const eco_option *option = *options;
        int width =
            printf("  %2s%s %s %s", option->brief ? option->brief : "", option->brief ? "," : " ",
                   option->name, option->value ? option->value : "");
        printf("%*s%s\n", 24 - width, "", option->help);
    }
}

void eco_print_help(const eco_command *const *commands, const eco_command *command) {
    if (command) {
        printf("Usage: ecotone %s %s [OPTION...]\n\n%s.\n%s\n", command->name, command->operands,
               command->summary, command->details);
        if (command->options) {
            print_options("Options", command->options);
        }
    } else {
        puts("Usage: ecotone COMMAND [ARGUMENT...] [OPTION...]\n\n"
             "Turns a seed and a folder of YAML and Lua into a world.\n\nCommands:");
        for (; *commands; commands++) {
            printf("  %-22s%s\n", (*commands)->name, (*commands)->summary);
        }
    }
    print_options("Options of every command", eco_common_options);
    puts("\nThe exit status is 0 for success, 1 for a failure and 2 for wrong usage.");
}
