#include "model/hub.h"
#include "record/filter.h"
#include "text/tokenizer.h"

static char *model_name, *column_name;

static const GOptionEntry options[] = {
    OPTION_TEXT("model", &model_name, "MODEL", "A model's folder, or the hub name of one that lm-fetch got"),
    OPTION_TEXT("column", &column_name, "NAME", "The column to read (text)"),
    {0},
};

typedef struct {
    const Tokenizer *tokenizer;
    int column;
} Job;

static bool add_tokens(Row *row, void *data, GError **error G_GNUC_UNUSED) {
    const Job *job = data;
    g_autoptr(GArray) ids = tokenizer_encode(job->tokenizer, row_text(row, job->column));
    row_add_ints(row, (const int32_t *)ids->data, ids->len);
    return true;
}

static bool run(const Call *call, GError **error) {
    g_autoptr(Tokenizer) tokenizer = hub_open_tokenizer(model_name, error);
    g_autoptr(Reader) reader = tokenizer ? reader_open(call->operands, error) : NULL;
    Job job = {.tokenizer = tokenizer};
    return reader && reader_column(reader, column_name ? column_name : "text", &job.column, error) &&
           filter_rows(call, reader, COLUMNS("tokens"), add_tokens, &job, error);
}

int main(int argc, char **argv) {
    static const Tool tool = {"lm-tokenize",
                              "[STREAM...]",
                              "Add the token ids of each row's text.",
                              WRITES_STREAM | TAKES_THREADS,
                              options,
                              run};
    return tool_main(&tool, argc, argv);
}
