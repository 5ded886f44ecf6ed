#include "model/safetensors.h"

#include <sys/mman.h>
#include <unistd.h>

enum { MOST_HEADER_BYTES = 100 << 20, ALIGNMENT = 64 };

bool safetensors_fail_damaged(const Safetensors *file, GError **error) {
    return fail(error, "%s: is cut, damaged or not a safetensors file; %s", file->path, file->remedy);
}

static json_int_t offset_of(const json_t *entry, size_t which) {
    const json_t *offset = json_array_get(json_object_get(entry, "data_offsets"), which);
    return json_is_integer(offset) ? json_integer_value(offset) : -1;
}

static bool read_header(Safetensors *file) {
    const char *bytes = g_mapped_file_get_contents(file->map);
    uint64_t size = g_mapped_file_get_length(file->map), header_size;
    if (size < sizeof header_size)
        return false;
    memcpy(&header_size, bytes, sizeof header_size);
    if (header_size > MIN(size - sizeof header_size, MOST_HEADER_BYTES))
        return false;
    file->header = json_loadb(bytes + sizeof header_size, header_size, JSON_REJECT_DUPLICATES, NULL);
    file->data = bytes + sizeof header_size + header_size;
    file->data_size = size - sizeof header_size - header_size;

    /* The arrays must fill the rest of the file. */
    size_t unclaimed = file->data_size;
    for (void *at = json_object_iter(file->header); at; at = json_object_iter_next(file->header, at)) {
        const json_t *entry = json_object_iter_value(at);
        if (g_str_equal(json_object_iter_key(at), "__metadata__"))
            continue;
        json_int_t start = offset_of(entry, 0), end = offset_of(entry, 1);
        if (start < 0 || end < start || (size_t)end > file->data_size || (size_t)(end - start) > unclaimed)
            return false;
        unclaimed -= (size_t)(end - start);
    }
    return json_is_object(file->header) && unclaimed == 0;
}

Safetensors *safetensors_open_with_remedy(const char *path, const char *remedy, GError **error) {
    g_autoptr(Safetensors) file = g_new0(Safetensors, 1);
    file->path = g_strdup(path);
    file->remedy = remedy;
    file->map = g_mapped_file_new(path, false, error);
    return file->map && (read_header(file) || safetensors_fail_damaged(file, error)) ? g_steal_pointer(&file)
                                                                                     : NULL;
}

Safetensors *safetensors_open(const char *path, GError **error) {
    return safetensors_open_with_remedy(path, "copy it again, or run lm-fetch --refresh", error);
}

void safetensors_free(Safetensors *file) {
    g_clear_pointer(&file->map, g_mapped_file_unref);
    json_decref(file->header);
    g_free(file->path);
    g_free(file);
}

bool safetensors_has(const Safetensors *file, const char *name) {
    return json_object_get(file->header, name);
}

bool safetensors_find(const Safetensors *file, Array *array, GError **error) {
    const json_t *entry = json_object_get(file->header, array->name), *shape = json_object_get(entry, "shape");
    if (!entry)
        return fail(error, "%s: has no tensor '%s'", file->path, array->name);
    if (!g_str_equal(json_text(entry, "dtype", ""), array->dtype))
        return fail(error, "%s: the tensor '%s' is %s, and only %s is supported", file->path, array->name,
                    json_text(entry, "dtype", "untyped"), array->dtype);
    size_t axes = json_array_size(shape), bytes;
    int64_t rows = axes == 2 ? json_integer_value(json_array_get(shape, 0)) : 1;
    int64_t columns = json_integer_value(json_array_get(shape, axes - 1));
    if (axes < 1 || axes > 2 || (array->rows != ANY_SIZE && rows != array->rows) ||
        (array->columns != ANY_SIZE && columns != array->columns))
        return fail(error, "%s: the tensor '%s' does not have the shape that the model's settings give it",
                    file->path, array->name);
    *array = (Array){array->name, array->dtype, rows, columns, file->data + offset_of(entry, 0)};
    if (rows < 0 || columns < 0 || __builtin_mul_overflow(rows, columns, &bytes) ||
        __builtin_mul_overflow(bytes, element_bytes(array->dtype), &bytes) ||
        bytes != (size_t)(offset_of(entry, 1) - offset_of(entry, 0)))
        return safetensors_fail_damaged(file, error);
    return true;
}

void safetensors_release(const Array *array) {
    size_t slack = (uintptr_t)array->data % (size_t)sysconf(_SC_PAGESIZE);
    madvise((char *)array->data - slack, array_bytes(array) + slack, MADV_DONTNEED);
}

void safetensors_describe(json_t *entries, Array array, bool vector, size_t *offset) {
    json_t *shape = vector ? json_pack("[I]", (json_int_t)array.columns)
                           : json_pack("[II]", (json_int_t)array.rows, (json_int_t)array.columns);
    json_int_t start = (json_int_t)*offset;
    *offset += array_bytes(&array);
    json_object_set_new(entries, array.name,
                        json_pack("{ss so s[II]}", "dtype", array.dtype, "shape", shape, "data_offsets", start,
                                  (json_int_t)*offset));
}

GString *safetensors_header(const json_t *entries) {
    g_autofree char *text = json_dumps(entries, JSON_COMPACT);
    GString *bytes = g_string_new(text);
    while ((bytes->len + sizeof(uint64_t)) % ALIGNMENT)
        g_string_append_c(bytes, ' ');
    return g_string_prepend_len(bytes, (const char *)&(uint64_t){bytes->len}, sizeof(uint64_t));
}
