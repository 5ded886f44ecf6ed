#include "base/folder.h"

#include <fcntl.h>
#include <ftw.h>
#include <stdio.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

static int remove_entry(const char *path, const struct stat *status G_GNUC_UNUSED, int type G_GNUC_UNUSED,
                        struct FTW *walk) {
    return walk->level ? remove(path) : 0;
}

static bool empty(const char *path) {
    enum { MOST_OPEN = 4 };
    return nftw(path, remove_entry, MOST_OPEN, FTW_DEPTH | FTW_PHYS) == 0;
}

Folder *folder_start(const char *path, GError **error) {
    g_autoptr(Folder) folder = g_new0(Folder, 1);
    folder->path = realpath(path, NULL) ?: g_canonicalize_filename(path, NULL);
    g_autofree char *parent = g_path_get_dirname(folder->path), *name = g_path_get_basename(folder->path);
    folder->work = g_strdup_printf("%s/.%s.kict-draft", parent, name);
    folder->draft = g_build_filename(folder->work, "new", NULL);
    int descriptor = mkdir(folder->work, 0777) == 0 || errno == EEXIST
                         ? open(folder->work, O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC)
                         : -1;
    folder->lock = -1;
    /* A file system without locks is written all the same. */
    if (descriptor >= 0 && flock(descriptor, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) {
        close(descriptor);
        fail(error, "%s: another run is writing it", path);
        return NULL;
    }
    folder->lock = descriptor;
    if (descriptor >= 0 && empty(folder->work) && mkdir(folder->draft, 0777) == 0)
        return g_steal_pointer(&folder);
    fail_errno(error, path);
    return NULL;
}

/* Moves what is there into the work folder, with which it goes. */
static bool set_aside(const Folder *folder, GError **error) {
    g_autofree char *old = g_build_filename(folder->work, "old", NULL);
    return rename(folder->path, old) == 0 || errno == ENOENT || fail_errno(error, folder->path);
}

bool folder_commit(Folder *folder, GError **error) {
    return set_aside(folder, error) &&
           (rename(folder->draft, folder->path) == 0 || fail_errno(error, folder->path));
}

void folder_free(Folder *folder) {
    if (folder->lock >= 0) {
        if (empty(folder->work))
            rmdir(folder->work);
        close(folder->lock);
    }
    g_free(folder->path);
    g_free(folder->draft);
    g_free(folder->work);
    g_free(folder);
}

bool folder_remove(const char *path, GError **error) {
    g_autoptr(Folder) folder = folder_start(path, error);
    return folder && set_aside(folder, error);
}
