/* Outside programs that do the same work and report their own time. */
#ifndef PEER_H
#define PEER_H

#include "bench.h"

#include <stdio.h>

/* Runs a program to its end. `arguments` are its path, at least one more, and NULL. Fails the
 * benchmark unless its status is 0. */
void peer_run_program(char *const *arguments, FILE *output);

/* The best seconds that the program at `path` reports. Fails the benchmark if it reports none. */
double peer_measure(const char *path, const bench_case *work);

#endif
