#include "record/filter.h"

enum { CHUNK_ROWS = 2048, CHUNK_BYTES = 16 << 20, KEPT_ROW_BYTES = 1 << 18 };

static int read_chunk(Reader *reader, GPtrArray *rows, int most_rows, GError **error) {
    int count = 0;
    for (size_t bytes = 0; count < most_rows && bytes < CHUNK_BYTES && !(count && reader_would_wait(reader));
         count++) {
        if (count == (int)rows->len)
            g_ptr_array_add(rows, row_new());
        Row **row = (Row **)&rows->pdata[count];
        if ((*row)->bytes->allocated_len > KEPT_ROW_BYTES) { /* or every slot would grow to the longest row */
            row_free(*row);
            *row = row_new();
        }
        if (!reader_next(reader, *row, error))
            break;
        bytes += (*row)->bytes->len;
    }
    return *error ? 0 : count;
}

bool filter_chunks(const Call *call, Reader *reader, const char *const *added, int most_rows,
                   ChunkFunction *function, void *data, GError **error) {
    g_autoptr(Writer) writer = writer_start(call, reader, added, error);
    if (!writer)
        return false;
    g_autoptr(GPtrArray) rows = g_ptr_array_new_with_free_func((GDestroyNotify)row_free);
    g_auto(Progress) progress = progress_start("rows", 0);
    while (writer_keep_up(writer, reader, error)) {
        double asked = seconds_now();
        int count = read_chunk(reader, rows, most_rows, error);
        if (count == 0)
            break;
        progress.waited += seconds_now() - asked;
        progress.total = reader_expected_rows(reader);
        if (!function((Row **)rows->pdata, count, &progress, data, error))
            return false;
        for (int i = 0; i < count; i++)
            if (!writer_write(writer, rows->pdata[i], error))
                return false;
    }
    return !*error && writer_finish(writer, error);
}

typedef struct {
    RowFunction *function;
    void *data;
} RowJob;

static bool apply_to_each(Row **rows, int count, Progress *progress, void *data, GError **error) {
    const RowJob *job = data;
    g_autofree GError **errors = g_new0(GError *, count);
#pragma omp parallel for schedule(dynamic, 16)
    for (int i = 0; i < count; i++)
        job->function(rows[i], job->data, &errors[i]);
    for (int i = 0; i < count; i++) {
        if (*error)
            g_clear_error(&errors[i]);
        else
            *error = errors[i];
    }
    progress_advance(progress, count);
    return !*error;
}

bool filter_rows(const Call *call, Reader *reader, const char *const *added, RowFunction *function, void *data,
                 GError **error) {
    return filter_chunks(call, reader, added, CHUNK_ROWS, apply_to_each, &(RowJob){function, data}, error);
}
