#include "method/token_scores.h"

bool token_scores_read(Reader *reader, const Task *task, int tokens, TokenScoresFunction *function, void *data,
                       GError **error) {
    int label, vocabulary, class;
    if (task->kind != KIND_CLASSES)
        return fail(error, "%s: has no classes to find words for", task->path);
    if (!reader_column(reader, "label", &label, error) ||
        !reader_column(reader, "vocabulary", &vocabulary, error))
        return false;
    g_autoptr(Row) row = row_new();
    while (reader_next(reader, row, error) && task_read_class(task, row, label, &class, error)) {
        size_t count;
        const float *scores = row_floats(row, vocabulary, &count, error);
        if (!scores)
            return false;
        if (count < (size_t)tokens)
            return fail_row(error, row,
                            "'vocabulary' is shorter than the model's; name the model that scored it");
        function(class, scores, data);
    }
    return !*error;
}
