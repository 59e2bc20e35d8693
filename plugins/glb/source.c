#include "source.h"

#include <math.h>

/* In all of a model's meshes, each as often as it is used: about two million vertices. */
enum { MOST_NUMBERS = 1 << 25 };

bool eco_model_fail(eco_model *source, const char *problem) {
    source->problem = source->problem ? source->problem : problem;
    return false;
}

static uint32_t word_at(eco_glb_block file, size_t offset) {
    uint32_t word = 0;
    if (offset + sizeof word <= file.size) {
        memcpy(&word, (const char *)file.bytes + offset, sizeof word);
    }
    return word;
}

/* Empty unless a whole chunk of that type starts at `offset`. */
static eco_glb_block chunk_at(eco_glb_block file, size_t offset, uint32_t type) {
    size_t size = word_at(file, offset);
    return word_at(file, offset + 4) == type && size <= file.size - offset - 8
               ? (eco_glb_block){(const char *)file.bytes + offset + 8, size}
               : (eco_glb_block){"", 0};
}

bool eco_model_open(eco_model *source, eco_glb_block file) {
    if (word_at(file, 0) != ECO_GLB_MAGIC || word_at(file, 4) != 2) {
        return eco_model_fail(source, "it is not binary glTF 2.0: export it as .glb");
    }
    if (word_at(file, 8) > file.size) {
        return eco_model_fail(source, "it is cut short");
    }
    eco_glb_block text = chunk_at(file, 12, ECO_GLB_JSON);
    source->binary = chunk_at(file, 20 + text.size, ECO_GLB_BINARY);
    source->root = json_loadb(text.bytes, text.size, 0, NULL);
    if (!json_is_object(source->root)) {
        return eco_model_fail(source, "its JSON is damaged");
    }
    const json_t *required = json_array_get(json_object_get(source->root, "extensionsRequired"), 0);
    return !json_is_string(required) ||
           eco_model_fail(source,
                          eco_arena_format(source->arena,
                                           "it needs the extension %.80s: export it without",
                                           json_string_value(required)));
}

json_t *eco_model_item(eco_model *source, const char *array, const json_t *index) {
    json_t *item =
        json_array_get(json_object_get(source->root, array), (size_t)json_integer_value(index));
    if (json_is_integer(index) && json_is_object(item)) {
        return item;
    }
    eco_model_fail(source, eco_arena_format(source->arena, "one of its %s is missing", array));
    return NULL;
}

/* A negative size becomes one too large for any file, but not so large that sums overflow. */
static size_t size_under(const json_t *object, const char *key) {
    json_int_t size = json_integer_value(json_object_get(object, key));
    return size < 0 || size > UINT32_MAX ? UINT32_MAX : (size_t)size;
}

bool eco_model_view(eco_model *source, const json_t *index, eco_glb_block *bytes) {
    const json_t *view = eco_model_item(source, "bufferViews", index);
    const json_t *buffer =
        view ? eco_model_item(source, "buffers", json_object_get(view, "buffer")) : NULL;
    if (!buffer) {
        return false;
    }
    if (json_object_get(buffer, "uri")) {
        return eco_model_fail(source, "its data is in another file: export it as one .glb");
    }
    size_t offset = size_under(view, "byteOffset");
    size_t size = size_under(view, "byteLength");
    if (size == 0 || offset + size > source->binary.size) {
        return eco_model_fail(source, "a buffer view lies outside its data");
    }
    *bytes = (eco_glb_block){(const char *)source->binary.bytes + offset, size};
    return true;
}

static size_t component_size(size_t type) {
    if (type == ECO_GLB_UNSIGNED_INT || type == ECO_GLB_FLOAT) {
        return 4;
    }
    return type == ECO_GLB_UNSIGNED_SHORT ? 2 : type == ECO_GLB_UNSIGNED_BYTE;
}

static size_t width_of(const char *type) {
    for (size_t width = 1; type && width <= 4; width++) {
        if (strcmp(type, eco_accessor_type(width)) == 0) {
            return width;
        }
    }
    return 0;
}

static double component_at(const char *bytes, size_t type, bool normalized) {
    if (type == ECO_GLB_FLOAT) {
        float number = 0;
        memcpy(&number, bytes, sizeof number);
        return number;
    }
    uint32_t whole = 0;
    memcpy(&whole, bytes, component_size(type));
    return normalized ? whole / (double)((1ULL << 8 * component_size(type)) - 1) : whole;
}

bool eco_model_numbers(eco_model *source, const json_t *index, eco_numbers *numbers) {
    const json_t *accessor = eco_model_item(source, "accessors", index);
    size_t type = size_under(accessor, "componentType");
    size_t size = component_size(type);
    size_t count = size_under(accessor, "count");
    size_t width = width_of(json_string_value(json_object_get(accessor, "type")));
    if (size == 0 || width == 0 || count == 0 || json_object_get(accessor, "sparse")) {
        return eco_model_fail(source, "an accessor is empty, sparse or of an unknown type");
    }
    const json_t *view = json_object_get(accessor, "bufferView");
    eco_glb_block bytes = {0};
    if (!eco_model_view(source, view, &bytes)) {
        return false;
    }
    source->numbers_read += count * width;
    if (source->numbers_read > MOST_NUMBERS) {
        return eco_model_fail(source,
                              "it is too large to scatter: keep it under a million vertices");
    }
    size_t stride = size_under(eco_model_item(source, "bufferViews", view), "byteStride");
    size_t offset = size_under(accessor, "byteOffset");
    stride = stride ? stride : size * width;
    if (offset + (count - 1) * stride + size * width > bytes.size) {
        return eco_model_fail(source, "an accessor lies outside its buffer view");
    }
    bool normalized = json_is_true(json_object_get(accessor, "normalized"));
    *numbers = (eco_numbers){count, width, ECO_TAKE(source->arena, double, count *width)};
    for (size_t i = 0; numbers->values && i < count * width; i++) {
        const char *at = (const char *)bytes.bytes + offset + i / width * stride + i % width * size;
        numbers->values[i] = component_at(at, type, normalized);
        if (!isfinite(numbers->values[i])) {
            return eco_model_fail(source, "it holds a number that is not finite");
        }
    }
    return numbers->values != NULL;
}
