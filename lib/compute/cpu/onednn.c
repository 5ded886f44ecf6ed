#include "compute/cpu/onednn.h"

#include <dnnl.h>
#include <dnnl_debug.h>
#include <omp.h>
#include <xxhash.h>

#include "compute/cpu/cpu.h"

enum { TYPICAL_ROWS = 1024, MOST_CACHED = 1024, WITH_BIAS = 1 << 8, PACKED_B = 1 << 9 };

static dnnl_engine_t engine;

static bool ok(dnnl_status_t status) {
    if (status != dnnl_success)
        cpu_fail(dnnl_status2str(status));
    return status == dnnl_success;
}

/* The two versions differ only here. Version 2 has descriptors as plain structs, and 3 as handles. */
#if DNNL_VERSION_MAJOR >= 3
typedef struct dnnl_memory_desc Layout;

static Layout *layout_new(const dnnl_dims_t shape, dnnl_data_type_t type, const dnnl_dims_t strides) {
    Layout *layout = NULL;
    ok(strides ? dnnl_memory_desc_create_with_strides(&layout, 2, shape, type, strides)
               : dnnl_memory_desc_create_with_tag(&layout, 2, shape, type, dnnl_format_tag_any));
    return layout;
}

static Layout *layout_copy(const Layout *layout) {
    Layout *copy = NULL;
    ok(dnnl_memory_desc_clone(&copy, layout));
    return copy;
}

static void layout_free(Layout *layout) {
    dnnl_memory_desc_destroy(layout);
}

static bool describe_matmul(dnnl_primitive_desc_t *description, Layout *const *layouts,
                            dnnl_primitive_attr_t attributes) {
    return ok(dnnl_matmul_primitive_desc_create(description, engine, layouts[0], layouts[1], layouts[2],
                                                layouts[3], attributes));
}

static bool append_sum(dnnl_post_ops_t steps) {
    return ok(dnnl_post_ops_append_sum(steps, 1, 0, dnnl_data_type_undef));
}
#else
typedef dnnl_memory_desc_t Layout;

static Layout *layout_new(const dnnl_dims_t shape, dnnl_data_type_t type, const dnnl_dims_t strides) {
    Layout *layout = g_new0(Layout, 1);
    ok(strides ? dnnl_memory_desc_init_by_strides(layout, 2, shape, type, strides)
               : dnnl_memory_desc_init_by_tag(layout, 2, shape, type, dnnl_format_tag_any));
    return layout;
}

static Layout *layout_copy(const Layout *layout) {
    return g_memdup2(layout, sizeof *layout);
}

static void layout_free(Layout *layout) {
    g_free(layout);
}

static bool describe_matmul(dnnl_primitive_desc_t *description, Layout *const *layouts,
                            dnnl_primitive_attr_t attributes) {
    dnnl_matmul_desc_t matmul;
    return ok(dnnl_matmul_desc_init(&matmul, layouts[0], layouts[1], layouts[2], layouts[3])) &&
           ok(dnnl_primitive_desc_create(description, &matmul, attributes, engine, NULL));
}

static bool append_sum(dnnl_post_ops_t steps) {
    return ok(dnnl_post_ops_append_sum(steps, 1));
}
#endif

G_DEFINE_AUTOPTR_CLEANUP_FUNC(Layout, layout_free)

void onednn_start(void) {
    if (!engine)
        ok(dnnl_engine_create(&engine, dnnl_cpu, 0));
}

Isa onednn_isa(void) {
#ifdef __x86_64__
    const unsigned needs[] = {[ISA_AVX2] = dnnl_cpu_isa_avx2,
                              [ISA_AVX512] = dnnl_cpu_isa_avx512_core,
                              [ISA_BF16] = dnnl_cpu_isa_avx512_core_bf16};
    unsigned present = dnnl_get_effective_cpu_isa();
    for (Isa isa = ISA_BF16; isa > ISA_OTHER; isa--)
        if ((present & needs[isa]) == needs[isa])
            return isa;
#endif
    return ISA_OTHER;
}

static void stream_free(void *stream) {
    dnnl_stream_destroy(stream);
}

static dnnl_stream_t thread_stream(void) {
    static GPrivate own = G_PRIVATE_INIT(stream_free);
    dnnl_stream_t stream = g_private_get(&own);
    if (!stream && ok(dnnl_stream_create(&stream, engine, dnnl_stream_default_flags)))
        g_private_set(&own, stream);
    return stream;
}

static dnnl_data_type_t multiplied_type(DType type) {
    return type == DTYPE_BF16 && onednn_isa() == ISA_BF16 ? dnnl_bf16 : dnnl_f32;
}

static Layout *dense_layout(int rows, int columns, dnnl_data_type_t type, bool transposed) {
    return layout_new((dnnl_dims_t){rows, columns}, type,
                      (dnnl_dims_t){transposed ? 1 : columns, transposed ? rows : 1});
}

/* Everything that a primitive is built for. It has no padding, so it can be hashed as bytes. */
typedef struct {
    int rows, depth, columns, threads;
    unsigned flags;
    dnnl_data_type_t type;
} Shape;

