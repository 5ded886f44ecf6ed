#include "model/checkpoint.h"

#include "base/vectorise.h"

struct Checkpoint {
    char *path; /* of the one file, or of the index */
    GPtrArray *files;
};

typedef enum { STORED_F32, STORED_F16, STORED_BF16, STORED_TYPES } StoredType;
static const char *const TYPE_NAMES[STORED_TYPES] = {"F32", "F16", "BF16"};

static StoredType stored_type(const char *dtype) {
    StoredType type = 0;
    while (type < STORED_TYPES && !g_str_equal(dtype, TYPE_NAMES[type]))
        type++;
    return type;
}

static bool folder_has(const char *folder, const char *name) {
    g_autofree char *path = g_build_filename(folder, name, NULL);
    return g_file_test(path, G_FILE_TEST_EXISTS);
}

static bool add_file(Checkpoint *checkpoint, const char *path, GError **error) {
    for (guint i = 0; i < checkpoint->files->len; i++)
        if (g_str_equal(((Safetensors *)checkpoint->files->pdata[i])->path, path))
            return true;
    Safetensors *file = safetensors_open(path, error);
    if (file)
        g_ptr_array_add(checkpoint->files, file);
    return file;
}

static bool add_shards(Checkpoint *checkpoint, const char *folder, GError **error) {
    g_autoptr(json_t) index = json_read_object(checkpoint->path, error);
    json_t *map = json_object_get(index, "weight_map");
    for (void *at = json_object_iter(map); at; at = json_object_iter_next(map, at)) {
        const char *name = json_string_value(json_object_iter_value(at));
        if (!name || strchr(name, '/'))
            return fail(error, "%s: puts '%s' in no file of its own folder", checkpoint->path,
                        json_object_iter_key(at));
        g_autofree char *path = g_build_filename(folder, name, NULL);
        if (!add_file(checkpoint, path, error))
            return false;
    }
    return index;
}

static bool fail_missing(const char *folder, const char *path, GError **error) {
    if (!folder_has(folder, "pytorch_model.bin") && !folder_has(folder, "pytorch_model.bin.index.json"))
        return fail(error, "%s: is missing; copy the model again, or run lm-fetch --refresh", path);
    g_autofree char *quoted = g_shell_quote(folder);
    return fail(error,
                "%s: is missing, and weights are never read from a pickle, which can run code; get a revision "
                "that has safetensors with lm-fetch --revision, or convert a pickle that you trust: python3 -c "
                "'import sys, transformers as t; f = sys.argv[1]; "
                "getattr(t, t.AutoConfig.from_pretrained(f).architectures[0]).from_pretrained(f)"
                ".save_pretrained(f)' %s",
                path, quoted);
}

Checkpoint *checkpoint_open(const char *folder, GError **error) {
    static const char WHOLE[] = "model.safetensors", INDEX[] = "model.safetensors.index.json";
    bool whole = folder_has(folder, WHOLE), sharded = !whole && folder_has(folder, INDEX);
    g_autoptr(Checkpoint) checkpoint = g_new(Checkpoint, 1);
    *checkpoint = (Checkpoint){g_build_filename(folder, sharded ? INDEX : WHOLE, NULL),
                               g_ptr_array_new_with_free_func((GDestroyNotify)safetensors_free)};
    bool opened = whole     ? add_file(checkpoint, checkpoint->path, error)
                  : sharded ? add_shards(checkpoint, folder, error)
                            : fail_missing(folder, checkpoint->path, error);
    return opened ? g_steal_pointer(&checkpoint) : NULL;
}

void checkpoint_free(Checkpoint *checkpoint) {
    g_ptr_array_unref(checkpoint->files);
    g_free(checkpoint->path);
    g_free(checkpoint);
}

static const Safetensors *file_with(const Checkpoint *checkpoint, const char *name) {
    for (guint i = 0; i < checkpoint->files->len; i++)
        if (safetensors_has(checkpoint->files->pdata[i], name))
            return checkpoint->files->pdata[i];
    return NULL;
}

