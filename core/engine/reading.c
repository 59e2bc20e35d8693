/* Reads a region's values between its sites. */
#include "engine/endless.h"
#include "engine/region.h"

/* A frame's positions in one mesh. All the layers on that mesh share it. */
typedef struct eco_location {
    const eco_node *mesh;
    unsigned found;
    eco_located located;
    struct eco_location *next;
} eco_location;

static const eco_located *locate(eco_frame *frame, const eco_node *mesh, const eco_sites *sites,
                                 unsigned wanted) {
    for (const eco_location *known = frame->locations; known; known = known->next) {
        if (known->mesh == mesh && (known->found & wanted)) {
            return &known->located;
        }
    }
    eco_arena *arena = frame->worker->values;
    eco_location *fresh = ECO_TAKE(arena, eco_location, 1);
    if (!fresh || !eco_locate(sites->locator, &frame->batch, wanted, &fresh->located, arena)) {
        return NULL;
    }
    fresh->mesh = mesh;
    fresh->found = wanted == ECO_LOCATE_SMOOTH ? wanted | ECO_LOCATE_FACES : wanted;
    fresh->next = frame->locations;
    frame->locations = fresh;
    return &fresh->located;
}

/* Field stages between two region stages get a stretch of the sites' own arrays as their batch, and
 * need no search. Returns the first of those sites, or -1. */
static ptrdiff_t first_own_site(const eco_batch *batch, const eco_positions *sites) {
    size_t bytes = (uintptr_t)batch->x - (uintptr_t)sites->x;
    size_t first = bytes / sizeof(double);
    return first < sites->count && batch->z == sites->z + first ? (ptrdiff_t)first : -1;
}

static bool read_mesh(eco_frame *frame, const eco_version *version, const eco_product *product,
                      const eco_sites *sites, void *values) {
    static const unsigned needs[] = {[ECO_SMOOTH] = ECO_LOCATE_SMOOTH,
                                     [ECO_LINEAR] = ECO_LOCATE_FACES,
                                     [ECO_NEAREST] = ECO_LOCATE_NEAREST,
                                     [ECO_FACETS] = ECO_LOCATE_FACES};
    eco_reading reading = version->layer.type == ECO_FIELD ? version->reading : ECO_NEAREST;
    ptrdiff_t first = first_own_site(&frame->batch, &sites->mesh.sites);
    if (first >= 0 && reading != ECO_FACETS) {
        eco_read_picked(frame->batch.count, sites->mesh.originals + first, product->values,
                        eco_value_size(version->layer.type), values);
        return true;
    }
    if (frame->middles.mesh == version->node->mesh && reading == ECO_FACETS) {
        for (size_t i = 0; i < frame->batch.count; i++) {
            const uint32_t *own = sites->mesh.corners + 3 * (size_t)frame->middles.faces[i];
            ((float *)values)[i] = eco_facet_mean(product->values, own[0], own[1], own[2]);
        }
        return true;
    }
    const eco_located *located = locate(frame, version->node->mesh, sites, needs[reading]);
    if (!located) {
        return eco_worker_starved(frame->worker);
    }
    switch (reading) {
    case ECO_SMOOTH:
        eco_read_smooth(located, product->values, product->tilts, values);
        break;
    case ECO_LINEAR:
        eco_read_linear(located, product->values, values);
        break;
    case ECO_NEAREST:
        eco_read_picked(located->count, located->nearest, product->values,
                        eco_value_size(version->layer.type), values);
        break;
    case ECO_FACETS:
        for (size_t i = 0; i < located->count; i++) {
            ((float *)values)[i] = eco_facet_mean(product->values, located->corners[0][i],
                                                  located->corners[1][i], located->corners[2][i]);
        }
        break;
    }
    return true;
}

void eco_read_product(const eco_frame *frame, const eco_version *version,
                      const eco_product *product, void *values) {
    eco_raster raster = {product->grid, frame->worker->request->plan->extent.wraps,
                         product->values};
    if (version->layer.type == ECO_FIELD) {
        eco_raster_sample(&raster, version->reading, &frame->batch, values);
    } else {
        eco_raster_pick(&raster, eco_value_size(version->layer.type), &frame->batch, values);
    }
}

bool eco_read_region(eco_frame *frame, const eco_version *version, void *values) {
    const eco_node *node = version->node;
    if (eco_sees_regions(frame->worker, node)) {
        return eco_read_regions(frame, version, values);
    }
    const eco_product *products = eco_region_of(frame->worker, node);
    const eco_product *mesh =
        products && node->mesh ? eco_region_of(frame->worker, node->mesh) : NULL;
    if (!products || (node->mesh && !mesh)) {
        return false;
    }
    const eco_node *charged = eco_worker_charge(frame->worker, node);
    bool sound = true;
    if (mesh) {
        sound = read_mesh(frame, version, &products[version->slot], &mesh->sites, values);
    } else {
        eco_read_product(frame, version, &products[version->slot], values);
    }
    eco_worker_charge(frame->worker, charged);
    return sound;
}
