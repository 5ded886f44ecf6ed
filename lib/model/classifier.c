#include "model/classifier.h"

struct Classifier {
    const Model *model;
    Draft *draft;
    Transformer *transformer; /* grows with the longest sequence */
    Tensor states, logits;
};

Classifier *classifier_new(const Model *model) {
    return g_memdup2(&(Classifier){.model = model, .draft = draft_new()}, sizeof(Classifier));
}

void classifier_free(Classifier *classifier) {
    g_clear_pointer(&classifier->transformer, transformer_free);
    draft_free(classifier->draft);
    g_free(classifier);
}

static bool make_room(Classifier *c, int tokens, GError **error) {
    if (c->transformer && tokens <= c->states.rows)
        return true;
    g_clear_pointer(&c->transformer, transformer_free);
    c->transformer = transformer_new(c->model, tokens, KEEP_NOTHING, error);
    if (!c->transformer)
        return false;
    c->states = pool_tensor(c->transformer->pool, tokens, c->model->head.table.columns);
    c->logits = pool_tensor(c->transformer->pool, tokens, c->model->head.table.rows);
    return c->model->device->check(error);
}

GArray *classifier_run(Classifier *c, const Sequence *sequences, int count, Progress *progress, double work,
                       GError **error) {
    const Device *device = c->model->device;
    g_autoptr(GArray) all = g_array_new(false, false, sizeof(float));
    for (int first = 0, packed; first < count; first += packed) {
        if (!make_room(c, MAX(sequences[first].count, FEED_TOKENS), error))
            return NULL;
        packed = draft_pack(c->draft, sequences + first, count - first, c->states.rows);
        Batch batch = draft_batch(c->draft);
        Tensor states = tensor_top(c->states, batch.answer_count),
               logits = tensor_top(c->logits, batch.answer_count);
        transformer_forward(c->transformer, &batch, states);
        transformer_head(c->transformer, logits, states);
        guint start = all->len;
        g_array_set_size(all, start + (guint)tensor_count(logits));
        device->download(&g_array_index(all, float, start), logits);
        if (!device->check(error))
            return NULL;
        progress_advance(progress, work * packed / count);
    }
    return g_steal_pointer(&all);
}
