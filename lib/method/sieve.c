#include "method/sieve.h"

Sieve *sieve_open(const Call *call, const Task *task, GError **error) {
    if (call->operands[0] && call->operands[1]) {
        fail_usage(error, "name one verbalizer; verbalizer-import merges several");
        return NULL;
    }
    g_autoptr(Sieve) sieve = g_new0(Sieve, 1);
    sieve->rows = g_ptr_array_new_with_free_func((GDestroyNotify)row_free);
    sieve->reader = reader_open_edited(call->operands[0] ?: "-", error);
    sieve->verbalizer = sieve->reader ? verbalizer_read(task, sieve->reader, sieve->rows, error) : NULL;
    if (!sieve->verbalizer)
        return NULL;
    sieve->reasons = g_new0(const char *, sieve->rows->len);
    sieve->names = g_new0(int, names_count(sieve->verbalizer->classes));
    for (int word = (int)sieve->rows->len - 1; word >= 0; word--)
        sieve->names[verbalizer_word(sieve->verbalizer, word).class] = word;
    return g_steal_pointer(&sieve);
}

void sieve_free(Sieve *sieve) {
    g_ptr_array_unref(sieve->rows);
    g_clear_pointer(&sieve->verbalizer, verbalizer_free);
    g_clear_pointer(&sieve->reader, reader_free);
    g_free(sieve->names);
    g_free(sieve->reasons);
    g_free(sieve);
}

void sieve_drop(Sieve *sieve, int word, const char *reason) {
    if (word != sieve_name_of(sieve, word) && !sieve->reasons[word])
        sieve->reasons[word] = reason;
}

static Writer *start_dropped(const Call *call, const char *path, const Reader *reader, const char *const *added,
                             GError **error) {
    g_autofree char *own = g_canonicalize_filename(path, NULL),
                    *output = g_canonicalize_filename(call->output ?: "-", NULL);
    if (g_str_equal(own, output)) {
        fail_usage(error, "--dropped needs a file of its own");
        return NULL;
    }
    g_autoptr(Names) columns = names_new();
    for (; *added; added++)
        names_add(columns, *added);
    names_add(columns, "reason");
    return writer_start(&(Call){.output = (char *)path, .binary = call->binary}, reader, names_all(columns),
                        error);
}

static void count_reasons(const char *const *reasons, guint words) {
    g_autoptr(Names) met = names_new();
    for (guint first = 0; first < words; first++) {
        if (!reasons[first] || names_find(met, reasons[first]) >= 0)
            continue;
        names_add(met, reasons[first]);
        int count = 0;
        for (guint word = first; word < words; word++)
            count += g_strcmp0(reasons[word], reasons[first]) == 0;
        note("dropped %d of %u words (%.1f%%): %s", count, words, 100.0 * count / words, reasons[first]);
    }
}

bool write_sifted(const Call *call, const char *dropped_path, const Reader *reader, const char *const *added,
                  const GPtrArray *rows, const char *const *reasons, GError **error) {
    g_autoptr(Writer) dropped = dropped_path ? start_dropped(call, dropped_path, reader, added, error) : NULL;
    g_autoptr(Writer) kept = *error ? NULL : writer_start(call, reader, added, error);
    for (guint word = 0; !*error && word < rows->len; word++) {
        Writer *writer = reasons[word] ? dropped : kept;
        if (reasons[word])
            row_add_text(rows->pdata[word], reasons[word]);
        if (writer)
            writer_write(writer, rows->pdata[word], error);
    }
    if (*error || !writer_finish_all((Writer *[]){kept, dropped}, dropped ? 2 : 1, error))
        return false;
    count_reasons(reasons, rows->len);
    return true;
}
