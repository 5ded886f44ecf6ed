#include "base/journal.h"

#include <fcntl.h>
#include <stdio.h>
#include <sys/file.h>
#include <unistd.h>
#include <xxhash.h>

#define MAGIC "kict journal 1\n"

enum { MOST_RESULT_BYTES = 1 << 24 };

/* Each record is this, then its result. */
typedef struct {
    XXH128_hash_t key;
    uint64_t size, checksum;
} Head;

typedef struct {
    Head head;
    off_t start; /* of the result */
} Place;

struct Journal {
    const char *path;
    FILE *file;
    uint64_t seed;
    off_t end;
    GHashTable *places;
};

static guint hash_key(const void *key) {
    return (guint)((const XXH128_hash_t *)key)->low64;
}

static gboolean equal_keys(const void *a, const void *b) {
    return XXH128_cmp(a, b) == 0;
}

static uint64_t checksum_of(Head head, const void *result) {
    return XXH3_64bits_withSeed(result, head.size, head.key.low64 ^ head.key.high64);
}

static void remember(Journal *journal, Head head) {
    Place place = {head, journal->end + (off_t)sizeof head};
    g_hash_table_add(journal->places, g_memdup2(&place, sizeof place));
    journal->end = place.start + (off_t)head.size;
}

static bool read_record(Journal *journal) {
    Head head;
    if (fread(&head, sizeof head, 1, journal->file) != 1 || head.size > MOST_RESULT_BYTES)
        return false;
    g_autofree char *result = g_malloc(head.size);
    if (fread(result, head.size, 1, journal->file) != 1 || checksum_of(head, result) != head.checksum)
        return false;
    remember(journal, head);
    return true;
}

static bool read_records(Journal *journal, GError **error) {
    char magic[sizeof MAGIC];
    size_t size = fread(magic, 1, strlen(MAGIC), journal->file);
    if (memcmp(magic, MAGIC, size) != 0)
        return fail(error, "%s: is some other file than a journal; name a new one", journal->path);
    journal->end = strlen(MAGIC);
    while (read_record(journal))
        continue;
    return (!ferror(journal->file) && fseeko(journal->file, 0, SEEK_SET) == 0 &&
            fputs(MAGIC, journal->file) >= 0 && fseeko(journal->file, journal->end, SEEK_SET) == 0 &&
            ftruncate(fileno(journal->file), journal->end) == 0) ||
           fail_errno(error, journal->path);
}

Journal *journal_open(const char *path, const char *settings, GError **error) {
    int descriptor = open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0600);
    g_autoptr(Journal) journal = g_new(Journal, 1);
    *journal = (Journal){.path = g_intern_string(path),
                         .file = descriptor < 0 ? NULL : fdopen(descriptor, "r+"),
                         .seed = XXH3_64bits(settings, strlen(settings)),
                         .places = g_hash_table_new_full(hash_key, equal_keys, g_free, NULL)};
    if (!journal->file || flock(descriptor, LOCK_EX) != 0) {
        fail_errno(error, path);
        return NULL;
    }
    return read_records(journal, error) ? g_steal_pointer(&journal) : NULL;
}

void journal_free(Journal *journal) {
    g_clear_pointer(&journal->file, fclose);
    g_hash_table_unref(journal->places);
    g_free(journal);
}

static XXH128_hash_t key_of(const Journal *journal, const char *key) {
    return XXH3_128bits_withSeed(key, strlen(key), journal->seed);
}

bool journal_find(const Journal *journal, const char *key, void *result, size_t size) {
    XXH128_hash_t wanted = key_of(journal, key);
    const Place *place = g_hash_table_lookup(journal->places, &wanted);
    return place && place->head.size == size &&
           pread(fileno(journal->file), result, size, place->start) == (ssize_t)size;
}

bool journal_add(Journal *journal, const char *key, const void *result, size_t size, GError **error) {
    Head head = {key_of(journal, key), size, 0};
    head.checksum = checksum_of(head, result);
    if (fwrite(&head, sizeof head, 1, journal->file) != 1 || fwrite(result, size, 1, journal->file) != 1 ||
        fflush(journal->file) != 0)
        return fail_errno(error, journal->path);
    remember(journal, head);
    return true;
}
