/* The safetensors container: named arrays behind a JSON header, read through a memory map. */
#pragma once

#include "base/json.h"

typedef struct {
    char *path;
    const char *remedy; /* what to do if it is damaged */
    GMappedFile *map;
    json_t *header;
    const char *data; /* what follows the header */
    size_t data_size;
} Safetensors;

/* A vector has one row. `data` is aligned only in kict's own files. */
typedef struct {
    const char *name, *dtype;
    int64_t rows, columns;
    const void *data;
} Array;

enum { ANY_SIZE = -1 };

static inline size_t element_bytes(const char *dtype) {
    return g_str_has_suffix(dtype, "64")   ? 8
           : g_str_has_suffix(dtype, "32") ? 4
           : g_str_has_suffix(dtype, "16") ? 2
                                           : 1;
}

static inline size_t array_bytes(const Array *array) {
    return (size_t)array->rows * (size_t)array->columns * element_bytes(array->dtype);
}

/* Opens the file of a downloaded model. */
Safetensors *safetensors_open(const char *path, GError **error);
Safetensors *safetensors_open_with_remedy(const char *path, const char *remedy, GError **error);

void safetensors_free(Safetensors *file);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Safetensors, safetensors_free)

bool safetensors_has(const Safetensors *file, const char *name);

/* Finds the array of that name, type and shape, and fills in `data` and any ANY_SIZE. */
bool safetensors_find(const Safetensors *file, Array *array, GError **error);

/* Gives back the memory of an array in a mapped file, once it has been copied. */
void safetensors_release(const Array *array);

/* For a reader that finds the contents of a file inconsistent. */
bool safetensors_fail_damaged(const Safetensors *file, GError **error);

/* For a writer: adds an array that starts at `offset`, and moves that to its end. A `vector` has one axis. */
void safetensors_describe(json_t *entries, Array array, bool vector, size_t *offset);

/* The bytes that come before the arrays, and align the first. */
GString *safetensors_header(const json_t *entries);
