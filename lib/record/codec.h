/* What a file format provides to a Reader or a Writer. Private to this folder. */
#pragma once

#include "base/input.h"
#include "record/import.h"
#include "record/row.h"

/* A decoder's own state follows this struct in memory. */
typedef struct Decoder {
    /* Fills an empty row and sets its line. False at the end, and on an error. */
    bool (*next)(struct Decoder *self, Input *input, Row *row, GError **error);
    void (*clear)(struct Decoder *self); /* optional */
    bool has_read_ahead, holds_json;
} Decoder;

void decoder_free(Decoder *decoder);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Decoder, decoder_free)

/* Each reads the top of the input and fills the empty `header`. */
Decoder *tsv_decoder(Input *input, Header *header, GError **error);
Decoder *binary_decoder(Input *input, Header *header, GError **error);
Decoder *import_decoder(Input *input, const Import *import, Header *header, GError **error);
Decoder *delimited_decoder(Input *input, const Import *import, Header *header, GError **error);
Decoder *jsonl_decoder(Input *input, const Import *import, Header *header, GError **error);

/* The files under `folder`, which ends in a slash, of the archive at `path`. */
Decoder *files_decoder(Input *input, const char *path, const char *folder, Header *header, GError **error);

/* header_add, with the place in the file. */
bool decode_column(Header *header, const char *name, Type type, const Input *input, GError **error);

/* input_line, but the failure mark is an error. */
bool decode_line(Input *input, Bytes *line, GError **error);

/* Ends the output of a writer that failed. No row can look like it, since the escape does not exist. It comes
 * twice, because a row that was cut after a backslash would turn the first into text. */
#define FAILURE_MARK "\\! the program that wrote this stream failed \\!"

#define BINARY_MAGIC "\x89KICT\r\n\x1a"

typedef struct {
    const Header *header;
    GString *pending; /* what an encoder appends here is written after each call */
    void *state;
    GDestroyNotify free_state;
} Encoding;

typedef struct {
    void (*begin)(Encoding *encoding);
    bool (*row)(Encoding *encoding, Row *row, GError **error);
    void (*end)(Encoding *encoding); /* optional */
} Encoder;

extern const Encoder tsv_encoder, binary_encoder, csv_encoder, jsonl_encoder, table_encoder;
