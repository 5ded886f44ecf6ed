#include "method/metrics.h"

#include <math.h>

Confusion *confusion_new(void) {
    Confusion *confusion = g_new(Confusion, 1);
    *confusion =
        (Confusion){g_hash_table_new(NULL, NULL), g_array_new(false, true, sizeof(ClassCounts)), 0, 0, 0};
    return confusion;
}

void confusion_free(Confusion *confusion) {
    g_hash_table_unref(confusion->pairs);
    g_array_unref(confusion->classes);
    g_free(confusion);
}

/* Cantor's pairing: distinct for distinct pairs, also in the low bits that GLib hashes. */
static void *pair_key(gsize actual, gsize predicted) {
    return GSIZE_TO_POINTER((actual + predicted) * (actual + predicted + 1) / 2 + predicted);
}

int64_t confusion_count(const Confusion *confusion, int actual, int predicted) {
    return (int64_t)GPOINTER_TO_SIZE(g_hash_table_lookup(confusion->pairs, pair_key(actual, predicted)));
}

void confusion_add(Confusion *confusion, int actual, int predicted) {
    g_hash_table_insert(confusion->pairs, pair_key(actual, predicted),
                        GSIZE_TO_POINTER(confusion_count(confusion, actual, predicted) + 1));
    g_array_set_size(confusion->classes, MAX(confusion->classes->len, (guint)MAX(actual, predicted) + 1));
    ClassCounts *classes = (ClassCounts *)confusion->classes->data;
    classes[actual].actual++;
    classes[predicted].predicted++;
    classes[actual].correct += actual == predicted;
    confusion->correct += actual == predicted;
    confusion->rows++;
}

void confusion_add_answer(Confusion *confusion, Overlap overlap) {
    confusion->correct += overlap.exact;
    confusion->f1_sum += overlap.f1;
    confusion->rows++;
}

static ClassCounts counts_of(const Confusion *confusion, int class) {
    static const ClassCounts none;
    return class < (int)confusion->classes->len ? g_array_index(confusion->classes, ClassCounts, class) : none;
}

static double percent(int64_t part, int64_t whole) {
    return whole ? 100 * (double)part / (double)whole : 0;
}

static double accuracy(const Confusion *confusion, int class G_GNUC_UNUSED) {
    return percent(confusion->correct, confusion->rows);
}

static double precision(const Confusion *confusion, int class) {
    return percent(counts_of(confusion, class).correct, counts_of(confusion, class).predicted);
}

static double recall(const Confusion *confusion, int class) {
    return percent(counts_of(confusion, class).correct, counts_of(confusion, class).actual);
}

static double f1(const Confusion *confusion, int class) {
    ClassCounts counts = counts_of(confusion, class);
    return percent(2 * counts.correct, counts.actual + counts.predicted);
}

static double support(const Confusion *confusion, int class) {
    return (double)counts_of(confusion, class).actual;
}

/* Over the classes that occur, as labels or as predictions. */
static double macro_f1(const Confusion *confusion, int unused G_GNUC_UNUSED) {
    double sum = 0, occurring = 0;
    for (int class = 0; class < (int)confusion->classes->len; class ++) {
        sum += f1(confusion, class);
        occurring += counts_of(confusion, class).actual || counts_of(confusion, class).predicted;
    }
    return sum / MAX(occurring, 1);
}

/* Matthews' correlation, in Gorodkin's form for any number of classes. */
static double matthews(const Confusion *confusion, int unused G_GNUC_UNUSED) {
    double rows = (double)confusion->rows, covariance = rows * (double)confusion->correct;
    double of_actual = rows * rows, of_predicted = rows * rows;
    for (int class = 0; class < (int)confusion->classes->len; class ++) {
        double actual = (double)counts_of(confusion, class).actual,
               predicted = (double)counts_of(confusion, class).predicted;
        covariance -= actual * predicted;
        of_actual -= actual * actual;
        of_predicted -= predicted * predicted;
    }
    return of_actual > 0 && of_predicted > 0 ? 100 * covariance / sqrt(of_actual * of_predicted) : 0;
}

static double answer_f1(const Confusion *confusion, int unused G_GNUC_UNUSED) {
    return 100 * confusion->f1_sum / (double)MAX(confusion->rows, 1);
}

const Metric *metrics_of(TaskKind kind) {
    static const Metric of_classes[] = {
        {"accuracy", accuracy, false, false}, {"macro_f1", macro_f1, false, false},
        {"matthews", matthews, false, true},  {"precision", precision, true, false},
        {"recall", recall, true, false},      {"f1", f1, true, false},
        {"support", support, true, false},    {0},
    };
    static const Metric of_options[] = {{"accuracy", accuracy, false, false}, {0}};
    static const Metric of_spans[] = {
        {"exact_match", accuracy, false, false}, {"f1", answer_f1, false, false}, {0}};
    return kind == KIND_CLASSES ? of_classes : kind == KIND_OPTIONS ? of_options : of_spans;
}
