#include "compute/meter.h"

static size_t total;

/* The address is never used, but NULL would mean that a tensor is absent. */
static void *count(size_t bytes) {
    total += bytes;
    return &total;
}

static bool check(GError **error G_GNUC_UNUSED) {
    return true;
}

static void release(void *data G_GNUC_UNUSED) {}

static void fill(Tensor out G_GNUC_UNUSED, float value G_GNUC_UNUSED) {}

static void upload(Tensor to G_GNUC_UNUSED, const void *from G_GNUC_UNUSED) {}

const Device *meter_start(void) {
    static const Device meter = {
        .name = "meter", .check = check, .allocate = count, .release = release, .fill = fill, .upload = upload};
    total = 0;
    return &meter;
}

size_t meter_bytes(void) {
    return total;
}
