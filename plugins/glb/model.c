/* A species' own model. The meshes of its scene become one, with their nodes' transforms applied,
 * since an instance can be only a single mesh. Materials and their pictures are copied. */
#include "glb.h"
#include "source.h"

#include <math.h>

enum { MOST_DEPTH = 128, TRIANGLES = 4 };

/* Three rows of an affine matrix. */
typedef struct transform {
    double at[3][4];
} transform;

typedef struct importer {
    eco_model source;
    eco_document *document;
    json_t *mesh;
    json_t *copies;    /* by "materials 3", the index of that item's copy */
    size_t nodes_left; /* a tree visits each once */
} importer;

/* ---- Materials ------------------------------------------------------------------------------- */

typedef bool mender(importer *self, json_t *copy);

/* Copies the item of `array` that owner[key] refers to, once, and points owner[key] at the copy. */
static bool copy_item(importer *self, json_t *owner, const char *key, const char *array,
                      mender *mend) {
    json_t *item = eco_model_item(&self->source, array, json_object_get(owner, key));
    const char *name = eco_arena_format(self->source.arena, "%s %lld", array,
                                        (long long)json_integer_value(json_object_get(owner, key)));
    if (!item || !name) {
        return false;
    }
    if (!json_object_get(self->copies, name)) {
        json_t *copy = json_deep_copy(item);
        json_object_del(copy, "extensions");
        bool mended = copy && (!mend || mend(self, copy));
        eco_document_set(self->document, self->copies, name,
                         json_integer(eco_document_add(self->document, array, copy)));
        if (!mended) {
            return false;
        }
    }
    return json_object_set(owner, key, json_object_get(self->copies, name)) == 0;
}

static bool mend_image(importer *self, json_t *image) {
    eco_glb_block bytes = {0};
    if (json_object_get(image, "uri")) {
        return eco_model_fail(&self->source, "a picture is outside it: export it as one .glb");
    }
    if (!eco_model_view(&self->source, json_object_get(image, "bufferView"), &bytes)) {
        return false;
    }
    int view = -1;
    void *copy = eco_document_view(self->document, bytes.size, ECO_GLB_NO_TARGET, &view);
    if (copy) {
        memcpy(copy, bytes.bytes, bytes.size);
    }
    eco_document_set(self->document, image, "bufferView", json_integer(view));
    return true;
}

static bool mend_texture(importer *self, json_t *texture) {
    return copy_item(self, texture, "source", "images", mend_image) &&
           (!json_object_get(texture, "sampler") ||
            copy_item(self, texture, "sampler", "samplers", NULL));
}

static bool mend_material(importer *self, json_t *material) {
    json_t *surface = json_object_get(material, "pbrMetallicRoughness");
    json_t *uses[] = {json_object_get(surface, "baseColorTexture"),
                      json_object_get(surface, "metallicRoughnessTexture"),
                      json_object_get(material, "normalTexture"),
                      json_object_get(material, "occlusionTexture"),
                      json_object_get(material, "emissiveTexture")};
    json_object_del(surface, "extensions");
    bool sound = true;
    for (size_t i = 0; sound && i < ECO_COUNT(uses); i++) {
        json_object_del(uses[i], "extensions");
        sound = !uses[i] || copy_item(self, uses[i], "index", "textures", mend_texture);
    }
    return sound;
}

/* ---- Transforms ------------------------------------------------------------------------------ */

static double number_in(const json_t *node, const char *key, size_t index, double absent) {
    const json_t *number = json_array_get(json_object_get(node, key), index);
    return number ? json_number_value(number) : absent;
}

static transform transform_of(const json_t *node) {
    double x = number_in(node, "rotation", 0, 0);
    double y = number_in(node, "rotation", 1, 0);
    double z = number_in(node, "rotation", 2, 0);
    double w = number_in(node, "rotation", 3, 1);
    transform own = {{{1 - 2 * (y * y + z * z), 2 * (x * y - z * w), 2 * (x * z + y * w)},
                      {2 * (x * y + z * w), 1 - 2 * (x * x + z * z), 2 * (y * z - x * w)},
                      {2 * (x * z - y * w), 2 * (y * z + x * w), 1 - 2 * (x * x + y * y)}}};
    for (size_t row = 0; row < 3; row++) {
        for (size_t column = 0; column < 4; column++) {
            double part = column < 3 ? own.at[row][column] * number_in(node, "scale", column, 1)
                                     : number_in(node, "translation", row, 0);
            own.at[row][column] = number_in(node, "matrix", 4 * column + row, part);
        }
    }
    return own;
}

