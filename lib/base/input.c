#include "base/input.h"

#include <archive.h>
#include <archive_entry.h>
#include <fcntl.h>
#include <poll.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>

enum { BLOCK_SIZE = 1 << 16 };

/* zlib undoes gzip, because libarchive does not check its CRC; libarchive undoes the rest. Each passes
 * through what it does not know. */
struct Input {
    const char *name, *path; /* they differ within an archive */
    gzFile file;             /* these two are NULL if the input is followed */
    struct archive *archive;
    GIConv converter;
    const char *fallback;
    char *recoded; /* the last line that needed the fallback */
    GString *unconverted, *buffer;
    size_t start; /* of the unread part of `buffer` */
    int64_t file_size, produced, line_number;
    bool exhausted, ran_out, line_was_ended;
    char block[BLOCK_SIZE];
};

static bool follows_standard_input;

void input_follow_standard_input(void) {
    follows_standard_input = true;
}

static la_ssize_t read_file(struct archive *archive, void *data, const void **block) {
    Input *input = data;
    *block = input->block;
    int size = gzread(input->file, input->block, sizeof input->block), status;
    gzerror(input->file, &status);
    input->ran_out = size <= 0 && (status == Z_OK || status == Z_BUF_ERROR);
    if (size > 0 || status == Z_OK)
        return size;
    archive_set_error(archive, EIO, "%s", status == Z_ERRNO ? g_strerror(errno) : "bad gzip data");
    return -1;
}

static bool fail_to_read(const Input *input, GError **error) {
    const char *cause = archive_error_string(input->archive);
    return fail(error, "%s: cannot be read (%s); the file may be cut or damaged", input->name,
                cause ? cause : "bad compressed data");
}

bool input_next_member(Input *input, GError **error) {
    struct archive_entry *entry;
    int result = archive_read_next_header(input->archive, &entry);
    if (result < ARCHIVE_OK && result != ARCHIVE_WARN)
        return fail_to_read(input, error);
    g_string_truncate(input->buffer, input->start = 0);
    input->line_number = 0;
    input->exhausted = result == ARCHIVE_EOF;
    if (!input->exhausted && input_is_archive(input)) {
        g_autofree char *name = g_strdup_printf("%s/%s", input->path, archive_entry_pathname(entry));
        input->name = g_intern_string(name);
    }
    return !input->exhausted;
}

bool input_is_archive(const Input *input) {
    int format = input_is_followed(input) ? 0 : archive_format(input->archive) & ARCHIVE_FORMAT_BASE_MASK;
    return format == ARCHIVE_FORMAT_TAR || format == ARCHIVE_FORMAT_ZIP;
}

static bool open_file(Input *input, const char *path, bool may_be_archive, GError **error) {
    int descriptor = path ? open(path, O_RDONLY | O_CLOEXEC) : dup(STDIN_FILENO);
    struct stat status;
    if (descriptor < 0 || fstat(descriptor, &status) != 0)
        return fail_errno(error, input->name);
    input->file_size = S_ISREG(status.st_mode) ? status.st_size : 0;
    input->file = gzdopen(descriptor, "r");
    if (S_ISDIR(status.st_mode))
        return fail(error, "%s: is a folder; name a file", input->name);

    input->archive = archive_read_new();
    archive_read_support_filter_bzip2(input->archive);
    archive_read_support_filter_xz(input->archive);
    archive_read_support_filter_zstd(input->archive);
    archive_read_support_format_raw(input->archive);
    archive_read_support_format_empty(input->archive);
    if (may_be_archive) {
        archive_read_support_format_tar(input->archive);
        archive_read_support_format_zip_streamable(input->archive);
    }
    if (archive_read_open(input->archive, input, NULL, read_file, NULL) < ARCHIVE_OK)
        return fail_to_read(input, error);
    return input_next_member(input, error) || !*error;
}

static Input *input_new(const char *path, const char *encoding, bool may_be_archive, GError **error) {
    if (g_strcmp0(path, "-") == 0)
        path = NULL;
    g_autoptr(Input) input = g_new0(Input, 1);
    input->name = input->path = g_intern_string(path ? path : "standard input");
    input->buffer = g_string_new(NULL);
    if (encoding && !input_set_encoding(input, encoding, error))
        return NULL;
    bool is_open = (!path && follows_standard_input) || open_file(input, path, may_be_archive, error);
    return is_open ? g_steal_pointer(&input) : NULL;
}

Input *input_open(const char *path, const char *encoding, GError **error) {
    return input_new(path, encoding, false, error);
}

Input *input_open_members(const char *path, GError **error) {
    return input_new(path, NULL, true, error);
}

void input_free(Input *input) {
    archive_read_free(input->archive);
    gzclose(input->file);
    if (input->unconverted) {
        g_iconv_close(input->converter);
        g_string_free(input->unconverted, true);
    }
    g_string_free(input->buffer, true);
    g_free(input->recoded);
    g_free(input);
}

const char *input_name(const Input *input) {
    return input->name;
}

double input_share_read(const Input *input) {
    if (!input->file_size || !input->produced)
        return 0;
    double consumed = 1 - (double)(input->buffer->len - input->start) / (double)input->produced;
    return consumed * (double)gzoffset(input->file) / (double)input->file_size;
}

