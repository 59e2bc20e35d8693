/* The container of glTF 2.0: JSON, and one binary chunk in the machine's little-endian order. */
#include "document.h"

#include <stdlib.h>

void eco_document_open(eco_document *document) {
    *document = (eco_document){
        json_pack("{s:{s:s,s:s}}", "asset", "version", "2.0", "generator", "Ecotone"),
        eco_arena_create()};
    document->starved = !document->root || !document->arena;
    for (size_t i = 0; i < ECO_COUNT(document->linear); i++) {
        double encoded = (double)i / 255;
        double linear =
            encoded <= 0.04045 ? encoded / 12.92 : eco_pow((encoded + 0.055) / 1.055, 2.4);
        document->linear[i] = (uint16_t)(int32_t)(linear * UINT16_MAX + 0.4999);
    }
}

void eco_document_close(eco_document *document) {
    json_decref(document->root);
    eco_arena_destroy(document->arena);
}

bool eco_refuse_size(eco_report *report, double size) {
    return eco_error(report, ECO_NOWHERE,
                     "world.glb would take %.0f MiB or more, and the format ends at 4 GiB: ask for "
                     "a smaller --area or fewer --layers, lower glb.max_cells or glb.max_points, "
                     "or set glb.simplify",
                     size / (1 << 20));
}

bool eco_document_check(const eco_document *document, eco_report *report) {
    if (document->too_large) {
        return eco_refuse_size(report, ECO_GLB_LIMIT);
    }
    return !document->starved || eco_out_of_memory(report);
}

void eco_document_set(eco_document *document, json_t *object, const char *key, json_t *value) {
    document->starved |= json_object_set_new(object, key, value) != 0;
}

int eco_document_append(eco_document *document, json_t *object, const char *key, json_t *item) {
    if (!json_object_get(object, key)) {
        eco_document_set(document, object, key, json_array());
    }
    json_t *array = json_object_get(object, key);
    document->starved |= json_array_append_new(array, item) != 0;
    return (int)json_array_size(array) - 1;
}

int eco_document_add(eco_document *document, const char *key, json_t *item) {
    return eco_document_append(document, document->root, key, item);
}

static size_t padded(size_t size) {
    return (size + 3) / 4 * 4;
}

void *eco_document_view(eco_document *document, size_t size, int target, int *view) {
    document->too_large |= (double)document->size + (double)size > ECO_GLB_LIMIT;
    if (document->starved || document->too_large) {
        return NULL;
    }
    char *bytes = ECO_TAKE(document->arena, char, padded(size));
    document->blocks = eco_arena_grow(document->arena, document->blocks, document->block_count,
                                      sizeof *document->blocks);
    if (!bytes || !document->blocks) {
        document->starved = true;
        return NULL;
    }
    memset(bytes + size, 0, padded(size) - size);
    json_t *item = json_pack("{s:i,s:I,s:I}", "buffer", 0, "byteOffset", (json_int_t)document->size,
                             "byteLength", (json_int_t)size);
    if (target != ECO_GLB_NO_TARGET) {
        eco_document_set(document, item, "target", json_integer(target));
    }
    *view = eco_document_add(document, "bufferViews", item);
    document->blocks[document->block_count++] = (eco_glb_block){bytes, padded(size)};
    document->size += padded(size);
    return bytes;
}

const char *eco_accessor_type(size_t width) {
    static const char *const types[] = {"SCALAR", "VEC2", "VEC3", "VEC4"};
    return types[width - 1];
}

static int add_accessor(eco_document *document, int view, int component, size_t count,
                        size_t width) {
    return eco_document_add(document, "accessors",
                            json_pack("{s:i,s:i,s:I,s:s}", "bufferView", view, "componentType",
                                      component, "count", (json_int_t)count, "type",
                                      eco_accessor_type(width)));
}

static void set_on_last_accessor(eco_document *document, const char *key, json_t *value) {
    json_t *accessors = json_object_get(document->root, "accessors");
    eco_document_set(document, json_array_get(accessors, json_array_size(accessors) - 1), key,
                     value);
}

float *eco_document_floats(eco_document *document, json_t *attributes, const char *name,
                           size_t count, size_t width, int target) {
    int view = -1;
    float *values = eco_document_view(document, count * width * sizeof *values, target, &view);
    eco_document_set(document, attributes, name,
                     json_integer(add_accessor(document, view, ECO_GLB_FLOAT, count, width)));
    return values;
}

/* Eight bits of linear light would turn dark colours into bands. */
void eco_document_colors(eco_document *document, json_t *attributes, const char *name,
                         const eco_color *colors, const uint32_t *picks, size_t count) {
    int view = -1;
    uint16_t *out = eco_document_view(document, count * 4 * sizeof *out, ECO_GLB_VERTICES, &view);
    for (size_t i = 0; out && i < count; i++) {
        eco_color color = colors[picks ? picks[i] : i];
        out[4 * i] = document->linear[color.red];
        out[4 * i + 1] = document->linear[color.green];
        out[4 * i + 2] = document->linear[color.blue];
        out[4 * i + 3] = (uint16_t)(color.alpha * 257);
    }
    eco_document_set(document, attributes, name,
                     json_integer(add_accessor(document, view, ECO_GLB_UNSIGNED_SHORT, count, 4)));
    set_on_last_accessor(document, "normalized", json_true());
}

