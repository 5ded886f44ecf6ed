#include <float.h>
#include <math.h>

#include "base/random.h"
#include "method/predict.h"
#include "method/prototypes.h"
#include "record/writer.h"

enum { FEW_ROWS_A_CLASS = 10, FITTED_ROWS_A_CLASS = 250 };

static char *task_name, *verbalizer_path;
static int restarts = 100;

static const GOptionEntry options[] = {
    OPTION_TEXT("task", &task_name, "TASK", "The classes and their words (each scored word is a class)"),
    OPTION_TEXT("verbalizer", &verbalizer_path, "STREAM", "Label words in place of the task's"),
    OPTION_INT("restarts", &restarts, "N", "Fit the mixture N times, and keep the best (100)"),
    {0},
};

/* Each row's log-probabilities among the classes. */
static double *read_points(const GPtrArray *rows, const int *columns, const Verbalizer *verbalizer,
                           GError **error) {
    size_t classes = names_count(verbalizer->classes);
    g_autoptr(Predictor) predictor = predictor_new(verbalizer, COMBINE_BEST, NULL, 0, error);
    g_autofree float *scores = g_new(float, names_count(verbalizer->words));
    g_autofree double *points = g_new(double, rows->len *classes + 1);
    for (size_t n = 0; n < rows->len; n++) {
        if (!verbalizer_read_scores(verbalizer, rows->pdata[n], columns, scores, error))
            return NULL;
        predictor_apply(predictor, scores, &points[n * classes]);
        for (size_t i = n * classes; i < (n + 1) * classes; i++)
            points[i] = log(fmax(points[i], DBL_MIN));
    }
    return g_steal_pointer(&points);
}

static Prototypes *fit_sample(const double *points, size_t count, size_t classes, uint64_t seed) {
    if (count < FEW_ROWS_A_CLASS * classes)
        note("warning: %zu rows are too few for %zu clusters to mean much; use label-predict", count, classes);
    g_autofree uint32_t *order = g_new(uint32_t, count);
    random_permutation(seed, order, count);
    count = MIN(count, FITTED_ROWS_A_CLASS * classes);
    g_autofree double *sample = g_new(double, count *classes);
    for (size_t n = 0; n < count; n++)
        memcpy(&sample[n * classes], &points[order[n] * classes], classes * sizeof(double));
    return prototypes_fit(sample, (int)count, (int)classes, restarts, seed);
}

static bool cluster_stream(const Call *call, Reader *reader, const Verbalizer *verbalizer, GError **error) {
    size_t classes = names_count(verbalizer->classes);
    if (classes > MOST_PROTOTYPES)
        return fail(error, "%zu classes are over the limit of %d; use label-predict", classes, MOST_PROTOTYPES);
    g_autofree int *columns = verbalizer_find_scores(verbalizer, reader, error);
    g_autoptr(Names) added = prediction_columns(verbalizer->classes);
    g_autoptr(Writer) writer = columns ? writer_start(call, reader, names_all(added), error) : NULL;
    g_autoptr(GPtrArray) rows = writer ? reader_rest(reader, error) : NULL;
    g_autofree double *points = rows ? read_points(rows, columns, verbalizer, error) : NULL;
    if (!points)
        return false;
    g_autoptr(Prototypes) prototypes = rows->len ? fit_sample(points, rows->len, classes, call->seed) : NULL;
    for (size_t n = 0; n < rows->len; n++) {
        double probabilities[MOST_PROTOTYPES];
        int best = prototypes_apply(prototypes, &points[n * classes], probabilities);
        prediction_add(rows->pdata[n], verbalizer->classes, best, probabilities);
        if (!writer_write(writer, rows->pdata[n], error))
            return false;
    }
    return writer_finish(writer, error);
}

static bool run(const Call *call, GError **error) {
    g_autoptr(Reader) reader =
        option_within("--restarts", restarts, 1, 10000, error) ? reader_open(call->operands, error) : NULL;
    g_autoptr(Verbalizer) verbalizer =
        reader ? verbalizer_for_scores(task_name, verbalizer_path, reader, error) : NULL;
    return verbalizer && cluster_stream(call, reader, verbalizer, error);
}

int main(int argc, char **argv) {
    static const Tool tool = {"label-cluster",
                              "[STREAM...]",
                              "Add each row's class, from the clusters that the rows' word scores form.",
                              WRITES_STREAM | TAKES_SEED | TAKES_THREADS,
                              options,
                              run};
    return tool_main(&tool, argc, argv);
}
