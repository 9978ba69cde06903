/* What a path says of a file that no rule names: how its contents are searched. */
#pragma once

#include "secrets/formats/format.h"
#include "secrets/rules/rules.h"

struct file_kind {
    enum secret_depth depth;
    enum format_id format; /* FORMAT_NONE if it has no keys to read */
    bool is_doubtful;      /* it is read as settings only if it is small, and looks like them */
    bool is_program;       /* or else made by one: words under a secret key are no password */
};

struct file_kind file_kind_of(const char *path, unsigned facts);
/* The syntax that the name's extension stands for, of those that have a scanner; or FORMAT_NONE. */
enum format_id file_kind_syntax(const char *name);
