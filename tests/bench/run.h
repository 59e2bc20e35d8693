/* What a run has measured, for the files that print it. */
#ifndef RUN_H
#define RUN_H

#include "bench.h"

#include <ecotone/arena.h>
#include <ecotone/report.h>
#include <limits.h>
#include <stdio.h>

#define BENCH_MAX_PEERS 16

typedef struct bench_result {
    const bench_area *area;
    const char *name;
    bool timed;   /* a case, and not another figure */
    double value; /* seconds, if it is timed */
    size_t size;
    double units;
    const char *unit;
    const char *peer; /* NULL if none ran */
    double peer_seconds;
} bench_result;

struct bench_run {
    char **filters;
    int filter_count;
    long runs;
    const char *seed;
    const char *peer_folder;
    const char *peers[BENCH_MAX_PEERS]; /* NAME=PATH */
    size_t peer_count;

    const bench_area *areas; /* all, in order of name */
    const bench_area *area;  /* the one that is running */
    const char *area_seed;
    eco_arena *arena;
    eco_report *report;
    char folder[PATH_MAX]; /* for files; empty until one is needed */
    bench_result *results;
    size_t result_count;
    const char *gaps; /* as items of a Markdown list */
    double seconds;   /* that the whole run took */
};

/* The first result of that name, or with `larger` the second. NULL if there is none. */
const bench_result *results_find(const bench_run *bench, const char *name, bool larger);
/* How many times as long ten times the work takes, by a power law through the case's two sizes. 0
 * unless `small` is the first of two. */
double results_growth(const bench_run *bench, const bench_result *small);
/* To three significant figures, or whole, with commas. */
const char *results_number(bench_run *bench, double number);

void tables_print(bench_run *bench, FILE *out);
/* Fails unless the page at `path` has a place for every table. */
void tables_check(bench_run *bench, const char *path);
void tables_write(bench_run *bench, const char *path);

void targets_print(bench_run *bench, FILE *out);

#endif
