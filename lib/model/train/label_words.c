#include "model/train/label_words.h"

#include <xxhash.h>

#include "base/softmax.h"
#include "record/writer.h"

static void word_clear(void *word) {
    g_array_unref(((TunedWord *)word)->tokens);
}

LabelWords *label_words_new(const Names *classes) {
    LabelWords words = {classes, g_array_new(false, false, sizeof(TunedWord)),
                        g_array_new(false, false, sizeof(float)), false};
    g_array_set_clear_func(words.words, word_clear);
    return g_memdup2(&words, sizeof words);
}

void label_words_free(LabelWords *words) {
    g_array_unref(words->words);
    g_array_unref(words->thresholds);
    g_free(words);
}

/* A class's first word gets a score that no threshold is above. */
void label_words_add(LabelWords *words, TunedWord word) {
    bool is_first = true;
    for (guint i = words->words->len; is_first && i-- > 0;)
        is_first = label_words_get(words, i).class != word.class;
    word.score = is_first ? INFINITY : word.score;
    g_array_append_val(words->words, word);
}

static bool is_in(const LabelWords *words, guint word, guint trial) {
    return label_words_get(words, word).score >= g_array_index(words->thresholds, float, trial);
}

bool label_words_add_trial(LabelWords *words, float threshold) {
    for (guint trial = 0; trial < words->thresholds->len; trial++) {
        bool same = true;
        for (guint i = 0; same && i < words->words->len; i++)
            same = is_in(words, i, trial) == (label_words_get(words, i).score >= threshold);
        if (same)
            return false;
    }
    g_array_append_val(words->thresholds, threshold);
    return true;
}

/* Eq. 9: each word's share of its class, or 0 if the trial lacks it. */
static double *shares_of(const WordUsage *usage) {
    const LabelWords *words = usage->words;
    int classes = names_count(words->classes);
    g_autofree double *highest = g_new(double, classes), *sums = g_new0(double, classes);
    double *shares = g_new0(double, words->words->len);
    for (int class = 0; class < classes; class ++)
        highest[class] = -INFINITY;
    for (guint i = 0; i < words->words->len; i++) {
        int class = label_words_get(words, i).class;
        highest[class] =
            is_in(words, i, usage->trial) ? MAX(highest[class], usage->weights[i]) : highest[class];
    }
    for (guint i = 0; i < words->words->len; i++) {
        int class = label_words_get(words, i).class;
        sums[class] += shares[i] = is_in(words, i, usage->trial) ? exp(usage->weights[i] - highest[class]) : 0;
    }
    for (guint i = 0; i < words->words->len; i++)
        shares[i] /= sums[label_words_get(words, i).class];
    return shares;
}

/* Eq. 11 has log-probabilities. Logits do as well: the shares of each class sum to 1, so all classes are off by
 * the same amount. */
float label_words_loss(const WordUsage *usage, float *logits, int vocabulary, int class, float scale,
                       bool *hit) {
    const LabelWords *words = usage->words;
    int classes = names_count(words->classes);
    g_autofree double *shares = shares_of(usage), *means = g_new0(double, words->words->len),
                      *scores = g_new0(double, classes);
    for (guint i = 0; i < words->words->len; i++) {
        Tokens tokens = as_tokens(label_words_get(words, i).tokens);
        for (int at = 0; at < tokens.count; at++)
            means[i] += (double)logits[tokens.ids[at]] / tokens.count;
        scores[label_words_get(words, i).class] += shares[i] * means[i];
    }
    g_autofree double *slopes = g_memdup2(scores, classes * sizeof *scores);
    double log_sum;
    *hit = softmax(slopes, classes, &log_sum) == class;
    slopes[class]--;
    memset(logits, 0, vocabulary * sizeof *logits);
    for (guint i = 0; i < words->words->len; i++) {
        TunedWord word = label_words_get(words, i);
        Tokens tokens = as_tokens(word.tokens);
        double slope = scale * slopes[word.class] * shares[i];
        usage->weight_gradient[i] += (float)(slope * (means[i] - scores[word.class]));
        for (int at = 0; at < tokens.count; at++)
            logits[tokens.ids[at]] += (float)(slope / tokens.count);
    }
    return (float)(log_sum - scores[class]);
}

float *label_words_first_tokens(const LabelWords *words, int vocabulary) {
    float *means = g_new0(float, (size_t)names_count(words->classes) * vocabulary);
    for (guint i = 0; i < words->words->len; i++) {
        TunedWord word = label_words_get(words, i);
        Tokens tokens = as_tokens(word.tokens);
        for (int at = 0; word.score == INFINITY && at < tokens.count; at++)
            means[(size_t)word.class * vocabulary + tokens.ids[at]] += 1 / (float)tokens.count;
    }
    return means;
}

uint64_t label_words_digest(const LabelWords *words) {
    uint64_t digest = XXH3_64bits(words->thresholds->data, words->thresholds->len * sizeof(float));
    for (guint i = 0; i < words->words->len; i++) {
        TunedWord word = label_words_get(words, i);
        digest = XXH3_64bits_withSeed((const double[]){word.class, word.weight, word.score}, 3 * sizeof(double),
                                      digest);
        digest = XXH3_64bits_withSeed(word.tokens->data, word.tokens->len * sizeof(int32_t), digest);
    }
    return digest;
}

bool label_words_save(const WordUsage *usage, const char *path, GError **error) {
    const LabelWords *words = usage->words;
    g_autoptr(Writer) writer =
        writer_open(path, FORMAT_TSV, NULL, COLUMNS("class", "word", "weight", "tuned_on"), error);
    g_autoptr(Row) row = row_new();
    for (guint i = 0; writer && i < words->words->len; i++) {
        row_clear(row);
        row_add_text(row, names_get(words->classes, label_words_get(words, i).class));
        row_add_text(row, label_words_get(words, i).text);
        row_add_float(row, usage->weights[i]);
        row_add_text(row, words->first_token ? "first-token" : "all-tokens");
        if (is_in(words, i, usage->trial) && !writer_write(writer, row, error))
            return false;
    }
    return writer && writer_finish(writer, error);
}
