/* The results as Markdown: printed, or put between markers in a page. */
#include "run.h"

#include <ecotone/parallel.h>
#include <ecotone/simd.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define START_MARKER "<!-- figures: %s -->\n"
#define END_MARKER "<!-- end -->\n"

#ifdef __clang__
#define COMPILER "clang " __clang_version__
#else
#define COMPILER "gcc " __VERSION__
#endif

enum { CASE, UNIT, SIZE, TIME, RATE, LARGE_SIZE, LARGE_TIME, LARGE_RATE, GROWTH, PEER, COLUMNS };

static const char *const HEADINGS[COLUMNS] = {"Case",      "Unit",        "Size",   "ms",
                                              "ns a unit", "Larger size", "Its ms", "Its ns a unit",
                                              "Growth",    "Against"};

const bench_result *results_find(const bench_run *bench, const char *name, bool larger) {
    for (size_t i = 0; i < bench->result_count; i++) {
        if (strcmp(bench->results[i].name, name) == 0) {
            if (!larger) {
                return &bench->results[i];
            }
            larger = false;
        }
    }
    return NULL;
}

double results_growth(const bench_run *bench, const bench_result *small) {
    const bench_result *large = results_find(bench, small->name, true);
    if (!small->timed || !large || large->units <= small->units) {
        return 0;
    }
    return pow(large->value / small->value, 1 / log10(large->units / small->units));
}

static const char *whole_number(bench_run *bench, size_t number) {
    return number < 1000
               ? bench_format(bench, "%zu", number)
               : bench_format(bench, "%s,%03zu", whole_number(bench, number / 1000), number % 1000);
}

const char *results_number(bench_run *bench, double number) {
    if (number >= 100 || number == floor(number)) {
        return whole_number(bench, (size_t)round(number));
    }
    return bench_format(bench, "%.*f", number >= 10 ? 1 : number >= 1 ? 2 : 3, number);
}

static void fill_size(bench_run *bench, const bench_result *result, const char **cells,
                      const char **peer) {
    cells[0] = result->size > 0 ? whole_number(bench, result->size) : NULL;
    cells[1] = results_number(bench, result->value * 1e3);
    cells[2] = result->unit ? results_number(bench, result->value * 1e9 / result->units) : NULL;
    if (result->peer) {
        *peer =
            bench_format(bench, "%s%s%sx %s", *peer ? *peer : "", *peer ? "; " : "",
                         results_number(bench, result->peer_seconds / result->value), result->peer);
    }
}

/* False if the result has no row of its own in this area's table of times. */
static bool fill_row(bench_run *bench, const char *area, const bench_result *result,
                     const char **cells) {
    if (!result->timed || strcmp(result->area->name, area) != 0 ||
        results_find(bench, result->name, false) != result) {
        return false;
    }
    cells[CASE] = bench_format(bench, "`%s`", result->name);
    cells[UNIT] = result->unit;
    fill_size(bench, result, &cells[SIZE], &cells[PEER]);
    const bench_result *large = results_find(bench, result->name, true);
    if (large) {
        fill_size(bench, large, &cells[LARGE_SIZE], &cells[PEER]);
        cells[GROWTH] = bench_format(bench, "%.1fx", results_growth(bench, result));
    }
    return true;
}

static void print_row(const char *const *cells, const bool *shown, const char *blank, FILE *out) {
    for (size_t i = 0; i < COLUMNS; i++) {
        if (shown[i]) {
            fprintf(out, "| %s ", cells[i] ? cells[i] : blank);
        }
    }
    fputs("|\n", out);
}

/* Columns that no row fills are left out. */
static void print_times(bench_run *bench, const char *area, FILE *out) {
    bool shown[COLUMNS] = {false};
    for (size_t i = 0; i < bench->result_count; i++) {
        const char *cells[COLUMNS] = {NULL};
        fill_row(bench, area, &bench->results[i], cells);
        for (size_t column = 0; column < COLUMNS; column++) {
            shown[column] |= cells[column] != NULL;
        }
    }
    if (!shown[CASE]) {
        return;
    }
    fputc('\n', out);
    print_row(HEADINGS, shown, "", out);
    print_row((const char *[COLUMNS]){"---", "---", [PEER] = "---"}, shown, "--:", out);
    for (size_t i = 0; i < bench->result_count; i++) {
        const char *cells[COLUMNS] = {NULL};
        if (fill_row(bench, area, &bench->results[i], cells)) {
            print_row(cells, shown, "", out);
        }
    }
}

