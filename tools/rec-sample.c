#include <math.h>

#include "method/sample.h"
#include "record/writer.h"

static int count = UNSET, per_class = UNSET;
static char *weight_name, *order_name, *class_name, *rest_path;
static gboolean balanced;
static double temperature = 1;

static const GOptionEntry options[] = {
    {"count", 'n', 0, G_OPTION_ARG_INT, &count, "Draw N rows", "N"},
    OPTION_INT("per-class", &per_class, "K", "Draw K rows of each class"),
    OPTION_FLAG("balanced", &balanced, "Spread the N rows evenly over the classes"),
    OPTION_TEXT("class", &class_name, "COLUMN", "Where the class is (label)"),
    OPTION_TEXT("weight", &weight_name, "COLUMN", "Draw in proportion to this column"),
    OPTION_REAL("temperature", &temperature, "T", "Raise the weights to the power 1/T (1)"),
    OPTION_TEXT("order", &order_name, "NAME", "random, input, or ascending or descending by weight (random)"),
    OPTION_TEXT("rest", &rest_path, "PATH", "Write the rows that are not drawn here"),
    {0},
};

static bool check_options(const Call *call, int *order, GError **error) {
    if ((count == UNSET) == (per_class == UNSET))
        return fail_usage(error, "give either -n or --per-class");
    if (class_name && !balanced && per_class == UNSET)
        return fail_usage(error, "--class needs --balanced or --per-class");
    if (g_strcmp0(rest_path, call->output ? call->output : "-") == 0)
        return fail_usage(error, "--rest needs a file of its own");
    *order = option_choice("--order", order_name, COLUMNS("random", "input", "ascending", "descending"), error);
    if (*order >= ORDER_ASCENDING && !weight_name)
        return fail_usage(error, "--order %s needs --weight", order_name);
    return *order >= 0 && option_within("the number of rows", MAX(count, per_class), 0, G_MAXINT, error) &&
           option_within("--temperature", temperature, 1e-6, 1e6, error);
}

static bool offer_rows(Reader *reader, Sampler *sampler, Writer *rest, GError **error) {
    int class_column = -1, weight_column = -1;
    if (((balanced || per_class != UNSET) &&
         !reader_column(reader, class_name ? class_name : "label", &class_column, error)) ||
        (weight_name && !reader_column(reader, weight_name, &weight_column, error)))
        return false;
    g_autoptr(Row) row = row_new();
    while (reader_next(reader, row, error)) {
        float weight = 1;
        if (weight_column >= 0 && !row_float(row, weight_column, &weight, error))
            return false;
        if (weight < 0)
            return fail_row(error, row, "the weight is negative; weights are 0 or more");
        const char *class = class_column < 0 ? "all" : row_text(row, class_column);
        if (!*class)
            return fail_row(error, row, "the row has no class; label it or leave it out");
        row = sampler_offer(sampler, row, class, log((double)weight) / temperature);
        if (!row)
            row = row_new();
        else if (rest && !writer_write(rest, row, error))
            return false;
    }
    return !*error;
}

static bool run(const Call *call, GError **error) {
    int order = ORDER_RANDOM;
    g_autoptr(Reader) reader = check_options(call, &order, error) ? reader_open(call->operands, error) : NULL;
    g_autoptr(Writer) writer = reader ? writer_start(call, reader, NULL, error) : NULL;
    g_autoptr(Writer) rest =
        writer && rest_path
            ? writer_start(&(Call){.output = rest_path, .binary = call->binary}, reader, NULL, error)
            : NULL;
    g_autoptr(Sampler) sampler = sampler_new(call->seed, MAX(count, per_class));
    if (*error || !offer_rows(reader, sampler, rest, error))
        return false;

    int64_t wanted = count != UNSET ? count : (int64_t)per_class * sampler_group_count(sampler);
    guint drawn;
    g_autoptr(GPtrArray) rows = sampler_finish(sampler, wanted, order, &drawn);
    if (drawn < wanted)
        note("only %u of the %" G_GINT64_FORMAT " rows could be drawn", drawn, wanted);
    for (guint i = 0; i < (rest ? rows->len : drawn); i++)
        if (!writer_write(i < drawn ? writer : rest, rows->pdata[i], error))
            return false;
    return writer_finish_all((Writer *[]){writer, rest}, rest ? 2 : 1, error);
}

int main(int argc, char **argv) {
    static const Tool tool = {"rec-sample",
                              "[STREAM...]",
                              "Draw rows at random, without replacement.",
                              WRITES_STREAM | TAKES_SEED,
                              options,
                              run};
    return tool_main(&tool, argc, argv);
}