static bool convert(Input *input, GError **error) {
    GString *raw = input->unconverted;
    gsize used, size;
    g_autofree char *text =
        g_convert_with_iconv(raw->str, (gssize)raw->len, input->converter, &used, &size, NULL);
    if (!text || (input->exhausted && used < raw->len))
        return fail(error, "%s: is not in the encoding that --encoding names", input->name);
    g_string_append_len(input->buffer, text, (gssize)size);
    g_string_erase(raw, 0, (gssize)used);
    return true;
}

bool input_set_encoding(Input *input, const char *encoding, GError **error) {
    input->converter = g_iconv_open("UTF-8", encoding);
    if ((intptr_t)input->converter == -1)
        return fail_usage(error, "unknown encoding '%s' (iconv --list names them)", encoding);
    input->unconverted = input->buffer;
    input->buffer = g_string_new(NULL);
    return convert(input, error);
}

void input_set_fallback(Input *input, const char *encoding) {
    input->fallback = encoding;
}

bool input_ran_out(const Input *input) {
    return input->ran_out;
}

static bool read_block(Input *input, const void **block, size_t *size, GError **error) {
    if (input_is_followed(input)) {
        ssize_t got = read(STDIN_FILENO, input->block, sizeof input->block);
        *block = input->block;
        *size = MAX(got, 0);
        input->exhausted = input->ran_out = got == 0;
        return got >= 0 || fail_errno(error, input->name);
    }
    la_int64_t offset;
    int result = archive_read_data_block(input->archive, block, size, &offset);
    input->exhausted = result == ARCHIVE_EOF;
    return result >= ARCHIVE_OK || fail_to_read(input, error);
}

static bool read_more(Input *input, GError **error) {
    g_string_erase(input->buffer, 0, (gssize)input->start);
    input->start = 0;
    size_t before = input->buffer->len;

    const void *block;
    size_t size;
    if (!read_block(input, &block, &size, error))
        return false;
    if (!input->exhausted)
        g_string_append_len(input->unconverted ? input->unconverted : input->buffer, block, (gssize)size);
    if (input->unconverted && !convert(input, error))
        return false;
    input->produced += (int64_t)(input->buffer->len - before);
    return true;
}

bool input_peek(Input *input, size_t size, Bytes *bytes, GError **error) {
    bool sound = true;
    while (sound && input->buffer->len - input->start < size && !input->exhausted)
        sound = read_more(input, error);
    *bytes = (Bytes){input->buffer->str + input->start, MIN(size, input->buffer->len - input->start)};
    return sound;
}

void input_skip(Input *input, size_t size) {
    input->start += size;
}

bool input_is_followed(const Input *input) {
    return !input->archive;
}

bool input_is_exhausted(const Input *input) {
    return input->exhausted;
}

static bool nothing_has_come(void) {
    return poll(&(struct pollfd){STDIN_FILENO, POLLIN, 0}, 1, 0) == 0;
}

bool input_glance(Input *input, size_t size, Bytes *bytes, GError **error) {
    for (size_t wanted = input_is_followed(input) ? 1 : size;; wanted = bytes->size + 1) {
        bool sound = input_peek(input, wanted, bytes, error);
        bytes->size = MIN(size, input->buffer->len - input->start);
        if (!sound || input->exhausted || bytes->size == size ||
            (memchr(bytes->data, '\n', bytes->size) && nothing_has_come()))
            return sound;
    }
}

bool input_would_wait(const Input *input) {
    const char *unread = input->buffer->str + input->start;
    return input_is_followed(input) && !input->exhausted &&
           strspn(unread, "\r\n") == input->buffer->len - input->start && nothing_has_come();
}

static bool recode(Input *input, const char *text, size_t size) {
    g_free(input->recoded);
    input->recoded =
        input->fallback ? g_convert(text, (gssize)size, "UTF-8", input->fallback, NULL, NULL, NULL) : NULL;
    return input->recoded;
}

bool input_line(Input *input, Bytes *line, GError **error) {
    size_t size = 0, available;
    char *text;
    for (;;) {
        text = input->buffer->str + input->start;
        available = input->buffer->len - input->start;
        size += strcspn(text + size, "\r\n");
        if (size > MOST_ROW_BYTES)
            return fail_at(error, input->name, input->line_number + 1,
                           "the line is over the limit of 64 MiB; split it");
        if (input->exhausted || size + (text[size] == '\r') < available)
            break;
        if (!read_more(input, error))
            return false;
    }
    if (available == 0)
        return false;

    input->line_number++;
    input->line_was_ended = size < available;
    bool stopped_at_nul = input->line_was_ended && !text[size];
    bool valid = g_utf8_validate_len(text, size, NULL);
    if (stopped_at_nul || !(valid || recode(input, text, size)))
        return fail_at(error, input->name, input->line_number,
                       "not UTF-8 text%s; save it as UTF-8, or import it with --encoding NAME",
                       stopped_at_nul ? " (it holds a NUL byte, as UTF-16 does)" : "");
    input->start += size + input->line_was_ended + (text[size] == '\r' && text[size + 1] == '\n');
    text[size] = '\0';
    size_t mark = input->line_number == 1 && g_str_has_prefix(text, "\uFEFF") ? strlen("\uFEFF") : 0;
    *line = valid ? (Bytes){text + mark, size - mark} : (Bytes){input->recoded, strlen(input->recoded)};
    return true;
}

int64_t input_line_number(const Input *input) {
    return input->line_number;
}

bool input_line_was_ended(const Input *input) {
    return input->line_was_ended;
}
