#include "method/openprompt.h"
#include "method/template.h"

/* An item of a tag, which is a Python dictionary or set: a quoted key, perhaps with a value. */
#define ITEM                                                                                                   \
    "\\G\\s*([\"'])(?<key>\\w+)\\1\\s*(?::\\s*(?|([\"'])(?<value>.*?)\\3|()(?<value>\\w+))\\s*)?(?:,\\s*|$)"

typedef struct {
    const char *const *columns;
    GString *pattern;
    Names *whole; /* the slots that may not be shortened */
    Names *left_out;
} Translator;

void translation_clear(Translation *translation) {
    g_free(translation->pattern);
    g_free(translation->cut);
    g_clear_pointer(&translation->left_out, names_free);
}

/* What a tag stands for. */
typedef struct {
    char *slot, *text;
    bool stays_whole;
} Tag;

static void tag_clear(Tag *tag) {
    g_free(tag->slot);
    g_free(tag->text);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Tag, tag_clear)

static bool read_item(const Translator *translator, const char *key, const char *value, Tag *tag,
                      GError **error) {
    bool is_first = g_str_equal(value, "text_a"), is_free = !tag->slot && !tag->text;
    if (is_free && g_str_equal(key, "mask"))
        tag->slot = g_strdup("answer");
    else if (is_free && g_str_equal(key, "placeholder") && (is_first || g_str_equal(value, "text_b")))
        tag->slot = g_strdup(translator->columns[!is_first]);
    else if (is_free && g_str_equal(key, "meta"))
        tag->slot = g_strdup(value);
    else if (is_free && g_str_equal(key, "text"))
        tag->text = g_strdup(value);
    else if (g_str_equal(key, "shortenable"))
        tag->stays_whole = g_str_equal(value, "False");
    else if (g_str_equal(key, "special") || g_str_equal(key, "post_processing"))
        names_add(translator->left_out, key);
    else
        return fail(error, "\"%s\" cannot be imported here; a tag may be a mask, text_a, text_b, meta or text",
                    key);
    return true;
}

static bool translate_tag(const Translator *translator, const char *items, GError **error) {
    g_autoptr(GRegex) item = g_regex_new(ITEM, 0, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    g_auto(Tag) tag = {0};
    int end = 0;
    for (g_regex_match(item, items, 0, &match); g_match_info_matches(match); g_match_info_next(match, NULL)) {
        g_autofree char *key = g_match_info_fetch_named(match, "key"),
                        *value = g_match_info_fetch_named(match, "value");
        if (!read_item(translator, key, value ?: "", &tag, error))
            return false;
        g_match_info_fetch_pos(match, 0, NULL, &end);
    }
    if (items[end])
        return fail(error, "a tag is not a list of \"key\": value");
    GString *pattern = translator->pattern;
    if (tag.slot)
        g_string_append_printf(pattern, "{%s}", tag.slot);
    else if (tag.text)
        g_string_append(pattern, tag.text);
    else if (pattern->len && pattern->str[pattern->len - 1] == ' ')
        g_string_truncate(pattern, pattern->len - 1);
    if (tag.slot && tag.stays_whole)
        names_add(translator->whole, tag.slot);
    return true;
}

static bool translate(const Translator *translator, const char *line, GError **error) {
    for (const char *at = line; *at;) {
        const char *end = *at == '{' && strspn(at + 1 + strspn(at + 1, " "), "\"'") ? strchr(at, '}') : NULL;
        if (end) {
            g_autofree char *items = g_strndup(at + 1, end - at - 1);
            if (!translate_tag(translator, items, error))
                return false;
            at = end + 1;
        } else {
            int size = g_str_has_prefix(at, "{{") ? 2 : 1;
            g_string_append_len(translator->pattern, at, size);
            at += size;
        }
    }
    return true;
}

bool openprompt_template(const char *line, const char *const *columns, Translation *translation,
                         GError **error) {
    g_autoptr(GString) pattern = g_string_new(NULL);
    g_autoptr(Names) whole = names_new();
    g_autofree char *plain = with_plain_spaces(line);
    *translation = (Translation){.left_out = names_new()};
    if (!translate(&(Translator){columns, pattern, whole, translation->left_out}, plain, error))
        return false;
    translation->pattern = g_strstrip(g_strdup(pattern->str));
    g_autoptr(Template) template = template_parse(translation->pattern, error);
    if (!template)
        return false;
    if (template_uses(template, "answer") != 1 || names_count(template->slots) < 2)
        return fail(error, "a template needs exactly one {\"mask\"} or {answer}, and a slot for the text");
    names_add(whole, "answer");
    for (int slot = names_count(template->slots) - 1; slot >= 0 && !translation->cut; slot--)
        if (names_find(whole, names_get(template->slots, slot)) < 0)
            translation->cut = g_strdup(names_get(template->slots, slot));
    return true;
}
