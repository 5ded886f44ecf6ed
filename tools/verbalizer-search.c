#include <math.h>

#include "method/token_scores.h"
#include "model/hub.h"
#include "record/writer.h"
#include "text/whole_words.h"

static char *task_name, *model_name;
static int count = 1, candidate_count = 1000;

static const GOptionEntry options[] = {
    OPTION_TEXT("task", &task_name, "TASK", "The task whose classes the rows have"),
    OPTION_TEXT("model", &model_name, "MODEL", "The model that scored the rows"),
    {"count", 'n', 0, G_OPTION_ARG_INT, &count, "Words for each class (1)", "N"},
    OPTION_INT("candidates", &candidate_count, "N", "Choose among a class's N likeliest words (1000)"),
    {0},
};

/* Sums over the rows of a class. */
typedef struct {
    double log_probability, log_odds;
} Evidence;

typedef struct {
    int classes, tokens;
    int *rows;          /* of each class */
    Evidence *evidence; /* of each token in each class */
} Tally;

typedef struct {
    int class, token;
    double score;
} Choice;

static Evidence *evidence_of(const Tally *tally, int class, int token) {
    return &tally->evidence[(size_t) class * tally->tokens + token];
}

static void add_row(int class, const float *scores, void *data) {
    const Tally *tally = data;
    tally->rows[class]++;
    for (int token = 0; token < tally->tokens; token++) {
        double score = fmin(fmax(scores[token], -1e4), -1e-7); /* keeps both sums finite */
        evidence_of(tally, class, token)->log_probability += score;
        evidence_of(tally, class, token)->log_odds += score - log(-expm1(score));
    }
}

/* Schick et al. (2020), Eq. 7: the rows of the other classes weigh as much together as the class's own. */
static double likelihood_ratio(const Tally *tally, int class, int token) {
    double other_odds = 0, other_rows = 0;
    for (int other = 0; other < tally->classes; other++)
        if (other != class) {
            other_odds += evidence_of(tally, other, token)->log_odds;
            other_rows += tally->rows[other];
        }
    return evidence_of(tally, class, token)->log_odds - other_odds * tally->rows[class] / other_rows;
}

static int highest_first(const void *left, const void *right) {
    const Choice *a = left, *b = right;
    return (a->score < b->score) - (a->score > b->score);
}

static void add_candidates(GArray *all, const Tally *tally, const GPtrArray *words, int class) {
    g_autoptr(GArray) own = g_array_new(false, false, sizeof(Choice));
    for (int token = 0; token < tally->tokens; token++)
        if (words->pdata[token])
            g_array_append_vals(own, &(Choice){class, token, evidence_of(tally, class, token)->log_probability},
                                1);
    g_array_sort(own, highest_first);
    for (int i = 0; i < MIN(candidate_count, (int)own->len); i++) {
        int token = g_array_index(own, Choice, i).token;
        g_array_append_vals(all, &(Choice){class, token, likelihood_ratio(tally, class, token)}, 1);
    }
}

/* The best of all candidates first, so that a word that two classes want goes to the one that it suits more. */
static GArray *choose(const Tally *tally, const GPtrArray *words) {
    g_autoptr(GArray) candidates = g_array_new(false, false, sizeof(Choice));
    for (int class = 0; class < tally->classes; class ++)
        add_candidates(candidates, tally, words, class);
    g_array_sort(candidates, highest_first);
    g_autofree int *taken = g_new0(int, tally->classes);
    g_autofree bool *is_taken = g_new0(bool, tally->tokens);
    GArray *chosen = g_array_new(false, false, sizeof(Choice));
    for (guint i = 0; i < candidates->len; i++) {
        Choice choice = g_array_index(candidates, Choice, i);
        if (taken[choice.class] < count && !is_taken[choice.token]) {
            taken[choice.class]++;
            is_taken[choice.token] = true;
            g_array_append_val(chosen, choice);
        }
    }
    return chosen;
}

static bool write_words(const Call *call, const Tally *tally, const Task *task, const Tokenizer *tokenizer,
                        GError **error) {
    for (int class = 0; class < tally->classes; class ++)
        if (tally->rows[class] == 0)
            return fail(error, "no row has the class '%s'; add one", names_get(task->classes, class));
    g_autoptr(GPtrArray) words = g_ptr_array_new_with_free_func(g_free);
    for (int token = 0; token < tally->tokens; token++)
        g_ptr_array_add(words, token_as_word(tokenizer, token));
    g_autoptr(GArray) chosen = choose(tally, words);
    if (chosen->len < (int64_t)count * tally->classes)
        return fail(error, "the candidates are too few for %d words in each class; raise --candidates", count);
    g_autoptr(Writer) writer = writer_start(call, NULL, COLUMNS("class", "word", "likelihood_ratio"), error);
    for (int class = 0; class < tally->classes; class ++)
        for (guint i = 0; !*error && i < chosen->len; i++) {
            Choice choice = g_array_index(chosen, Choice, i);
            if (choice.class != class)
                continue;
            g_autoptr(Row) row = row_new();
            row_add_text(row, names_get(task->classes, class));
            row_add_text(row, words->pdata[choice.token]);
            row_add_float(row, (float)choice.score);
            writer_write(writer, row, error);
        }
    return !*error && writer_finish(writer, error);
}

static bool run(const Call *call, GError **error) {
    if (!option_within("--candidates", candidate_count, 1, G_MAXINT, error) ||
        !option_within("--count", count, 1, candidate_count, error))
        return false;
    g_autoptr(Task) task = task_open(task_name, error);
    g_autoptr(Tokenizer) tokenizer = task ? hub_open_tokenizer(model_name, error) : NULL;
    g_autoptr(Reader) reader = tokenizer ? reader_open(call->operands, error) : NULL;
    if (!reader)
        return false;
    int classes = names_count(task->classes), tokens = tokenizer_size(tokenizer);
    g_autofree int *rows = g_new0(int, classes);
    g_autofree Evidence *evidence = g_new0(Evidence, (size_t)classes * tokens);
    Tally tally = {classes, tokens, rows, evidence};
    return token_scores_read(reader, task, tokens, add_row, &tally, error) &&
           write_words(call, &tally, task, tokenizer, error);
}

int main(int argc, char **argv) {
    static const Tool tool = {
        "verbalizer-search", "[STREAM...]", "Find the words that best tell each class's rows from the others.",
        WRITES_STREAM,       options,       run};
    return tool_main(&tool, argc, argv);
}
