/* The system calls that would reach past the sandbox's namespaces. */
#pragma once

#include "util/buf.h"

/* Appends the seccomp program that refuses them. */
int filter_compile(struct buf *out);
