/* A glTF file in the making. A failure is remembered and later calls do no harm, so that it need be
 * checked for only between steps. Every call takes over the JSON values that it is given. */
#ifndef ECO_GLB_DOCUMENT_H
#define ECO_GLB_DOCUMENT_H

#include <ecotone/plugin.h>
#include <ecotone/terrain.h>
#include <jansson.h>

/* A GLB's length is 32 bits. */
#define ECO_GLB_LIMIT 4294967295.0

/* glTF's numbers for the types of components, the uses of a buffer view, and the file's parts. */
enum {
    ECO_GLB_UNSIGNED_BYTE = 5121,
    ECO_GLB_UNSIGNED_SHORT = 5123,
    ECO_GLB_UNSIGNED_INT = 5125,
    ECO_GLB_FLOAT,
    ECO_GLB_NO_TARGET = 0,
    ECO_GLB_VERTICES = 34962,
    ECO_GLB_INDICES,
    ECO_GLB_MAGIC = 0x46546C67,
    ECO_GLB_JSON = 0x4E4F534A,
    ECO_GLB_BINARY = 0x004E4942
};

typedef struct eco_glb_block {
    const void *bytes;
    size_t size;
} eco_glb_block;

typedef struct eco_document {
    json_t *root;
    eco_arena *arena;
    size_t block_count;
    eco_glb_block *blocks; /* the binary chunk, each a multiple of 4 bytes */
    size_t size;
    bool starved;
    bool too_large;
    uint16_t linear[256]; /* by sRGB byte */
} eco_document;

void eco_document_open(eco_document *document);
void eco_document_close(eco_document *document);
/* False, with an error, if anything has failed. */
bool eco_document_check(const eco_document *document, eco_report *report);
bool eco_document_write(eco_document *document, eco_call *call, const char *name);
/* Reports that the file would take `size` bytes or more, and returns false. */
bool eco_refuse_size(eco_report *report, double size);

void eco_document_set(eco_document *document, json_t *object, const char *key, json_t *value);
/* Adds to the array under `key`, which is made if need be, and returns the item's index. */
int eco_document_append(eco_document *document, json_t *object, const char *key, json_t *item);
/* The same for one of the file's own arrays, such as "nodes". */
int eco_document_add(eco_document *document, const char *key, json_t *item);

/* glTF's name for 1 to 4 components. */
const char *eco_accessor_type(size_t width);
/* Adds a buffer view, and returns room for its bytes; NULL on failure. */
void *eco_document_view(eco_document *document, size_t size, int target, int *view);
/* Adds an accessor of `count` times `width` floats, under `name` in `attributes`. Returns room for
 * them; NULL on failure. */
float *eco_document_floats(eco_document *document, json_t *attributes, const char *name,
                           size_t count, size_t width, int target);
/* The same for colours, which it writes as linear ones. Vertex i takes colors[picks[i]], or
 * colors[i] if `picks` is NULL. */
void eco_document_colors(eco_document *document, json_t *attributes, const char *name,
                         const eco_color *colors, const uint32_t *picks, size_t count);
/* Adds an accessor of a mesh's corners, and returns its index. */
int eco_document_indices(eco_document *document, const eco_triangles *mesh);
/* New attributes with a mesh's positions, and its normals if it has any. */
json_t *eco_document_vertices(eco_document *document, const eco_triangles *mesh);
/* Adds a primitive to a glTF mesh. `indices` and `material` may be -1, for none. */
void eco_document_primitive(eco_document *document, json_t *mesh, json_t *attributes, int indices,
                            int material);
/* The index of the material called `name`, which takes its colour from the vertices. */
int eco_document_material(eco_document *document, const char *name, double roughness);
/* Adds a primitive with nothing but a colour for each vertex, unless it has no faces. */
void eco_document_painted(eco_document *document, json_t *mesh, const eco_triangles *triangles,
                          const eco_color *colors, const char *material, double roughness);

#endif
