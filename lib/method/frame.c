#include "method/frame.h"

#include "method/template.h"

static char *replace(char *text, const char *pattern, const char *replacement) {
    g_autoptr(GRegex) regex = g_regex_new(pattern, 0, 0, NULL);
    g_autofree char *old = text;
    return g_regex_replace(regex, old, -1, 0, replacement, 0, NULL);
}

/* A judge learns from sentences as people write them, with no space before a stop. */
static char *tidied(const GString *text) {
    return replace(replace(g_strdup(text->str), "\\s+", " "), " (?=[.,:;!?])", "");
}

bool frame_of_pattern(const char *pattern, const char *cut, Frame *frame, GError **error) {
    g_autoptr(Template) template = template_parse(pattern, error);
    if (!template)
        return false;
    if (template_uses(template, "answer") != 1)
        return fail(error, "it needs exactly one {answer}, where the word goes");
    g_autoptr(GString) before = g_string_new(template->literals->pdata[0]);
    g_autoptr(GString) after = g_string_new(NULL);
    GString *side = before;
    for (guint i = 0; i < template->order->len; i++) {
        const char *slot = names_get(template->slots, g_array_index(template->order, int, i));
        if (g_str_equal(slot, "answer"))
            side = after;
        else if (cut && !g_str_equal(slot, cut))
            g_string_append(side, "it");
        else if (side == before)
            g_string_truncate(before, 0);
        else
            break;
        g_string_append(side, template->literals->pdata[i + 1]);
    }
    frame->before = replace(replace(tidied(before), "^[.,:;!? ]+", ""), "^it\\b", "It");
    frame->after = g_strchomp(tidied(after));
    return true;
}

void frame_clear(Frame *frame) {
    g_free(frame->before);
    g_free(frame->after);
}
