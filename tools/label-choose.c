#include "base/softmax.h"
#include "method/token_prior.h"
#include "model/description.h"
#include "model/hub.h"
#include "record/filter.h"
#include "text/tokenizer.h"

static char *prior_path, *model_name;
static gboolean per_token;

static const GOptionEntry options[] = {
    OPTION_TEXT("prior", &prior_path, "STREAM", "Divide by the prior of each option's first token"),
    OPTION_TEXT("model", &model_name, "MODEL", "The model whose tokens the prior has"),
    OPTION_FLAG("per-token", &per_token, "Score an option by the mean over its tokens, not the sum"),
    {0},
};

typedef struct {
    const Tokenizer *tokenizer; /* NULL without a prior */
    const TokenPrior *prior;
    int texts, scores, lengths; /* columns */
} Job;

static double log_prior(const Job *job, const char *option) {
    g_autoptr(GArray) ids = job->prior ? tokenizer_encode_word(job->tokenizer, option) : NULL;
    return ids && ids->len ? job->prior[g_array_index(ids, int32_t, 0)].log_prior : 0;
}

static bool add_choice(Row *row, void *data, GError **error) {
    const Job *job = data;
    const char *const *texts = row_texts(row, job->texts);
    size_t count = g_strv_length((char **)texts), scored, measured = count;
    const float *sums = row_floats(row, job->scores, &scored, error);
    const int32_t *lengths =
        sums && per_token ? row_numbers(row, job->lengths, TYPE_INTS, &measured, error) : NULL;
    if (!sums || *error)
        return false;
    if (count == 0 || scored != count || measured != count)
        return fail_row(error, row, "the row needs options, and a score for each");
    g_autofree double *scores = g_new(double, count);
    for (size_t i = 0; i < count; i++) {
        scores[i] = (sums[i] - log_prior(job, texts[i])) / (lengths ? MAX(lengths[i], 0) : 1);
        if (!isfinite(scores[i]))
            return fail_row(error, row, "the option '%.40s' has no finite score", texts[i]);
    }
    row_add_text(row, texts[softmax(scores, (int)count, &(double){0})]);
    g_autofree float *shares = g_new(float, count);
    for (size_t i = 0; i < count; i++)
        shares[i] = (float)scores[i];
    row_add_floats(row, shares, count);
    return true;
}

static TokenPrior *read_prior(Tokenizer **tokenizer, GError **error) {
    g_autofree char *folder = hub_find_model(model_name, error);
    Description description;
    *tokenizer = folder && description_read(folder, &description, error) ? tokenizer_open(folder, error) : NULL;
    if (*tokenizer && tokenizer_size(*tokenizer) > description.vocabulary)
        fail(error, "%s: the tokenizer has more tokens than the model", model_name);
    return !*tokenizer || *error ? NULL : token_prior_read(prior_path, description.vocabulary, error);
}

static bool run(const Call *call, GError **error) {
    if (!prior_path != !model_name)
        return fail_usage(error, "--prior and --model need each other");
    g_autoptr(Tokenizer) tokenizer = NULL;
    g_autofree TokenPrior *prior = prior_path ? read_prior(&tokenizer, error) : NULL;
    g_autoptr(Reader) reader = *error ? NULL : reader_open(call->operands, error);
    Job job = {.tokenizer = tokenizer, .prior = prior};
    return reader && reader_column(reader, "options", &job.texts, error) &&
           reader_column(reader, "option_logps", &job.scores, error) &&
           (!per_token || reader_column(reader, "option_tokens", &job.lengths, error)) &&
           filter_rows(call, reader, COLUMNS("prediction", "option_shares"), add_choice, &job, error);
}

int main(int argc, char **argv) {
    static const Tool tool = {"label-choose",
                              "[STREAM...]",
                              "Add the likeliest of each row's own options.",
                              WRITES_STREAM | TAKES_THREADS,
                              options,
                              run};
    return tool_main(&tool, argc, argv);
}
