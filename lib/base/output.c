#include "base/output.h"

#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

enum { BUFFER_SIZE = 1 << 16 };

struct Output {
    FILE *file;
    char *name, *destination, *temporary; /* the last two are NULL for a pipe or a device */
    const char *mark;
    int descriptor;
    bool committed;
    Output *next;
    char buffer[BUFFER_SIZE];
};

static Output *open_outputs;

/* Safe in a signal handler. */
static void abandon(const Output *output) {
    if (output->committed)
        return;
    if (output->temporary)
        unlink(output->temporary);
    else if (output->mark && write(output->descriptor, output->mark, strlen(output->mark)) < 0)
        return; /* nobody is reading */
}

static void abandon_all(int number) {
    for (const Output *output = open_outputs; output; output = output->next) {
        /* A full pipe must not keep a stopped program alive. */
        int flags = fcntl(output->descriptor, F_GETFL);
        fcntl(output->descriptor, F_SETFL, flags | O_NONBLOCK);
        abandon(output);
        fcntl(output->descriptor, F_SETFL, flags);
    }
    raise(number);
}

void output_catch_signals(void) {
    const int fatal[] = {SIGHUP, SIGINT, SIGQUIT, SIGPIPE, SIGTERM, SIGALRM, SIGXCPU, SIGABRT, SIGTRAP};
    for (size_t i = 0; i < G_N_ELEMENTS(fatal); i++) {
        struct sigaction before, action = {.sa_handler = abandon_all, .sa_flags = SA_RESETHAND};
        if (sigaction(fatal[i], NULL, &before) == 0 && before.sa_handler == SIG_DFL)
            sigaction(fatal[i], &action, NULL);
    }
    signal(SIGXFSZ, SIG_IGN); /* a size limit then reads as an ordinary write error */
}

static int open_descriptor(Output *output, const char *path) {
    if (!path || g_str_equal(path, "/dev/stdout"))
        return dup(STDOUT_FILENO);
    struct stat status;
    bool exists = stat(path, &status) == 0;
    if (exists && !S_ISREG(status.st_mode))
        return open(path, O_WRONLY | O_CLOEXEC);
    output->destination = exists ? realpath(path, NULL) : g_strdup(path);
    if (!output->destination)
        return -1;
    output->temporary = g_strconcat(output->destination, ".XXXXXX", NULL);
    return g_mkstemp_full(output->temporary, O_WRONLY | O_CLOEXEC, exists ? (int)status.st_mode & 0777 : 0666);
}

Output *output_open(const char *path, GError **error) {
    if (g_strcmp0(path, "-") == 0)
        path = NULL;
    g_autoptr(Output) output = g_new0(Output, 1);
    output->name = g_strdup(path ? path : "standard output");
    output->descriptor = open_descriptor(output, path);
    output->file = output->descriptor < 0 ? NULL : fdopen(output->descriptor, "w");
    if (!output->file) {
        fail_errno(error, output->name);
        return NULL;
    }
    setvbuf(output->file, output->buffer, _IOFBF, sizeof output->buffer);
    output->next = open_outputs;
    open_outputs = output;
    return g_steal_pointer(&output);
}

void output_mark_failure(Output *output, const char *mark) {
    output->mark = mark;
}

bool output_write(Output *output, const void *bytes, size_t size, GError **error) {
    return size == 0 || fwrite_unlocked(bytes, 1, size, output->file) == size ||
           fail_errno(error, output->name);
}

bool output_flush(Output *output, GError **error) {
    return fflush(output->file) == 0 || fail_errno(error, output->name);
}

bool output_sync(Output *output, GError **error) {
    return (fflush(output->file) == 0 && (!output->temporary || fsync(output->descriptor) == 0)) ||
           fail_errno(error, output->name);
}

bool output_commit(Output *output, GError **error) {
    if (!output_sync(output, error))
        return false;
    if (output->temporary && rename(output->temporary, output->destination) != 0)
        return fail_errno(error, output->name);
    output->committed = true;
    return true;
}

void output_free(Output *output) {
    if (output->file) {
        fflush(output->file);
        abandon(output);
        Output **link = &open_outputs;
        while (*link != output)
            link = &(*link)->next;
        *link = output->next;
        fclose(output->file);
    }
    g_free(output->name);
    g_free(output->destination);
    g_free(output->temporary);
    g_free(output);
}

bool output_save(const char *path, const void *bytes, size_t size, GError **error) {
    g_autoptr(Output) output = output_open(path, error);
    return output && output_write(output, bytes, size, error) && output_commit(output, error);
}
