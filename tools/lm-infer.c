#include <math.h>

#include "method/verbalizer.h"
#include "model/language_model.h"
#include "model/scorer.h"
#include "record/filter.h"

/* A chunk has fewer rows when each has many scores. */
enum { CHUNK_ROWS = 1024, CHUNK_SCORES = 1 << 23 };

static char *model_name, *word_list, *task_name, *verbalizer_path;
static gboolean own_options, whole_vocabulary, first_token;

static const GOptionEntry options[] = {
    OPTION_MODEL(&model_name),
    OPTION_TEXT("words", &word_list, "A,B", "Score these words"),
    OPTION_TEXT("task", &task_name, "TASK", "Score the task's label words"),
    OPTION_TEXT("verbalizer", &verbalizer_path, "STREAM", "Score the words of this verbalizer"),
    OPTION_FLAG("options", &own_options, "Score each row's own list, the column 'options'"),
    OPTION_FLAG("vocabulary", &whole_vocabulary, "Add the scores of all tokens, as one list"),
    OPTION_FLAG("first-token", &first_token, "Score only the first token of each word"),
    {0},
};

typedef struct {
    GPtrArray *ids;
    Tokens *tokens;
    int count, longest;
    int tied; /* how many have the same tokens as another */
} Words;

typedef struct {
    const LanguageModel *lm;
    bool masked;
    Scorer *scorer;
    Words words;
    int prompt_column, after_column, options_column;
    int vocabulary_count, rows_with_ties;
} Job;

/* What one row's question points to. */
typedef struct {
    GArray *prompt;
    Words options;
    float *scores;
} Parts;

static Words words_encode(const Tokenizer *tokenizer, const char *const *texts) {
    int count = (int)g_strv_length((char **)texts);
    Words words = {id_lists_new(count), g_new0(Tokens, count), count, 1, 0};
    for (int i = 0; i < count; i++) {
        words.ids->pdata[i] = tokenizer_encode_word(tokenizer, texts[i]);
        words.tokens[i] = as_tokens(words.ids->pdata[i]);
        if (first_token)
            words.tokens[i].count = MIN(words.tokens[i].count, 1);
        words.longest = MAX(words.longest, words.tokens[i].count);
    }
    words.tied = count_ties(words.tokens, texts, count);
    return words;
}

static void words_clear(Words *words) {
    g_clear_pointer(&words->ids, g_ptr_array_unref);
    g_free(words->tokens);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Words, words_clear)

/* The number of the first word that has no token, or -1. */
static int find_empty(const Words *words) {
    for (int i = 0; i < words->count; i++)
        if (words->tokens[i].count == 0)
            return i;
    return -1;
}

static void parts_clear(void *data) {
    Parts *parts = data;
    g_array_unref(parts->prompt);
    words_clear(&parts->options);
    g_free(parts->scores);
}

static Question pose(const Job *job, Row *row, Parts *parts) {
    const char *prompt = row_text(row, job->prompt_column), *after = row_optional_text(row, job->after_column);
    int slot;
    if (job->masked) {
        parts->prompt = tokenizer_encode_masked(job->lm->tokenizer, prompt, 1, after, &slot);
    } else {
        parts->prompt = tokenizer_encode_input(job->lm->tokenizer, prompt);
        slot = (int)parts->prompt->len - 1;
    }
    if (own_options)
        parts->options = words_encode(job->lm->tokenizer, row_texts(row, job->options_column));
    const Words *words = own_options ? &parts->options : &job->words;
    parts->scores = g_new(float, words->count + job->vocabulary_count);
    return (Question){as_tokens(parts->prompt),
                      slot,
                      words->tokens,
                      words->count,
                      parts->scores,
                      whole_vocabulary ? parts->scores + words->count : NULL};
}

static bool check_row(const Job *job, Row *row, const Parts *parts, GError **error) {
    if (!job->masked && *row_optional_text(row, job->after_column))
        return fail_row(error, row,
                        "'after' has text, which only a masked model reads; build the prompts for this model");
    if (own_options && (parts->options.count == 0 || find_empty(&parts->options) >= 0))
        return fail_row(error, row, "'options' is empty, or has an item without a token");
    int longest = (own_options ? parts->options : job->words).longest;
    return language_model_check_prompt(&job->lm->model->description, row, (int)parts->prompt->len,
                                       job->masked ? 0 : longest - 1, error);
}

static bool add_scores(const Job *job, Row *row, const Question *question, GError **error) {
    g_autofree int32_t *lengths = g_new(int32_t, question->word_count);
    for (int i = 0; i < question->word_count + job->vocabulary_count; i++)
        if (!isfinite(question->scores[i]))
            return fail_row(error, row, DAMAGED_MODEL);
    for (int word = 0; word < question->word_count; word++) {
        lengths[word] = question->words[word].count;
        if (!own_options)
            row_add_float(row, question->scores[word] / (float)(job->masked ? lengths[word] : 1));
    }
    if (own_options) {
        row_add_floats(row, question->scores, question->word_count);
        row_add_ints(row, lengths, question->word_count);
    }
    if (question->vocabulary)
        row_add_floats(row, question->vocabulary, job->vocabulary_count);
    return true;
}

