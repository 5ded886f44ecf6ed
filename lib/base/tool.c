#include "base/tool.h"

#include <omp.h>
#include <stdio.h>
#include <unistd.h>

#include "base/input.h"
#include "base/output.h"

enum { DEFAULT_SEED = 42, MOST_THREADS = 1024 };

static char *program_path(void) {
    return g_file_read_link("/proc/self/exe", NULL);
}

/* Idle OpenMP threads spin for milliseconds, which starves the other programs of a pipe. libgomp reads its
 * settings before main runs, so the only way to shorten the spin is to start again. */
static void restart_with_short_spin(char **argv) {
    if (g_getenv("GOMP_SPINCOUNT") || g_getenv("OMP_WAIT_POLICY"))
        return;
    g_autofree char *program = program_path();
    if (program && g_setenv("GOMP_SPINCOUNT", "3000", true))
        execv(program, argv);
}

static void add_shared_options(GOptionContext *context, unsigned takes, Call *call, int *threads) {
    const struct {
        unsigned flag;
        GOptionEntry entries[2];
    } shared[] = {
        {TAKES_OUTPUT,
         {{"output", 'o', 0, G_OPTION_ARG_FILENAME, &call->output, "Write here, whole or not at all", "PATH"}}},
        {TAKES_BINARY, {OPTION_FLAG("binary", &call->binary, "Write the binary encoding, not TSV")}},
        {TAKES_LINE_BUFFERED,
         {OPTION_FLAG("line-buffered", &call->line_buffered, "Answer each row of standard input as it comes")}},
        {TAKES_SEED, {{"seed", 0, 0, G_OPTION_ARG_INT64, &call->seed, "Seed of the random draws (42)", "N"}}},
        {TAKES_THREADS, {OPTION_INT("threads", threads, "N", "Threads to use (one a core)")}},
        {TAKES_DEVICE, {OPTION_TEXT("device", &call->device, "NAME", "Where to compute (cpu)")}},
        {TAKES_PRECISION,
         {OPTION_TEXT("precision", &call->precision, "NAME", "f32, bf16 or int16 (the fastest here)")}},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(shared); i++)
        if (takes & shared[i].flag)
            g_option_context_add_main_entries(context, shared[i].entries, NULL);
}

static bool parse_and_run(const Tool *tool, Call *call, int argc, char **argv, GError **error) {
    gboolean help = false, version = false;
    int threads = omp_get_max_threads();
    const GOptionEntry last[] = {
        {"help", 'h', 0, G_OPTION_ARG_NONE, &help, "Show this help", NULL},
        OPTION_FLAG("version", &version, "Show the version"),
        OPTION_TEXTS(G_OPTION_REMAINING, &call->operands, NULL, NULL),
        {0},
    };
    g_autoptr(GOptionContext) context = g_option_context_new(tool->operands);
    g_option_context_set_summary(context, tool->summary);
    g_option_context_set_help_enabled(context, false);
    g_option_context_add_main_entries(context, tool->options, NULL);
    add_shared_options(context, tool->takes, call, &threads);
    g_option_context_add_main_entries(context, last, NULL);

    g_autoptr(GError) wrong = NULL;
    if (!g_option_context_parse(context, &argc, &argv, &wrong))
        return fail_usage(error, "%s", wrong->message);
    if (help || version) {
        g_autofree char *text = help ? g_option_context_get_help(context, true, NULL)
                                     : g_strdup_printf("%s (kict) %s\n", tool->name, KICT_VERSION);
        return (fputs(text, stdout) >= 0 && fflush(stdout) == 0) || fail_errno(error, "standard output");
    }
    if (!option_within("--threads", threads, 1, MOST_THREADS, error))
        return false;
    omp_set_num_threads(threads);
    if (call->line_buffered)
        input_follow_standard_input();
    if (!call->operands)
        call->operands = g_new0(char *, 1);
    if (!tool->operands && call->operands[0])
        return fail_usage(error, "unexpected operand '%s'", call->operands[0]);
    return tool->run(call, error);
}

int tool_main(const Tool *tool, int argc, char **argv) {
    if (tool->takes & TAKES_THREADS)
        restart_with_short_spin(argv);
    g_set_prgname(tool->name);
    output_catch_signals();

    static Call call = {.seed = DEFAULT_SEED};
    g_autoptr(GError) error = NULL;
    if (parse_and_run(tool, &call, argc, argv, &error))
        return 0;
    if (g_error_matches(error, KICT_ERROR, ERROR_USAGE)) {
        note("%s; see %s --help", error->message, tool->name);
        return ERROR_USAGE;
    }
    note("%s", error->message);
    return ERROR_FAILED;
}

bool option_required(const char *option, const void *value, GError **error) {
    return value || fail_usage(error, "%s is required", option);
}

bool option_within(const char *option, double value, double least, double most, GError **error) {
    return (value >= least && value <= most) ||
           fail_usage(error, "%s must be from %.10g to %.10g, not %.10g", option, least, most, value);
}

int option_choice(const char *option, const char *value, const char *const *choices, GError **error) {
    for (int i = 0; choices[i]; i++)
        if (!value || g_str_equal(value, choices[i]))
            return i;
    g_autofree char *known = g_strjoinv(", ", (char **)choices);
    fail_usage(error, "%s takes one of %s, not '%s'", option, known, value);
    return -1;
}

char **option_list(const char *option, const char *value, GError **error) {
    g_auto(GStrv) items = g_strsplit(value, ",", -1);
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    bool sound = items[0] && g_utf8_validate(value, -1, NULL);
    for (char **item = items; sound && *item; item++)
        sound = *g_strstrip(*item) && g_hash_table_add(seen, *item);
    if (sound)
        return g_steal_pointer(&items);
    fail_usage(error, "%s takes distinct, non-empty UTF-8 items between commas, not '%s'", option, value);
    return NULL;
}

char *tool_data_path(const char *name) {
    g_autofree char *program = program_path();
    g_autofree char *path = g_build_filename(program ? program : "", "../../share/kict", name, NULL);
    return g_canonicalize_filename(path, NULL);
}