bool checkpoint_has(const Checkpoint *checkpoint, const char *name) {
    return file_with(checkpoint, name);
}

bool checkpoint_find(const Checkpoint *checkpoint, const char *name, int rows, int columns, Array *array,
                     GError **error) {
    const Safetensors *file = file_with(checkpoint, name);
    if (!file)
        return fail(error, "%s: has no tensor '%s'", checkpoint->path, name);
    const char *dtype = json_text(json_object_get(file->header, name), "dtype", "untyped");
    if (stored_type(dtype) == STORED_TYPES)
        return fail(error, "%s: the tensor '%s' is %s, and only F32, F16 and BF16 are supported", file->path,
                    name, dtype);
    *array = (Array){name, dtype, rows, columns, NULL};
    return safetensors_find(file, array, error);
}

/* A subnormal half is an integer times 2^-24, which holds even where the processor flushes subnormal floats. */
INLINED float from_f16(uint32_t half) {
    uint32_t size = half & 0x7FFF, rebased = (size << 13) + ((127 - 15) << 23);
    uint32_t bits = size < 0x400    ? float_bits((float)(int32_t)size * 0x1p-24f)
                    : size < 0x7C00 ? rebased
                                    : rebased | 0x7F800000;
    return bits_float(bits | (half & 0x8000) << 16);
}

VECTORISED static void widen(float *restrict out, const char *restrict in, StoredType type, size_t count) {
    typedef uint16_t Half __attribute__((aligned(1)));
    const Half *halves = (const Half *)in;
    if (type == STORED_F32)
        memcpy(out, in, count * sizeof *out);
    for (size_t i = 0; type == STORED_F16 && i < count; i++)
        out[i] = from_f16(halves[i]);
    for (size_t i = 0; type == STORED_BF16 && i < count; i++)
        out[i] = bits_float((uint32_t)halves[i] << 16);
}

/* A transpose goes by tiles that stay in the L1 cache, and that write whole cache lines. */
enum { TILE_ROWS = 16, TILE_COLUMNS = 256 };

static void transpose_tile(float *out, size_t stride, float tile[TILE_ROWS][TILE_COLUMNS], size_t rows,
                           size_t columns) {
    for (size_t column = 0; column < columns; column++)
        for (size_t row = 0; row < rows; row++)
            out[column * stride + row] = tile[row][column];
}

void array_read(const Array *array, bool transposed, float *out, size_t stride) {
    StoredType type = stored_type(array->dtype);
    size_t rows = array->rows, columns = array->columns, bytes = element_bytes(array->dtype);
    size_t step = transposed ? TILE_COLUMNS : columns;
#pragma omp parallel for collapse(2) if (rows > TILE_ROWS)
    for (size_t left = 0; left < columns; left += step)
        for (size_t top = 0; top < rows; top += TILE_ROWS) {
            float tile[TILE_ROWS][TILE_COLUMNS];
            size_t height = MIN(TILE_ROWS, rows - top), width = MIN(step, columns - left);
            for (size_t row = 0; row < height; row++)
                widen(transposed ? tile[row] : out + (top + row) * stride,
                      (const char *)array->data + ((top + row) * columns + left) * bytes, type, width);
            if (transposed)
                transpose_tile(out + left * stride + top, stride, tile, height, width);
        }
}

void array_upload(Array array, bool transposed, const Device *device, Tensor to) {
    enum { BLOCK_FLOATS = 1 << 20 };
    int step = transposed ? to.rows : MIN(BLOCK_FLOATS / to.columns + 1, to.rows);
    g_autofree float *host = g_new(float, (size_t)step *to.columns);
    for (int row = 0; row < to.rows; row += step) {
        Tensor block = tensor_rows(to, row, MIN(step, to.rows - row));
        if (!transposed)
            array = (Array){array.name, array.dtype, block.rows, block.columns, array.data};
        array_read(&array, transposed, host, to.columns);
        device->upload(block, host);
        safetensors_release(&array);
        array.data = (const char *)array.data + array_bytes(&array);
    }
}
