#include "method/lesson.h"
#include "method/weighted.h"
#include "model/hub.h"
#include "model/language_model.h"
#include "record/filter.h"

static char *model_name;

static const GOptionEntry options[] = {
    OPTION_MODEL(&model_name),
    {0},
};

typedef struct {
    const Tokenizer *tokenizer;
    WeightedColumns columns;
} Job;

static void append_decoded(GString *shown, const Tokenizer *tokenizer, const int32_t *ids, size_t count) {
    g_autofree char *text = tokenizer_decode(tokenizer, ids, count);
    g_string_append(shown, text);
}

/* A run of targets, after what the model reads in their place if that differs. */
static void append_loss(GString *shown, const Tokenizer *tokenizer, const int32_t *read, size_t read_count,
                        const int32_t *targets, size_t count) {
    g_string_append(shown, LOSS_OPENS);
    if (memcmp(read, targets, read_count * sizeof *read) != 0) {
        append_decoded(shown, tokenizer, read, read_count);
        g_string_append(shown, LOSS_REPLACES);
    }
    append_decoded(shown, tokenizer, targets, count);
    g_string_append(shown, LOSS_CLOSES);
}

static bool add_shown(Row *row, void *data, GError **error) {
    const Job *job = data;
    Weighted lists;
    if (!weighted_read(&job->columns, row, &lists, error))
        return false;
    const int32_t *tokens = lists.tokens, *targets = lists.targets;
    const float *weights = lists.weights;
    size_t count = lists.count;
    g_autoptr(GString) shown = g_string_new(NULL);
    for (size_t done = 0, first = 0, end = 0; done < count; done = end + 1) {
        for (first = end; first < count && weights[first] == 0;)
            first++;
        for (end = first; end < count && weights[end] != 0;)
            end++;
        append_decoded(shown, job->tokenizer, tokens + done, MIN(first + 1, count) - done);
        if (end > first)
            append_loss(shown, job->tokenizer, tokens + first + 1, MIN(end + 1, count) - first - 1,
                        targets + first, end - first);
    }
    row_add_text(row, shown->str);
    return true;
}

static bool run(const Call *call, GError **error) {
    g_autoptr(Tokenizer) tokenizer = hub_open_tokenizer(model_name, error);
    g_autoptr(Reader) reader = tokenizer ? reader_open(call->operands, error) : NULL;
    Job job = {.tokenizer = tokenizer};
    return reader && weighted_columns(reader, tokenizer, &job.columns, error) &&
           filter_rows(call, reader, COLUMNS("shown"), add_shown, &job, error);
}

int main(int argc, char **argv) {
    static const Tool tool = {"lm-show",
                              "[STREAM...]",
                              "Add each training sequence's text, with the tokens that carry loss marked.",
                              WRITES_STREAM | TAKES_THREADS,
                              options,
                              run};
    return tool_main(&tool, argc, argv);
}
