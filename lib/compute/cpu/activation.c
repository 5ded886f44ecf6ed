/* Activations, and their slopes. */
#include "compute/cpu/cpu.h"

typedef struct {
    float value, slope;
} Point;

INLINED float sigmoid(float x) {
    return sigmoid_from(x, fast_exp(-fabsf(x)));
}

/* x (1 + tanh u) / 2 is x sigmoid(2u). */
INLINED Point gelu_tanh(float x) {
    const float twice_root_of_2_over_pi = 1.5957691216f, cubic = 0.044715f;
    float share = sigmoid(twice_root_of_2_over_pi * x * (1 + cubic * x * x));
    return (Point){x * share,
                   share + x * share * (1 - share) * twice_root_of_2_over_pi * (1 + 3 * cubic * x * x)};
}

/* x P(X < x) for a normal X, whose tail is Abramowitz and Stegun's 26.2.17: within 8e-8. */
INLINED Point gelu(float x) {
    const float peak = (float)(M_2_SQRTPI * M_SQRT1_2 / 2);
    float size = fabsf(x), t = 1 / (1 + 0.2316419f * size), bell = fast_exp(-x * x / 2);
    float series =
        t * (0.319381530f + t * (-0.356563782f + t * (1.781477937f + t * (-1.821255978f + t * 1.330274429f))));
    float tail = bell * series * peak;
    return (Point){(x + size) / 2 - size * tail, 0.5f + copysignf(0.5f - tail, x) + x * bell * peak};
}

INLINED Point silu(float x) {
    float share = sigmoid(x);
    return (Point){x * share, share * (1 + x * (1 - share))};
}

INLINED Point relu(float x) {
    return (Point){x < 0 ? 0 : x, x > 0 ? 1 : 0};
}

INLINED Point hyperbolic_tangent(float x) {
    float value = 2 * sigmoid(2 * x) - 1;
    return (Point){value, 1 - value * value};
}

/* Compiles a loop once for each function, so that it holds no branch. */
#define WITH_FUNCTION(activation, LOOP)                                                                        \
    do {                                                                                                       \
        if ((activation) == ACTIVATION_GELU_TANH)                                                              \
            LOOP(gelu_tanh);                                                                                   \
        else if ((activation) == ACTIVATION_GELU)                                                              \
            LOOP(gelu);                                                                                        \
        else if ((activation) == ACTIVATION_SILU)                                                              \
            LOOP(silu);                                                                                        \
        else if ((activation) == ACTIVATION_RELU)                                                              \
            LOOP(relu);                                                                                        \
        else                                                                                                   \
            LOOP(hyperbolic_tangent);                                                                          \
    } while (0)

VECTORISED static void activate_row(void *restrict out, DType type, const float *restrict in, int width,
                                    Activation activation) {
#define ACTIVATE(function) STORE_EACH(out, type, i, width, function(in[i]).value)
    WITH_FUNCTION(activation, ACTIVATE);
}

VECTORISED static void gate_row(void *restrict out, DType type, const float *restrict in,
                                const float *restrict factors, int width, Activation activation) {
#define GATE(function) STORE_EACH(out, type, i, width, function(in[i]).value *factors[i])
    WITH_FUNCTION(activation, GATE);
}

VECTORISED static void slope_row(void *restrict out, DType type, const float *restrict in,
                                 const float *restrict factors, int width, Activation activation) {
#define SLOPE(function) STORE_EACH(out, type, i, width, function(in[i]).slope *factors[i])
    WITH_FUNCTION(activation, SLOPE);
}

VECTORISED static void multiply_row(float *restrict values, const float *restrict factors, int width) {
    for (int i = 0; i < width; i++)
        values[i] *= factors[i];
}

void cpu_activate(Tensor operand, Tensor in, Activation activation) {
#pragma omp parallel for if (tensor_count(in) > WORTH_THREADS)
    for (int row = 0; row < in.rows; row++)
        activate_row(element(operand, row, 0), operand.type, floats(in, row), in.columns, activation);
}

void cpu_gate(Tensor operand, Tensor in, Activation activation) {
    int width = operand.columns;
#pragma omp parallel for if (tensor_count(in) > WORTH_THREADS)
    for (int row = 0; row < in.rows; row++)
        gate_row(element(operand, row, 0), operand.type, floats(in, row), floats(in, row) + width, width,
                 activation);
}

void cpu_activate_backward(Tensor operand, Tensor gradient, Tensor in, Activation activation) {
    int width = gradient.columns;
#pragma omp parallel for if (tensor_count(in) > WORTH_THREADS)
    for (int row = 0; row < in.rows; row++) {
        float *factors = floats(gradient, row);
        if (in.columns > width) {
            gate_row(element(operand, row, width), operand.type, floats(in, row), factors, width, activation);
            multiply_row(factors, floats(in, row) + width, width);
        }
        slope_row(element(operand, row, 0), operand.type, floats(in, row), factors, width, activation);
    }
}
