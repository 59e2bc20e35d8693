/* The calls by which stages make and read sites and meshes. */
#include "engine/call.h"
#include "engine/region.h"

eco_positions *eco_call_place_sites(eco_call *call, size_t count) {
    eco_running *running = (eco_running *)call;
    if (running->node->stage->kind != ECO_STAGE_SITES || running->node->output_count == 0) {
        return eco_running_misuse(running, "is not of the kind that places sites");
    }
    if (count > ECO_MAX_SITES) {
        return eco_running_misuse(running, "placed more sites than a region can hold");
    }
    eco_positions *positions = &running->products->sites.mesh.sites;
    *positions = (eco_positions){count, ECO_TAKE(running->keep, double, count),
                                 ECO_TAKE(running->keep, double, count)};
    return positions->x && positions->z ? positions : NULL;
}

eco_surface *eco_call_emit_surface(eco_call *call, int output, size_t vertices, size_t faces) {
    eco_running *running = (eco_running *)call;
    const eco_layer *layer = eco_running_written(running, output);
    if (!layer || layer->type != ECO_MESH || vertices > ECO_MAX_SITES ||
        faces > 2 * ECO_MAX_SITES) {
        return eco_running_misuse(running, "emitted a mesh that its outputs cannot hold");
    }
    eco_arena *arena = running->keep;
    eco_surface *surface = &running->products[output].surface;
    *surface = (eco_surface){.vertex_count = vertices,
                             .x = ECO_TAKE(arena, double, vertices),
                             .z = ECO_TAKE(arena, double, vertices),
                             .height = ECO_TAKE(arena, float, vertices),
                             .face_count = faces,
                             .corners = ECO_TAKE(arena, uint32_t, 3 * faces),
                             .twins = ECO_TAKE(arena, uint32_t, 3 * faces)};
    for (size_t i = 0; i < layer->attribute_count; i++) {
        const eco_attribute *attribute = &layer->attributes[i];
        surface->attributes[i] = eco_arena_take(arena, eco_domain_size(surface, attribute->domain),
                                                eco_value_size(attribute->type));
    }
    return eco_arena_failed(arena) ? NULL : surface;
}

static const eco_product *product_of(eco_call *call, int input, eco_layer_type type) {
    eco_running *running = (eco_running *)call;
    const eco_version *source = eco_running_source(running, input);
    if (source && source->layer.type != type) {
        return eco_running_misuse(running, "read sites or a mesh from a layer of another type");
    }
    const eco_product *products = source ? eco_region_of(running->worker, source->node) : NULL;
    return products ? &products[source->slot] : NULL;
}

const eco_sites *eco_call_sites(eco_call *call, int input) {
    const eco_product *product = product_of(call, input, ECO_SITES);
    return product ? &product->sites : NULL;
}

const eco_surface *eco_call_surface(eco_call *call, int input) {
    const eco_product *product = product_of(call, input, ECO_MESH);
    return product ? &product->surface : NULL;
}

const uint32_t *eco_call_nearest_sites(eco_call *call, const eco_batch *batch) {
    if (!call->sites) {
        return eco_running_misuse((eco_running *)call, "is not a region stage, and has no sites");
    }
    if (call->mesh) {
        eco_located located;
        return eco_locate(call->mesh->locator, batch, ECO_LOCATE_NEAREST, &located, call->scratch)
                   ? located.nearest
                   : NULL;
    }
    uint32_t *nearest = ECO_TAKE(call->scratch, uint32_t, batch->count);
    uint32_t *numbers = ECO_TAKE(call->scratch, uint32_t, call->sites->count);
    if (!nearest || !numbers) {
        return NULL;
    }
    for (uint32_t site = 0; site < call->sites->count; site++) {
        numbers[site] = site;
    }
    eco_raster raster = {call->sites->grid, false, numbers};
    eco_raster_pick(&raster, sizeof *numbers, batch, nearest);
    return nearest;
}
