#include <math.h>

#include "method/answers.h"
#include "method/metrics.h"
#include "record/writer.h"

static char *task_name, *metric_name, *method_name;
static gboolean show_confusion;

static const GOptionEntry options[] = {
    OPTION_TEXT("task", &task_name, "TASK", "The classes (those that occur), or the kind of answer"),
    OPTION_TEXT("metric", &metric_name, "NAME", "Write only this metric; 'task' is the task's own"),
    OPTION_TEXT("method", &method_name, "NAME", "Start each row with this name"),
    OPTION_FLAG("confusion", &show_confusion, "Write the confusion matrix, summed over the runs"),
    {0},
};

typedef struct {
    const Task *task;
    TaskKind kind;
    Names *classes;
    GPtrArray *runs; /* of Confusion */
    int32_t fewest_shots;
} Tally;

static bool check_filled(Row *row, int column, GError **error) {
    return row_cell(row, column).size || fail_row(error, row, "'%s' is empty; only labelled rows can be scored",
                                                  header_name(row->header, column));
}

static bool read_class(const Tally *tally, Row *row, int column, int *class, GError **error) {
    if (!check_filled(row, column, error))
        return false;
    if (tally->task)
        return task_read_class(tally->task, row, column, class, error);
    *class = names_add_loosely(tally->classes, row_text(row, column));
    return true;
}

static bool add_parts(Confusion *confusion, Row *row, const char *const *parts, const char *prediction,
                      GError **error) {
    g_auto(GStrv) predicted = answer_parts(prediction);
    if (MAX(g_strv_length(predicted), g_strv_length((char **)parts)) > MOST_PARTS)
        return fail_row(error, row, "an answer is over the limit of %d parts", MOST_PARTS);
    confusion_add_answer(confusion, overlap_of_parts((const char *const *)predicted, parts));
    return true;
}

static bool add_row(const Tally *tally, Confusion *confusion, Row *row, int right, int prediction,
                    GError **error) {
    if (tally->kind == KIND_CLASSES) {
        int actual, predicted;
        if (!read_class(tally, row, right, &actual, error) ||
            !read_class(tally, row, prediction, &predicted, error))
            return false;
        confusion_add(confusion, actual, predicted);
        return true;
    }
    if (!check_filled(row, right, error))
        return false;
    const char *text = row_text(row, prediction);
    if (tally->kind == KIND_SPANS)
        return add_parts(confusion, row, row_texts(row, right), text, error);
    confusion_add_answer(confusion, tally->kind == KIND_SPAN
                                        ? overlap_with_any(text, row_texts(row, right))
                                        : (Overlap){g_str_equal(text, row_text(row, right)), 0});
    return true;
}

/* Labels in codes against predictions in names would score 0 without a word. */
static void warn_if_disjoint(const Confusion *confusion, const Reader *reader) {
    for (guint class = 0; class < confusion->classes->len; class ++) {
        ClassCounts counts = g_array_index(confusion->classes, ClassCounts, class);
        if (counts.actual && counts.predicted)
            return;
    }
    note("warning: %s: labels and predictions share no class; if they spell them differently, pass --task",
         reader_name(reader));
}

static bool add_run(Tally *tally, const char *path, GError **error) {
    g_autoptr(Reader) reader = reader_open_file(path, error);
    int label, prediction;
    const char *right = tally->task && task_is_extractive(tally->task) ? "answers" : "label";
    if (!reader || !reader_column(reader, right, &label, error) ||
        !reader_column(reader, "prediction", &prediction, error))
        return false;
    int shots_column = header_find(reader_header(reader), "shots_used");
    Confusion *confusion = confusion_new();
    g_ptr_array_add(tally->runs, confusion);
    g_autoptr(Row) row = row_new();
    for (int32_t shots = 0; reader_next(reader, row, error) &&
                            add_row(tally, confusion, row, label, prediction, error) &&
                            (shots_column < 0 || row_int(row, shots_column, &shots, error));)
        tally->fewest_shots = MIN(tally->fewest_shots, shots);
    if (*error)
        return false;
    if (confusion->rows == 0)
        return fail(error, "%s: has no rows to score", reader_name(reader));
    if (!tally->task)
        warn_if_disjoint(confusion, reader);
    return confusion->rows == ((Confusion *)tally->runs->pdata[0])->rows ||
           fail(error,
                "%s: has another number of rows than the first run; to pool streams, join them with rec-cat",
                reader_name(reader));
}

