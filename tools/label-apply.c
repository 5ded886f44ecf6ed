#include "base/softmax.h"
#include "method/fit/rule.h"
#include "method/predict.h"
#include "record/filter.h"

static char *classifier_path;

static const GOptionEntry options[] = {
    OPTION_TEXT("classifier", &classifier_path, "STREAM", "What label-fit wrote"),
    {0},
};

typedef struct {
    const Rule *rule;
    int columns[VIEWS];
} Job;

static bool add_prediction(Row *row, void *data, GError **error) {
    const Job *job = data;
    const Names *classes = job->rule->classes;
    g_autofree double *scores = g_new(double, names_count(classes));
    if (!rule_apply(job->rule, row, job->columns, scores, error))
        return false;
    prediction_add(row, classes, softmax(scores, names_count(classes), &(double){0}), scores);
    return true;
}

static bool run(const Call *call, GError **error) {
    g_autoptr(Rule) rule =
        option_required("--classifier", classifier_path, error) ? rule_read(classifier_path, error) : NULL;
    g_autoptr(Reader) reader = rule ? reader_open(call->operands, error) : NULL;
    if (!reader)
        return false;
    Job job = {.rule = rule};
    for (int view = 0; view < VIEWS && rule->views[view].weights; view++)
        if (!reader_column(reader, VIEW_COLUMNS[view], &job.columns[view], error))
            return false;
    g_autoptr(Names) added = prediction_columns(rule->classes);
    return filter_rows(call, reader, names_all(added), add_prediction, &job, error);
}

int main(int argc, char **argv) {
    static const Tool tool = {"label-apply",
                              "[STREAM...]",
                              "Add each row's class, from its vectors and a fitted classifier.",
                              WRITES_STREAM | TAKES_LINE_BUFFERED | TAKES_THREADS,
                              options,
                              run};
    return tool_main(&tool, argc, argv);
}
