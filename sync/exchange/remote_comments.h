/* Comments as a workspace commit holds them; docs/remotes.md has the format. No line of a file
 * travels with them, since that file may be one that stays. */
#pragma once

#include "sync/review/comments.h"

enum {
    REMOTE_COMMENTS_MAX = 32 << 20,
};

int remote_comments_encode(const struct comments *list, struct buf *out);
/* -EBADMSG if the text has another shape. Its texts are not yet cleaned: comments_join does so. */
int remote_comments_decode(const struct buf *text, struct comments *out);
