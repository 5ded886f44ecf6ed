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

char *folder_resolve(const char *path) {
    g_autofree char *absolute = g_canonicalize_filename(path, NULL), *parent = g_path_get_dirname(absolute);
    g_autofree char *name = g_path_get_basename(absolute), *real_parent = realpath(parent, NULL);
    return realpath(absolute, NULL) ?: g_build_filename(real_parent ?: parent, name, NULL);
}

/* A run that was killed between the two renames of a commit left its last version here. */
static bool restore(const Folder *folder) {
    g_autofree char *old = g_build_filename(folder->work, "old", NULL);
    return access(folder->path, F_OK) == 0 || access(folder->draft, F_OK) != 0 ||
           rename(old, folder->path) == 0 || errno == ENOENT;
}

static bool is_mount_point(const char *path, const char *parent) {
    struct stat own, above;
    return stat(path, &own) == 0 && stat(parent, &above) == 0 && own.st_dev != above.st_dev;
}

Folder *folder_start(const char *path, GError **error) {
    g_autoptr(Folder) folder = g_new0(Folder, 1);
    folder->path = folder_resolve(path);
    folder->lock = -1;
    g_autofree char *parent = g_path_get_dirname(folder->path), *name = g_path_get_basename(folder->path);
    folder->work = g_strdup_printf("%s/.%s.kict-draft", parent, name);
    folder->draft = g_build_filename(folder->work, "new", NULL);
    if (is_mount_point(folder->path, parent)) {
        fail(error, "%s: is a mount point, which cannot be replaced whole; name a new folder inside it", path);
        return NULL;
    }
    int descriptor = mkdir(folder->work, 0777) == 0 || errno == EEXIST
                         ? open(folder->work, O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC)
                         : -1;
    /* A file system without locks is written all the same. */
    if (descriptor >= 0 && flock(descriptor, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) {
        close(descriptor);
        fail(error, "%s: another run is writing it", path);
        return NULL;
    }
    folder->lock = descriptor;
    if (descriptor >= 0 && restore(folder) && empty(folder->work) && mkdir(folder->draft, 0777) == 0)
        return g_steal_pointer(&folder);
    fail_errno(error, path);
    return NULL;
}

/* Moves what is there into the work folder, with which it goes. */
static bool set_aside(const Folder *folder, const char *name, GError **error) {
    g_autofree char *old = g_build_filename(folder->work, name, NULL);
    return rename(folder->path, old) == 0 || errno == ENOENT || fail_errno(error, folder->path);
}

bool folder_commit(Folder *folder, GError **error) {
    return set_aside(folder, "old", error) &&
           (rename(folder->draft, folder->path) == 0 || fail_errno(error, folder->path));
}

void folder_rescue(const Folder *folder, GError **error) {
    g_autofree char *place = g_strconcat(folder->path, ".XXXXXX", NULL);
    if (g_mkdtemp(place) && rename(folder->draft, place) == 0)
        g_prefix_error(error, "saved as %s instead: ", place);
}

void folder_free(Folder *folder) {
    if (folder->lock >= 0) {
        if (restore(folder) && empty(folder->work))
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
    return folder && set_aside(folder, "removed", error);
}
