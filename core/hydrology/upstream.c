#include "hydrology/upstream.h"

typedef struct climb {
    const eco_order_parts *parts;
    eco_upstream_task *task;
    const void *context;
} climb;

static void visit_outlets(void *context, size_t index) {
    const climb *job = context;
    const eco_order_parts *parts = job->parts;
    size_t count = parts->count - parts->first_outlet;
    job->task(job->context, parts->first_outlet + count * index / parts->band_count,
              parts->first_outlet + count * (index + 1) / parts->band_count);
}

static void visit_band(void *context, size_t index) {
    const climb *job = context;
    job->task(job->context, job->parts->starts[index], job->parts->starts[index + 1]);
}

void eco_go_upstream(const eco_order_parts *parts, const eco_parallel *parallel,
                     eco_upstream_task *task, const void *context) {
    climb job = {parts, task, context};
    eco_parallel_for(parallel, parts->band_count, visit_outlets, &job);
    task(context, parts->starts[parts->band_count], parts->first_outlet);
    eco_parallel_for(parallel, parts->band_count, visit_band, &job);
}
