/* Outside programs that do the same work and report their own time. */
#ifndef PEER_H
#define PEER_H

#include "bench.h"

/* The best seconds that the program at `path` reports. Fails the benchmark if it reports none. */
double peer_measure(const char *path, const bench_case *work);

#endif
