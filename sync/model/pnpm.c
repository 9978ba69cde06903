#include "sync/model/pnpm.h"

#include "util/base.h"

/* The file is YAML or JSON, and long; either has this key on a line of its own. */
char *pnpm_noted_store(const char *notes)
{
    const char *key = strstr(notes, "storeDir"), *value = key ? key + strlen("storeDir") : "";
    value += strspn(value, "\"': ");
    return *value == '/' ? xmemdup(value, strcspn(value, "\"'\r\n")) : NULL;
}
