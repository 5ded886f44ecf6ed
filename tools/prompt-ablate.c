#include "base/random.h"
#include "method/ablation.h"
#include "method/task.h"
#include "model/hub.h"
#include "record/span.h"
#include "record/writer.h"
#include "text/whole_words.h"

typedef enum { SHUFFLE_ENTITY, SHUFFLE_NON_ENTITY, REMOVE_ENTITY, SHUFFLE_LABEL, REMOVE_LABEL } Setting;
#define SETTINGS                                                                                               \
    COLUMNS("shuffle-entity", "shuffle-non-entity", "remove-entity", "shuffle-label", "remove-label")

static char *setting_name, *task_name, *index_path, *model_name;

static const GOptionEntry options[] = {
    OPTION_TEXT("setting", &setting_name, "NAME",
                "shuffle-entity, shuffle-non-entity, remove-entity, shuffle-label or remove-label"),
    OPTION_TEXT("kb", &index_path, "INDEX", "Where shuffle-entity draws its names"),
    OPTION_TEXT("model", &model_name, "MODEL", "Where shuffle-non-entity draws its words"),
    OPTION_TEXT("task", &task_name, "TASK", "Where shuffle-label finds the wrong labels"),
    {0},
};

static GPtrArray *read_vocabulary(GError **error) {
    g_autoptr(Tokenizer) tokenizer = hub_open_tokenizer(model_name, error);
    g_autoptr(GPtrArray) words = g_ptr_array_new_with_free_func(g_free);
    for (int token = 0; tokenizer && token < tokenizer_size(tokenizer); token++) {
        char *word = token_as_word(tokenizer, token);
        if (word)
            g_ptr_array_add(words, word);
    }
    return !*error && (words->len || fail(error, "%s: has no token that is a word", model_name))
               ? g_steal_pointer(&words)
               : NULL;
}

/* What the settings on text draw from; either may be NULL. */
typedef struct {
    Index *index;
    GPtrArray *vocabulary;
} Sources;

static GArray *mentions_in(Row *row, int column, const GArray *spans, GError **error) {
    g_autoptr(GArray) mentions = g_array_new(false, false, sizeof(Edit));
    for (size_t i = 0, end = 0; i < spans->len; i++) {
        Span span = g_array_index(spans, Span, i);
        if (span.column != column)
            continue;
        if (span.start < end) {
            fail_row(error, row, "the spans overlap, or are not in order; link the rows again");
            return NULL;
        }
        g_array_append_vals(mentions, &(Edit){span.start, span.end, ""}, 1);
        end = span.end;
    }
    return g_steal_pointer(&mentions);
}

static bool add_edited(Row *out, Row *row, int column, const GArray *spans, Sources sources, uint64_t key,
                       GError **error) {
    g_autoptr(GArray) mentions = mentions_in(row, column, spans, error);
    if (!mentions)
        return false;
    if (mentions->len == 0) {
        row_add_cell(out, row, column);
        return true;
    }
    const char *text = row_text(row, column);
    if (sources.index)
        ablation_shuffle_entities(mentions, sources.index, key);
    g_autoptr(GArray) others =
        sources.vocabulary ? ablation_shuffle_others(text, mentions, sources.vocabulary, key) : NULL;
    g_autofree char *edited = ablation_apply(text, others ? others : mentions);
    row_add_text(out, edited);
    return !sources.index || index_check(sources.index, error);
}

static bool points_into_text(const char *column) {
    return g_strv_contains(COLUMNS("entities", "names", "spans", "rho", "answer_span", "answer_offsets"),
                           column);
}

