#include "record/writer.h"

enum { FIRST, SECOND, NEITHER };
static const char *const SIDES[] = {"first", "second", "neither"};

static char *paths[2];

static const GOptionEntry options[] = {
    OPTION_TEXT("first", &paths[FIRST], "STREAM", "One method's predictions for the rows, in their order"),
    OPTION_TEXT("second", &paths[SECOND], "STREAM", "The other's"),
    {0},
};

/* A stream that is read in step with the rows. */
typedef struct {
    Reader *reader;
    Row *row;
    int id, prediction;
} Side;

static void side_clear(Side *side) {
    g_clear_pointer(&side->reader, reader_free);
    g_clear_pointer(&side->row, row_free);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Side, side_clear)

static bool side_open(Side *side, const char *path, GError **error) {
    *side = (Side){.reader = reader_open_file(path, error), .row = row_new()};
    return side->reader && reader_column(side->reader, "id", &side->id, error) &&
           reader_column(side->reader, "prediction", &side->prediction, error);
}

/* `id` is NULL after the last row. */
static bool side_advance(const Side *side, const char *id, GError **error) {
    bool has_row = reader_next(side->reader, side->row, error);
    if (*error || (has_row ? g_strcmp0(id, row_text(side->row, side->id)) == 0 : !id))
        return !*error;
    return has_row ? fail_row(error, side->row, "'id' differs from that of the rows; both need the same order")
                   : fail(error, "%s: ends before the rows do", reader_name(side->reader));
}

static bool compare(Reader *reader, const Side *first, const Side *second, Writer *writer, GError **error) {
    int id, label = header_find(reader_header(reader), "label");
    if (!reader_column(reader, "id", &id, error))
        return false;
    int64_t rows = 0, wins[G_N_ELEMENTS(SIDES)] = {0};
    g_autoptr(Row) row = row_new();
    for (; reader_next(reader, row, error) && side_advance(first, row_text(row, id), error) &&
           side_advance(second, row_text(row, id), error);
         rows++) {
        const char *a = row_text(first->row, first->prediction), *b = row_text(second->row, second->prediction),
                   *truth = row_optional_text(row, label);
        if (g_str_equal(a, b))
            continue;
        int right = !*truth                 ? NEITHER
                    : g_str_equal(truth, a) ? FIRST
                    : g_str_equal(truth, b) ? SECOND
                                            : NEITHER;
        wins[right]++;
        row_add_text(row, a);
        row_add_text(row, b);
        row_add_text(row, *truth ? SIDES[right] : "");
        if (!writer_write(writer, row, error))
            return false;
    }
    if (*error || !side_advance(first, NULL, error) || !side_advance(second, NULL, error))
        return false;
    note("%" G_GINT64_FORMAT " of %" G_GINT64_FORMAT " rows differ; the first is right on %" G_GINT64_FORMAT
         ", and the second on %" G_GINT64_FORMAT,
         wins[FIRST] + wins[SECOND] + wins[NEITHER], rows, wins[FIRST], wins[SECOND]);
    return writer_finish(writer, error);
}

static bool run(const Call *call, GError **error) {
    g_auto(Side) first = {0}, second = {0};
    if (!option_required("--first", paths[FIRST], error) ||
        !option_required("--second", paths[SECOND], error) || !side_open(&first, paths[FIRST], error) ||
        !side_open(&second, paths[SECOND], error))
        return false;
    g_autoptr(Reader) reader = reader_open(call->operands, error);
    g_autoptr(Writer) writer =
        reader ? writer_start(call, reader, COLUMNS("first_prediction", "second_prediction", "right"), error)
               : NULL;
    return writer && compare(reader, &first, &second, writer, error);
}

int main(int argc, char **argv) {
    static const Tool tool = {"label-compare", "[STREAM...]", "Keep the rows on which two methods disagree.",
                              WRITES_STREAM,   options,       run};
    return tool_main(&tool, argc, argv);
}