static bool score_rows(Row **rows, int count, Progress *progress, void *data, GError **error) {
    Job *job = data;
    g_autofree Question *questions = g_new(Question, count);
    g_autoptr(GArray) all_parts = g_array_new(false, true, sizeof(Parts));
    g_array_set_clear_func(all_parts, parts_clear);
    Parts *parts = (Parts *)g_array_set_size(all_parts, count)->data;
#pragma omp parallel for schedule(dynamic, 16)
    for (int i = 0; i < count; i++)
        questions[i] = pose(job, rows[i], &parts[i]);
    for (int i = 0; i < count; i++) {
        if (!check_row(job, rows[i], &parts[i], error))
            return false;
        job->rows_with_ties += parts[i].options.tied > 0;
    }
    if (!scorer_answer(job->scorer, questions, count, progress, error))
        return false;
    for (int i = 0; i < count; i++)
        if (!add_scores(job, rows[i], &questions[i], error))
            return false;
    return true;
}

static bool check_words(const Job *job, const char *const *texts, GError **error) {
    const Description *d = &job->lm->model->description;
    if (d->masked && tokenizer_specials(job->lm->tokenizer).mask == NO_TOKEN)
        return fail(error, "%s: is a masked model, but its tokenizer has no mask token", model_name);
    if (find_empty(&job->words) >= 0)
        return fail(error, "the word '%s' has no token in this model", texts[find_empty(&job->words)]);
    if (!d->masked && job->words.longest > d->window)
        return fail(error, "a word has %d tokens, and the model's window only %d; shorten it",
                    job->words.longest, d->window);
    if (job->words.tied)
        note(TIES_WARNING, job->words.tied);
    return true;
}

static bool score_stream(const Call *call, const LanguageModel *lm, const Verbalizer *verbalizer,
                         GError **error) {
    first_token |= verbalizer->tuned == TUNED_ON_FIRST_TOKEN;
    g_auto(Words) words = words_encode(lm->tokenizer, names_all(verbalizer->words));
    g_autoptr(Scorer) scorer = scorer_new(lm->model, error);
    Job job = {.lm = lm,
               .masked = lm->model->description.masked,
               .scorer = scorer,
               .words = words,
               .vocabulary_count = whole_vocabulary ? lm->model->description.vocabulary : 0};
    g_autoptr(Reader) reader = scorer && check_words(&job, names_all(verbalizer->words), error)
                                   ? reader_open(call->operands, error)
                                   : NULL;
    if (!reader || !reader_column(reader, "prompt", &job.prompt_column, error) ||
        (own_options && !reader_column(reader, "options", &job.options_column, error)))
        return false;
    job.after_column = header_find(reader_header(reader), "after");
    g_autoptr(Names) added = verbalizer_score_columns(verbalizer);
    if (own_options) {
        names_add(added, "option_logps");
        names_add(added, "option_tokens");
    }
    if (whole_vocabulary)
        names_add(added, "vocabulary");
    int chunk_rows = MIN(CHUNK_ROWS, CHUNK_SCORES / (words.count + job.vocabulary_count + 1) + 1);
    if (!filter_chunks(call, reader, names_all(added), chunk_rows, score_rows, &job, error))
        return false;
    if (job.rows_with_ties)
        note("warning: in %d rows, different options are scored by the same tokens, and tie",
             job.rows_with_ties);
    return true;
}

/* The words that all rows have, which may be none. */
static Verbalizer *read_words(GError **error) {
    int sources = !!word_list + (task_name || verbalizer_path) + own_options;
    if (sources > 1 || (sources == 0 && !whole_vocabulary)) {
        fail_usage(error, "give either --words, or --task or --verbalizer, or --options");
        return NULL;
    }
    if (!task_name && !verbalizer_path) {
        g_auto(GStrv) words = word_list ? option_list("--words", word_list, error) : g_new0(char *, 1);
        return words ? verbalizer_of_words((const char *const *)words) : NULL;
    }
    g_autoptr(Task) task = task_name ? task_open(task_name, error) : NULL;
    return *error ? NULL : verbalizer_open(task, verbalizer_path, error);
}

static bool run(const Call *call, GError **error) {
    g_autoptr(Verbalizer) verbalizer = read_words(error);
    g_autoptr(LanguageModel) lm =
        verbalizer ? language_model_open(model_name, (HeadShape){.use = HEAD_WORDS}, call, error) : NULL;
    return lm && score_stream(call, lm, verbalizer, error);
}

int main(int argc, char **argv) {
    static const Tool tool = {"lm-infer",
                              "[STREAM...]",
                              "Add the log-probability of given words after each row's prompt.",
                              RUNS_MODEL | TAKES_LINE_BUFFERED,
                              options,
                              run};
    return tool_main(&tool, argc, argv);
}
