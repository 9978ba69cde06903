#include "util/error.h"

#include <stdarg.h>
#include <stdio.h>

enum {
    MESSAGE_MAX = 6144
};

static __thread char message[MESSAGE_MAX];

void error_set(int cause, const char *format, ...)
{
    char text[MESSAGE_MAX - 256];
    va_list args;
    va_start(args, format);
    vsnprintf(text, sizeof text, format, args);
    va_end(args);
    snprintf(message, sizeof message, "%s%s%.200s", text, cause ? ": " : "",
             cause ? strerror(-cause) : "");
}

void error_set_bare(void)
{
    *message = '\0';
}

const char *error_message(void)
{
    return message;
}

const char *error_text(int code)
{
    return *message ? message : strerror(-code);
}

void error_drop(char **kept)
{
    snprintf(message, sizeof message, "%s", *kept);
    free(*kept);
}
