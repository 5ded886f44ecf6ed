#include "record/import_options.h"

#include "record/writer.h"

bool import_from_options(ImportOptions *given, Import *import, GError **error) {
    given->names = given->columns ? option_list("--columns", given->columns, error) : NULL;
    int format = *error ? -1
                        : option_choice("--format", given->format,
                                        COLUMNS("auto", "csv", "tsv", "jsonl", "lines"), error);
    int quotes = *error ? -1 : option_choice("--quotes", given->quotes, COLUMNS("auto", "yes", "no"), error);
    if (*error || !option_within("--skip", given->skip, 0, G_MAXINT, error))
        return false;
    if (given->has_header && given->names)
        return fail_usage(error, "--header excludes --columns; to rename the columns, pass --skip 1");
    const char *between = !given->separator                                          ? ""
                          : g_strv_contains(COLUMNS("\\t", "tab"), given->separator) ? "\t"
                                                                                     : given->separator;
    if (given->separator && (strlen(between) != 1 || (guchar)*between > 127 || strchr("\"\r\n", *between)))
        return fail_usage(error, "--separator takes one ASCII character, or 'tab'");
    *import = (Import){.format = format,
                       .encoding = given->encoding,
                       .separator = *between,
                       .quotes = quotes,
                       .skip = given->skip,
                       .columns = given->names,
                       .has_header = given->has_header};
    return true;
}
