#include "sandbox/guest/comments.h"

#include <stdio.h>

#include "sandbox/guest/outside.h"
#include "util/error.h"
#include "util/text.h"

int guest_comments(const char *const *words)
{
    const char *id = NULL, *text = NULL;
    bool json = false;
    for (; *words; words++) {
        if (text_equal(*words, "--json"))
            json = true;
        else if (text_equal(*words, "--resolve") || text_equal(*words, "--send"))
            return fail(EPERM, "only a person can use %s, outside the sandbox", *words);
        else if (text_equal(*words, "--reply") && !id && words[1] && words[2])
            id = words[1], text = words[2], words += 2;
        else if (!text_equal(*words, getenv("WSFS_NAME") ?: ""))
            return fail(EINVAL, "usage: wsfs comments [--json] [--reply ID TEXT]");
    }
    AUTO(buf) struct buf request = { 0 }, reply = { 0 };
    wire_put(&request, id ? OUTSIDE_REPLY : OUTSIDE_COMMENTS);
    if (id) {
        wire_put_text(&request, id);
        wire_put_text(&request, text);
    } else {
        wire_put(&request, json);
    }
    struct wire in;
    TRY(outside_ask(&request, &reply, &in));
    return !id && fputs(wire_get_text(&in), stdout) < 0 ? fail_cause(errno, "cannot print") : 0;
}
