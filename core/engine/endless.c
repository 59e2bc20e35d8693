#include "engine/endless.h"

#include "engine/region.h"
#include "engine/shares.h"

#include <string.h>

/* A frame's shares, for all the steps that fade alike. */
typedef struct eco_frame_shares {
    eco_fade fade;
    eco_shares shares;
    struct eco_frame_shares *next;
} eco_frame_shares;

static const eco_shares *shares_of(eco_frame *frame, eco_fade fade) {
    for (const eco_frame_shares *known = frame->shares; known; known = known->next) {
        if (known->fade.stride == fade.stride && known->fade.close == fade.close) {
            return &known->shares;
        }
    }
    eco_frame_shares *fresh = ECO_TAKE(frame->worker->values, eco_frame_shares, 1);
    if (!fresh) {
        eco_worker_starved(frame->worker);
        return NULL;
    }
    if (!eco_find_shares(frame->worker, &frame->batch, fade, &fresh->shares)) {
        return NULL;
    }
    fresh->fade = fade;
    fresh->next = frame->shares;
    frame->shares = fresh;
    return &fresh->shares;
}

static bool read_one(eco_frame *frame, const eco_version *version, eco_region_id region,
                     void *values) {
    eco_worker *worker = frame->worker;
    eco_entry *entry = eco_region_entry(worker, version->node, region);
    if (entry) {
        const eco_node *charged = eco_worker_charge(worker, version->node);
        eco_read_product(frame, version, (const eco_product *)entry->value + version->slot, values);
        eco_worker_charge(worker, charged);
    }
    eco_cache_unpin(worker->request->world->cache, entry);
    return entry != NULL;
}

/* Exact where one region has all the say, and where regions agree. */
ECO_KERNEL(pull_toward,
           (const float *own, const float *pulls, size_t count, float *restrict values),
           (own, pulls, count, values)) {
    for (size_t i = 0; i < count; i++) {
        float moved = pulls[i] == 1 ? own[i] : values[i] + (own[i] - values[i]) * pulls[i];
        values[i] = pulls[i] == 0 ? values[i] : moved;
    }
}

static bool has_a_share(const float *pulls, size_t count) {
    int any = 0;
    for (size_t i = 0; i < count; i++) {
        any |= pulls[i] > 0;
    }
    return any;
}

bool eco_read_regions(eco_frame *frame, const eco_version *version, void *values) {
    const eco_shares *shares =
        shares_of(frame, eco_fade_of(frame->worker->request->plan, version->node));
    if (!shares || !shares->pulls) {
        return shares && read_one(frame, version, shares->owners.regions[0], values);
    }
    size_t count = frame->batch.count;
    size_t size = eco_value_size(version->layer.type);
    bool fades = version->layer.type == ECO_FIELD && version->reading != ECO_NEAREST;
    void *own = eco_arena_take(frame->worker->values, count, size);
    if (!own) {
        return eco_worker_starved(frame->worker);
    }
    memset(values, 0, count * size);
    for (size_t region = 0; region < shares->owners.count; region++) {
        const float *pulls = shares->pulls + region * count;
        if (!has_a_share(pulls, count)) {
            continue;
        }
        if (!read_one(frame, version, shares->owners.regions[region], own)) {
            return false;
        }
        if (fades) {
            pull_toward(own, pulls, count, values);
        }
        for (size_t i = 0; !fades && i < count; i++) {
            if (shares->leaders[i] == region) {
                memcpy((char *)values + i * size, (const char *)own + i * size, size);
            }
        }
    }
    return true;
}

static const eco_shapes *gather(eco_worker *worker, const eco_shape_query *query) {
    /* A region's lines may run a little way over its border, as a river does into the sea. */
    eco_area reach = eco_area_grown(query->area, eco_chart_pitch(worker->request->plan));
    eco_owners owners;
    if (!eco_check_squares_in(worker, query->area) || !eco_find_owners(worker, reach, 1, &owners)) {
        return NULL;
    }
    const eco_shapes **parts = ECO_TAKE(worker->values, const eco_shapes *, owners.count);
    if (!parts) {
        eco_worker_starved(worker);
        return NULL;
    }
    eco_shape_query copying = *query;
    copying.may_borrow = false;
    for (size_t i = 0; i < owners.count; i++) {
        eco_entry *entry = eco_region_entry(worker, query->version->node, owners.regions[i]);
        parts[i] = entry ? eco_find_in_products(worker, &copying, entry->value) : NULL;
        eco_cache_unpin(worker->request->world->cache, entry);
        if (!parts[i]) {
            return NULL;
        }
    }
    return eco_join_shapes(worker, query, parts, owners.count);
}

const eco_shapes *eco_find_in_regions(eco_worker *worker, const eco_shape_query *query) {
    eco_mark mark = eco_arena_mark(worker->values);
    const eco_shapes *found = gather(worker, query);
    eco_arena_rewind(worker->values, mark);
    return found;
}

bool eco_name_regions(eco_worker *worker, const eco_batch *batch, eco_region_id *regions) {
    for (size_t i = 0; i < batch->count; i++) {
        double x = eco_batch_x(batch, i);
        double z = eco_batch_z(batch, i);
        eco_batch one = eco_batch_points(1, &x, &z);
        eco_mark mark = eco_arena_mark(worker->values);
        eco_shares shares;
        if (!eco_find_shares(worker, &one, (eco_fade){1, 0}, &shares)) {
            return false;
        }
        regions[i] = shares.owners.regions[shares.leaders ? shares.leaders[0] : 0];
        eco_arena_rewind(worker->values, mark);
    }
    return true;
}

bool eco_check_squares(eco_worker *worker, double squares) {
    const eco_world *world = worker->request->world;
    size_t most = world->options.most_regions;
    if (squares > (double)most) {
        eco_error(worker->report, ECO_NOWHERE,
                  "the request would simulate %.0f regions of world \"%s\" or more, and the limit "
                  "is %zu: ask for a square of at most %.0f km at a time, or use \"ecotone bake\"",
                  squares, world->info.name, most,
                  floor((floor(sqrt((double)most)) - 1) * world->info.region_size / 1000));
        return eco_worker_fail(worker);
    }
    return true;
}

bool eco_check_squares_in(eco_worker *worker, eco_area area) {
    double size = worker->request->plan->extent.region_size;
    return eco_check_squares(worker,
                             (ceil((area.x + area.width) / size) - floor(area.x / size)) *
                                 (ceil((area.z + area.depth) / size) - floor(area.z / size)));
}
