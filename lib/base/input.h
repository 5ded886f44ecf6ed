/* Buffered reading of a file or standard input: plain, gzip, bzip2, xz or zstd. */
#pragma once

#include "base/error.h"

/* No line or row may be longer. */
#define MOST_ROW_BYTES ((size_t)64 << 20)

typedef struct Input Input;

/* A view into the input's buffer, valid until its next call. */
typedef struct {
    char *data;
    size_t size;
} Bytes;

/* From now on, standard input is read as it comes, with no reading ahead. It cannot then be compressed. */
void input_follow_standard_input(void);

/* `path` NULL or "-" is standard input. With an `encoding`, the bytes are converted from it to UTF-8. */
Input *input_open(const char *path, const char *encoding, GError **error);
void input_free(Input *input);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Input, input_free)

/* The same, but a tar or zip archive is read one member at a time, from its first. Any other file is one
 * member. */
Input *input_open_members(const char *path, GError **error);
bool input_next_member(Input *input, GError **error);
bool input_is_archive(const Input *input);

/* For an encoding that the first bytes reveal. Nothing may have been consumed or converted yet. */
bool input_set_encoding(Input *input, const char *encoding, GError **error);

/* A line that is not UTF-8 is then read in this encoding, which must outlive the input. */
void input_set_fallback(Input *input, const char *encoding);

/* After an error: whether the file ended too early, as opposed to being damaged. */
bool input_ran_out(const Input *input);

/* The name for messages. It lives as long as the program. */
const char *input_name(const Input *input);

/* The share of a regular file that has been consumed; 0 for a pipe. */
double input_share_read(const Input *input);

/* Shows the next `size` bytes, or fewer at the end and on an error, without consuming them. */
bool input_peek(Input *input, size_t size, Bytes *bytes, GError **error);
void input_skip(Input *input, size_t size);

/* As input_peek, but an input that is followed shows only what has come, once that holds a line. */
bool input_glance(Input *input, size_t size, Bytes *bytes, GError **error);
bool input_is_followed(const Input *input);
bool input_is_exhausted(const Input *input);

/* Whether the input is followed, and its next row has yet to come. */
bool input_would_wait(const Input *input);

/* The next line: valid UTF-8, NUL-terminated, without its LF, CRLF or CR, or a byte-order mark.
 * False at the end of the input, and on an error. */
bool input_line(Input *input, Bytes *line, GError **error);
int64_t input_line_number(const Input *input);
bool input_line_was_ended(const Input *input);
