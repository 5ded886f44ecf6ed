#include <math.h>

#include "method/token_scores.h"
#include "model/hub.h"
#include "record/writer.h"
#include "text/whole_words.h"

enum { MOST_TOP = 1000 };

static char *task_name, *model_name;
static int top = 5;

static const GOptionEntry options[] = {
    OPTION_TEXT("task", &task_name, "TASK", "The task whose classes the rows have"),
    OPTION_TEXT("model", &model_name, "MODEL", "The model that scored the rows"),
    OPTION_INT("top", &top, "N", "Count each row's N likeliest tokens (5)"),
    {0},
};

typedef struct {
    int classes, tokens;
    int *rows;        /* of each class */
    int *frequencies; /* of each token */
    float *masses;    /* of each token in each class: its probabilities where it was counted */
} Counts;

static void counts_clear(Counts *counts) {
    g_free(counts->rows);
    g_free(counts->frequencies);
    g_free(counts->masses);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Counts, counts_clear)

static void count_row(int class, const float *scores, void *data) {
    const Counts *counts = data;
    int best[MOST_TOP + 1], found = 0;
    for (int token = 0; token < counts->tokens; token++) {
        int place = found;
        for (; place > 0 && scores[best[place - 1]] < scores[token]; place--)
            best[place] = best[place - 1];
        best[place] = token;
        found = MIN(found + 1, top);
    }
    counts->rows[class]++;
    for (int i = 0; i < found; i++) {
        counts->frequencies[best[i]]++;
        counts->masses[(size_t)best[i] * counts->classes + class] += expf(scores[best[i]]);
    }
}

static int likeliest_class(const Counts *counts, int token) {
    const float *masses = counts->masses + (size_t)token * counts->classes;
    int best = 0;
    for (int class = 1; class < counts->classes; class ++)
        if (masses[class] / (float)MAX(counts->rows[class], 1) >
            masses[best] / (float)MAX(counts->rows[best], 1))
            best = class;
    return best;
}

static int most_frequent_first(const void *a, const void *b, void *frequencies) {
    return ((int *)frequencies)[*(const int *)b] - ((int *)frequencies)[*(const int *)a];
}

static bool write_words(const Call *call, const Counts *counts, const Task *task, const Tokenizer *tokenizer,
                        GError **error) {
    g_autoptr(GArray) tokens = g_array_new(false, false, sizeof(int));
    for (int token = 0; token < counts->tokens; token++)
        if (counts->frequencies[token])
            g_array_append_val(tokens, token);
    g_array_sort_with_data(tokens, most_frequent_first, counts->frequencies);
    g_autoptr(Writer) writer = writer_start(call, NULL, COLUMNS("class", "word", "frequency"), error);
    g_autoptr(Row) row = row_new();
    for (guint i = 0; !*error && i < tokens->len; i++) {
        int token = g_array_index(tokens, int, i);
        g_autofree char *word = token_as_word(tokenizer, token);
        if (!word)
            continue;
        row_clear(row);
        row_add_text(row, names_get(task->classes, likeliest_class(counts, token)));
        row_add_text(row, word);
        row_add_int(row, counts->frequencies[token]);
        writer_write(writer, row, error);
    }
    return !*error && writer_finish(writer, error);
}

static bool run(const Call *call, GError **error) {
    g_autoptr(Task) task = option_within("--top", top, 1, MOST_TOP, error) ? task_open(task_name, error) : NULL;
    g_autoptr(Tokenizer) tokenizer = task ? hub_open_tokenizer(model_name, error) : NULL;
    g_autoptr(Reader) reader = tokenizer ? reader_open(call->operands, error) : NULL;
    if (!reader)
        return false;
    int classes = names_count(task->classes), tokens = tokenizer_size(tokenizer);
    g_auto(Counts) counts = {classes, tokens, g_new0(int, classes), g_new0(int, tokens),
                             g_new0(float, (size_t)classes *tokens)};
    return token_scores_read(reader, task, tokens, count_row, &counts, error) &&
           write_words(call, &counts, task, tokenizer, error);
}

int main(int argc, char **argv) {
    static const Tool tool = {
        "verbalizer-count", "[STREAM...]", "Count the words that a model predicts, and give each to a class.",
        WRITES_STREAM,      options,       run};
    return tool_main(&tool, argc, argv);
}
