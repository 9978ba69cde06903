/* A new repository for each test, out of reach of the user's git configuration. */
#pragma once

#include "sync/git/run.h"
#include "tests/unit/unit.h"

/* *state is the struct repo. */
int scratch_setup(void **state);
int scratch_teardown(void **state);
#define scratch_test(test) cmocka_unit_test_setup_teardown(test, scratch_setup, scratch_teardown)

/* Makes the directories above it too. */
void scratch_write(const struct repo *repo, const char *path, const char *text);
