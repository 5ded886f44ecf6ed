/* Finds the columns of a sheet that hold its texts and its labels. Where there is doubt, it asks. */
#pragma once

#include "record/sheet/sheet.h"

/* Whether it looks like one that sheet-write added. */
bool is_result_column(const Header *header, int column);

/* The sheet's own spelling of these names. If it has none of them, NULL; if only some, an error. */
Names *columns_named(const Sheet *sheet, const char *const *names, GError **error);

/* The same for what --text says: one name, or several between commas. */
Names *columns_listed(const Sheet *sheet, const char *list, GError **error);

/* `label` is not a candidate, and may be -1. `expected` is a column that it was found to lack, or NULL. */
Names *columns_find_text(const Sheet *sheet, int label, const char *expected, GError **error);

/* `rows` is the sheet to be labelled, which may be `examples` itself. */
bool columns_find_label(const Sheet *examples, const Names *text, const Sheet *rows, int *label,
                        GError **error);
