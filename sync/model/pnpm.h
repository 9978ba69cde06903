/* pnpm refuses dependencies that came from another store than the one it would use. */
#pragma once

/* In a project: where pnpm notes how it installed it. */
#define PNPM_NOTES "node_modules/.modules.yaml"

/* From that file's text: the store's absolute path, with its version, which the caller owns; or
 * NULL. */
char *pnpm_noted_store(const char *notes);
