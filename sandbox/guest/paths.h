/* What wsfs keeps in a sandbox. All of it is read-only there, but for what the homes and caches
 * hold. */
#pragma once

#define SANDBOX_OWN "/run/wsfs"
/* Names the directory that stands for it, on a far machine where wsfs cannot make that one. */
#define SANDBOX_OWN_VARIABLE "WSFS_OWN"
#define SANDBOX_BIN SANDBOX_OWN "/bin"
#define SANDBOX_PROGRAM SANDBOX_BIN "/wsfs"
#define SANDBOX_SOCKET SANDBOX_OWN "/socket"
#define SANDBOX_BUNDLE SANDBOX_OWN "/certificates.pem"
#define SANDBOX_GIT_CONFIG SANDBOX_OWN "/gitconfig"
/* Leads to the private home, which stands here itself if the user's own path cannot serve. */
#define SANDBOX_HOME SANDBOX_OWN "/home"
/* The private home and each cache once more, where the agent cannot move them. */
#define SANDBOX_MOUNTS SANDBOX_OWN "/mounts"