static double row_times(const transform *by, size_t row, const double *vector) {
    return by->at[row][0] * vector[0] + by->at[row][1] * vector[1] + by->at[row][2] * vector[2];
}

static transform combined(const transform *outer, transform inner) {
    transform both;
    for (size_t column = 0; column < 4; column++) {
        double vector[] = {inner.at[0][column], inner.at[1][column], inner.at[2][column]};
        for (size_t row = 0; row < 3; row++) {
            both.at[row][column] =
                row_times(outer, row, vector) + (column == 3 ? outer->at[row][3] : 0);
        }
    }
    return both;
}

/* The matrix that turns normals, but for their sign if `by` mirrors. */
static transform cofactors(const transform *by) {
    transform result = {0};
    for (size_t row = 0; row < 3; row++) {
        const double *next = by->at[(row + 1) % 3];
        const double *last = by->at[(row + 2) % 3];
        for (size_t i = 0; i < 3; i++) {
            result.at[row][i] =
                next[(i + 1) % 3] * last[(i + 2) % 3] - next[(i + 2) % 3] * last[(i + 1) % 3];
        }
    }
    return result;
}

/* -1 if it mirrors, else 1. */
static double handedness(const transform *by) {
    transform turning = cofactors(by);
    return row_times(by, 0, turning.at[0]) < 0 ? -1 : 1;
}

static eco_vector turned(const transform *by, const double *vector, double sign) {
    return eco_direction(sign * row_times(by, 0, vector), sign * row_times(by, 1, vector),
                         sign * row_times(by, 2, vector));
}

/* ---- Geometry -------------------------------------------------------------------------------- */

typedef struct attribute_form {
    const char *name;
    size_t least_width;
    size_t most_width;
} attribute_form;

static bool read_positions(importer *self, const json_t *attributes, const transform *by,
                           eco_triangles *mesh) {
    eco_numbers numbers = {0};
    if (!eco_model_numbers(&self->source, json_object_get(attributes, "POSITION"), &numbers)) {
        return false;
    }
    if (numbers.width != 3) {
        return eco_model_fail(&self->source, "its positions are not three numbers each");
    }
    mesh->vertex_count = numbers.count;
    mesh->positions = ECO_TAKE(self->source.arena, eco_vector, numbers.count);
    for (size_t i = 0; mesh->positions && i < numbers.count; i++) {
        double at[3];
        for (size_t row = 0; row < 3; row++) {
            at[row] = row_times(by, row, numbers.values + 3 * i) + by->at[row][3];
            if (!(fabs(at[row]) <= ECO_MAX_COORDINATE)) {
                return eco_model_fail(&self->source, "a vertex lies far outside any world");
            }
        }
        mesh->positions[i] = (eco_vector){(float)at[0], (float)at[1], (float)at[2]};
    }
    return mesh->positions != NULL;
}

static bool read_corners(importer *self, const json_t *primitive, bool mirrored,
                         eco_triangles *mesh) {
    const json_t *indices = json_object_get(primitive, "indices");
    const json_t *mode = json_object_get(primitive, "mode");
    eco_numbers numbers = {mesh->vertex_count, 1};
    if (indices && !eco_model_numbers(&self->source, indices, &numbers)) {
        return false;
    }
    if ((mode && json_integer_value(mode) != TRIANGLES) || numbers.count % 3 != 0) {
        return eco_model_fail(&self->source, "a mesh is not a list of triangles");
    }
    mesh->face_count = numbers.count / 3;
    mesh->corners = ECO_TAKE(self->source.arena, uint32_t, numbers.count);
    for (size_t i = 0; mesh->corners && i < numbers.count; i++) {
        double vertex = numbers.values ? numbers.values[i] : (double)i;
        if (vertex < 0 || vertex >= (double)mesh->vertex_count) {
            return eco_model_fail(&self->source, "a face refers to a vertex that is missing");
        }
        mesh->corners[mirrored ? i + 2 - 2 * (i % 3) : i] = (uint32_t)vertex;
    }
    return mesh->corners != NULL;
}

