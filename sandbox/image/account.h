/* Who a command is in an image. */
#pragma once

#include "sandbox/image/image.h"
#include "sandbox/launch/layout.h"

/* Gives the layout the image's root and its user, and sets USER and LOGNAME in `env`. */
int image_enter(const struct image *image, struct sandbox_layout *layout, struct strings *env);