/* With PACKED_B, `packed` is B's layout, or NULL to let oneDNN choose. */
static dnnl_primitive_desc_t describe(Shape shape, const Layout *packed) {
    g_autoptr(Layout) a = dense_layout(shape.rows, shape.depth, shape.type, shape.flags & TRANSPOSE_A);
    g_autoptr(Layout) b = packed ? layout_copy(packed)
                          : shape.flags & PACKED_B
                              ? layout_new((dnnl_dims_t){shape.depth, shape.columns}, shape.type, NULL)
                              : dense_layout(shape.depth, shape.columns, shape.type, shape.flags & TRANSPOSE_B);
    g_autoptr(Layout) bias = shape.flags & WITH_BIAS ? dense_layout(1, shape.columns, dnnl_f32, false) : NULL;
    g_autoptr(Layout) out = dense_layout(shape.rows, shape.columns, dnnl_f32, false);
    dnnl_primitive_attr_t attributes = NULL;
    dnnl_post_ops_t steps = NULL;
    dnnl_primitive_desc_t description = NULL;
    /* oneDNN shares primitives between threads behind the scenes, so each must bring its own scratchpad. */
    if (ok(dnnl_primitive_attr_create(&attributes)) && ok(dnnl_post_ops_create(&steps)) &&
        ok(dnnl_primitive_attr_set_scratchpad_mode(attributes, dnnl_scratchpad_mode_user)) &&
        (!(shape.flags & ACCUMULATE) || append_sum(steps)) &&
        ok(dnnl_primitive_attr_set_post_ops(attributes, steps)))
        describe_matmul(&description, (Layout *[]){a, b, bias, out}, attributes);
    dnnl_post_ops_destroy(steps);
    dnnl_primitive_attr_destroy(attributes);
    return description;
}

enum { MOST_ARGUMENTS = 5 };

typedef struct {
    Shape shape;
    dnnl_primitive_t primitive;
    dnnl_exec_arg_t arguments[MOST_ARGUMENTS];
    int argument_count;
    size_t scratch_bytes;
} Product;

static void product_free(void *data) {
    Product *product = data;
    for (int i = 0; i < product->argument_count; i++)
        dnnl_memory_destroy(product->arguments[i].memory);
    dnnl_primitive_destroy(product->primitive);
    g_free(product);
}

static Product *product_new(Shape shape, const Layout *packed) {
    static const int roles[MOST_ARGUMENTS] = {DNNL_ARG_SRC, DNNL_ARG_WEIGHTS, DNNL_ARG_DST, DNNL_ARG_SCRATCHPAD,
                                              DNNL_ARG_BIAS};
    dnnl_primitive_desc_t description = describe(shape, packed);
    Product *product = g_new0(Product, 1);
    product->shape = shape;
    bool sound = description && ok(dnnl_primitive_create(&product->primitive, description));
    for (int i = 0; sound && i < MOST_ARGUMENTS - !(shape.flags & WITH_BIAS); i++) {
        const Layout *layout = dnnl_primitive_desc_query_md(description, dnnl_query_exec_arg_md, roles[i]);
        if (roles[i] == DNNL_ARG_SCRATCHPAD)
            product->scratch_bytes = dnnl_memory_desc_get_size(layout);
        product->arguments[product->argument_count++].arg = roles[i];
        sound = ok(dnnl_memory_create(&product->arguments[i].memory, layout, engine, DNNL_MEMORY_NONE));
    }
    dnnl_primitive_desc_destroy(description);
    if (!sound)
        g_clear_pointer(&product, product_free);
    return product;
}

static guint hash_shape(const void *shape) {
    return (guint)XXH3_64bits(shape, sizeof(Shape));
}

static gboolean equal_shapes(const void *a, const void *b) {
    return memcmp(a, b, sizeof(Shape)) == 0;
}

/* Building a primitive takes longer than a small product, so each thread keeps its own. */
static Product *cached_product(Shape shape, const Layout *packed) {
    static GPrivate own = G_PRIVATE_INIT((GDestroyNotify)g_hash_table_unref);
    if (!g_private_get(&own))
        g_private_set(&own, g_hash_table_new_full(hash_shape, equal_shapes, product_free, NULL));
    GHashTable *cache = g_private_get(&own);
    Product *product = g_hash_table_lookup(cache, &shape);
    if (product)
        return product;
    if (g_hash_table_size(cache) == MOST_CACHED)
        g_hash_table_remove_all(cache);
    product = product_new(shape, packed);
    if (product)
        g_hash_table_add(cache, product);
    return product;
}

VECTORISED static void widen(uint32_t *restrict out, const uint16_t *restrict in, size_t count) {
    for (size_t i = 0; i < count; i++)
        out[i] = (uint32_t)in[i] << 16;
}

static void *multiplied_data(Tensor operand, ScratchUse use) {
    if (operand.type == DTYPE_F32 || multiplied_type(operand.type) == dnnl_bf16)
        return operand.data;
    uint32_t *wide = cpu_scratch(use, tensor_count(operand) * sizeof(float));
    if (wide)
        widen(wide, operand.data, tensor_count(operand));
    return wide;
}

