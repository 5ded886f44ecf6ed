/* A folder of files that appears whole or not at all. */
#pragma once

#include "base/error.h"

typedef struct {
    char *path;
    char *draft; /* where the files are written meanwhile */
    char *work;  /* holds the draft; its name is fixed, so that what a killed run left is cleared by the next */
    int lock;
} Folder;

/* An absolute path without links, as far as it exists. */
char *folder_resolve(const char *path);

Folder *folder_start(const char *path, GError **error);

/* Puts the draft in place. What was there is removed, so the caller has checked that it may be. */
bool folder_commit(Folder *folder, GError **error);

/* Moves a draft that could not be committed to a new folder beside its place, and says so in the error. */
void folder_rescue(const Folder *folder, GError **error);

/* Abandons a draft that was not committed. */
void folder_free(Folder *folder);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Folder, folder_free)

/* Removes a folder at one stroke, if there is one. */
bool folder_remove(const char *path, GError **error);
