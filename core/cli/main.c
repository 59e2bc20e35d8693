/* The `ecotone` command: runs a subcommand, and turns its report into messages and a status. */
#include "command.h"

#include <errno.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { EXIT_MISUSE = 2 };

const eco_command *const eco_commands[] = {&eco_generate_command, &eco_view_command,
                                           &eco_bake_command,     &eco_check_command,
                                           &eco_list_command,     &eco_explain_command,
                                           &eco_stats_command,    &eco_locate_command,
                                           &eco_diff_command,     &eco_sheet_command,
                                           &eco_sweep_command,    &eco_verify_command,
                                           &eco_new_command,      NULL};

/* Jansson takes NULL for any value and carries on, so one check at the end covers every call. */
static atomic_bool json_starved;

static void *allocate(size_t size) {
    void *memory = malloc(size);
    if (!memory) {
        json_starved = true;
    }
    return memory;
}

static void print_result(const eco_job *job) {
    json_object_set_new(job->result, "ok", json_boolean(eco_report_errors(job->report) == 0));
    json_object_set_new(job->result, "messages", eco_json_messages(job->report));
    json_dumpf(job->result, stdout, JSON_INDENT(2) | JSON_REAL_PRECISION(15));
    putchar('\n');
}

static void print_messages(const eco_job *job) {
    bool failed = eco_report_errors(job->report) > 0;
    for (size_t i = 0; i < eco_report_count(job->report); i++) {
        const eco_message *message = eco_report_message(job->report, i);
        if (message->severity != ECO_NOTE || failed || !job->quiet) {
            fprintf(stderr, "%s\n", message->line);
        }
    }
    if (job->misused) {
        fprintf(stderr, "note: see \"ecotone %s%s--help\"\n",
                job->command ? job->command->name : "", job->command ? " " : "");
    }
}

static void run(eco_job *job) {
    if (job->help) {
        eco_print_help(eco_commands, job->command);
    } else if (job->version) {
        puts("ecotone " ECO_VERSION);
    } else {
        /* Only the viewer runs for long enough to see a plugin rebuilt. */
        job->options.sources.plugins_in_place = strcmp(job->command->name, "view") != 0;
        job->command->run(job);
        if (job->json && !job->misused) {
            print_result(job);
        }
    }
    if (json_starved) {
        eco_out_of_memory(job->report);
    }
    if (fflush(stdout) != 0 || ferror(stdout)) {
        eco_error(job->report, ECO_NOWHERE, "cannot write to standard output: %s", strerror(errno));
    }
}

int main(int count, char **words) {
    /* A file that outgrows its limit is then a failed write, which is reported and tidied up. */
    signal(SIGXFSZ, SIG_IGN);
    json_set_alloc_funcs(allocate, free);
    eco_job job = {.options = eco_options_defaults(),
                   .arena = eco_need(eco_arena_create()),
                   .report = eco_need(eco_report_create()),
                   .result = json_object()};
    eco_job_parse(&job, eco_commands, words + (count > 0));
    if (!job.misused) {
        run(&job);
    }
    print_messages(&job);
    int status = eco_report_errors(job.report) > 0 ? EXIT_FAILURE : EXIT_SUCCESS;
    json_decref(job.result);
    eco_report_destroy(job.report);
    eco_arena_destroy(job.arena);
    eco_raise_held_signal();
    return job.misused ? EXIT_MISUSE : status;
}
