/* Causal attention over a tree of packed tokens, for each head and tile of rows.
 *
 * The rows are in depth-first order, so all that a tile can see is the path down to its first row, and the tile
 * itself. A thread keeps one head's keys and values of that path on a stack, pushes the tile, multiplies, and
 * pops to the path of the next tile. A shared prefix simply stays at the bottom. */
#include <omp.h>

#include "compute/cpu/head.h"

enum { JOBS_PER_THREAD = 4 };

/* Puts the ancestors of `row` on the stack, whose rows before `known` are in place already. Returns the number
 * of ancestors that lie before those. */
static int place_ancestors(const Head *head, int row, int known) {
    const int32_t *positions = head->problem->attention->positions;
    int missing = positions[row];
    for (int earlier = row - 1; earlier >= known && missing > 0; earlier--)
        if (positions[earlier] < missing)
            head_place(head, --missing, head->problem->keys_values, earlier, 1);
    return missing;
}

/* Hides the scores of what is not an ancestor of the tile's row `at`. The tile starts at slot `base`. */
static void mask(float *scores, int used, const int32_t *positions, int at, int base) {
    int above = positions[at];
    for (int earlier = at - 1; earlier >= 0; earlier--) {
        if (positions[earlier] < above)
            above = positions[earlier];
        else
            scores[base + earlier] = -INFINITY;
    }
    for (int slot = above; slot < base; slot++)
        scores[slot] = -INFINITY;
    for (int slot = base + at + 1; slot < used; slot++)
        scores[slot] = -INFINITY;
}

/* Answers `count` queries from `first_query`, which belong to the tile that starts at `first_row`. */
static void attend_tile(Head *head, int first_row, int first_query, int count) {
    const Attention *attention = head->problem->attention;
    int base = attention->positions[first_row];
    int used = base + query_row(attention, first_query + count - 1) - first_row + 1;
    head_place(head, base, head->problem->keys_values, first_row, used - base);
    head->first_key = first_row - base;
    head_score(head, first_query, count, used);
    for (int i = 0; i < count; i++)
        mask(floats(head->scores, i), used, attention->positions + first_row,
             query_row(attention, first_query + i) - first_row, base);
    head_mix(head, first_query, count);
}

static void attend_span(const Problem *problem, int number, int first_row, int end_row) {
    Head head;
    if (!head_start(&head, problem, number))
        return;
    head_place(&head, 0, problem->past, 0, place_ancestors(&head, first_row, 0));
    int query = 0, queries = problem->queries.rows;
    while (query < queries && query_row(problem->attention, query) < first_row)
        query++;
    for (int row = first_row; row < end_row; row += TILE) {
        place_ancestors(&head, row, MAX(first_row, row - TILE));
        int first_query = query;
        while (query < queries && query_row(problem->attention, query) < row + TILE)
            query++;
        if (query > first_query)
            attend_tile(&head, row, first_query, query - first_query);
    }
}

void cpu_attend(Tensor operand, Tensor queries, Tensor keys_values, Tensor past, const Attention *attention) {
    int rows = keys_values.rows, heads = attention->heads;
    Problem problem = {operand, queries, keys_values, past, attention, operand.type, 0};
    for (int row = 0; row < rows; row++)
        problem.most_keys = MAX(problem.most_keys, attention->positions[row] + TILE);
    int spans = round_up(JOBS_PER_THREAD * omp_get_max_threads(), heads) / heads;
    int span = round_up(round_up(rows, spans) / spans, TILE);
#pragma omp parallel
    {
        omp_set_num_threads(1);
#pragma omp for collapse(2) schedule(dynamic)
        for (int row = 0; row < rows; row += span)
            for (int head = 0; head < heads; head++)
                attend_span(&problem, head, row, MIN(row + span, rows));
    }
}
