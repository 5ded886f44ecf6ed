#include <math.h>

#include "model/embedder.h"
#include "model/language_model.h"
#include "record/filter.h"

enum { CHUNK_ROWS = 1024, UNSET = G_MININT };

static char *model_name, *column_name, *pooling_name;
static int most_tokens = UNSET;

static const GOptionEntry options[] = {
    OPTION_MODEL(&model_name),
    OPTION_TEXT("column", &column_name, "NAME", "The column to embed (text)"),
    OPTION_TEXT("pooling", &pooling_name, "NAME", "first, mean or last (the model's own, or else mean)"),
    OPTION_INT("max-tokens", &most_tokens, "N", "Cut each text to N tokens (the model's own limit)"),
    {0},
};

typedef struct {
    const LanguageModel *lm;
    Embedder *embedder;
    int column, texts_cut;
} Job;

/* A text that is too long keeps its special tokens. */
static GArray *encode(Job *job, const char *text) {
    GArray *ids = tokenizer_encode_input(job->lm->tokenizer, text);
    if (ids->len <= (guint)most_tokens)
        return ids;
    g_atomic_int_inc(&job->texts_cut);
    return g_array_remove_range(ids, most_tokens - tokenizer_specials(job->lm->tokenizer).trailing,
                                ids->len - most_tokens);
}

static bool embed_rows(Row **rows, int count, Progress *progress, void *data, GError **error) {
    Job *job = data;
    size_t width = job->lm->model->description.embedding_width;
    g_autofree Tokens *texts = g_new(Tokens, count);
    g_autoptr(GPtrArray) ids = id_lists_new(count);
#pragma omp parallel for schedule(dynamic, 16)
    for (int i = 0; i < count; i++) {
        ids->pdata[i] = encode(job, row_text(rows[i], job->column));
        texts[i] = as_tokens(ids->pdata[i]);
    }
    for (int i = 0; i < count; i++)
        if (texts[i].count == 0)
            return fail_row(error, rows[i], "the text is empty, and this model adds no token of its own");
    g_autofree float *vectors = g_new(float, count *width);
    if (!embedder_run(job->embedder, texts, count, vectors, progress, error))
        return false;
    for (size_t i = 0; i < count * width; i++)
        if (!isfinite(vectors[i]))
            return fail_row(error, rows[i / width], DAMAGED_MODEL);
    for (int i = 0; i < count; i++)
        row_add_floats(rows[i], vectors + i * width, width);
    return true;
}

static bool settle_pooling(const LanguageModel *lm, int chosen, Pooling *pooling, GError **error) {
    const Description *d = &lm->model->description;
    if (!pooling_read(lm->folder, d, pooling, error))
        return false;
    if (pooling_name)
        pooling->pooled = chosen;
    if (most_tokens == UNSET)
        most_tokens = pooling->most_tokens;
    if (pooling->pooled == POOL_FIRST && !d->masked)
        return fail_usage(error, "the first token of a causal model sees no other; use --pooling mean or last");
    SpecialTokens specials = tokenizer_specials(lm->tokenizer);
    return option_within("--max-tokens", most_tokens, specials.leading + specials.trailing + 1, d->window,
                         error);
}

static bool run(const Call *call, GError **error) {
    int chosen = option_choice("--pooling", pooling_name, COLUMNS("first", "mean", "last"), error);
    g_autoptr(LanguageModel) lm =
        chosen >= 0 ? language_model_open(model_name, (HeadShape){.use = HEAD_NONE}, call, error) : NULL;
    Pooling pooling;
    if (!lm || !settle_pooling(lm, chosen, &pooling, error))
        return false;
    g_autoptr(Embedder) embedder = embedder_new(lm->model, pooling, error);
    g_autoptr(Reader) reader = embedder ? reader_open(call->operands, error) : NULL;
    Job job = {.lm = lm, .embedder = embedder};
    if (!reader || !reader_column(reader, column_name ?: "text", &job.column, error) ||
        !filter_chunks(call, reader, COLUMNS("vector"), CHUNK_ROWS, embed_rows, &job, error))
        return false;
    if (job.texts_cut)
        note("%d texts were cut to %d tokens", job.texts_cut, most_tokens);
    return true;
}

int main(int argc, char **argv) {
    static const Tool tool = {"lm-embed", "[STREAM...]", "Add the vector of each row's text.",
                              RUNS_MODEL, options,       run};
    return tool_main(&tool, argc, argv);
}