static bool write_metric(Writer *writer, const Tally *tally, const char *name, const Metric *metric, int class,
                         GError **error) {
    guint runs = tally->runs->len;
    double sum = 0, squares = 0;
    for (guint run = 0; run < runs; run++)
        sum += metric->measure(tally->runs->pdata[run], class);
    for (guint run = 0; run < runs; run++)
        squares += pow(metric->measure(tally->runs->pdata[run], class) - sum / runs, 2);
    g_autoptr(Row) row = row_new();
    if (method_name)
        row_add_text(row, method_name);
    row_add_text(row, name);
    row_add_float(row, (float)(round(sum / runs * 1e4) / 1e4));
    row_add_float(row, (float)(round(sqrt(squares / MAX(runs - 1, 1)) * 1e4) / 1e4));
    row_add_int(row, (int32_t)runs);
    row_add_int(row, (int32_t)((Confusion *)tally->runs->pdata[0])->rows);
    row_add_int(row, tally->fewest_shots);
    return writer_write(writer, row, error);
}

static bool write_metrics(const Call *call, const Tally *tally, const char *wanted, GError **error) {
    const char *const *columns = COLUMNS("method", "metric", "mean", "std", "runs", "rows", "shots_used");
    g_autoptr(Writer) writer = writer_start(call, NULL, columns + !method_name, error);
    if (!writer)
        return false;
    bool found = false;
    for (int class = -1; class < names_count(tally->classes); class ++) {
        for (const Metric *metric = metrics_of(tally->kind); metric->name; metric++) {
            g_autofree char *name =
                g_strjoin(":", metric->name, class < 0 ? NULL : names_get(tally->classes, class), NULL);
            if (metric->per_class != (class >= 0) || (wanted ? !g_str_equal(name, wanted) : metric->on_request))
                continue;
            found = true;
            if (!write_metric(writer, tally, name, metric, class, error))
                return false;
        }
    }
    return found ? writer_finish(writer, error)
                 : fail_usage(error, "no metric '%s'; leave --metric out to see them all", wanted);
}

static bool write_confusion(const Call *call, const Tally *tally, GError **error) {
    int classes = names_count(tally->classes);
    g_autoptr(Names) columns = names_new();
    names_add(columns, "label");
    for (int class = 0; class < classes; class ++) {
        g_autofree char *name = g_strconcat("predicted:", names_get(tally->classes, class), NULL);
        names_add(columns, name);
    }
    g_autoptr(Writer) writer = writer_start(call, NULL, names_all(columns), error);
    for (int actual = 0; writer && actual < classes; actual++) {
        g_autoptr(Row) row = row_new();
        row_add_text(row, names_get(tally->classes, actual));
        for (int predicted = 0; predicted < classes; predicted++) {
            int64_t count = 0;
            for (guint run = 0; run < tally->runs->len; run++)
                count += confusion_count(tally->runs->pdata[run], actual, predicted);
            row_add_int(row, (int32_t)count);
        }
        if (!writer_write(writer, row, error))
            return false;
    }
    return writer && writer_finish(writer, error);
}

static bool run(const Call *call, GError **error) {
    if (show_confusion && (metric_name || method_name))
        return fail_usage(error, "--confusion excludes --metric and --method");
    if (method_name && !g_utf8_validate(method_name, -1, NULL))
        return fail_usage(error, "--method must be UTF-8");
    bool tasks_own = g_strcmp0(metric_name, "task") == 0;
    g_autoptr(Task) task = task_name || tasks_own ? task_open(task_name, error) : NULL;
    g_autoptr(Names) met = names_new();
    g_autoptr(GPtrArray) runs = g_ptr_array_new_with_free_func((GDestroyNotify)confusion_free);
    Tally tally = {task, task ? task->kind : KIND_CLASSES, task ? task->classes : met, runs, G_MAXINT32};
    if (show_confusion && tally.kind != KIND_CLASSES)
        return fail_usage(error, "--confusion needs a task with classes");
    for (int i = 0; !*error && (i == 0 || (call->operands[0] && call->operands[i])); i++)
        add_run(&tally, call->operands[0] ? call->operands[i] : "-", error);
    if (*error)
        return false;
    g_autofree char *wanted =
        tasks_own ? task_text(task, "task", "metric", metrics_of(tally.kind)->name) : g_strdup(metric_name);
    return show_confusion ? write_confusion(call, &tally, error) : write_metrics(call, &tally, wanted, error);
}

int main(int argc, char **argv) {
    static const Tool tool = {
        "label-eval",  "[STREAM...]", "Score predictions against labels. Each stream is one run.",
        WRITES_STREAM, options,       run};
    return tool_main(&tool, argc, argv);
}
