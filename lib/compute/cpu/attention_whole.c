/* The attention of a masked model, in which a token sees the whole of its own text. */
#include <omp.h>

#include "compute/cpu/head.h"

static void attend_text(const Problem *problem, Tensor distance_bias, int number, Start start, Start end) {
    int length = end.row - start.row;
    Head head;
    if (!head_start(&head, problem, number))
        return;
    head.first_key = start.row;
    head_place(&head, 0, problem->keys_values, start.row, length);
    for (int query = start.query; query < end.query; query += TILE) {
        int count = MIN(TILE, end.query - query);
        head_score(&head, query, count, length);
        head_add_bias(&head, distance_bias, query, count, length);
        head_mix(&head, query, count);
    }
}

void cpu_attend_whole(Tensor operand, Tensor queries, Tensor keys_values, Tensor distance_bias,
                      const Attention *attention) {
    Problem problem = {operand, queries, keys_values, NO_TENSOR, attention, operand.type, 0};
    int texts;
    g_autofree Start *starts = find_texts(&problem, &texts);
#pragma omp parallel
    {
        omp_set_num_threads(1);
#pragma omp for collapse(2) schedule(guided)
        for (int text = 0; text < texts; text++)
            for (int head = 0; head < attention->heads; head++)
                attend_text(&problem, distance_bias, head, starts[text], starts[text + 1]);
    }
}
