#include "method/pdr.h"
#include "method/predict.h"

static char *support_path, *similarity_name, *prior_path, *dropped_path;
static double threshold = UNSET, quantile = UNSET, frequency = UNSET;
static gboolean no_deviation, keep_all;

static const GOptionEntry options[] = {
    OPTION_TEXT("support", &support_path, "STREAM", "The words' scores on unlabelled texts, from lm-infer"),
    OPTION_TEXT("similarity", &similarity_name, "NAME", "cosine or correlation (cosine)"),
    OPTION_FLAG("no-deviation", &no_deviation, "Leave the deviation out of the score, as KPT does"),
    OPTION_REAL("threshold", &threshold, "T", "Drop the words that score less (1)"),
    OPTION_REAL("quantile", &quantile, "Q", "Or this share of each class's words, the lowest first"),
    OPTION_FLAG("keep-all", &keep_all, "Or drop none, and only add the scores"),
    OPTION_TEXT("prior", &prior_path, "STREAM", "First drop the words that are rare in this, from kpc-prior"),
    OPTION_REAL("frequency", &frequency, "Q", "Rare is under this quantile of the vocabulary (0.5)"),
    OPTION_DROPPED(&dropped_path),
    {0},
};

static bool check_options(GError **error) {
    if ((threshold != UNSET) + (quantile != UNSET) + keep_all > 1)
        return fail_usage(error, "give one of --threshold, --quantile and --keep-all");
    if (frequency != UNSET && !prior_path)
        return fail_usage(error, "--frequency needs --prior");
    threshold = threshold == UNSET ? 1 : threshold;
    frequency = frequency == UNSET ? 0.5 : frequency;
    return option_required("--support", support_path, error) &&
           option_within("--threshold", threshold, 0, 1e30, error) &&
           (quantile == UNSET || option_within("--quantile", quantile, 0, 1, error)) &&
           option_within("--frequency", frequency, 0, 1, error);
}

static Spread *measure(const Sieve *sieve, Similarity similarity, GError **error) {
    g_autoptr(Reader) reader = reader_open_file(support_path, error);
    g_autofree int *columns = reader ? verbalizer_find_scores(sieve->verbalizer, reader, error) : NULL;
    g_autoptr(GArray) scores = g_array_new(false, false, sizeof(float));
    g_autofree float *of_row = g_new(float, sieve->rows->len);
    g_autoptr(Row) row = row_new();
    size_t rows = 0;
    for (; columns && reader_next(reader, row, error) &&
           verbalizer_read_scores(sieve->verbalizer, row, columns, of_row, error);
         rows++)
        g_array_append_vals(scores, of_row, sieve->rows->len);
    if (!*error && rows < 2)
        fail(error, "%s: a distribution needs two or more rows; the paper has 200", reader_name(reader));
    return *error ? NULL : pdr_spreads(sieve, (const float *)scores->data, rows, similarity);
}

static bool drop_rare(Sieve *sieve, GError **error) {
    g_autoptr(Predictor) predictor = predictor_new(sieve->verbalizer, COMBINE_MEAN, prior_path, 0, error);
    if (predictor && !predictor->has_quantiles)
        return fail(error, "%s: has no column 'quantile'; score its rows with lm-infer --vocabulary",
                    prior_path);
    for (int word = 0; predictor && word < (int)sieve->rows->len; word++) {
        row_add_float(sieve->rows->pdata[word], (float)predictor->words[word].quantile);
        if (predictor->words[word].quantile < (float)frequency && !keep_all)
            sieve_drop(sieve, word, "frequency");
    }
    return predictor;
}

static int lowest_first(const void *left, const void *right, void *scores) {
    float a = ((const float *)scores)[*(const int *)left], b = ((const float *)scores)[*(const int *)right];
    return (a > b) - (a < b);
}

/* The share is of the words that the class still has beside its name. */
static void drop_lowest(Sieve *sieve, int name, float *scores, const char *reason) {
    g_autoptr(GArray) words = g_array_new(false, false, sizeof(int));
    for (int word = 0; word < (int)sieve->rows->len; word++)
        if (word != name && sieve_name_of(sieve, word) == name && !sieve->reasons[word])
            g_array_append_val(words, word);
    g_array_sort_with_data(words, lowest_first, scores);
    for (int i = 0; i < (int)words->len; i++) {
        int word = g_array_index(words, int, i);
        if (scores[word] < 0)
            sieve_drop(sieve, word, "negative");
        else if (quantile == UNSET ? scores[word] < (float)threshold : i + 1 <= quantile * words->len + 1e-9)
            sieve_drop(sieve, word, reason);
    }
}

static bool run(const Call *call, GError **error) {
    int similarity = option_choice("--similarity", similarity_name, COLUMNS("cosine", "correlation"), error);
    g_autoptr(Sieve) sieve = similarity >= 0 && check_options(error) ? sieve_open(call, NULL, error) : NULL;
    if (sieve && names_count(sieve->verbalizer->classes) < 2)
        return fail(error, "%s: has one class, and a word's score compares two or more",
                    reader_name(sieve->reader));
    g_autofree Spread *spreads = sieve ? measure(sieve, similarity, error) : NULL;
    if (!spreads)
        return false;
    g_autofree float *scores = g_new(float, sieve->rows->len);
    for (guint word = 0; word < sieve->rows->len; word++) {
        Spread spread = spreads[word];
        /* No deviation lifts a word that runs against its class over a threshold. */
        scores[word] =
            (float)(spread.relevance + (no_deviation || spread.relevance < 0 ? 0 : spread.deviation));
        row_add_float(sieve->rows->pdata[word], scores[word]);
        row_add_float(sieve->rows->pdata[word], (float)spread.deviation);
    }
    if (prior_path && !drop_rare(sieve, error))
        return false;
    for (int class = 0; !keep_all && class < names_count(sieve->verbalizer->classes); class ++)
        drop_lowest(sieve, sieve->names[class], scores, no_deviation ? "relevance" : "distribution");
    return write_sifted(call, dropped_path, sieve->reader,
                        COLUMNS("pdr", "deviation", prior_path ? "quantile" : NULL), sieve->rows,
                        sieve->reasons, error);
}

int main(int argc, char **argv) {
    static const Tool tool = {
        "pdr-filter",  "[VERBALIZER]", "Drop the label words whose probabilities do not follow their class.",
        WRITES_STREAM, options,        run};
    return tool_main(&tool, argc, argv);
}
