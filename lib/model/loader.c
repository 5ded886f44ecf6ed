#include "model/loader.h"

static char *name_of(const Loader *loader, const char *body, Part part, const char *suffix) {
    const TensorNames *names = loader->model->description.names;
    if (part >= PART_ATTENTION_NORM)
        return g_strdup_printf("%s%s%d.%s.%s", body, names->layer, loader->layer, names->parts[part], suffix);
    return g_strdup_printf("%s%s.%s", part < PART_TOKENS ? "" : body, names->parts[part], suffix);
}

bool loader_has(const Loader *loader, Part part, const char *suffix) {
    if (!description_has(&loader->model->description, part))
        return false;
    g_autofree char *name = name_of(loader, loader->body, part, suffix);
    return checkpoint_has(loader->checkpoint, name);
}

Loader *loader_new(const char *folder, Model *model, GError **error) {
    Checkpoint *checkpoint = checkpoint_open(folder, error);
    if (!checkpoint)
        return NULL;
    Loader *loader = g_new(Loader, 1);
    *loader = (Loader){.model = model,
                       .checkpoint = checkpoint,
                       .body = model->description.names->body,
                       .host = g_array_new(false, false, sizeof(float)),
                       .staging_pool = pool_new(model->device),
                       .error = error};
    if (!loader_has(loader, PART_EXPAND, "weight"))
        loader->body = model->description.names->spans_body ?: "";
    if (!loader_has(loader, PART_EXPAND, "weight"))
        loader->body = "";
    return loader;
}

void loader_free(Loader *loader) {
    checkpoint_free(loader->checkpoint);
    g_array_unref(loader->host);
    pool_free(loader->staging_pool);
    g_free(loader);
}

/* The first BERT checkpoints call a norm's tensors gamma and beta, and a file keeps tied tensors under either
 * name. */
static char *source_of(const Loader *loader, Part part, const char *suffix) {
    const char *greek = g_str_equal(suffix, "weight") ? "gamma" : "beta";
    bool tied = part == PART_HEAD_BIAS || (part == PART_TOKENS && loader->model->description.tied_head);
    if (loader_has(loader, part, greek))
        suffix = greek;
    else if (tied && !loader_has(loader, part, suffix) && loader_has(loader, PART_HEAD, suffix))
        part = PART_HEAD;
    return name_of(loader, loader->body, part, suffix);
}

static bool wanted(const Loader *loader, Part part) {
    return !*loader->error && description_has(&loader->model->description, part);
}

static bool find(const Loader *loader, Part part, const char *suffix, int rows, int columns, Array *array) {
    if (!wanted(loader, part))
        return false;
    g_autofree char *name = source_of(loader, part, suffix);
    bool found = checkpoint_find(loader->checkpoint, name, rows, columns, array, loader->error);
    array->name = NULL;
    return found;
}

static void declare(const Loader *loader, Part part, const char *suffix, Tensor values, Storage storage) {
    const TensorNames *names = loader->model->description.names;
    const char *body =
        loader->model->head.use == HEAD_SPANS && names->spans_body ? names->spans_body : names->body;
    parameters_name(loader->model->parameters,
                    (Parameter){name_of(loader, body, part, suffix),
                                loader->fresh ? NULL : source_of(loader, part, suffix), values, storage});
}

static Tensor load_tensor(const Loader *loader, Part part, const char *suffix, int rows, int columns,
                          Storage storage) {
    const Model *model = loader->model;
    if (model->parameters && wanted(loader, part)) {
        Tensor values =
            parameters_add(model->parameters, rows, columns, PRECISION_F32, storage != STORE_AS_VECTOR).values;
        declare(loader, part, suffix, values, storage);
        return values;
    }
    Array array;
    if (!find(loader, part, suffix, rows, columns, &array))
        return NO_TENSOR;
    Tensor tensor = pool_tensor(model->pool, rows, columns);
    if (model->device->check(loader->error))
        array_upload(array, false, model->device, tensor);
    return tensor;
}

Tensor load_table(const Loader *loader, Part part, int rows, int columns) {
    return load_tensor(loader, part, "weight", rows, columns, STORE_AS_MATRIX);
}

Tensor load_bias(const Loader *loader, Part part, int width) {
    return load_tensor(loader, part, "bias", 1, width, STORE_AS_VECTOR);
}

Norm load_norm(const Loader *loader, Part part, int width) {
    const Description *d = &loader->model->description;
    Tensor gain = load_tensor(loader, part, "weight", 1, width, STORE_AS_VECTOR);
    return (Norm){gain, d->rms_norm ? NO_TENSOR : load_bias(loader, part, width), d->norm_epsilon,
                  !d->norm_first};
}

