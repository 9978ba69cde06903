/* What a workspace has on another machine. Its folder stands for SANDBOX_OWN, and holds besides: */
#pragma once

#define FOLDER_TREE "tree"   /* the workspace's files */
#define FOLDER_HOME "home"   /* its private home */
#define FOLDER_STATE "state" /* the ledger */
#define FOLDER_LINK "link"   /* the server's socket and lock, which no sandbox sees */
#define FOLDER_PROGRAM "bin/wsfs"

/* What a server is started with, as `wsfs far-serve FOLDER TOP [confined]`. */
enum {
    SERVER_LISTENER_FD = 3,
    SERVER_LOCK_FD,
    SERVER_FDS,
};