static bool copy_attribute(importer *self, const json_t *index, const attribute_form *form,
                           const transform *by, size_t count, json_t *attributes) {
    eco_numbers numbers = {0};
    if (!eco_model_numbers(&self->source, index, &numbers)) {
        return false;
    }
    size_t width = numbers.width;
    if (numbers.count != count || width < form->least_width || width > form->most_width) {
        return eco_model_fail(&self->source, "an attribute does not fit its mesh");
    }
    float *out =
        eco_document_floats(self->document, attributes, form->name, count, width, ECO_GLB_VERTICES);
    for (size_t i = 0; out && i < count * width; i++) {
        out[i] = (float)numbers.values[i];
    }
    bool normal = strcmp(form->name, "NORMAL") == 0;
    bool tangent = strcmp(form->name, "TANGENT") == 0;
    transform turning = normal ? cofactors(by) : *by;
    double sign = handedness(by);
    for (size_t i = 0; out && (normal || tangent) && i < count * width; i += width) {
        eco_vector direction = turned(&turning, numbers.values + i, normal ? sign : 1);
        memcpy(out + i, &direction, sizeof direction);
        if (tangent) {
            out[i + 3] *= (float)sign;
        }
    }
    return true;
}

static bool add_primitive(importer *self, const json_t *primitive, const transform *by) {
    static const attribute_form forms[] = {{"NORMAL", 3, 3},
                                           {"TANGENT", 4, 4},
                                           {"TEXCOORD_0", 2, 2},
                                           {"TEXCOORD_1", 2, 2},
                                           {"COLOR_0", 3, 4}};
    const json_t *given = json_object_get(primitive, "attributes");
    eco_triangles mesh = {0};
    if (!read_positions(self, given, by, &mesh) ||
        !read_corners(self, primitive, handedness(by) < 0, &mesh)) {
        return false;
    }
    json_t *attributes = eco_document_vertices(self->document, &mesh);
    bool sound = true;
    for (size_t i = 0; sound && i < ECO_COUNT(forms); i++) {
        const json_t *index = json_object_get(given, forms[i].name);
        sound = !index || copy_attribute(self, index, &forms[i], by, mesh.vertex_count, attributes);
    }
    int material = -1;
    if (json_object_get(primitive, "material")) {
        json_t *use = json_pack("{s:O}", "material", json_object_get(primitive, "material"));
        sound = sound && use && copy_item(self, use, "material", "materials", mend_material);
        material = (int)json_integer_value(json_object_get(use, "material"));
        json_decref(use);
    } else {
        material = eco_document_material(self->document, "scatter", ECO_GLB_ROUGH);
    }
    eco_document_primitive(self->document, self->mesh, attributes,
                           eco_document_indices(self->document, &mesh), material);
    return sound;
}

static bool add_mesh(importer *self, const json_t *index, const transform *by) {
    const json_t *mesh = eco_model_item(&self->source, "meshes", index);
    const json_t *primitives = json_object_get(mesh, "primitives");
    bool sound = mesh != NULL;
    for (size_t i = 0; sound && i < json_array_size(primitives); i++) {
        sound = add_primitive(self, json_array_get(primitives, i), by);
    }
    return sound;
}

static bool add_nodes(importer *self, const json_t *indices, const transform *outer, int depth) {
    for (size_t i = 0; i < json_array_size(indices); i++) {
        const json_t *node = eco_model_item(&self->source, "nodes", json_array_get(indices, i));
        if (!node || self->nodes_left-- == 0 || depth == MOST_DEPTH) {
            return eco_model_fail(&self->source, "its nodes loop, or are nested too deeply");
        }
        transform own = combined(outer, transform_of(node));
        const json_t *mesh = json_object_get(node, "mesh");
        if ((mesh && !add_mesh(self, mesh, &own)) ||
            !add_nodes(self, json_object_get(node, "children"), &own, depth + 1)) {
            return false;
        }
    }
    return true;
}

static bool add_scene(importer *self) {
    const json_t *root = self->source.root;
    size_t chosen = (size_t)json_integer_value(json_object_get(root, "scene"));
    const json_t *scene = json_array_get(json_object_get(root, "scenes"), chosen);
    transform none = transform_of(NULL);
    self->nodes_left = json_array_size(json_object_get(root, "nodes"));
    return add_nodes(self, json_object_get(scene, "nodes"), &none, 0) &&
           (json_object_get(self->mesh, "primitives") || self->document->starved ||
            eco_model_fail(&self->source, "its scene has no mesh"));
}

bool eco_add_model(eco_document *document, json_t *mesh, const eco_look *look, eco_report *report) {
    importer self = {{.arena = eco_arena_create()}, document, mesh, json_object()};
    bool sound = self.source.arena && eco_model_open(&self.source, look->bytes) && add_scene(&self);
    if (self.source.problem) {
        eco_error(report, look->model->place, "the model of \"%s\" cannot be used, as %s",
                  look->name, self.source.problem);
    } else if (!sound) {
        eco_out_of_memory(report);
    }
    json_decref(self.copies);
    json_decref(self.source.root);
    eco_arena_destroy(self.source.arena);
    return sound && eco_document_check(document, report);
}
