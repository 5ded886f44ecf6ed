/* kict's own files: safetensors with a kind, a version and a checksum for each block. kict-formats(5) describes
 * them. A small file is verified when it is opened, and a large one as it is read. */
#pragma once

#include "base/output.h"
#include "compute/device.h"
#include "model/safetensors.h"

enum { STORED_BLOCK = 1 << 16, STORED_MOST_VERIFIED_AT_OPEN = 128 << 20 };

typedef struct {
    Safetensors *container;
    const char *data, *checksums; /* the blocks lie between these */
    bool *verified;               /* for each block; NULL if all are */
} Stored;

/* `remedy` says what to do if it is damaged. */
Stored *stored_open(const char *path, const char *kind, int version, const char *remedy, GError **error);
void stored_free(Stored *file);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Stored, stored_free)

/* As safetensors_find. The array is aligned and verified. */
bool stored_find(const Stored *file, Array *array, GError **error);

/* Copies an array of the tensor's shape to a device, without keeping it resident. */
bool stored_load(const Stored *file, const char *name, const Device *device, Tensor tensor, GError **error);

/* As stored_find, but the caller verifies the bytes that it reads. */
bool stored_locate(const Stored *file, Array *array, GError **error);

bool stored_verify_range(const Stored *file, size_t start, size_t end);

/* Whether these bytes of an array are as they were written. Safe on many threads at once. */
static inline bool stored_verify(const Stored *file, const void *bytes, size_t size) {
    if (!file->verified)
        return true;
    size_t start = (size_t)((const char *)bytes - file->data);
    return (start % STORED_BLOCK + size <= STORED_BLOCK &&
            __atomic_load_n(&file->verified[start / STORED_BLOCK], __ATOMIC_RELAXED)) ||
           stored_verify_range(file, start, start + size);
}

static inline bool stored_fail_damaged(const Stored *file, GError **error) {
    return safetensors_fail_damaged(file->container, error);
}

/* Hands a device's tensor to `write`, a piece at a time. */
typedef bool WriteFunction(void *sink, const void *bytes, size_t size, GError **error);
bool tensor_write(const Device *device, Tensor whole, WriteFunction *write, void *sink, GError **error);

/* An array to write, and where it lies if not in plain memory. */
typedef struct {
    Array array;
    bool mapped;          /* in a file's shared mapping, whose pages are given back as they are written */
    const Device *device; /* as this device's tensor */
} StoredArray;

static inline StoredArray stored_tensor(const char *name, const Device *device, Tensor tensor) {
    return (StoredArray){{name, "F32", tensor.rows, tensor.columns, tensor.data}, .device = device};
}

/* The arrays must come widest type first, so that each is aligned. */
bool stored_commit(Output *output, const char *kind, int version, const StoredArray *arrays, size_t count,
                   GError **error);
bool stored_save(const char *path, const char *kind, int version, const StoredArray *arrays, size_t count,
                 GError **error);
