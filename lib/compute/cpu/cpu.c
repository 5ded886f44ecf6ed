#include "compute/cpu/cpu.h"

#include "compute/cpu/onednn.h"

#ifdef __x86_64__
#include <xmmintrin.h>
#endif

static const char *failure;

void cpu_fail(const char *cause) {
    g_atomic_pointer_compare_and_exchange(&failure, NULL, cause);
}

static bool check(GError **error) {
    return !failure || fail(error, "the processor back end failed: %s", failure);
}

/* Softmax tails and Adam's moments are full of denormal numbers, which x86 multiplies very slowly. */
static void flush_denormals(void) {
#ifdef __x86_64__
    enum { FLUSH_TO_ZERO = 0x8000, DENORMALS_ARE_ZERO = 0x40 };
    _mm_setcsr(_mm_getcsr() | FLUSH_TO_ZERO | DENORMALS_ARE_ZERO);
#endif
}

static void start(void) {
#pragma omp parallel
    flush_denormals();
    onednn_start();
}

const Device cpu_device = {
    .name = "cpu",
    .start = start,
    .check = check,
    .fastest_precision = cpu_fastest_precision,
    .allocate = cpu_allocate,
    .release = free,
    .upload = cpu_upload,
    .download = cpu_download,
    .fill = cpu_fill,
    .convert = cpu_convert_tensor,
    .gather = cpu_gather,
    .scatter_add = cpu_scatter_add,
    .pick = cpu_pick,
    .weight_new = cpu_weight_new,
    .weight_pack = cpu_weight_pack,
    .weight_free = cpu_weight_free,
    .linear = cpu_linear,
    .multiply = cpu_multiply,
    .linear_unpacked = onednn_linear_unpacked,
    .add_norm = cpu_add_norm,
    .activate = cpu_activate,
    .attend = cpu_attend,
    .log_softmax = cpu_log_softmax,
    .add_bias = cpu_add_bias,
    .add = cpu_add,
    .dropout = cpu_dropout,
    .batch_norm = cpu_batch_norm,
    .unfold = cpu_unfold,
    .sum_rows = cpu_sum_rows,
    .batch_norm_backward = cpu_batch_norm_backward,
    .unfold_backward = cpu_unfold_backward,
    .add_row_sum = cpu_add_row_sum,
    .add_norm_backward = cpu_add_norm_backward,
    .norm_heads_backward = cpu_norm_heads_backward,
    .rotate_backward = cpu_rotate_backward,
    .activate_backward = cpu_activate_backward,
    .attend_backward = cpu_attend_backward,
    .cross_entropy = cpu_cross_entropy,
    .logistic_loss = cpu_logistic_loss,
    .adam = cpu_adam,
    .sum_squares = cpu_sum_squares,
    .centre = cpu_centre,
    .adam_rows = cpu_adam_rows,
    .gate = cpu_gate,
    .norm_heads = cpu_norm_heads,
    .rotate = cpu_rotate,
    .attend_whole = cpu_attend_whole,
    .scatter = cpu_scatter,
    .attend_cached = cpu_attend_cached,
    .find_largest = cpu_find_largest,
};
