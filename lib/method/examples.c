#include "method/examples.h"

#include "method/answers.h"

static int slot_count(const Prompter *prompter) {
    return names_count(prompter->template->slots);
}

int *slots_bind(const Prompter *prompter, const Reader *reader, const char *one_for_all, GError **error) {
    g_autofree int *columns = g_new0(int, slot_count(prompter));
    for (int slot = 0; slot < slot_count(prompter); slot++) {
        const char *name = one_for_all ? one_for_all : names_get(prompter->template->slots, slot);
        if (slot != prompter->answer_slot && !reader_column(reader, name, &columns[slot], error))
            return NULL;
    }
    return g_steal_pointer(&columns);
}

bool slots_check(const Prompter *prompter, const int *columns, Row *row, GError **error) {
    for (char **name = prompter->required; name && *name; name++) {
        int slot = names_find(prompter->template->slots, *name);
        const char *text = slot < 0 || slot == prompter->answer_slot ? NULL : row_text(row, columns[slot]);
        if (text && !text[strspn(text, " \t\r\n")])
            return fail_row(error, row,
                            "'%s' is empty, and the template needs it; fill it, or use another template",
                            *name);
    }
    return true;
}

Filling slots_fill(const Prompter *prompter, const Task *task, const int *columns, Row *row) {
    int options = task->kind == KIND_OPTIONS && row->header ? header_find(row->header, "options") : -1;
    Filling filling = {.values = g_new0(char *, slot_count(prompter))};
    for (int slot = 0; slot < slot_count(prompter); slot++)
        if (slot != prompter->answer_slot)
            filling.values[slot] = columns[slot] == options ? options_listing(row_texts(row, options))
                                                            : g_strdup(row_text(row, columns[slot]));
    return filling;
}

void slots_clear(const Prompter *prompter, Filling *filling) {
    for (int slot = 0; slot < slot_count(prompter); slot++)
        g_free(filling->values[slot]);
    g_free(filling->values);
}

static const char *read_answer(const Task *task, const Verbalizer *verbalizer, Row *row, int label,
                               GError **error) {
    int class, shown = header_find(row->header, "shown_label"), column = shown < 0 ? label : shown;
    if (shown >= 0 && row_cell(row, shown).size == 0)
        return "";
    if (verbalizer)
        return task_read_class(task, row, column, &class, error) ? verbalizer_first_word(verbalizer, class)
                                                                 : NULL;
    if (row_cell(row, column).size == 0)
        fail_row(error, row, "'label' is empty; an example needs its answer");
    return *error ? NULL : row_text(row, column);
}

/* Keeps the row's answer span from being cut. A row without one keeps where its answer first occurs. */
static bool protect_answer(const Prompter *prompter, Row *row, Filling *filling, GError **error) {
    int column = header_find(row->header, "answer_span");
    g_autoptr(GArray) spans = column < 0 ? NULL : spans_read(row, column, row_texts(row, column), error);
    const char *text = filling->values[prompter->cut_slot];
    Span span = spans && spans->len ? g_array_index(spans, Span, 0) : (Span){0};
    if ((span.text && g_str_equal(span.text, text)) ||
        answer_locate(text, filling->values[prompter->answer_slot], 0, &span)) {
        filling->keep_start = span.start;
        filling->keep_end = span.end;
    }
    return !*error;
}

Examples *examples_read(const char *path, const Prompter *prompter, const Task *task,
                        const Verbalizer *verbalizer, bool with_ids, GError **error) {
    g_autoptr(Examples) examples = g_new(Examples, 1);
    *examples = (Examples){prompter, g_array_new(false, false, sizeof(Filling)), names_new()};
    g_autoptr(Reader) reader = reader_open_file(path, error);
    int label, id = -1;
    if (!reader || !reader_column(reader, "label", &label, error) ||
        (with_ids && !reader_column(reader, "id", &id, error)))
        return NULL;
    g_autofree int *columns = slots_bind(prompter, reader, NULL, error);
    g_autoptr(Row) row = row_new();
    for (const char *answer; !*error && reader_next(reader, row, error) &&
                             slots_check(prompter, columns, row, error) &&
                             (answer = read_answer(task, verbalizer, row, label, error));) {
        Filling filling = slots_fill(prompter, task, columns, row);
        filling.values[prompter->answer_slot] = g_strdup(answer);
        if (with_ids && names_add(examples->ids, row_text(row, id)) != (int)examples->fillings->len)
            fail_row(error, row, "the id '%.40s' comes twice; give each example its own", row_text(row, id));
        else if (task_is_extractive(task) && prompter->cut_slot >= 0)
            protect_answer(prompter, row, &filling, error);
        g_array_append_val(examples->fillings, filling);
    }
    return *error ? NULL : g_steal_pointer(&examples);
}

void examples_free(Examples *examples) {
    for (guint i = 0; i < examples->fillings->len; i++)
        slots_clear(examples->prompter, &g_array_index(examples->fillings, Filling, i));
    g_array_unref(examples->fillings);
    names_free(examples->ids);
    g_free(examples);
}

Prefix examples_prefix(const Examples *examples) {
    return prompter_prefix(examples->prompter, (const Filling *)examples->fillings->data,
                           (int)examples->fillings->len, false);
}

bool examples_prefix_of(const Examples *examples, Row *row, int column, Prefix *prefix, GError **error) {
    g_autoptr(GArray) chosen = g_array_new(false, false, sizeof(Filling));
    for (const char *const *id = row_texts(row, column); *id; id++) {
        int number = names_find(examples->ids, *id);
        if (number < 0)
            return fail_row(error, row, "no example has the id '%.40s'; pass the candidates as --demos", *id);
        g_array_append_val(chosen, g_array_index(examples->fillings, Filling, number));
    }
    *prefix = prompter_prefix(examples->prompter, (const Filling *)chosen->data, (int)chosen->len, true);
    return true;
}
