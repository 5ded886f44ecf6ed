#include "method/pdr.h"

#include <math.h>

static const struct {
    double c, epsilon;
} EXPONENTS[] = {[SIMILARITY_COSINE] = {5, 1e-4}, [SIMILARITY_CORRELATION] = {10, 1e-2}};

/* Keeps the score of a word that is unrelated to all other classes within a float. */
static const double LEAST_DIVISOR = 1e-30;

typedef struct {
    const float *scores;
    size_t words, rows;
    Similarity similarity;
} Support;

static double dot(const double *a, const double *b, size_t size) {
    double sum = 0;
    for (size_t i = 0; i < size; i++)
        sum += a[i] * b[i];
    return sum;
}

/* Fills `unit` so that r is the product of two such vectors, and returns the word's deviation. */
static double represent(const Support *support, int word, double *unit) {
    size_t rows = support->rows;
    double sum = 0, highest = -INFINITY;
    for (size_t row = 0; row < rows; row++) {
        sum += unit[row] = support->scores[row * support->words + word];
        highest = MAX(highest, unit[row]);
    }
    double squares = 0;
    for (size_t row = 0; row < rows; row++) {
        double centred = unit[row] - sum / (double)rows;
        squares += centred * centred;
        unit[row] = support->similarity == SIMILARITY_COSINE ? exp(unit[row] - highest) : centred;
    }
    double length = sqrt(dot(unit, unit, rows));
    for (size_t row = 0; length > 0 && row < rows; row++)
        unit[row] /= length;
    return sqrt(squares / (double)(rows - 1));
}

/* Of the sizes of all values but one. The largest is taken out first, since d can be 50,001. */
static double power_mean(const double *values, int count, int but, double d) {
    double largest = 0, sum = 0;
    for (int i = 0; i < count; i++)
        largest = i == but ? largest : MAX(largest, fabs(values[i]));
    for (int i = 0; largest > 0 && i < count; i++)
        sum += i == but ? 0 : pow(fabs(values[i]) / largest, d);
    return largest * pow(sum / (count - 1), 1 / d);
}

Spread *pdr_spreads(const Sieve *sieve, const float *scores, size_t rows, Similarity similarity) {
    int words = names_count(sieve->verbalizer->words), classes = names_count(sieve->verbalizer->classes);
    Support support = {scores, words, rows, similarity};
    double d = EXPONENTS[similarity].c / (classes - 2 + EXPONENTS[similarity].epsilon) + 1;
    g_autofree double *names = g_new(double, classes *rows), *own = g_new(double, rows),
                      *r = g_new0(double, classes);
    for (int class = 0; class < classes; class ++)
        represent(&support, sieve->names[class], names + class * rows);
    Spread *spreads = g_new(Spread, words);
    for (int word = 0; word < words; word++) {
        spreads[word].deviation = represent(&support, word, own);
        for (int class = 0; class < classes; class ++)
            r[class] = dot(own, names + class * rows, rows);
        int class = verbalizer_word(sieve->verbalizer, word).class;
        spreads[word].relevance = r[class] / fmax(power_mean(r, classes, class, d), LEAST_DIVISOR);
    }
    return spreads;
}
