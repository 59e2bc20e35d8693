/* The man page and bash completion, from the tables of commands and options. */
#include "generated.h"

#include <string.h>

/* Writes text for roff, each line as it stands. */
static void put_roff(const char *text, FILE *out) {
    for (bool starts_line = true; *text; starts_line = *text++ == '\n') {
        if (starts_line && strchr(".'", *text)) {
            fputs("\\&", out);
        }
        if (strchr("-\\", *text)) {
            fputs(*text == '-' ? "\\-" : "\\e", out);
        } else {
            fputc(*text, out);
        }
    }
}

static void put_options(const eco_option *const *options, FILE *out) {
    for (; options && *options; options++) {
        const eco_option *option = *options;
        fputs(".TP\n\\fB", out);
        if (option->brief) {
            put_roff(option->brief, out);
            fputs("\\fR, \\fB", out);
        }
        put_roff(option->name, out);
        fputs(option->value ? " \\fI" : "", out);
        put_roff(option->value ? option->value : "", out);
        fputs("\\fR\n", out);
        put_roff(option->help, out);
        fputc('\n', out);
    }
}

static void put_command(eco_job *job, const eco_command *command, FILE *out) {
    fputs(".SS ", out);
    put_roff(
        eco_job_format(job, "%s %s\n%s.\n", command->name, command->operands, command->summary),
        out);
    /* Details that have indented lines are laid out already. */
    const char *details = command->details + strspn(command->details, "\n");
    bool laid_out = strstr(command->details, "\n  ") != NULL;
    fputs(laid_out ? ".PP\n.nf\n" : "", out);
    put_roff(details, out);
    fputs(laid_out ? "\n.fi\n" : "\n", out);
    put_options(command->options, out);
}

void eco_write_man_page(eco_job *job, const eco_registry *registry, FILE *out) {
    (void)registry;
    fputs(".TH ECOTONE 1 \"\" \"Ecotone " ECO_VERSION "\"\n"
          ".SH NAME\necotone \\- turn a seed and a folder of YAML and Lua into a world\n"
          ".SH SYNOPSIS\n.B ecotone\n\\fICOMMAND\\fR [\\fIARGUMENT\\fR...] [\\fIOPTION\\fR...]\n"
          ".SH COMMANDS\n",
          out);
    for (const eco_command *const *command = eco_commands; *command; command++) {
        put_command(job, *command, out);
    }
    fputs(".SH OPTIONS OF EVERY COMMAND\n", out);
    put_options(eco_common_options, out);
    eco_copy_file(job, eco_template_path(job, "ending.1"), out);
}

/* "--seed=SEED --json= " */
static void put_option_words(const eco_option *const *options, FILE *out) {
    for (; options && *options; options++) {
        const char *value = (*options)->value ? (*options)->value : "";
        fprintf(out, "%s=%s ", (*options)->name, value);
        if ((*options)->brief) {
            fprintf(out, "%s=%s ", (*options)->brief, value);
        }
    }
}

void eco_write_completion(eco_job *job, const eco_registry *registry, FILE *out) {
    (void)registry;
    eco_copy_file(job, eco_template_path(job, "completion.sh"), out);
    fputs("\n_ecotone_tables() {\n    common='", out);
    put_option_words(eco_common_options, out);
    fputs("'\n", out);
    for (const eco_command *const *command = eco_commands; *command; command++) {
        fprintf(out, "    operands[%s]='%s'\n    options[%s]='", (*command)->name,
                (*command)->operands, (*command)->name);
        put_option_words((*command)->options, out);
        fputs("'\n", out);
    }
    fputs("}\n", out);
}
