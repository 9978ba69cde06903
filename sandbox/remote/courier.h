/* When a far run's files cross: before its command, at each mark, every few seconds, and at the
 * end. */
#pragma once

#include "sandbox/launch/guest_requests.h"
#include "sandbox/remote/connection.h"
#include "sandbox/remote/file_sync.h"
#include "sandbox/remote/remote.h"

struct courier {
    const struct remote_launch *job;
    struct far_connection *connection;
    struct guest_service service; /* the run's own, with marks that wait for the files */
    pthread_mutex_t lock;         /* over the rest */
    struct file_sync sync;
    struct far_steps steps;
    pthread_t lister; /* goes through the workspace while the target is being reached */
    bool is_listing;
    bool has_announced;  /* a list, for which the far side still waits */
    struct push *listed; /* its result, or NULL */
    bool is_over;
    bool asks_again; /* for what the last pull could not take */
};

int courier_open(struct courier *courier, const struct remote_launch *job,
                 struct far_connection *connection);
/* Returns once the far side has the files. `top` is where the command finds them. */
int courier_start(struct courier *courier, const char *top);
/* Once the command has ended. */
int courier_finish(struct courier *courier);
/* Once the mux has ended. It tells of conflicts, and of what was left out. */
void courier_stop(struct courier *courier, void (*say)(const char *format, ...));
