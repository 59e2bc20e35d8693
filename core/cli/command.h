/* What the subcommands share. To add one, define its eco_command in a file of its own, declare it
 * here, and name it in the table in main.c. */
#ifndef ECO_CLI_COMMAND_H
#define ECO_CLI_COMMAND_H

#include "../json/json.h"

#define ECO_DEFAULT_WORLD "continent"

enum { ECO_MOST_OPERANDS = 2 };

typedef struct eco_command eco_command;

/* One run of the command: what was typed, and what has come of it. */
typedef struct eco_job {
    const eco_command *command;
    const char *operands[ECO_MOST_OPERANDS]; /* NULL where none was given */
    eco_options options;
    bool seed_given;
    bool json;
    bool quiet;
    bool help;
    bool version;

    eco_area area;      /* of no width unless it was given */
    size_t pixels[2];   /* columns and rows; or the longer side, and 0 */
    eco_export request; /* its folder, formats and layers, as far as they were given */
    int port;           /* of view, if `port_given` */
    bool port_given;
    bool markdown;
    eco_sources base;    /* of diff: only its mods */
    eco_labels variants; /* of sheet and sweep: seeds, or values of the setting */
    const char *varied;  /* that setting, or NULL */
    bool schema;
    bool luals;
    bool man;
    bool completion;
    double position[2]; /* --at or --from, if `positioned` */
    bool positioned;
    double radius;    /* 0 unless it was given */
    double tile_size; /* likewise */
    size_t shard[2];  /* I and N; likewise */
    bool status;

    eco_arena *arena;
    eco_report *report;
    json_t *result; /* the object that --json prints */
    bool misused;   /* an error in the report is about the command line */
} eco_job;

typedef struct eco_option {
    const char *name;  /* "--output" */
    const char *brief; /* "-o", or NULL */
    const char *value; /* "DIR", or NULL if it takes none */
    const char *help;
    /* Stores the value, which is not empty. Returns NULL, or what it should have been. */
    const char *(*read)(eco_job *job, const char *value);
    size_t flag; /* without a value: the offset of the job's bool that it sets */
} eco_option;

struct eco_command {
    const char *name;
    const char *operands; /* as the help shows them */
    size_t most_operands;
    const char *summary;
    const char *details;
    const eco_option *const *options; /* besides the common ones; ends with NULL, or is NULL */
    /* It has failed if it added an error to the job's report. */
    void (*run)(eco_job *job);
};

#define ECO_OPTIONS(...) ((const eco_option *const[]){__VA_ARGS__, NULL})

extern const eco_command *const eco_commands[]; /* ends with NULL */

extern const eco_command eco_bake_command;
extern const eco_command eco_check_command;
extern const eco_command eco_diff_command;
extern const eco_command eco_explain_command;
extern const eco_command eco_generate_command;
extern const eco_command eco_list_command;
extern const eco_command eco_locate_command;
extern const eco_command eco_stats_command;
extern const eco_command eco_sheet_command;
extern const eco_command eco_sweep_command;
extern const eco_command eco_verify_command;
extern const eco_command eco_view_command;
extern const eco_command eco_new_command;

/* ---- options.c ------------------------------------------------------------------------------- */

extern const eco_option *const eco_common_options[];
extern const eco_option eco_area_option;
extern const eco_option eco_at_option;
extern const eco_option eco_census_pixels_option;
extern const eco_option eco_from_option;
extern const eco_option eco_radius_option;
extern const eco_option eco_export_option;
extern const eco_option eco_layers_option;
extern const eco_option eco_output_option;
extern const eco_option eco_pixels_option;
extern const eco_option eco_shard_option;
extern const eco_option eco_tile_option;
extern const eco_option eco_tile_pixels_option;

