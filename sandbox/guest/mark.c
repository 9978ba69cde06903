#include "sandbox/guest/mark.h"

#include <stdio.h>

#include "sandbox/guest/outside.h"
#include "util/error.h"
#include "util/io.h"
#include "util/text.h"

enum {
    INPUT_MAX = 256 << 20,
    STRING_KEPT = 16 << 10,
    DEPTH_KEPT = 2,
};

/* The length of a character or an escape in a JSON string. */
static size_t unit_length(const char *at, size_t left)
{
    return MIN(*at != '\\' ? text_utf8_length(at, left) ?: 1 : at[1] == 'u' ? 6 : 2, left);
}

/* A hook is told all that a tool wrote and returned. Long strings are cut, and deep values emptied.
 */
static void abridge(const struct buf *json, struct buf *out)
{
    size_t depth = 0, string = 0;
    for (size_t at = 0, len; at < json->len; at += len) {
        char c = json->data[at];
        len = string ? unit_length(json->data + at, json->len - at) : 1;
        depth -= !string && depth && (c == '}' || c == ']');
        if (depth <= DEPTH_KEPT && (string <= STRING_KEPT || c == '"'))
            buf_add(out, json->data + at, len);
        depth += !string && (c == '{' || c == '[');
        string = c == '"' ? !string : string ? string + len : 0;
    }
}

static int ask(enum outside_kind kind, const struct buf *text)
{
    AUTO(buf) struct buf request = { 0 }, reply = { 0 };
    struct wire in;
    wire_put(&request, kind);
    wire_put_bytes(&request, buf_text(text), text->len);
    return outside_ask(&request, &reply, &in);
}

/* Status 2 would make the agent drop the call or the prompt. */
static int run_hook(void)
{
    AUTO(buf) struct buf input = { 0 }, shorter = { 0 };
    int r = io_read_all(STDIN_FILENO, INPUT_MAX, &input);
    abridge(&input, &shorter);
    if (r >= 0)
        r = ask(OUTSIDE_MARK_HOOK, &shorter);
    if (r < 0)
        fprintf(stderr, "wsfs: %s\n", error_text(r));
    return r < 0;
}

int guest_mark(const char *const *words)
{
    bool turn = false, end = false, hook = false, options = true;
    size_t texts = 0;
    AUTO(buf) struct buf text = { 0 };
    for (; *words; words++) {
        if (!options || !text_starts(*words, "--"))
            buf_printf(&text, "%s%s", texts++ ? " " : "", *words);
        else if (text_equal(*words, "--turn"))
            turn = true;
        else if (text_equal(*words, "--end"))
            end = true;
        else if (text_equal(*words, "--hook"))
            hook = true;
        else if (text_equal(*words, "--"))
            options = false;
        else if (!text_equal(*words, "--json"))
            return fail(EINVAL, "mark has no option %s", *words);
    }
    if (hook ? turn || end || texts : end == (texts != 0))
        return fail(EINVAL, "usage: wsfs mark [--turn] TEXT, mark [--turn] --end, or mark --hook");
    if (hook)
        return run_hook();
    return ask(turn  ? (end ? OUTSIDE_END_TURN : OUTSIDE_TURN)
               : end ? OUTSIDE_END_MARK
                     : OUTSIDE_MARK,
               &text);
}
