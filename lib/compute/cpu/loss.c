/* Losses, with their gradients. */
#include "compute/cpu/cpu.h"

/* Returns the loss of one logit, and replaces it with `weight` times its gradient. */
INLINED float logistic(float *logit, float target, float weight) {
    float x = *logit, small = fast_exp(-fabsf(x));
    /* log(1 + small) by the series of atanh, which vectorises. */
    float z = small / (2 + small), zz = z * z;
    float softplus =
        2 * z * (1 + zz * (1 / 3.f + zz * (1 / 5.f + zz * (1 / 7.f + zz * (1 / 9.f + zz * (1 / 11.f))))));
    *logit = (sigmoid_from(x, small) - target) * weight;
    return (x + fabsf(x)) / 2 - x * target + softplus;
}

VECTORISED static float logistic_row(float *logits, int width, const Targets *targets, int row, float weight) {
    const int32_t *columns = targets->columns + targets->starts[row];
    int count = targets->starts[row + 1] - targets->starts[row];
    float *kept = g_new(float, count + 1), low = targets->low, loss = 0;
    for (int i = 0; i < count; i++)
        kept[i] = logits[columns[i]];
#pragma omp simd reduction(+ : loss)
    for (int i = 0; i < targets->scored; i++)
        loss += logistic(&logits[i], low, weight);
    memset(logits + targets->scored, 0, sizeof(float) * (width - targets->scored));
    for (int i = 0; i < count; i++) {
        float logit = kept[i];
        float added = logistic(&kept[i], targets->high, weight);
        loss += columns[i] < targets->scored ? logit * (low - targets->high) : added;
        logits[columns[i]] = kept[i];
    }
    g_free(kept);
    return loss;
}

double cpu_logistic_loss(Tensor logits, const Targets *targets) {
    double terms = (double)logits.rows * targets->scored, total = 0;
    for (int i = 0; i < targets->starts[logits.rows]; i++)
        terms += targets->columns[i] >= targets->scored;
    g_autofree float *losses = g_new0(float, logits.rows);
#pragma omp parallel for if (tensor_count(logits) > WORTH_THREADS)
    for (int row = 0; row < logits.rows; row++)
        losses[row] = logistic_row(floats(logits, row), logits.columns, targets, row, (float)(1 / terms));
    for (int row = 0; row < logits.rows; row++)
        total += losses[row];
    return total / terms;
}

VECTORISED static float cross_entropy_row(void *restrict out, DType type, float *restrict logits, int width,
                                          int right, float weight, bool *hit) {
    float largest = -INFINITY, sum = 0, chosen = logits[right];
#pragma omp simd reduction(max : largest)
    for (int i = 0; i < width; i++)
        largest = MAX(largest, logits[i]);
#pragma omp simd reduction(+ : sum)
    for (int i = 0; i < width; i++) {
        logits[i] = fast_exp(logits[i] - largest);
        sum += logits[i];
    }
    logits[right] -= sum;
    float factor = weight / sum;
    STORE_EACH(out, type, i, width, logits[i] * factor);
    *hit = chosen == largest;
    return largest - chosen + logf(sum);
}

void cpu_cross_entropy(Tensor operand, Tensor logits, Choices right, float *losses, bool *hits) {
#pragma omp parallel for if (tensor_count(logits) > WORTH_THREADS)
    for (int row = 0; row < logits.rows; row++)
        losses[row] = cross_entropy_row(element(operand, row, 0), operand.type, floats(logits, row),
                                        logits.columns, right.columns[row], right.weights[row], &hits[row]);
}