static bool ablate_texts(const Call *call, Setting setting, Reader *reader, GError **error) {
    g_autoptr(Index) index = setting == SHUFFLE_ENTITY && option_required("--kb", index_path, error)
                                 ? index_open(index_path, error)
                                 : NULL;
    g_autoptr(GPtrArray) vocabulary = setting == SHUFFLE_NON_ENTITY ? read_vocabulary(error) : NULL;
    int spans_column;
    if (*error || !reader_column(reader, "spans", &spans_column, error))
        return false;
    const Header *header = reader_header(reader);
    g_autoptr(Header) kept = header_new();
    for (int column = 0; !*error && column < header_width(header); column++)
        if (!points_into_text(header_name(header, column)))
            header_add(kept, header_name(header, column), header_type(header, column), error);
    g_autoptr(Writer) writer =
        *error ? NULL : writer_open(call->output, call->binary ? FORMAT_BINARY : FORMAT_TSV, kept, NULL, error);
    g_autoptr(Row) row = row_new();
    g_autoptr(Row) out = row_new();
    for (uint64_t number = 0; !*error && reader_next(reader, row, error); number++) {
        g_autoptr(GArray) spans = spans_read(row, spans_column, row_texts(row, spans_column), error);
        row_clear(out);
        for (int column = 0; !*error && column < header_width(header); column++)
            if (!points_into_text(header_name(header, column)))
                add_edited(out, row, column, spans, (Sources){index, vocabulary},
                           random_bits(random_bits(call->seed, number), column), error);
        if (!*error)
            writer_write(writer, out, error);
    }
    return !*error && writer_finish(writer, error);
}

/* Another class, another of the row's options, or else another row's answer. */
static const char *wrong_label(const Task *task, Row *row, int label, const Names *answers, uint64_t key,
                               GError **error) {
    const char *const *choices = names_all(answers), *right = row_text(row, label);
    int class, own = header_find(row->header, "options");
    if (task->kind == KIND_CLASSES) {
        if (!task_read_class(task, row, label, &class, error))
            return NULL;
        choices = names_all(task->classes);
        right = choices[class];
    } else if (task->kind == KIND_OPTIONS && own >= 0) {
        choices = row_texts(row, own);
    }
    const char *wrong = ablation_wrong_label(choices, right, key);
    return wrong || fail_row(error, row, "there is no other answer to show; give more examples") ? wrong : NULL;
}

static bool ablate_labels(const Call *call, Setting setting, Reader *reader, GError **error) {
    g_autoptr(Task) task = setting == SHUFFLE_LABEL ? task_open(task_name, error) : NULL;
    int label;
    g_autoptr(Writer) writer = !*error && reader_column(reader, "label", &label, error)
                                   ? writer_start(call, reader, COLUMNS("shown_label"), error)
                                   : NULL;
    g_autoptr(GPtrArray) rows = writer ? reader_rest(reader, error) : NULL;
    if (!rows)
        return false;
    g_autoptr(Names) answers = names_new();
    for (guint i = 0; i < rows->len; i++)
        names_add(answers, row_text(rows->pdata[i], label));
    for (guint i = 0; i < rows->len; i++) {
        const char *shown =
            task ? wrong_label(task, rows->pdata[i], label, answers, random_bits(call->seed, i), error) : "";
        if (!shown)
            return false;
        row_add_text(rows->pdata[i], shown);
        if (!writer_write(writer, rows->pdata[i], error))
            return false;
    }
    return writer_finish(writer, error);
}

static bool run(const Call *call, GError **error) {
    int setting = option_required("--setting", setting_name, error)
                      ? option_choice("--setting", setting_name, SETTINGS, error)
                      : -1;
    g_autoptr(Reader) reader = setting >= 0 ? reader_open(call->operands, error) : NULL;
    return reader && (setting < SHUFFLE_LABEL ? ablate_texts : ablate_labels)(call, setting, reader, error);
}

int main(int argc, char **argv) {
    static const Tool tool = {"prompt-ablate",
                              "[STREAM...]",
                              "Destroy the entities or the labels of examples.",
                              WRITES_STREAM | TAKES_SEED,
                              options,
                              run};
    return tool_main(&tool, argc, argv);
}
