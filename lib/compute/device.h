/* The one table of tensor operations. A back end fills it; models are written against it and nothing else.
 *
 * Tensors are f32 unless they are called operands, which have the type that operand_type() gives. Index arrays
 * are in host memory. No operation reports a failure: the device remembers the first, skips the work that
 * depends on it, and `check` reports it. */
#pragma once

#include "base/error.h"
#include "compute/tensor.h"

/* What the products of a model's layers multiply. Their sums and everything between them stay f32. */
typedef enum { PRECISION_F32, PRECISION_BF16, PRECISION_INT16 } Precision;

static inline DType operand_type(Precision precision) {
    return precision == PRECISION_BF16 ? DTYPE_BF16 : DTYPE_F32;
}

/* A matrix packed for `linear`. */
typedef struct Weight Weight;

typedef enum {
    ACTIVATION_GELU_TANH,
    ACTIVATION_RELU,
    ACTIVATION_GELU,
    ACTIVATION_SILU,
    ACTIVATION_TANH
} Activation;

/* A layer norm. Without a shift it does not centre, which makes it an RMS norm; without a gain it does nothing.
 */
typedef struct {
    Tensor gain, shift;
    float epsilon;
    bool replaces; /* its result also becomes the residual stream */
} Norm;

/* An element is dropped by its key and place alone, so the backward pass is the same call on the gradient. */
typedef struct {
    uint64_t key;
    float rate;
    int rows_per_mask; /* this many consecutive rows lose the same columns */
} Dropout;

/* Packed tokens that form a tree in depth-first order, so their positions say who attends to whom: a token's
 * parent is the nearest earlier row whose position is one less, or else that row of `past`. It attends to
 * itself and its ancestors. Position 0 starts a new text. A row holds the keys of all heads, then their values;
 * if those are fewer than the queries' heads, each serves a group of consecutive ones. */
typedef struct {
    const int32_t *positions; /* of each row of `keys_values` */
    const int32_t *asking;    /* the row of each query, ascending; NULL if every row has one */
    int heads;
    float scale;
    Dropout dropout; /* of the weights; only for whole texts that share no token */
} Attention;

/* Attention over whole texts that share no token, as the forward pass saw it. */
typedef struct {
    Tensor queries, keys_values, distance_bias;
    Attention attention;
    DType type; /* of its products' operands */
    bool causal;
} Attended;

/* What `attend_backward` gives. That of the distance bias is added to. */
typedef struct {
    Tensor queries, keys_values, distance_bias;
} AttentionGradient;

/* For each row of logits, the right column and the weight of its loss. */
typedef struct {
    const int32_t *columns;
    const float *weights;
} Choices;

/* Training uses the batch's moments, leaves them in `mean` and `deviation`, and updates the running ones. */
typedef struct {
    Tensor gain, shift, running_mean, running_variance, mean, deviation;
} BatchNorm;

/* One-channel images, a row each, under a square window. */
typedef struct {
    int height, width, window;
} Image;

/* Row r has the target `high` in the columns listed from starts[r] to starts[r + 1]. It has `low` in its other
 * columns below `scored`, and the rest are left out. */
typedef struct {
    const int32_t *starts, *columns;
    int scored;
    float low, high;
} Targets;

typedef struct {
    float rate, first_decay, second_decay, epsilon;
    int64_t step;         /* from 1 */
    float weight_decay;   /* AdamW's */
    float gradient_scale; /* below 1 if it is clipped */
    bool clears_gradient;
} Adam;

/* Flags of `multiply`. */
enum { TRANSPOSE_A = 1, TRANSPOSE_B = 2, ACCUMULATE = 4 };

