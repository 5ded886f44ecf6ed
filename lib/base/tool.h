/* What every program shares: options, help, the error line and the exit status. */
#pragma once

#include "base/error.h"

/* The value of a numeric option that was not given. */
enum { UNSET = G_MININT };

static inline double given_or(double value, double otherwise) {
    return value == UNSET ? otherwise : value;
}

/* The shared options that a tool takes. */
enum {
    TAKES_OUTPUT = 1 << 0,
    TAKES_BINARY = 1 << 1,
    TAKES_SEED = 1 << 2,
    TAKES_THREADS = 1 << 3,
    TAKES_DEVICE = 1 << 4,
    TAKES_PRECISION = 1 << 5,
    TAKES_LINE_BUFFERED = 1 << 6,
    WRITES_STREAM = TAKES_OUTPUT | TAKES_BINARY,
};

/* One run's shared options and operands. A string is NULL when its option was not given. */
typedef struct {
    char *output, *device, *precision;
    gboolean binary, line_buffered;
    gint64 seed;
    char **operands; /* NULL-terminated, never NULL */
} Call;

typedef struct {
    const char *name, *operands, *summary;
    unsigned takes;
    const GOptionEntry *options;
    bool (*run)(const Call *call, GError **error);
} Tool;

/* GLib's "filename" is a string whose bytes are kept, whatever the locale. */
#define OPTION_TEXT(name, target, value, help)                                                                 \
    { name, 0, 0, G_OPTION_ARG_FILENAME, target, help, value }
#define OPTION_TEXTS(name, target, value, help)                                                                \
    { name, 0, 0, G_OPTION_ARG_FILENAME_ARRAY, target, help, value }
#define OPTION_INT(name, target, value, help)                                                                  \
    { name, 0, 0, G_OPTION_ARG_INT, target, help, value }
#define OPTION_REAL(name, target, value, help)                                                                 \
    { name, 0, 0, G_OPTION_ARG_DOUBLE, target, help, value }
#define OPTION_FLAG(name, target, help)                                                                        \
    { name, 0, 0, G_OPTION_ARG_NONE, target, help, NULL }

int tool_main(const Tool *tool, int argc, char **argv);

bool option_required(const char *option, const void *value, GError **error);
bool option_within(const char *option, double value, double least, double most, GError **error);

/* The index of `value` in the NULL-terminated `choices`: 0 if it is NULL, -1 on error. */
int option_choice(const char *option, const char *value, const char *const *choices, GError **error);

/* Splits "a, b" into distinct, non-empty items. */
char **option_list(const char *option, const char *value, GError **error);

/* The path of `name` under share/kict, which lies beside the folder of the running program. */
char *tool_data_path(const char *name);
