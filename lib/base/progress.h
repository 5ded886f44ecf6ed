/* A line with the rate and the time left, shown only when standard error is a terminal. Of the programs in a
 * pipe, those that mostly wait leave it to the one that works. */
#pragma once

#include "base/error.h"

typedef struct {
    const char *unit;
    double done, total; /* `total` is 0 while unknown, and may be revised */
    double skipped;     /* the part of `done` that took no time */
    double waited;      /* seconds, for input */
    gint64 started, shown;
} Progress;

Progress progress_start(const char *unit, double total);
void progress_advance(Progress *progress, double amount);

void progress_skip(Progress *progress, double amount);

/* On a clock that never goes back. */
double seconds_now(void);

/* Erases the line. */
void progress_clear(Progress *progress);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Progress, progress_clear)