typedef struct {
    const char *name;
    void (*start)(void);
    bool (*check)(GError **error);
    Precision (*fastest_precision)(void);

    /* Memory. Fresh memory holds anything. */
    void *(*allocate)(size_t bytes);
    void (*release)(void *data);
    void (*upload)(Tensor to, const void *from);
    void (*download)(void *to, Tensor from);
    void (*fill)(Tensor out, float value);
    void (*convert)(Tensor operand, Tensor in);
    void (*gather)(Tensor out, Tensor table, const int32_t *rows);
    void (*scatter_add)(Tensor table, const int32_t *rows, Tensor in);
    /* Downloads `count` single elements. */
    void (*pick)(float *to, Tensor from, const int32_t *rows, const int32_t *columns, size_t count);

    /* Products. `weight_pack` takes an inputs x outputs matrix, and may be called again when that changes. */
    Weight *(*weight_new)(int inputs, int outputs, Precision precision);
    void (*weight_pack)(Weight *weight, Tensor matrix, int first_column);
    void (*weight_free)(Weight *weight);
    void (*linear)(Tensor out, Tensor operand, const Weight *weight, Tensor bias);
    void (*multiply)(Tensor out, Tensor a, Tensor b, unsigned flags);
    /* As `linear`, with an operand that has a row for each output: training has no time to pack its weights. */
    void (*linear_unpacked)(Tensor out, Tensor operand, Tensor matrix, Tensor bias);

    /* Layers. `add_norm` adds `update` into `residual`, copies that to `sum`, and normalises it. `update` and
     * `sum` are optional. */
    void (*add_norm)(Tensor operand, Tensor residual, Tensor update, Tensor sum, const Norm *norm);
    void (*activate)(Tensor operand, Tensor in, Activation activation);
    void (*attend)(Tensor operand, Tensor queries, Tensor keys_values, Tensor past, const Attention *attention);
    void (*log_softmax)(Tensor rows);
    void (*add_bias)(Tensor rows, Tensor bias);
    void (*add)(Tensor rows, Tensor added);
    /* The operand may be `in` itself. */
    void (*dropout)(Tensor operand, Tensor in, Dropout dropout);
    /* Over each column, then an optional ReLU. */
    void (*batch_norm)(Tensor out, Tensor in, const BatchNorm *norm, bool training, bool rectify);
    /* A row for each place of the window, so that a convolution is a product. */
    void (*unfold)(Tensor patches, Tensor images, Image image);

    /* Backward passes. `gradient` turns from the output's into the input's. */
    void (*sum_rows)(Tensor sums, Tensor in);
    void (*batch_norm_backward)(Tensor gradient, Tensor gain_gradient, Tensor shift_gradient, Tensor in,
                                const BatchNorm *norm, bool rectify);
    void (*unfold_backward)(Tensor images, Tensor patches, Image image);
    /* Adds each column's sum to `sums`: the gradient of a bias. */
    void (*add_row_sum)(Tensor sums, Tensor operand);
    /* `residual` and `normed` are the gradients of the two results, and `residual` becomes that of the sum. The
     * tensors of `learning` are the gradients of the norm's, and are added to. */
    void (*add_norm_backward)(Tensor residual, Tensor normed, Tensor sum, const Norm *norm,
                              const Norm *learning);
    void (*norm_heads_backward)(Tensor gradient, Tensor in, int heads, const Norm *norm, const Norm *learning);
    void (*rotate_backward)(Tensor gradient, int heads, Tensor turns, const int32_t *positions);
    /* Serves `gate` too, whose `in` is twice as wide as `gradient`. The input's gradient goes to `operand`, and
     * `gradient` is lost. */
    void (*activate_backward)(Tensor operand, Tensor gradient, Tensor in, Activation activation);
    void (*attend_backward)(AttentionGradient out, Tensor gradient, const Attended *attended);
    /* Writes the gradient of the weighted sum of the rows' cross-entropies. Downloads each row's own, and
     * whether no logit is above the right one. The logits are lost. */
    void (*cross_entropy)(Tensor operand, Tensor logits, Choices right, float *losses, bool *hits);
    /* Returns the mean binary cross-entropy, and leaves its gradient in `logits`. */
    double (*logistic_loss)(Tensor logits, const Targets *targets);

    /* Optimisers. `adam` copies the new values to the optional `operand`. */
    void (*adam)(Tensor values, Tensor operand, Tensor gradient, Tensor first_moment, Tensor second_moment,
                 Adam adam);
    double (*sum_squares)(Tensor in);
    /* Converts each column less its mean. */
    void (*centre)(Tensor operand, Tensor in);
    /* Steps only the given distinct rows, with one second moment each and no first. */
    void (*adam_rows)(Tensor table, const int32_t *rows, Tensor gradient, Tensor second_moments, Adam adam);

    /* The layers of other families. `gate` activates the first half of each row, and multiplies by the second.
     */
    void (*gate)(Tensor operand, Tensor in, Activation activation);
    /* These two change each row's first `heads` heads. A row of `turns` has a position's cosines, then sines.
     */
    void (*norm_heads)(Tensor rows, int heads, const Norm *norm);
    void (*rotate)(Tensor rows, int heads, Tensor turns, const int32_t *positions);
    /* Each token attends to its whole text. The optional `distance_bias` has a row for each head, whose middle
     * is added to a token's score for itself, the next column for the next token, and so on. */
    void (*attend_whole)(Tensor operand, Tensor queries, Tensor keys_values, Tensor distance_bias,
                         const Attention *attention);

    /* Generation. `scatter` converts rows into those of an operand, and skips any whose place is negative. */
    void (*scatter)(Tensor operand, const int32_t *rows, Tensor in);
    /* As `attend`, for few queries. `cache` is an operand, and none of its positions is below the first. */
    void (*attend_cached)(Tensor operand, Tensor queries, Tensor cache, Tensor past,
                          const Attention *attention);
    /* Downloads the column of each row's first largest value, or -1 if it has one that is not finite. */
    void (*find_largest)(int32_t *columns, Tensor rows);
} Device;

/* `name` NULL is the default device. */
const Device *device_open(const char *name, GError **error);

/* `name` NULL is the device's fastest. */
bool device_precision(const Device *device, const char *name, Precision *precision, GError **error);

/* The same for training, which 16-bit integers cannot do. */
bool device_training_precision(const Device *device, const char *name, Precision *precision, GError **error);
