#include "model/train/history.h"

Writer *history_open(const char *path, GError **error) {
    return writer_open(path, FORMAT_TSV, NULL,
                       COLUMNS("step", "tokens_seen", "split", "objective", "loss", "accuracy", "rate"), error);
}

bool history_write(Writer *writer, const GArray *entries, guint first, const Names *groups, GError **error) {
    g_autoptr(Row) row = row_new();
    for (guint i = first; i < entries->len; i++) {
        Entry entry = g_array_index(entries, Entry, i);
        g_autofree char *tokens = g_strdup_printf("%.0f", entry.tokens_seen);
        row_clear(row);
        row_add_int(row, (int32_t)entry.step);
        row_add_text(row, tokens);
        row_add_text(row, entry.is_valid ? "valid" : "train");
        row_add_text(row, names_get(groups, (int)entry.group));
        row_add_float(row, (float)entry.loss);
        row_add_float(row, (float)(100 * entry.accuracy));
        row_add_float(row, (float)entry.rate);
        if (!writer_write(writer, row, error))
            return false;
    }
    return writer_flush(writer, error);
}
