#include "method/predict.h"
#include "record/filter.h"

static char *task_name, *verbalizer_path, *prior_path, *combine_name;
static double threshold = 0.5;

static const GOptionEntry options[] = {
    OPTION_TEXT("task", &task_name, "TASK", "The classes and their words (each scored word is a class)"),
    OPTION_TEXT("verbalizer", &verbalizer_path, "STREAM", "Label words in place of the task's"),
    OPTION_TEXT("prior", &prior_path, "STREAM", "Divide each word's probability by its prior, from kpc-prior"),
    OPTION_REAL("threshold", &threshold, "Q",
                "Drop words whose prior is under this quantile of the vocabulary (0.5)"),
    OPTION_TEXT("combine", &combine_name, "NAME",
                "How words make a class: best, mean or mixture (best; mean if they were tuned)"),
    {0},
};

typedef struct {
    const Predictor *predictor;
    const int *columns;
    int64_t *chosen; /* how often each class was */
} Job;

static bool add_prediction(Row *row, void *data, GError **error) {
    const Job *job = data;
    const Verbalizer *verbalizer = job->predictor->verbalizer;
    g_autofree float *scores = g_new(float, names_count(verbalizer->words));
    if (!verbalizer_read_scores(verbalizer, row, job->columns, scores, error))
        return false;
    g_autofree double *probabilities = g_new(double, names_count(verbalizer->classes));
    int best = predictor_apply(job->predictor, scores, probabilities);
#pragma omp atomic
    job->chosen[best]++;
    prediction_add(row, verbalizer->classes, best, probabilities);
    return true;
}

static void warn_if_constant(const Names *classes, const int64_t *chosen) {
    int64_t rows = 0;
    for (int class = 0; class < names_count(classes); class ++)
        rows += chosen[class];
    for (int class = 0; rows > 1 && class < names_count(classes); class ++)
        if (chosen[class] == rows)
            note("warning: all %" G_GINT64_FORMAT
                 " rows got the same class, '%s'; check the label words, the examples and the prior",
                 rows, names_get(classes, class));
}

static bool predict_stream(const Call *call, Reader *reader, const Predictor *predictor, GError **error) {
    const Names *classes = predictor->verbalizer->classes;
    g_autofree int *columns = verbalizer_find_scores(predictor->verbalizer, reader, error);
    g_autofree int64_t *chosen = g_new0(int64_t, names_count(classes));
    g_autoptr(Names) added = prediction_columns(predictor->verbalizer->classes);
    if (!columns ||
        !filter_rows(call, reader, names_all(added), add_prediction, &(Job){predictor, columns, chosen}, error))
        return false;
    if (predictor->dropped)
        note("%d label words were dropped for a prior under the threshold", predictor->dropped);
    warn_if_constant(classes, chosen);
    return true;
}

static bool run(const Call *call, GError **error) {
    int combine = option_choice("--combine", combine_name, COLUMNS("best", "mean", "mixture"), error);
    if (combine < 0 || !option_within("--threshold", threshold, 0, 1, error))
        return false;
    g_autoptr(Reader) reader = reader_open(call->operands, error);
    g_autoptr(Verbalizer) verbalizer =
        reader ? verbalizer_for_scores(task_name, verbalizer_path, reader, error) : NULL;
    if (verbalizer && verbalizer->tuned && !combine_name)
        combine = COMBINE_MEAN;
    g_autoptr(Predictor) predictor =
        verbalizer ? predictor_new(verbalizer, combine, prior_path, threshold, error) : NULL;
    return predictor && predict_stream(call, reader, predictor, error);
}

int main(int argc, char **argv) {
    static const Tool tool = {"label-predict",
                              "[STREAM...]",
                              "Add each row's class, from the scores of its label words.",
                              WRITES_STREAM | TAKES_LINE_BUFFERED | TAKES_THREADS,
                              options,
                              run};
    return tool_main(&tool, argc, argv);
}
