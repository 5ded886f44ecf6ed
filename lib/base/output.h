/* A file that appears whole or not at all, or standard output. */
#pragma once

#include "base/error.h"

typedef struct Output Output;

/* `path` NULL or "-" is standard output. */
Output *output_open(const char *path, GError **error);

/* Bytes that have left through a pipe cannot be taken back, so they are followed by `mark`, a static string,
 * if the output is abandoned or the program is stopped by a signal. */
void output_mark_failure(Output *output, const char *mark);

bool output_write(Output *output, const void *bytes, size_t size, GError **error);

/* Lets out what has been written, for a reader that follows it. */
bool output_flush(Output *output, GError **error);

/* Brings every byte to the disk without showing the file: several outputs can then be committed together. */
bool output_sync(Output *output, GError **error);
bool output_commit(Output *output, GError **error);

/* Abandons an output that was not committed. */
void output_free(Output *output);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Output, output_free)

/* Writes a whole file. */
bool output_save(const char *path, const void *bytes, size_t size, GError **error);

/* Makes fatal signals abandon every open output. */
void output_catch_signals(void);
