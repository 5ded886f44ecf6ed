#include "model/stored.h"

#include <xxhash.h>

#define CHECKSUMS "checksums"
enum { PIECE_BYTES = 4 << 20, HASH_BYTES = sizeof(XXH64_hash_t) };

static size_t blocks_in(size_t bytes) {
    return (bytes + STORED_BLOCK - 1) / STORED_BLOCK;
}

/* The first row is the header's. */
static Array checksums_of(size_t bytes) {
    return (Array){CHECKSUMS, "U8", 1 + (int64_t)blocks_in(bytes), HASH_BYTES, NULL};
}

static bool has_checksum(const Stored *file, size_t row, const char *bytes, size_t size) {
    XXH64_hash_t hash = XXH3_64bits(bytes, size);
    return memcmp(&hash, file->checksums + row * HASH_BYTES, HASH_BYTES) == 0;
}

/* Two threads may both hash a block, which is cheaper than a lock. */
bool stored_verify_range(const Stored *file, size_t start, size_t end) {
    for (size_t block = start / STORED_BLOCK; block < blocks_in(end); block++) {
        const char *bytes = file->data + block * STORED_BLOCK;
        if (__atomic_load_n(&file->verified[block], __ATOMIC_RELAXED))
            continue;
        if (!has_checksum(file, 1 + block, bytes, MIN(STORED_BLOCK, file->checksums - bytes)))
            return false;
        __atomic_store_n(&file->verified[block], true, __ATOMIC_RELAXED);
    }
    return true;
}

static bool check_kind(const Safetensors *container, const char *kind, int version, GError **error) {
    const json_t *metadata = json_object_get(container->header, "__metadata__");
    if (!g_str_equal(json_text(metadata, "kict", ""), kind))
        return fail(error, "%s: is not a kict file of the kind '%s'", container->path, kind);
    g_autofree char *expected = g_strdup_printf("%d", version);
    return g_str_equal(json_text(metadata, "version", ""), expected) ||
           fail(error, "%s: has format version %s, and this kict reads version %s; upgrade kict",
                container->path, json_text(metadata, "version", "none"), expected);
}

static bool verify_at_open(Stored *file) {
    const char *start = g_mapped_file_get_contents(file->container->map);
    Array found = {CHECKSUMS, "U8", ANY_SIZE, HASH_BYTES, NULL};
    g_autoptr(GError) absent = NULL;
    if (!safetensors_find(file->container, &found, &absent))
        return false;
    file->data = file->container->data;
    file->checksums = found.data;
    size_t size = (size_t)(file->checksums - file->data);
    if (found.rows != checksums_of(size).rows || !has_checksum(file, 0, start, (size_t)(file->data - start)))
        return false;
    file->verified = g_new0(bool, blocks_in(size) + 1); /* an empty range may start at the end */
    if (size > STORED_MOST_VERIFIED_AT_OPEN)
        return true;
    bool sound = stored_verify(file, file->data, size);
    g_clear_pointer(&file->verified, g_free);
    return sound;
}

Stored *stored_open(const char *path, const char *kind, int version, const char *remedy, GError **error) {
    g_autoptr(Stored) file = g_new0(Stored, 1);
    file->container = safetensors_open_with_remedy(path, remedy, error);
    return file->container && check_kind(file->container, kind, version, error) &&
                   (verify_at_open(file) || stored_fail_damaged(file, error))
               ? g_steal_pointer(&file)
               : NULL;
}

void stored_free(Stored *file) {
    g_clear_pointer(&file->container, safetensors_free);
    g_free(file->verified);
    g_free(file);
}

bool stored_locate(const Stored *file, Array *array, GError **error) {
    if (!safetensors_find(file->container, array, error))
        return false;
    return ((uintptr_t)array->data % element_bytes(array->dtype) == 0 &&
            (const char *)array->data + array_bytes(array) <= file->checksums) ||
           stored_fail_damaged(file, error);
}

bool stored_find(const Stored *file, Array *array, GError **error) {
    return stored_locate(file, array, error) &&
           (stored_verify(file, array->data, array_bytes(array)) || stored_fail_damaged(file, error));
}

/* The rows from `first` that are moved at once. */
static Tensor piece_of(Tensor tensor, int first) {
    int most = MAX(PIECE_BYTES / (int)sizeof(float) / tensor.columns, 1);
    return tensor_rows(tensor, first, MIN(most, tensor.rows - first));
}