/* Reads exactly `count` finite numbers with `separator` between them. */
bool eco_read_numbers(const char *text, char separator, double *numbers, size_t count);
/* Adds to a list that lies in the job's arena. */
void eco_job_append(eco_job *job, const char *const **items, size_t *count, const char *item);
/* As --set. */
void eco_job_set(eco_job *job, const char *setting);
/* Opens the world of that name, or with NULL the default one. */
eco_world *eco_job_world(eco_job *job, const char *name);
/* For a command whose default for --pixels is not the usual one. */
void eco_job_default_pixels(eco_job *job, size_t longer_side);
/* What --area and --pixels ask of a world. */
eco_grid eco_job_grid(const eco_job *job, const eco_world_info *world);

/* ---- arguments.c ----------------------------------------------------------------------------- */

/* Fills a job from the words after the program's name. Both lists end with NULL. */
void eco_job_parse(eco_job *job, const eco_command *const *commands, char *const *words);
/* Reports a mistake in the command line. */
void eco_job_misuse(eco_job *job, const char *format, ...) ECO_PRINTF(2, 3);
/* Prints the help of a command, or with NULL the list of them. */
void eco_print_help(const eco_command *const *commands, const eco_command *command);

/* ---- describe.c ------------------------------------------------------------------------------ */

/* "field", "sites", "region", "feature", "draw" or "export". */
const char *eco_stage_kind_name(eco_stage_kind kind);
/* The name of a line of a pipeline. */
const char *eco_use_name(const eco_value *line);

/* ---- folder.c -------------------------------------------------------------------------------- */

/* The job's output folder, which by default is out/WORLD with `suffix` after it. */
const char *eco_job_folder(eco_job *job, const eco_world *world, const char *suffix);
/* What the options ask to have written, in that folder. */
eco_export eco_job_export(eco_job *job, const eco_world *world, const char *suffix);
/* A file that the library wrote. NULL, with an error, if the folder has none. */
json_t *eco_read_json(eco_job *job, const char *folder, const char *name);
/* Writes a request's `picture` as NAME.png, or its frames as NAME.gif, by default in
 * out/WORLD-NAME. Returns the path; NULL if that fails. */
const char *eco_job_write_picture(eco_job *job, eco_world *world, const char *name,
                                  eco_export request, const eco_listener *listener);

/* ---- variants.c ------------------------------------------------------------------------------ */

extern const eco_option eco_seeds_option;
extern const eco_option eco_vary_option;

typedef struct eco_variants {
    eco_grid grid;
    eco_color *pixels; /* a picture on that grid for each */
} eco_variants;

/* Draws each of the job's variants. Returns the last one's world, or NULL if any fails. */
eco_world *eco_draw_variants(eco_job *job, eco_variants *drawn, const eco_listener *listener);

/* ---- progress.c ------------------------------------------------------------------------------ */

/* Requests made with the listener show their progress on a terminal. From here on, the signals that
 * would end the process are held back and cancel those requests instead. */
eco_listener eco_progress_begin(eco_job *job);
/* Wipes the line of progress. */
void eco_progress_end(const eco_listener *listener);
/* Ends the process by the signal that was held back, if any, so that a calling shell stops too. */
void eco_raise_held_signal(void);
/* For a command whose usual end is a signal. */
void eco_forget_held_signal(void);
/* Seconds on a steady clock. */
double eco_seconds(void);

/* ---- text.c ---------------------------------------------------------------------------------- */

/* Returns `memory`, or ends the process with a message if it is NULL. Not for use while files are
 * staged, which it would leave behind. */
void *eco_need(void *memory) __attribute__((returns_nonnull));
/* Formats into the job's arena. */
char *eco_job_format(eco_job *job, const char *format, ...) ECO_PRINTF(2, 3);
/* Turns control characters into spaces, since a mod's text must not steer a terminal. */
void eco_blank_controls(char *text);
/* Prints a line, with neither control characters nor spaces at its end. */
void eco_job_print(eco_job *job, const char *format, ...) ECO_PRINTF(2, 3);
/* The length of the longest text under `key` in an array of objects, or else `least`. */
int eco_widest(const json_t *entries, const char *key, int least);

#endif
