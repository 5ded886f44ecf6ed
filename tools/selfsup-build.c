#include <inttypes.h>

#include "base/random.h"
#include "method/selfsup.h"
#include "record/writer.h"

static char *objective_name, *document_name;

static const GOptionEntry options[] = {
    OPTION_TEXT("objective", &objective_name, "NAME", "next-sentence, masked-words, last-phrase or shuffled"),
    OPTION_TEXT("document", &document_name, "COLUMN",
                "A next sentence must agree with the last in this column"),
    {0},
};

static const char *const OBJECTIVES[] = {"next-sentence", "masked-words", "last-phrase", "shuffled", NULL};
static ExerciseFunction *const FUNCTIONS[] = {NULL, exercise_masked_words, exercise_last_phrase,
                                              exercise_shuffled};

static bool pair_rows(Row *first, Row *second, int text, int document, Exercise *exercise) {
    *exercise = (Exercise){g_strdup(row_text(first, text)), g_strdup(row_text(second, text))};
    return *exercise->input && *exercise->output &&
           g_str_equal(row_optional_text(first, document), row_optional_text(second, document));
}

/* Without a `function`, the rows go in twos. So no sentence is in two examples, and whole pairs can be held
 * out.
 */
static bool write_exercises(const Call *call, Reader *reader, ExerciseFunction *function, GError **error) {
    int text, document = -1;
    if (!reader_column(reader, "text", &text, error) ||
        (document_name && !reader_column(reader, document_name, &document, error)))
        return false;
    g_autoptr(Writer) writer = writer_start(call, reader, COLUMNS("prompt", "answer"), error);
    g_autoptr(Row) row = row_new();
    g_autoptr(Row) next = row_new();
    int64_t rows = 0, used = 0;
    while (!*error && reader_next(reader, row, error)) {
        uint64_t key = random_bits(call->seed, rows++);
        bool is_pair = !function && reader_next(reader, next, error);
        rows += is_pair;
        g_auto(Exercise) exercise = {0};
        if (function ? !function(row_text(row, text), key, &exercise)
                     : !is_pair || !pair_rows(row, next, text, document, &exercise))
            continue;
        g_autofree char *prompt = g_strdup_printf("Input: %s\nOutput:", exercise.input);
        row_add_text(row, prompt);
        row_add_text(row, exercise.output);
        writer_write(writer, row, error);
        used += 1 + is_pair;
    }
    if (!*error && used < rows)
        note("%" PRId64 " of %" PRId64 " sentences are unfit for %s", rows - used, rows, objective_name);
    return !*error && writer_finish(writer, error);
}

static bool run(const Call *call, GError **error) {
    int objective = option_required("--objective", objective_name, error)
                        ? option_choice("--objective", objective_name, OBJECTIVES, error)
                        : -1;
    if (objective >= 0 && document_name && FUNCTIONS[objective])
        return fail_usage(error, "--document is only for next-sentence");
    g_autoptr(Reader) reader = objective >= 0 ? reader_open(call->operands, error) : NULL;
    return reader && write_exercises(call, reader, FUNCTIONS[objective], error);
}

int main(int argc, char **argv) {
    static const Tool tool = {"selfsup-build",
                              "[STREAM...]",
                              "Turn sentences into self-supervised examples, each an input and an output.",
                              WRITES_STREAM | TAKES_SEED,
                              options,
                              run};
    return tool_main(&tool, argc, argv);
}
