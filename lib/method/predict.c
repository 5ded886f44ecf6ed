#include "method/predict.h"

#include "base/softmax.h"
#include "record/reader.h"

static bool read_prior(Predictor *predictor, const char *path, GError **error) {
    const Names *words = predictor->verbalizer->words;
    g_autoptr(Reader) reader = reader_open_file(path, error);
    int word_column, log_column;
    if (!reader || !reader_column(reader, "word", &word_column, error) ||
        !reader_column(reader, "logp", &log_column, error))
        return false;
    int quantile_column = header_find(reader_header(reader), "quantile");
    predictor->has_quantiles = quantile_column >= 0;
    g_autofree bool *seen = g_new0(bool, names_count(words));
    g_autoptr(Row) row = row_new();
    while (reader_next(reader, row, error)) {
        const char *typed = row_stripped(row, word_column);
        g_autofree char *composed = g_utf8_normalize(typed, -1, G_NORMALIZE_NFC);
        int word = names_find(words, names_find(words, typed) >= 0 ? typed : composed);
        float log_prior, quantile = 1;
        if (word < 0)
            continue;
        if (seen[word])
            return fail_row(error, row, "the word '%s' has a second prior; keep one", names_get(words, word));
        if (!row_float(row, log_column, &log_prior, error) ||
            (quantile_column >= 0 && !row_float(row, quantile_column, &quantile, error)))
            return false;
        seen[word] = true;
        predictor->words[word] = (WordUse){.log_prior = log_prior, .quantile = quantile};
    }
    for (int word = 0; !*error && word < names_count(words); word++)
        if (!seen[word])
            return fail(error, "%s: has no prior for the word '%s'; make it with the same label words", path,
                        names_get(words, word));
    return !*error;
}

/* Sets the shares of one class's words: a softmax over the weights of those that stay. */
static void weigh_class(Predictor *predictor, int class, double threshold) {
    const Verbalizer *verbalizer = predictor->verbalizer;
    WordUse *words = predictor->words;
    g_autoptr(GArray) members = g_array_new(false, false, sizeof(int));
    int likeliest = -1;
    for (int word = 0; word < names_count(verbalizer->words); word++) {
        if (verbalizer_word(verbalizer, word).class != class)
            continue;
        if (likeliest < 0 || words[word].log_prior > words[likeliest].log_prior)
            likeliest = word;
        if (words[word].quantile >= threshold)
            g_array_append_val(members, word);
        predictor->dropped++;
    }
    if (members->len == 0)
        g_array_append_val(members, likeliest);
    predictor->dropped -= (int)members->len;

    const int *kept = (const int *)members->data;
    g_autofree double *shares = g_new(double, members->len);
    for (guint i = 0; i < members->len; i++)
        shares[i] = verbalizer_word(verbalizer, kept[i]).weight;
    softmax(shares, (int)members->len, &(double){0});
    for (guint i = 0; i < members->len; i++)
        words[kept[i]].share = shares[i];
}

Predictor *predictor_new(const Verbalizer *verbalizer, Combine combine, const char *prior_path,
                         double threshold, GError **error) {
    g_autoptr(Predictor) predictor = g_new(Predictor, 1);
    *predictor = (Predictor){verbalizer, combine, g_new0(WordUse, names_count(verbalizer->words)), 0, false};
    if (prior_path && !read_prior(predictor, prior_path, error))
        return NULL;
    for (int class = 0; class < names_count(verbalizer->classes); class ++)
        weigh_class(predictor, class, prior_path ? threshold : 0);
    return g_steal_pointer(&predictor);
}

void predictor_free(Predictor *predictor) {
    g_free(predictor->words);
    g_free(predictor);
}

static double log_add(double a, double b) {
    return MAX(a, b) + log1p(exp(-fabs(a - b)));
}

int predictor_apply(const Predictor *predictor, const float *word_scores, double *probabilities) {
    const Verbalizer *verbalizer = predictor->verbalizer;
    int classes = names_count(verbalizer->classes);
    double *scores = probabilities;
    for (int class = 0; class < classes; class ++)
        scores[class] = predictor->combine == COMBINE_MEAN ? 0 : -INFINITY;
    for (int word = 0; word < names_count(verbalizer->words); word++) {
        WordUse use = predictor->words[word];
        double calibrated = word_scores[word] - use.log_prior,
               *score = &scores[verbalizer_word(verbalizer, word).class];
        if (use.share > 0)
            *score = predictor->combine == COMBINE_BEST   ? MAX(*score, calibrated)
                     : predictor->combine == COMBINE_MEAN ? *score + use.share * calibrated
                                                          : log_add(*score, calibrated + log(use.share));
    }
    return softmax(scores, classes, &(double){0});
}

Names *prediction_columns(const Names *classes) {
    Names *columns = names_new();
    names_add(columns, "prediction");
    for (int class = 0; class < names_count(classes); class ++) {
        g_autofree char *name = g_strconcat("p:", names_get(classes, class), NULL);
        names_add(columns, name);
    }
    return columns;
}

void prediction_add(Row *row, const Names *classes, int best, const double *probabilities) {
    row_add_text(row, names_get(classes, best));
    for (int class = 0; class < names_count(classes); class ++)
        row_add_float(row, (float)probabilities[class]);
}
