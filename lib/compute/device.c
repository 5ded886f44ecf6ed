#include "compute/device.h"

#include "base/tool.h"
#include "compute/cpu/cpu.h"

const Device *device_open(const char *name, GError **error) {
    if (option_choice("--device", name, (const char *[]){cpu_device.name, NULL}, error) < 0)
        return NULL;
    cpu_device.start();
    return cpu_device.check(error) ? &cpu_device : NULL;
}

bool device_precision(const Device *device, const char *name, Precision *precision, GError **error) {
    int choice = option_choice("--precision", name, (const char *[]){"f32", "bf16", "int16", NULL}, error);
    *precision = name ? (Precision)choice : device->fastest_precision();
    return choice >= 0;
}

bool device_training_precision(const Device *device, const char *name, Precision *precision, GError **error) {
    if (!device_precision(device, name, precision, error))
        return false;
    if (*precision != PRECISION_INT16)
        return true;
    *precision = PRECISION_F32;
    return !name || fail_usage(error, "--precision int16 cannot train; use f32 or bf16");
}
