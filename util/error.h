/* Functions return a negative errno. Each failure begins with one of the three macros below, which
 * replaces the thread's message, and the edge prints that once. A message never holds a secret. */
#pragma once

#include "util/base.h"

/* All take an errno of either sign and give the negative one:
 *     return fail(ENOENT, "no workspace '%s'; see 'wsfs list'", name);
 *     return fail_cause(errno, "cannot read %s", path);    adds ": " and the errno's text
 *     return fail_bare(errno);                             has only that text
 * A message may quote error_text() to add to the one before it. */
#define fail(code, ...) FAIL_AFTER(code, error_set(0, __VA_ARGS__))
#define fail_cause(code, ...) FAIL_AFTER(code, error_set(code_, __VA_ARGS__))
#define fail_bare(code) FAIL_AFTER(code, error_set_bare())

/* What the thread's last failure, which gave `code`, has to say. */
const char *error_text(int code);

/* For clean-up: what fails from here to the end of the scope leaves the message as it is now. */
#define KEEP_ERROR AUTO(error) UNUSED char *kept_error = xstrdup(error_message())

void error_set(int cause, const char *format, ...) PRINTF(2);
void error_set_bare(void);
const char *error_message(void);
void error_drop(char **kept);

#define FAIL_AFTER(code, setting) \
    ({ \
        int code_ = (code); \
        code_ = code_ > 0 ? -code_ : code_; \
        if (code_ >= 0) \
            code_ = -EIO; \
        setting; \
        code_; \
    })