static void release(const char *bytes, size_t size) {
    safetensors_release(&(Array){NULL, "U8", 1, (int64_t)size, bytes});
}

bool stored_load(const Stored *file, const char *name, const Device *device, Tensor tensor, GError **error) {
    Array array = {name, "F32", tensor.rows, tensor.columns, NULL};
    if (!stored_locate(file, &array, error))
        return false;
    const char *bytes = array.data;
    for (int row = 0; row < tensor.rows;) {
        Tensor piece = piece_of(tensor, row);
        if (!stored_verify(file, bytes, tensor_bytes(piece)))
            return stored_fail_damaged(file, error);
        device->upload(piece, bytes);
        release(bytes, tensor_bytes(piece));
        bytes += tensor_bytes(piece);
        row += piece.rows;
    }
    return true;
}

static GString *header_of(const char *kind, int version, const StoredArray *arrays, size_t count) {
    g_autoptr(json_t) header =
        json_pack("{s{ss so}}", "__metadata__", "kict", kind, "version", json_sprintf("%d", version));
    size_t offset = 0;
    for (size_t i = 0; i < count; i++)
        safetensors_describe(header, arrays[i].array, false, &offset);
    safetensors_describe(header, checksums_of(offset), false, &offset);
    return safetensors_header(header);
}

typedef struct {
    Output *output;
    GArray *checksums;
    size_t filled;
    char block[STORED_BLOCK];
} Blocks;

static bool write_summed(Blocks *blocks, const char *bytes, size_t size, GError **error) {
    g_array_append_vals(blocks->checksums, &(XXH64_hash_t){XXH3_64bits(bytes, size)}, 1);
    blocks->filled = 0;
    return output_write(blocks->output, bytes, size, error);
}

static bool write_bytes(void *sink, const void *start, size_t size, GError **error) {
    Blocks *blocks = sink;
    const char *bytes = start;
    for (size_t taken; size > 0; bytes += taken, size -= taken) {
        taken = MIN(size, STORED_BLOCK - blocks->filled);
        memcpy(blocks->block + blocks->filled, bytes, taken);
        blocks->filled += taken;
        if (blocks->filled == STORED_BLOCK && !write_summed(blocks, blocks->block, STORED_BLOCK, error))
            return false;
    }
    return true;
}

bool tensor_write(const Device *device, Tensor whole, WriteFunction *write, void *sink, GError **error) {
    g_autofree char *values = g_malloc(tensor_bytes(piece_of(whole, 0)));
    for (int row = 0; row < whole.rows;) {
        Tensor piece = piece_of(whole, row);
        device->download(values, piece);
        if (!device->check(error) || !write(sink, values, tensor_bytes(piece), error))
            return false;
        row += piece.rows;
    }
    return true;
}

static bool write_array(Blocks *blocks, const StoredArray *source, GError **error) {
    const Array *array = &source->array;
    if (source->device)
        return tensor_write(source->device,
                            (Tensor){(void *)array->data, (int)array->rows, (int)array->columns, DTYPE_F32},
                            write_bytes, blocks, error);
    const char *bytes = array->data;
    for (size_t at = 0, size = array_bytes(array); at < size; at += PIECE_BYTES) {
        if (!write_bytes(blocks, bytes + at, MIN(PIECE_BYTES, size - at), error))
            return false;
        if (source->mapped)
            release(bytes + at, MIN(PIECE_BYTES, size - at));
    }
    return true;
}

bool stored_commit(Output *output, const char *kind, int version, const StoredArray *arrays, size_t count,
                   GError **error) {
    g_autoptr(GString) header = header_of(kind, version, arrays, count);
    g_autoptr(GArray) checksums = g_array_new(false, false, HASH_BYTES);
    Blocks blocks = {.output = output, .checksums = checksums};
    bool sound = write_summed(&blocks, header->str, header->len, error);
    for (size_t i = 0; sound && i < count; i++)
        sound = write_array(&blocks, &arrays[i], error);
    return sound && (blocks.filled == 0 || write_summed(&blocks, blocks.block, blocks.filled, error)) &&
           output_write(output, checksums->data, (size_t)checksums->len * HASH_BYTES, error) &&
           output_commit(output, error);
}

bool stored_save(const char *path, const char *kind, int version, const StoredArray *arrays, size_t count,
                 GError **error) {
    g_autoptr(Output) output = output_open(path, error);
    return output && stored_commit(output, kind, version, arrays, count, error);
}