static void print_figures(bench_run *bench, const char *area, FILE *out) {
    const char *heading = "\n| Figure | Value |\n| --- | --- |\n";
    for (size_t i = 0; i < bench->result_count; i++) {
        const bench_result *result = &bench->results[i];
        if (!result->timed && strcmp(result->area->name, area) == 0) {
            fprintf(out, "%s| `%s` | %s %s |\n", heading, result->name,
                    results_number(bench, result->value), result->unit);
            heading = "";
        }
    }
}

/* The whole of a text file, or NULL. */
static const char *read_text(bench_run *bench, const char *path) {
    FILE *file = fopen(path, "r");
    if (!file) {
        return NULL;
    }
    char *line = NULL;
    size_t room = 0;
    const char *text =
        getdelim(&line, &room, '\0', file) > 0 ? bench_format(bench, "%s", line) : NULL;
    free(line);
    fclose(file);
    return text;
}

static void print_machine(bench_run *bench, FILE *out) {
    static const char *const levels[] = {"baseline", "AVX2", "AVX-512"};
    const char *text = read_text(bench, "/proc/cpuinfo");
    const char *line = text ? strstr(text, "model name") : NULL;
    const char *model = line ? line + strcspn(line, ":") + 2 : "Unknown";
    double gibibytes = (double)sysconf(_SC_PHYS_PAGES) * (double)sysconf(_SC_PAGESIZE) / 0x1p30;
    double load[2] = {0};
    getloadavg(load, 2);
    fprintf(
        out,
        "\n| Processor | Threads | Vectors | Memory | Compiler | Version | Seed | Runs | Took | "
        "Load over 5 minutes |\n| --- | --- | --- | --- | --- | --- | --- | --- | --- | --- |\n"
        "| %.*s | %d | %s | %.0f GiB | %s | %s | `%s` | up to %ld | %.0f s | %.1f |\n",
        (int)strcspn(model, "\n"), model, (int)eco_processor_count(), levels[eco_simd_level()],
        gibibytes, COMPILER, ECO_VERSION, bench->seed, bench->runs, bench->seconds, load[1]);
}

static void print_section(bench_run *bench, const char *name, FILE *out) {
    if (strcmp(name, "machine") == 0) {
        print_machine(bench, out);
    } else if (strcmp(name, "targets") == 0) {
        targets_print(bench, out);
    } else {
        print_times(bench, name, out);
        print_figures(bench, name, out);
    }
}

void tables_print(bench_run *bench, FILE *out) {
    print_section(bench, "machine", out);
    for (const bench_area *area = bench->areas; area; area = area->next) {
        print_section(bench, area->name, out);
    }
    print_section(bench, "targets", out);
}

/* The page with one section's tables replaced. */
static const char *with_section(bench_run *bench, const char *page, const char *name) {
    const char *marker = bench_format(bench, START_MARKER, name);
    const char *start = strstr(page, marker);
    const char *end = start ? strstr(start, END_MARKER) : NULL;
    if (!end) {
        bench_fail("the page needs these two lines, to put a table between:\n%s" END_MARKER,
                   marker);
    }
    char *tables = NULL;
    size_t size = 0;
    FILE *out = open_memstream(&tables, &size);
    bench_need(out);
    print_section(bench, name, out);
    fclose(out);
    page = bench_format(bench, "%.*s%s%s\n%s", (int)(start - page), page, marker, tables, end);
    free(tables);
    return page;
}

static const char *filled_page(bench_run *bench, const char *path) {
    const char *page = read_text(bench, path);
    if (!page) {
        bench_fail("cannot read %s", path);
    }
    for (const bench_area *area = bench->areas; area; area = area->next) {
        page = with_section(bench, page, area->name);
    }
    return with_section(bench, with_section(bench, page, "machine"), "targets");
}

void tables_check(bench_run *bench, const char *path) {
    filled_page(bench, path);
}

void tables_write(bench_run *bench, const char *path) {
    const char *page = filled_page(bench, path);
    FILE *file = fopen(path, "w");
    if (!file || fputs(page, file) < 0 || fclose(file) != 0) {
        bench_fail("cannot write %s", path);
    }
}
