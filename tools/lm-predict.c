#include "base/softmax.h"
#include "method/predict.h"
#include "method/reading.h"
#include "model/classifier.h"
#include "model/hub.h"
#include "model/language_model.h"
#include "record/filter.h"

enum { CHUNK_ROWS = 512, MOST_ANSWER_TOKENS = 30 };

static char *model_name, *column_list;
static int most_tokens = UNSET;

static const GOptionEntry options[] = {
    OPTION_MODEL(&model_name),
    OPTION_TEXT("columns", &column_list, "A,B", "The texts that the head reads (those that it was trained on)"),
    OPTION_INT("max-tokens", &most_tokens, "N", "Cut what it reads to N tokens (as in its training)"),
    {0},
};

typedef struct {
    Reading *reading;
    Classifier *classifier;
    int outputs; /* logits for each answer */
} Job;

static void add_likeliest(const Job *job, Row *row, const float *logits, guint count) {
    const Tuning *tuning = job->reading->tuning;
    g_autofree double *shares = g_new(double, count);
    double log_sum;
    for (guint i = 0; i < count; i++)
        shares[i] = logits[i];
    int best = softmax(shares, (int)count, &log_sum);
    if (tuning->use != HEAD_CHOICES) {
        prediction_add(row, tuning->classes, best, shares);
        return;
    }
    g_autofree float *rounded = g_new(float, count);
    for (guint i = 0; i < count; i++)
        rounded[i] = (float)shares[i];
    row_add_text(row, row_texts(row, job->reading->options_column)[best]);
    row_add_floats(row, rounded, count);
}

/* The stretch of the context whose first and last tokens have the highest logits together. */
static void add_span(const Job *job, Row *row, const GArray *views, const float *logits) {
    float highest = -INFINITY;
    int first = 0, end = 0;
    for (guint i = 0; i < views->len; i++) {
        View view = g_array_index(views, View, i);
        const float *pairs = logits + 2 * view.first_row;
        for (int start = 0; start < view.token_count; start++)
            for (int last = start; last < MIN(start + MOST_ANSWER_TOKENS, view.token_count); last++)
                if (pairs[2 * start] + pairs[2 * last + 1] > highest) {
                    highest = pairs[2 * start] + pairs[2 * last + 1];
                    first = view.first_token + start;
                    end = view.first_token + last + 1;
                }
        logits += 2 * view.draft->answers->len;
    }
    const char *context = reading_context(job->reading, row);
    size_t from = tokenizer_prefix_size(job->reading->tokenizer, context, first);
    g_autofree char *answer =
        g_strndup(context + from, tokenizer_prefix_size(job->reading->tokenizer, context, end) - from);
    row_add_text(row, g_strstrip(answer));
}

static bool predict_rows(Row **rows, int count, Progress *progress, void *data, GError **error) {
    Job *job = data;
    g_autoptr(GPtrArray) all_views = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref);
    g_autoptr(GArray) sequences = g_array_new(false, false, sizeof(Sequence));
    g_autofree int *sizes = g_new0(int, count);
    for (int i = 0; i < count; i++) {
        GArray *views = reading_views(job->reading, rows[i], error);
        if (!views)
            return false;
        g_ptr_array_add(all_views, views);
        for (guint view = 0; view < views->len; view++) {
            Sequence sequence = draft_sequence(g_array_index(views, View, view).draft, 0);
            g_array_append_val(sequences, sequence);
            sizes[i] += sequence.answer_count * job->outputs;
        }
    }
    g_autoptr(GArray) all = classifier_run(job->classifier, (const Sequence *)sequences->data,
                                           (int)sequences->len, progress, count, error);
    const float *logits = all ? (const float *)all->data : NULL;
    for (int i = 0; logits && i < count; logits += sizes[i++]) {
        for (int at = 0; at < sizes[i]; at++)
            if (!isfinite(logits[at]))
                return fail_row(error, rows[i], DAMAGED_MODEL);
        if (job->reading->tuning->use == HEAD_SPANS)
            add_span(job, rows[i], all_views->pdata[i], logits);
        else
            add_likeliest(job, rows[i], logits, sizes[i]);
    }
    return all;
}

static Tuning *open_tuning(GError **error) {
    g_autofree char *folder = hub_find_model(model_name, error);
    g_autoptr(Tuning) tuning = folder ? tuning_read(folder, error) : NULL;
    if (!tuning)
        return NULL;
    if (tuning->use == HEAD_WORDS) {
        fail(error,
             "%s: has no head for classes, choices or spans; train one with lm-train, or score words with "
             "lm-infer",
             model_name);
        return NULL;
    }
    if (!tuning->is_exclusive) {
        fail(error,
             "%s: its head scores each label by itself; only classes that exclude each other are supported",
             model_name);
        return NULL;
    }
    if (column_list) {
        g_strfreev(tuning->columns);
        tuning->columns = option_list("--columns", column_list, error);
    }
    if (!*error && most_tokens != UNSET && option_within("--max-tokens", most_tokens, 1, G_MAXINT, error))
        tuning->most_tokens = most_tokens;
    return *error ? NULL : g_steal_pointer(&tuning);
}

static bool run(const Call *call, GError **error) {
    g_autoptr(Tuning) tuning = open_tuning(error);
    g_autoptr(LanguageModel) lm =
        tuning ? language_model_open(model_name, tuning_head(tuning, false), call, error) : NULL;
    g_autoptr(Reader) reader = lm && reading_settle(tuning, &lm->model->description, lm->tokenizer, error)
                                   ? reader_open(call->operands, error)
                                   : NULL;
    g_autoptr(Reading) reading =
        reader ? reading_new(tuning, &lm->model->description, lm->tokenizer, reader, error) : NULL;
    if (!reading)
        return false;
    g_autoptr(Classifier) classifier = classifier_new(lm->model);
    g_autoptr(Names) added = prediction_columns(tuning->classes);
    if (tuning->use == HEAD_CHOICES)
        names_add(added, "option_shares");
    if (!filter_chunks(call, reader, names_all(added), CHUNK_ROWS, predict_rows,
                       &(Job){reading, classifier, lm->model->head.table.rows}, error))
        return false;
    reading_report(reading);
    return true;
}

int main(int argc, char **argv) {
    static const Tool tool = {
        "lm-predict", "[STREAM...]", "Add the class, choice or span that a trained head gives each row.",
        RUNS_MODEL,   options,       run};
    return tool_main(&tool, argc, argv);
}
