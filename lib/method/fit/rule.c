#include "method/fit/rule.h"

#include <math.h>

#define WEIGHT_COLUMNS COLUMNS("vector_weights", "opening_weights")

Rule *rule_new(const Names *classes) {
    Rule *rule = g_new0(Rule, 1);
    rule->classes = names_new();
    for (int class = 0; classes && class < names_count(classes); class ++)
        names_add(rule->classes, names_get(classes, class));
    return rule;
}

void rule_free(Rule *rule) {
    names_free(rule->classes);
    for (int view = 0; view < VIEWS; view++)
        discriminant_clear(&rule->views[view]);
    g_free(rule);
}

float *view_read(Row *row, int column, int *width, GError **error) {
    size_t count;
    float *vector = (float *)row_floats(row, column, &count, error);
    if (!vector)
        return NULL;
    *width = *width ?: (int)count;
    const char *name = header_name(row->header, column);
    if (count == 0 || !isfinite(vector_dot(vector, vector, (int)count)))
        fail_row(error, row, "'%s' is empty, or has a number that is not finite", name);
    else if ((int)count != *width)
        fail_row(error, row, "'%s' has %zu numbers where %d are needed; embed all rows with one model", name,
                 count, *width);
    return *error ? NULL : vector;
}

void view_scale_to_unit(float *vector, int width) {
    double length = sqrt(vector_dot(vector, vector, width));
    for (int i = 0; length > 0 && i < width; i++)
        vector[i] = (float)(vector[i] / length);
}

static bool read_weights(const GPtrArray *rows, int column, Discriminant *view, GError **error) {
    for (int class = 0, width = 0; class < (int)rows->len; class ++) {
        const float *weights = view_read(rows->pdata[class], column, &width, error);
        if (!weights)
            return false;
        if (class == 0)
            *view = discriminant_new((int)rows->len, width);
        memcpy(matrix_row(view->weights, class), weights, width * sizeof *weights);
    }
    return true;
}

Rule *rule_read(const char *path, GError **error) {
    g_autoptr(Reader) reader = reader_open_file(path, error);
    int name, bias;
    if (!reader || !reader_column(reader, "class", &name, error) ||
        !reader_column(reader, "bias", &bias, error) ||
        !reader_column(reader, WEIGHT_COLUMNS[VIEW_VECTOR], &(int){0}, error))
        return NULL;
    g_autoptr(GPtrArray) rows = reader_rest(reader, error);
    if (!rows)
        return NULL;
    if (rows->len < 2)
        fail(error, "%s: has fewer than two classes", reader_name(reader));
    g_autoptr(Rule) rule = rule_new(NULL);
    for (int view = 0; !*error && view < VIEWS; view++) {
        int column = header_find(reader_header(reader), WEIGHT_COLUMNS[view]);
        if (column >= 0)
            read_weights(rows, column, &rule->views[view], error);
    }
    for (int class = 0; !*error && class < (int)rows->len; class ++) {
        Row *row = rows->pdata[class];
        if (!*row_text(row, name) || names_add(rule->classes, row_text(row, name)) != class)
            fail_row(error, row, "the class has no name, or that of another");
        else
            row_float(row, bias, &rule->views[VIEW_VECTOR].biases->values[class], error);
    }
    return *error ? NULL : g_steal_pointer(&rule);
}

static double bias_of(const Rule *rule, int class) {
    double bias = 0;
    for (int view = 0; view < VIEWS && rule->views[view].weights; view++)
        bias += rule->views[view].biases->values[class];
    return bias;
}

bool rule_write(const Rule *rule, const Call *call, GError **error) {
    const char *second = rule->views[VIEW_OPENING].weights ? WEIGHT_COLUMNS[VIEW_OPENING] : NULL;
    g_autoptr(Writer) writer =
        writer_start(call, NULL, COLUMNS("class", "bias", WEIGHT_COLUMNS[VIEW_VECTOR], second), error);
    for (int class = 0; writer && class < names_count(rule->classes); class ++) {
        g_autoptr(Row) row = row_new();
        row_add_text(row, names_get(rule->classes, class));
        row_add_float(row, (float)bias_of(rule, class));
        for (int view = 0; view < VIEWS && rule->views[view].weights; view++)
            row_add_floats(row, matrix_row(rule->views[view].weights, class),
                           rule->views[view].weights->columns);
        if (!writer_write(writer, row, error))
            return false;
    }
    return writer && writer_finish(writer, error);
}

bool rule_apply(const Rule *rule, Row *row, const int *columns, double *scores, GError **error) {
    for (int class = 0; class < names_count(rule->classes); class ++)
        scores[class] = bias_of(rule, class);
    for (int view = 0; view < VIEWS && rule->views[view].weights; view++) {
        const Matrix *weights = rule->views[view].weights;
        float *vector = view_read(row, columns[view], &(int){weights->columns}, error);
        if (!vector)
            return false;
        view_scale_to_unit(vector, weights->columns);
        for (int class = 0; class < weights->rows; class ++)
            scores[class] += vector_dot(vector, matrix_row(weights, class), weights->columns);
    }
    return true;
}
