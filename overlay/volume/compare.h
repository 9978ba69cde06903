/* Telling whether two files hold the same bytes. */
#pragma once

#include "overlay/internal.h"

enum likeness {
    LIKENESS_SAME,
    LIKENESS_DIFFERENT,
    LIKENESS_UNSURE,
};

/* Judges two files of one type by their items alone. */
enum likeness compare_items(const struct node *a, const struct attr *a_file, const struct node *b,
                            const struct attr *b_file);
