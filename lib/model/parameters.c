#include "model/parameters.h"

#include <xxhash.h>

#include "base/output.h"
#include "base/random.h"
#include "model/checkpoint.h"
#include "model/stored.h"

/* Of a new matrix's values, as in `transformers`. */
static const double SPREAD = 0.02;

static void parameter_clear(void *data) {
    Parameter *parameter = data;
    g_free(parameter->name);
    g_free(parameter->source);
}

Parameters *parameters_new(const Device *device) {
    Parameters *parameters = g_new(Parameters, 1);
    *parameters = (Parameters){device, pool_new(device), g_array_new(false, false, sizeof(Block)),
                               g_array_new(false, false, sizeof(Parameter))};
    g_array_set_clear_func(parameters->named, parameter_clear);
    return parameters;
}

void parameters_free(Parameters *parameters) {
    pool_free(parameters->pool);
    g_array_unref(parameters->blocks);
    g_array_unref(parameters->named);
    g_free(parameters);
}

Block parameters_add(Parameters *parameters, int rows, int columns, Precision precision, bool decays) {
    Pool *pool = parameters->pool;
    Block block = {pool_tensor(pool, rows, columns), pool_filled(pool, rows, columns, 0),
                   precision == PRECISION_F32 ? NO_TENSOR : pool_operand(pool, rows, columns, precision),
                   decays};
    g_array_append_val(parameters->blocks, block);
    return block;
}

void parameters_name(Parameters *parameters, Parameter parameter) {
    g_array_append_val(parameters->named, parameter);
}

Tensor parameters_gradient(const Parameters *parameters, Tensor view) {
    for (guint i = 0; view.data && i < parameters->blocks->len; i++) {
        Block block = parameters_block(parameters, i);
        Tensor whole = view.type == DTYPE_F32 ? block.values : block.operand;
        uintptr_t offset = (uintptr_t)view.data - (uintptr_t)whole.data;
        if (offset < tensor_bytes(whole))
            return (Tensor){(float *)block.gradient.data + offset / dtype_bytes(view.type), view.rows,
                            view.columns, DTYPE_F32};
    }
    return NO_TENSOR;
}

static const Parameter *named(const Parameters *parameters, guint number) {
    return &g_array_index(parameters->named, Parameter, number);
}

/* Its shape in a file. */
static Array array_of(const Parameter *parameter) {
    Tensor values = parameter->values;
    bool transposed = parameter->storage == STORE_AS_TRANSPOSED;
    return (Array){parameter->name, "F32", transposed ? values.columns : values.rows,
                   transposed ? values.rows : values.columns, NULL};
}

static void draw(const Device *device, const Parameter *parameter, uint64_t key) {
    g_autofree float *values = g_new0(float, tensor_count(parameter->values));
    for (size_t i = 0; parameter->storage != STORE_AS_VECTOR && i < tensor_count(parameter->values); i++)
        values[i] = (float)(SPREAD * random_normal(key, i));
    device->upload(parameter->values, values);
}

static bool read_all(const Parameters *parameters, const char *folder, bool own, GError **error) {
    g_autoptr(Checkpoint) checkpoint = checkpoint_open(folder, error);
    if (!checkpoint)
        return false;
    for (guint i = 0; i < parameters->named->len; i++) {
        const Parameter *parameter = named(parameters, i);
        const char *name = own ? parameter->name : parameter->source;
        Array array = array_of(parameter);
        if (name && !checkpoint_find(checkpoint, name, (int)array.rows, (int)array.columns, &array, error))
            return false;
        if (name)
            array_upload(array, parameter->storage == STORE_AS_TRANSPOSED, parameters->device,
                         parameter->values);
    }
    for (guint i = 0; i < parameters->blocks->len; i++) {
        Block block = parameters_block(parameters, i);
        if (block.operand.data)
            parameters->device->convert(block.operand, block.values);
    }
    return parameters->device->check(error);
}

bool parameters_start(const Parameters *parameters, const char *folder, uint64_t key, GError **error) {
    for (guint i = 0; i < parameters->named->len; i++)
        if (!named(parameters, i)->source)
            draw(parameters->device, named(parameters, i), random_bits(key, i));
    return read_all(parameters, folder, false, error);
}

bool parameters_restore(const Parameters *parameters, const char *folder, GError **error) {
    return read_all(parameters, folder, true, error);
}

float *tensor_downloaded(const Device *device, Tensor tensor) {
    float *values = g_malloc(tensor_bytes(tensor));
    device->download(values, tensor);
    return values;
}

static bool write_piece(void *output, const void *bytes, size_t size, GError **error) {
    return output_write(output, bytes, size, error);
}

static bool write_values(const Device *device, const Parameter *parameter, Output *output, GError **error) {
    Tensor tensor = parameter->values;
    if (parameter->storage != STORE_AS_TRANSPOSED)
        return tensor_write(device, tensor, write_piece, output, error);
    g_autofree float *values = tensor_downloaded(device, tensor), *transposed = g_malloc(tensor_bytes(tensor));
    array_read(&(Array){NULL, "F32", tensor.rows, tensor.columns, values}, true, transposed, tensor.rows);
    return device->check(error) && output_write(output, transposed, tensor_bytes(tensor), error);
}

bool parameters_save(const Parameters *parameters, const char *folder, GError **error) {
    g_autoptr(json_t) entries = json_pack("{s{ss}}", "__metadata__", "format", "pt");
    size_t offset = 0;
    for (guint i = 0; i < parameters->named->len; i++)
        safetensors_describe(entries, array_of(named(parameters, i)),
                             named(parameters, i)->storage == STORE_AS_VECTOR, &offset);
    g_autoptr(GString) header = safetensors_header(entries);
    g_autofree char *path = g_build_filename(folder, "model.safetensors", NULL);
    g_autoptr(Output) output = output_open(path, error);
    bool sound = output && output_write(output, header->str, header->len, error);
    for (guint i = 0; sound && i < parameters->named->len; i++)
        sound = write_values(parameters->device, named(parameters, i), output, error);
    return sound && output_commit(output, error);
}

static bool add_to_digest(void *digest, const void *bytes, size_t size, GError **error G_GNUC_UNUSED) {
    *(uint64_t *)digest = XXH3_64bits_withSeed(bytes, size, *(uint64_t *)digest);
    return true;
}

uint64_t parameters_digest(const Parameters *parameters) {
    uint64_t digest = 0;
    g_autoptr(GError) remembered = NULL; /* by the device too */
    for (guint i = 0; !remembered && i < parameters->named->len; i++)
        tensor_write(parameters->device, named(parameters, i)->values, add_to_digest, &digest, &remembered);
    return digest;
}
