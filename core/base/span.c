/* The least and the greatest of many values. */
#include <ecotone/layer.h>

#include <ecotone/maths.h>
#include <ecotone/simd.h>

/* Lanes of running limits, since a compiler may not reorder the comparisons of a single one. */
ECO_KERNEL(span_field, (const float *values, size_t count, eco_span *span), (values, count, span)) {
    enum { LANES = 32 };
    float low[LANES];
    float high[LANES];
    for (size_t lane = 0; lane < LANES; lane++) {
        low[lane] = high[lane] = values[0];
    }
    size_t i = 0;
    for (; i + LANES <= count; i += LANES) {
#pragma GCC unroll 1
        for (size_t lane = 0; lane < LANES; lane++) {
            low[lane] = eco_min(low[lane], values[i + lane]);
            high[lane] = eco_max(high[lane], values[i + lane]);
        }
    }
    span->min = span->max = values[0];
    for (size_t lane = 0; lane < LANES; lane++) {
        float rest = i + lane < count ? values[i + lane] : values[0];
        span->min = eco_min(span->min, eco_min(low[lane], rest));
        span->max = eco_max(span->max, eco_max(high[lane], rest));
    }
}

ECO_KERNEL(span_labels, (const eco_label *values, size_t count, eco_span *span),
           (values, count, span)) {
    eco_label low = values[0];
    eco_label high = values[0];
    for (size_t i = 0; i < count; i++) {
        low = values[i] < low ? values[i] : low;
        high = values[i] > high ? values[i] : high;
    }
    span->min = low;
    span->max = high;
}

eco_span eco_span_of_field(const float *values, size_t count) {
    eco_span span;
    span_field(values, count, &span);
    return span;
}

eco_span eco_span_of_labels(const eco_label *values, size_t count) {
    eco_span span;
    span_labels(values, count, &span);
    return span;
}
