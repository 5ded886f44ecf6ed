#include "base/progress.h"

#include <stdio.h>
#include <unistd.h>

#define ERASE_LINE "\r\033[K"

Progress progress_start(const char *unit, double total) {
    return (Progress){.unit = unit, .total = total, .started = g_get_monotonic_time()};
}

void progress_advance(Progress *progress, double amount) {
    progress->done += amount;
    gint64 now = g_get_monotonic_time();
    if (now - MAX(progress->started, progress->shown) < G_USEC_PER_SEC || progress->done == progress->skipped)
        return;
    progress->shown = now;
    if (!isatty(STDERR_FILENO) || 2 * progress->waited * G_USEC_PER_SEC > (double)(now - progress->started))
        return;
    double rate = (progress->done - progress->skipped) * G_USEC_PER_SEC / (double)(now - progress->started);
    fprintf(stderr, ERASE_LINE "%s: %.0f %s, %.1f a second", g_get_prgname(), progress->done, progress->unit,
            rate);
    if (progress->total > progress->done) {
        long left = (long)((progress->total - progress->done) / rate);
        fprintf(stderr, ", %ld:%02ld:%02ld left", left / 3600, left / 60 % 60, left % 60);
    }
}

void progress_skip(Progress *progress, double amount) {
    progress->done += amount;
    progress->skipped += amount;
}

double seconds_now(void) {
    return (double)g_get_monotonic_time() / G_USEC_PER_SEC;
}

void progress_clear(Progress *progress) {
    if (progress->shown && isatty(STDERR_FILENO))
        fputs(ERASE_LINE, stderr);
}
