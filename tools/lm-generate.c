#include "method/token_prior.h"
#include "model/generator.h"
#include "record/filter.h"

enum { CHUNK_ROWS = 1024 };

/* Takes a rare token out of the running, unless a span leaves no other. */
#define RARE_PENALTY 1e4f

static char *model_name, *prior_path, *source_name, **stop_texts;
static int most_tokens = 32;
static double threshold = 0.5;

static const GOptionEntry options[] = {
    OPTION_MODEL(&model_name),
    OPTION_TEXTS("stop", &stop_texts, "TEXT", "End an answer before TEXT; may be repeated (\\n)"),
    OPTION_INT("max-tokens", &most_tokens, "N", "The most tokens of an answer (32)"),
    OPTION_TEXT("prior", &prior_path, "STREAM",
                "Divide the first token's probability by its prior, from kpc-prior"),
    OPTION_REAL("threshold", &threshold, "Q",
                "Start with no token whose prior is under this quantile of the vocabulary (0.5)"),
    OPTION_TEXT("spans-of", &source_name, "COLUMN", "Hold the answer to a span of this column's text"),
    {0},
};

typedef struct {
    const LanguageModel *lm;
    const AnswerRules *rules;
    Generator *generator;
    int prompt_column, source_column, answers_cut;
} Job;

static bool answer_rows(Row **rows, int count, Progress *progress, void *data, GError **error) {
    Job *job = data;
    g_autofree Request *requests = g_new(Request, count);
    g_autoptr(GPtrArray) prompts = id_lists_new(count);
    g_autoptr(GPtrArray) answers = g_ptr_array_new_with_free_func((GDestroyNotify)answer_free);
    g_ptr_array_set_size(answers, count);
#pragma omp parallel for schedule(dynamic, 16)
    for (int i = 0; i < count; i++) {
        prompts->pdata[i] = tokenizer_encode_input(job->lm->tokenizer, row_text(rows[i], job->prompt_column));
        answers->pdata[i] = answer_new(job->rules, source_name ? row_text(rows[i], job->source_column) : NULL);
        requests[i] = (Request){as_tokens(prompts->pdata[i]), answers->pdata[i], false};
    }
    for (int i = 0; i < count; i++)
        if (!language_model_check_prompt(&job->lm->model->description, rows[i], requests[i].prompt.count, 0,
                                         error))
            return false;
    if (!generator_answer(job->generator, requests, count, progress, error))
        return false;
    for (int i = 0; i < count; i++) {
        if (requests[i].damaged)
            return fail_row(error, rows[i], DAMAGED_MODEL);
        row_add_text(rows[i], requests[i].answer->text);
        job->answers_cut += !requests[i].answer->ended;
    }
    return true;
}

/* What the prior adds to each token's logit. */
static float *read_bias(int vocabulary, GError **error) {
    g_autofree TokenPrior *prior = token_prior_read(prior_path, vocabulary, error);
    float *bias = prior ? g_new(float, vocabulary) : NULL;
    for (int token = 0; bias && token < vocabulary; token++)
        bias[token] = -prior[token].log_prior - (prior[token].quantile < threshold ? RARE_PENALTY : 0);
    return bias;
}

/* An empty one stops nothing, so that the newline can be switched off. */
static char **read_stops(void) {
    g_autoptr(GStrvBuilder) stops = g_strv_builder_new();
    for (const char *const *text = stop_texts ? (const char *const *)stop_texts : COLUMNS("\n"); *text;
         text++) {
        g_autoptr(GString) stop = g_string_new(*text);
        g_string_replace(stop, "\\n", "\n", 0);
        if (stop->len)
            g_strv_builder_add(stops, stop->str);
    }
    return g_strv_builder_end(stops);
}

static bool answer_stream(const Call *call, Job *job, GError **error) {
    g_autoptr(Reader) reader = reader_open(call->operands, error);
    if (!reader || !reader_column(reader, "prompt", &job->prompt_column, error) ||
        (source_name && !reader_column(reader, source_name, &job->source_column, error)) ||
        !filter_chunks(call, reader, COLUMNS("prediction"), CHUNK_ROWS, answer_rows, job, error))
        return false;
    if (job->answers_cut)
        note("%d answers were cut at %d tokens, or at the end of the window", job->answers_cut, most_tokens);
    return true;
}

static bool run(const Call *call, GError **error) {
    if (!option_within("--max-tokens", most_tokens, 1, G_MAXINT, error) ||
        !option_within("--threshold", threshold, 0, 1, error))
        return false;
    for (char **stop = stop_texts; stop && *stop; stop++)
        if (!g_utf8_validate(*stop, -1, NULL))
            return fail_usage(error, "--stop takes UTF-8 text");
    g_autoptr(LanguageModel) lm = language_model_open(model_name, (HeadShape){.use = HEAD_WORDS}, call, error);
    if (!lm)
        return false;
    if (lm->model->description.masked)
        return fail(error, "%s: is a masked model, and cannot continue a text; use a causal one", model_name);
    g_auto(GStrv) stops = read_stops();
    g_autofree float *bias = prior_path ? read_bias(lm->model->description.vocabulary, error) : NULL;
    g_autoptr(AnswerRules) rules =
        *error ? NULL : answer_rules_new(lm, (const char *const *)stops, source_name, error);
    g_autoptr(Generator) generator = rules ? generator_new(lm->model, most_tokens, bias, error) : NULL;
    return generator && answer_stream(call, &(Job){.lm = lm, .rules = rules, .generator = generator}, error);
}

int main(int argc, char **argv) {
    static const Tool tool = {
        "lm-generate", "[STREAM...]", "Add the model's greedy answer to each row's prompt.",
        RUNS_MODEL,    options,       run};
    return tool_main(&tool, argc, argv);
}
