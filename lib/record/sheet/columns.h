/* Finds the columns of a sheet that hold its texts and its labels. Where there is doubt, it asks. */
#pragma once

#include "record/sheet/sheet.h"

/* Whether sheet-write adds a column of this name. */
bool is_result_column(const char *name);

/* The sheet's own spelling of these names. If it has none of them, NULL; if only some, an error. */
Names *columns_named(const Sheet *sheet, const char *const *names, GError **error);

/* The same for what --text says: one name, or several between commas. */
Names *columns_listed(const Sheet *sheet, const char *list, GError **error);

/* `label` is not a candidate, and may be -1. */
Names *columns_find_text(const Sheet *sheet, int label, GError **error);

/* `rows` is the sheet to be labelled, which may be `examples` itself. */
bool columns_find_label(const Sheet *examples, const Names *text, const Sheet *rows, int *label,
                        GError **error);
