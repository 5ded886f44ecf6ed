#include "base/input.h"
#include "base/output.h"
#include "base/tool.h"
#include "method/openprompt.h"

enum { MOST_TEMPLATES = 1000, MOST_TEMPLATE_BYTES = 1 << 14 };

static char *task_name, *column_list;

static const GOptionEntry options[] = {
    OPTION_TEXT("task", &task_name, "TASK", "The task to add the templates to"),
    OPTION_TEXT("columns", &column_list, "A,B",
                "The columns of text_a and text_b (the task's linked; or text)"),
    {0},
};

static char **text_columns(const Task *task, GError **error) {
    g_auto(GStrv) columns =
        column_list ? option_list("--columns", column_list, error) : task_list(task, "task", "linked");
    if (columns && g_strv_length(columns) > 2)
        fail_usage(error, "a template has two texts at most; name their columns with --columns");
    return *error ? NULL : columns && *columns ? g_steal_pointer(&columns) : g_strsplit("text", ",", -1);
}

static void add_template(GKeyFile *file, int number, const Translation *translation) {
    g_autofree char *group = g_strdup_printf("template %d", number);
    g_key_file_remove_group(file, group, NULL);
    g_key_file_set_string(file, group, "example", translation->pattern);
    g_autofree char *value = g_key_file_get_value(file, group, "example", NULL);
    g_autoptr(GString) no_comment = g_string_new(value);
    g_string_replace(no_comment, " #", "\\s#", 0);
    g_key_file_set_value(file, group, "example", no_comment->str);
    if (translation->cut)
        g_key_file_set_string(file, group, "cut", translation->cut);
}

static bool add_templates(GKeyFile *file, Input *input, const char *const *columns, GError **error) {
    int count = 0;
    for (Bytes line; input_line(input, &line, error);) {
        if (!*g_strstrip(line.data) || (*line.data == '#' && !strchr(line.data, '{')))
            continue;
        if (++count > MOST_TEMPLATES || line.size > MOST_TEMPLATE_BYTES)
            return fail_at(error, input_name(input), input_line_number(input),
                           "is over the limit of %d templates of 16 KiB", MOST_TEMPLATES);
        g_auto(Translation) translation = {0};
        if (!openprompt_template(line.data, columns, &translation, error)) {
            g_prefix_error(error, "%s:%" G_GINT64_FORMAT ": ", input_name(input), input_line_number(input));
            return false;
        }
        for (const char *const *key = names_all(translation.left_out); *key; key++)
            note("template %d goes without its \"%s\"", count, *key);
        add_template(file, count, &translation);
    }
    return !*error && (count || fail(error, "%s: holds no template", input_name(input)));
}

static bool run(const Call *call, GError **error) {
    if (call->operands[0] && call->operands[1])
        return fail_usage(error, "name one file");
    g_autoptr(Task) task = task_open(task_name, error);
    g_auto(GStrv) columns = task ? text_columns(task, error) : NULL;
    g_autoptr(Input) input = columns ? input_open(call->operands[0], NULL, error) : NULL;
    if (!input || !add_templates(task->file, input, (const char *const *)columns, error))
        return false;
    gsize size;
    g_autofree char *text = g_key_file_to_data(task->file, &size, NULL);
    return output_save(call->output, text, size, error);
}

int main(int argc, char **argv) {
    static const Tool tool = {
        "template-import", "[FILE]", "Write a task's file with the templates of a list added.",
        TAKES_OUTPUT,      options,  run};
    return tool_main(&tool, argc, argv);
}