static void run(Tensor out, Tensor a, Tensor b, const Layout *packed, Tensor bias, unsigned flags) {
    if (tensor_count(out) == 0)
        return;
    Shape shape = {out.rows,
                   flags & TRANSPOSE_A ? a.rows : a.columns,
                   out.columns,
                   omp_get_max_threads(),
                   flags | (bias.data ? WITH_BIAS : 0),
                   multiplied_type(a.type)};
    Product *product = cached_product(shape, packed);
    if (!product)
        return;
    void *data[MOST_ARGUMENTS] = {multiplied_data(a, SCRATCH_WIDE_A), multiplied_data(b, SCRATCH_WIDE_B),
                                  out.data, cpu_scratch(SCRATCH_ONEDNN, product->scratch_bytes), bias.data};
    for (int i = 0; i < product->argument_count; i++)
        if (!data[i] || !ok(dnnl_memory_set_data_handle(product->arguments[i].memory, data[i])))
            return;
    if (ok(dnnl_primitive_execute(product->primitive, thread_stream(), product->argument_count,
                                  product->arguments)))
        ok(dnnl_stream_wait(thread_stream()));
}

void onednn_multiply(Tensor out, Tensor a, Tensor b, unsigned flags) {
    run(out, a, b, NULL, NO_TENSOR, flags);
}

void onednn_linear_unpacked(Tensor out, Tensor operand, Tensor matrix, Tensor bias) {
    run(out, operand, matrix, NULL, bias, TRANSPOSE_B);
}

struct OnednnWeight {
    Tensor values;
    Layout *layout;
};

OnednnWeight *onednn_weight_new(int inputs, int outputs, DType type) {
    OnednnWeight *weight = g_new0(OnednnWeight, 1);
    weight->values = (Tensor){NULL, inputs, outputs, type};
    if (type == DTYPE_BF16 && multiplied_type(type) == dnnl_f32) {
        weight->layout = layout_new((dnnl_dims_t){inputs, outputs}, dnnl_bf16, (dnnl_dims_t){outputs, 1});
    } else {
        Shape shape = {TYPICAL_ROWS, inputs, outputs, 0, PACKED_B | WITH_BIAS, multiplied_type(type)};
        dnnl_primitive_desc_t description = describe(shape, NULL);
        if (description)
            weight->layout = layout_copy(dnnl_primitive_desc_query_md(description, dnnl_query_weights_md, 0));
        dnnl_primitive_desc_destroy(description);
    }
    if (weight->layout)
        weight->values.data = cpu_allocate(dnnl_memory_desc_get_size(weight->layout));
    return weight;
}

void onednn_weight_free(OnednnWeight *weight) {
    g_clear_pointer(&weight->layout, layout_free);
    free(weight->values.data);
    g_free(weight);
}

static void reorder(void *to, const Layout *to_layout, void *from, const Layout *from_layout) {
    dnnl_primitive_desc_t description = NULL;
    dnnl_primitive_t primitive = NULL;
    dnnl_exec_arg_t arguments[] = {{DNNL_ARG_FROM, NULL}, {DNNL_ARG_TO, NULL}};
    if (ok(dnnl_reorder_primitive_desc_create(&description, from_layout, engine, to_layout, engine, NULL)) &&
        ok(dnnl_primitive_create(&primitive, description)) &&
        ok(dnnl_memory_create(&arguments[0].memory, from_layout, engine, from)) &&
        ok(dnnl_memory_create(&arguments[1].memory, to_layout, engine, to)) &&
        ok(dnnl_primitive_execute(primitive, thread_stream(), G_N_ELEMENTS(arguments), arguments)))
        ok(dnnl_stream_wait(thread_stream()));
    dnnl_memory_destroy(arguments[0].memory);
    dnnl_memory_destroy(arguments[1].memory);
    dnnl_primitive_destroy(primitive);
    dnnl_primitive_desc_destroy(description);
}

/* The columns are made dense and given their type first, since oneDNN's fast reorders want both. */
void onednn_weight_pack(OnednnWeight *weight, Tensor matrix, int first_column) {
    Tensor dense = weight->values;
    g_autoptr(Layout) layout =
        dense_layout(dense.rows, dense.columns, dense.type == DTYPE_F32 ? dnnl_f32 : dnnl_bf16, false);
    bool packed = !dnnl_memory_desc_equal(layout, weight->layout);
    if (packed)
        dense.data = cpu_scratch(SCRATCH_LINEAR, tensor_bytes(dense));
    if (!dense.data || !weight->values.data)
        return;
#pragma omp parallel for
    for (int row = 0; row < dense.rows; row++)
        cpu_convert(element(dense, row, 0), dense.type, floats(matrix, row) + first_column, dense.columns);
    if (packed)
        reorder(weight->values.data, weight->layout, dense.data, layout);
}

void onednn_linear(Tensor out, Tensor operand, const OnednnWeight *weight, Tensor bias) {
    bool widened = operand.type == DTYPE_BF16 && multiplied_type(operand.type) == dnnl_f32;
    run(out, operand, weight->values, widened ? NULL : weight->layout, bias, widened ? 0 : PACKED_B);
}