/* Outside the layers, products are few and stay f32. */
static Precision precision_of(const Loader *loader, Matrices matrices) {
    return matrices.parts[0] >= PART_ATTENTION_NORM ? loader->model->precision : PRECISION_F32;
}

/* The biases are a column, so that they can be cut as rows are. */
static Linear declare_matrices(const Loader *loader, Matrices matrices) {
    const Model *model = loader->model;
    int outputs = matrices.outputs, rows = matrices.count * outputs;
    Block block =
        parameters_add(model->parameters, rows, matrices.inputs, precision_of(loader, matrices), true);
    Tensor biases =
        matrices.biased ? parameters_add(model->parameters, rows, 1, PRECISION_F32, false).values : NO_TENSOR;
    for (int i = 0; i < matrices.count; i++) {
        declare(loader, matrices.parts[i], "weight", tensor_rows(block.values, i * outputs, outputs),
                model->description.names->inputs_first ? STORE_AS_TRANSPOSED : STORE_AS_MATRIX);
        if (biases.data)
            declare(loader, matrices.parts[i], "bias",
                    tensor_shaped(tensor_rows(biases, i * outputs, outputs), 1, outputs), STORE_AS_VECTOR);
    }
    return (Linear){NULL, block.operand.data ? block.operand : block.values, biases};
}

static float *host_room(const Loader *loader, size_t count) {
    if (loader->host->len < count)
        g_array_set_size(loader->host, count);
    return (float *)loader->host->data;
}

static Tensor load_biases(const Loader *loader, Matrices matrices) {
    float *biases = host_room(loader, (size_t)matrices.count * matrices.outputs);
    for (int i = 0; i < matrices.count; i++) {
        Array array;
        if (!find(loader, matrices.parts[i], "bias", 1, matrices.outputs, &array))
            return NO_TENSOR;
        array_read(&array, false, biases + i * matrices.outputs, 0);
    }
    return pool_uploaded(loader->model->pool, matrices.count * matrices.outputs, 1, biases);
}

/* Leaves them in the staging tensor, with a row for each input. */
static Linear stage_matrices(Loader *loader, Matrices matrices) {
    const Device *device = loader->model->device;
    bool transposed = !loader->model->description.names->inputs_first;
    int inputs = matrices.inputs, outputs = matrices.outputs, width = matrices.count * outputs;
    for (int i = 0; i < matrices.count; i++) {
        Array array;
        if (!find(loader, matrices.parts[i], "weight", transposed ? outputs : inputs,
                  transposed ? inputs : outputs, &array))
            return (Linear){0};
        array_read(&array, transposed, host_room(loader, (size_t)inputs * width) + i * outputs, width);
        safetensors_release(&array);
    }
    if (tensor_count(loader->staging) < (size_t)inputs * width)
        loader->staging = pool_tensor(loader->staging_pool, inputs, width);
    if (!device->check(loader->error))
        return (Linear){0};
    Tensor staged = tensor_shaped(loader->staging, inputs, width);
    device->upload(staged, loader->host->data);
    return (Linear){NULL, staged, matrices.biased ? load_biases(loader, matrices) : NO_TENSOR};
}

static Linear whole_of(Loader *loader, Matrices matrices) {
    if (!wanted(loader, matrices.parts[0]))
        return (Linear){0};
    return loader->model->parameters ? declare_matrices(loader, matrices) : stage_matrices(loader, matrices);
}

/* The map to some of the outputs of what whole_of gave. */
static Linear part_of(const Loader *loader, Matrices matrices, Linear whole, int first, int outputs) {
    const Model *model = loader->model;
    if (!whole.matrix.data || *loader->error)
        return (Linear){0};
    Linear linear = {.bias = whole.bias.data ? tensor_rows(whole.bias, first, outputs) : NO_TENSOR};
    if (model->parameters) {
        linear.matrix = tensor_rows(whole.matrix, first, outputs);
        return linear;
    }
    linear.weight = pool_weight(model->pool, matrices.inputs, outputs, precision_of(loader, matrices));
    if (model->device->check(loader->error))
        model->device->weight_pack(linear.weight, whole.matrix, first);
    return linear;
}

Linear load_joined(Loader *loader, Matrices matrices) {
    return part_of(loader, matrices, whole_of(loader, matrices), 0, matrices.count * matrices.outputs);
}

Linear load_linear(Loader *loader, Part part, int inputs, int outputs, bool biased) {
    return load_joined(loader, (Matrices){{part}, 1, inputs, outputs, biased});
}

void load_split(Loader *loader, Matrices matrices, int outputs, Linear *first, Linear *rest) {
    Linear whole = whole_of(loader, matrices);
    *first = part_of(loader, matrices, whole, 0, outputs);
    *rest = part_of(loader, matrices, whole, outputs, matrices.outputs - outputs);
}
