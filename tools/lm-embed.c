#include <math.h>

#include "base/journal.h"
#include "model/embedder.h"
#include "model/language_model.h"
#include "model/pieces.h"
#include "record/filter.h"

/* A kill loses the chunk in hand, so with a journal it is shorter. */
enum { CHUNK_ROWS = 1024, JOURNAL_CHUNK_ROWS = 256 };

static char *model_name, *column_name, *pooling_name, *prefix, *journal_path;
static int most_tokens = UNSET;
static gboolean splits, adds_opening;

static const GOptionEntry options[] = {
    OPTION_MODEL(&model_name),
    OPTION_TEXT("column", &column_name, "NAME", "The column to embed (text)"),
    OPTION_TEXT("pooling", &pooling_name, "NAME", "first, mean or last (the model's own, or else mean)"),
    OPTION_TEXT("prefix", &prefix, "TEXT", "Put this before each text"),
    OPTION_INT("max-tokens", &most_tokens, "N", "Cut each text to N tokens (the model's own limit)"),
    OPTION_FLAG("split", &splits, "Read a longer text whole, in pieces of that size"),
    OPTION_FLAG("opening", &adds_opening, "Also add an inner state of the text's first token"),
    OPTION_TEXT("journal", &journal_path, "PATH", "Keep the vectors here, and take those that it has"),
    {0},
};

typedef struct {
    Embedder *embedder;
    Journal *journal; /* may be NULL */
    Cutter cutter;
    int column, long_texts;
    size_t vector_width, width; /* a row's result is its vector, then any opening */
} Job;

/* The rows whose results must be computed. */
typedef struct {
    Row **rows;
    Embedding *texts;
    int count;
} Work;

static void work_clear(Work *work) {
    for (int i = 0; i < work->count; i++)
        g_ptr_array_unref(work->texts[i].pieces);
    g_free(work->rows);
    g_free(work->texts);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Work, work_clear)

static Work find_work(Job *job, Row **rows, int count, float *results) {
    Work work = {g_new(Row *, count), g_new(Embedding, count), 0};
    for (int i = 0; i < count; i++, results += job->width)
        if (!job->journal || !journal_find(job->journal, row_text(rows[i], job->column), results,
                                           job->width * sizeof *results)) {
            work.rows[work.count] = rows[i];
            work.texts[work.count++] = (Embedding){NULL, results, results + job->vector_width};
        }
#pragma omp parallel for schedule(dynamic, 16)
    for (int i = 0; i < work.count; i++) {
        bool was_long;
        work.texts[i].pieces = cutter_cut(&job->cutter, row_text(work.rows[i], job->column), &was_long);
        g_atomic_int_add(&job->long_texts, was_long);
    }
    return work;
}

static bool keep_result(const Job *job, Row *row, const float *result, GError **error) {
    for (size_t i = 0; i < job->width; i++)
        if (!isfinite(result[i]))
            return fail_row(error, row, DAMAGED_MODEL);
    return !job->journal ||
           journal_add(job->journal, row_text(row, job->column), result, job->width * sizeof *result, error);
}

static bool embed_rows(Row **rows, int count, Progress *progress, void *data, GError **error) {
    Job *job = data;
    g_autofree float *results = g_new(float, count * job->width);
    g_auto(Work) work = find_work(job, rows, count, results);
    progress_skip(progress, count - work.count);
    for (int i = 0; i < work.count; i++)
        if (as_tokens(work.texts[i].pieces->pdata[0]).count == 0)
            return fail_row(error, work.rows[i], "the text is empty, and this model adds no token of its own");
    if (work.count && !embedder_run(job->embedder, work.texts, work.count, progress, error))
        return false;
    for (int i = 0; i < work.count; i++)
        if (!keep_result(job, work.rows[i], work.texts[i].vector, error))
            return false;
    for (int i = 0; i < count; i++) {
        row_add_floats(rows[i], results + i * job->width, job->vector_width);
        if (adds_opening)
            row_add_floats(rows[i], results + i * job->width + job->vector_width,
                           job->width - job->vector_width);
    }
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
    return pooling->pooled != POOL_FIRST || d->masked ||
           fail_usage(error, "the first token of a causal model sees no other; use --pooling mean or last");
}

static Journal *open_journal(const LanguageModel *lm, Pooling pooling, GError **error) {
    g_autofree char *model = language_model_identity(lm);
    g_autofree char *settings = g_strdup_printf("%s %d %d %d %d %s", model, pooling.pooled, pooling.unit_length,
                                                most_tokens, splits, prefix ?: "");
    return journal_open(journal_path, settings, error);
}

static bool embed_stream(const Call *call, const LanguageModel *lm, Pooling pooling, GError **error) {
    const Description *d = &lm->model->description;
    Cutter cutter = cutter_of(lm->tokenizer, prefix ?: "", most_tokens, splits);
    if (!option_within("--max-tokens", most_tokens, cutter.before + cutter.after + 1, d->window, error))
        return false;
    g_autoptr(Embedder) embedder =
        embedder_new(lm->model, pooling, adds_opening ? cutter.before : NO_OPENING, error);
    g_autoptr(Journal) journal = embedder && journal_path ? open_journal(lm, pooling, error) : NULL;
    g_autoptr(Reader) reader = *error ? NULL : reader_open(call->operands, error);
    Job job = {embedder, journal, cutter, .vector_width = d->embedding_width,
               .width = d->embedding_width + (adds_opening ? d->width : 0)};
    if (!reader || !reader_column(reader, column_name ?: "text", &job.column, error) ||
        !filter_chunks(call, reader, COLUMNS("vector", adds_opening ? "opening" : NULL),
                       journal ? JOURNAL_CHUNK_ROWS : CHUNK_ROWS, embed_rows, &job, error))
        return false;
    if (job.long_texts && !splits)
        note("%d texts were cut to %d tokens", job.long_texts, most_tokens);
    return true;
}

static bool run(const Call *call, GError **error) {
    if (prefix && !g_utf8_validate(prefix, -1, NULL))
        return fail_usage(error, "--prefix takes UTF-8 text");
    int chosen = option_choice("--pooling", pooling_name, COLUMNS("first", "mean", "last"), error);
    g_autoptr(LanguageModel) lm =
        chosen >= 0 ? language_model_open(model_name, (HeadShape){.use = HEAD_NONE}, call, error) : NULL;
    Pooling pooling;
    return lm && settle_pooling(lm, chosen, &pooling, error) && embed_stream(call, lm, pooling, error);
}

int main(int argc, char **argv) {
    static const Tool tool = {"lm-embed",
                              "[STREAM...]",
                              "Add the vector of each row's text.",
                              RUNS_MODEL | TAKES_LINE_BUFFERED,
                              options,
                              run};
    return tool_main(&tool, argc, argv);
}
