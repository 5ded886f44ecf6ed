#include "model/sequence.h"

static GArray *numbers_new(void) {
    return g_array_sized_new(false, false, sizeof(int32_t), 16);
}

Draft *draft_new(void) {
    Draft draft = {numbers_new(), numbers_new(), numbers_new(), numbers_new(), numbers_new(), numbers_new()};
    return g_memdup2(&draft, sizeof draft);
}

static void each_array(const Draft *draft, void (*function)(GArray *array)) {
    GArray *const all[] = {draft->tokens,  draft->positions, draft->types,
                           draft->answers, draft->targets,   draft->weights};
    for (size_t i = 0; i < G_N_ELEMENTS(all); i++)
        function(all[i]);
}

void draft_free(Draft *draft) {
    each_array(draft, g_array_unref);
    g_free(draft);
}

static void empty(GArray *array) {
    g_array_set_size(array, 0);
}

void draft_clear(Draft *draft) {
    each_array(draft, empty);
}

int draft_add_text(Draft *draft, Tokens text, int first_type_count) {
    g_array_append_vals(draft->tokens, text.ids, text.count);
    for (int32_t position = 0; position < text.count; position++) {
        g_array_append_val(draft->positions, position);
        g_array_append_vals(draft->types, &(int32_t){position >= first_type_count}, 1);
    }
    return (int)draft->tokens->len - text.count;
}

void draft_ask(Draft *draft, int row) {
    g_array_append_val(draft->answers, row);
}

void draft_add_target(Draft *draft, int32_t target, float weight) {
    g_array_append_val(draft->targets, target);
    g_array_append_val(draft->weights, weight);
}

static const void *data_of(const GArray *array) {
    return array->data;
}

Sequence draft_sequence(const Draft *draft, int group) {
    return (Sequence){(int32_t)draft->tokens->len,  (int32_t)draft->answers->len,
                      (int32_t)draft->targets->len, group,
                      data_of(draft->tokens),       data_of(draft->positions),
                      data_of(draft->types),        data_of(draft->answers),
                      data_of(draft->targets),      data_of(draft->weights)};
}

Batch draft_batch(const Draft *draft) {
    Sequence all = draft_sequence(draft, 0);
    return (Batch){.tokens = all.tokens,
                   .positions = all.positions,
                   .types = all.types,
                   .count = all.count,
                   .answers = all.answers,
                   .answer_count = all.answer_count};
}

int draft_pack(Draft *draft, const Sequence *sequences, int count, int capacity) {
    draft_clear(draft);
    int packed = 0;
    for (; packed < count && (int)draft->tokens->len + sequences[packed].count <= capacity; packed++) {
        const Sequence *sequence = &sequences[packed];
        for (int i = 0; i < sequence->answer_count; i++)
            draft_ask(draft, (int)draft->tokens->len + sequence->answers[i]);
        g_array_append_vals(draft->tokens, sequence->tokens, sequence->count);
        g_array_append_vals(draft->positions, sequence->positions, sequence->count);
        g_array_append_vals(draft->types, sequence->types, sequence->count);
        g_array_append_vals(draft->targets, sequence->targets, sequence->target_count);
        g_array_append_vals(draft->weights, sequence->weights, sequence->target_count);
    }
    return packed;
}