int eco_document_indices(eco_document *document, const eco_triangles *mesh) {
    /* The index 65535 is reserved. */
    bool narrow = mesh->vertex_count <= UINT16_MAX;
    size_t count = 3 * mesh->face_count;
    int view = -1;
    void *out = eco_document_view(document, count * (narrow ? 2 : 4), ECO_GLB_INDICES, &view);
    if (out && narrow) {
        for (size_t i = 0; i < count; i++) {
            ((uint16_t *)out)[i] = (uint16_t)mesh->corners[i];
        }
    } else if (out) {
        memcpy(out, mesh->corners, count * sizeof *mesh->corners);
    }
    return add_accessor(document, view, narrow ? ECO_GLB_UNSIGNED_SHORT : ECO_GLB_UNSIGNED_INT,
                        count, 1);
}

static void add_vectors(eco_document *document, json_t *attributes, const char *name,
                        const eco_vector *vectors, size_t count) {
    float *out = eco_document_floats(document, attributes, name, count, 3, ECO_GLB_VERTICES);
    if (out) {
        memcpy(out, vectors, count * sizeof *vectors);
    }
}

json_t *eco_document_vertices(eco_document *document, const eco_triangles *mesh) {
    json_t *attributes = json_object();
    add_vectors(document, attributes, "POSITION", mesh->positions, mesh->vertex_count);
    eco_vector low = mesh->positions[0];
    eco_vector high = low;
    for (size_t i = 1; i < mesh->vertex_count; i++) {
        eco_vector at = mesh->positions[i];
        low = (eco_vector){eco_min(low.x, at.x), eco_min(low.y, at.y), eco_min(low.z, at.z)};
        high = (eco_vector){eco_max(high.x, at.x), eco_max(high.y, at.y), eco_max(high.z, at.z)};
    }
    set_on_last_accessor(document, "min", json_pack("[fff]", low.x, low.y, low.z));
    set_on_last_accessor(document, "max", json_pack("[fff]", high.x, high.y, high.z));
    if (mesh->normals) {
        add_vectors(document, attributes, "NORMAL", mesh->normals, mesh->vertex_count);
    }
    return attributes;
}

void eco_document_primitive(eco_document *document, json_t *mesh, json_t *attributes, int indices,
                            int material) {
    json_t *primitive = json_pack("{s:o}", "attributes", attributes);
    if (indices >= 0) {
        eco_document_set(document, primitive, "indices", json_integer(indices));
    }
    if (material >= 0) {
        eco_document_set(document, primitive, "material", json_integer(material));
    }
    eco_document_append(document, mesh, "primitives", primitive);
}

int eco_document_material(eco_document *document, const char *name, double roughness) {
    json_t *wanted = json_pack("{s:s,s:{s:i,s:f}}", "name", name, "pbrMetallicRoughness",
                               "metallicFactor", 0, "roughnessFactor", roughness);
    const json_t *materials = json_object_get(document->root, "materials");
    for (size_t i = 0; i < json_array_size(materials); i++) {
        if (json_equal(json_array_get(materials, i), wanted)) {
            json_decref(wanted);
            return (int)i;
        }
    }
    return eco_document_add(document, "materials", wanted);
}

void eco_document_painted(eco_document *document, json_t *mesh, const eco_triangles *triangles,
                          const eco_color *colors, const char *material, double roughness) {
    if (triangles->face_count == 0) {
        return;
    }
    json_t *attributes = eco_document_vertices(document, triangles);
    eco_document_colors(document, attributes, "COLOR_0", colors, NULL, triangles->vertex_count);
    int indices = eco_document_indices(document, triangles);
    eco_document_primitive(document, mesh, attributes, indices,
                           eco_document_material(document, material, roughness));
}

static bool write_chunks(const eco_document *document, eco_call *call, const char *name,
                         const char *text) {
    enum { HEADER = 12, CHUNK_HEADER = 8 };
    size_t length = strlen(text);
    size_t total = HEADER + CHUNK_HEADER + padded(length) +
                   (document->size > 0 ? CHUNK_HEADER + document->size : 0);
    if ((double)total > ECO_GLB_LIMIT) {
        return eco_refuse_size(call->report, (double)total);
    }
    eco_file *file = eco_call_create(call, name);
    if (!file) {
        return false;
    }
    uint32_t head[] = {ECO_GLB_MAGIC, 2, (uint32_t)total, (uint32_t)padded(length), ECO_GLB_JSON};
    uint32_t binary[] = {(uint32_t)document->size, ECO_GLB_BINARY};
    eco_file_write(file, head, sizeof head);
    eco_file_write(file, text, length);
    eco_file_write(file, "   ", padded(length) - length);
    eco_file_write(file, binary, document->size > 0 ? sizeof binary : 0);
    for (size_t i = 0; i < document->block_count; i++) {
        eco_file_write(file, document->blocks[i].bytes, document->blocks[i].size);
    }
    return true;
}

bool eco_document_write(eco_document *document, eco_call *call, const char *name) {
    if (document->size > 0) {
        eco_document_add(document, "buffers",
                         json_pack("{s:I}", "byteLength", (json_int_t)document->size));
    }
    char *text = json_dumps(document->root, JSON_COMPACT);
    document->starved |= !text;
    bool written = eco_document_check(document, call->report) && text &&
                   write_chunks(document, call, name, text);
    free(text);
    return written;
}
