/* getaddrinfo cannot be interrupted, so it has a thread of its own, which may be left behind. */
#include "sandbox/proxy/resolve.h"

#include <netdb.h>
#include <stdio.h>

#include "sandbox/proxy/stream.h"
#include "sandbox/proxy/url.h"
#include "util/error.h"
#include "util/text.h"
#include "util/thread.h"

struct question {
    struct endpoint name;
    int reply;
};

struct answer {
    int error;
    struct addresses found;
};

static void *look_up(void *context)
{
    AUTO(mem) struct question *question = context;
    AUTO(fd) int reply = question->reply;
    struct addrinfo *list = NULL, hints = { .ai_socktype = SOCK_STREAM };
    struct answer answer = { getaddrinfo(question->name.host, NULL, &hints, &list) };
    for (struct addrinfo *at = list; at && answer.found.count < ADDRESSES_MAX; at = at->ai_next) {
        struct address *next = &answer.found.items[answer.found.count];
        if (at->ai_family == AF_INET)
            *next = address_from_v4(&((struct sockaddr_in *)at->ai_addr)->sin_addr);
        else if (at->ai_family == AF_INET6)
            memcpy(next->bytes, &((struct sockaddr_in6 *)at->ai_addr)->sin6_addr, 16);
        answer.found.count += at->ai_family == AF_INET || at->ai_family == AF_INET6;
    }
    if (list)
        freeaddrinfo(list);
    send(reply, &answer, sizeof answer, MSG_NOSIGNAL);
    return NULL;
}

static int ask_resolver(const char *host, int stop, int64_t deadline, struct addresses *out)
{
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends) < 0)
        return fail_bare(errno);
    AUTO(fd) int ours = ends[0];
    struct question *question = xcalloc(1, sizeof *question);
    snprintf(question->name.host, sizeof question->name.host, "%s", host);
    question->reply = ends[1];
    int r = thread_start(NULL, "resolve", look_up, question);
    if (r < 0) {
        close(ends[1]);
        free(question);
        return r;
    }
    TRY(stream_wait(stop, (struct pollfd){ ours, POLLIN, 0 }, (struct pollfd){ -1 }, deadline));
    struct answer answer;
    if (recv(ours, &answer, sizeof answer, 0) != sizeof answer)
        return fail_bare(EIO);
    if (!answer.found.count)
        return fail(ENOENT, "%s", gai_strerror(answer.error ? answer.error : EAI_NONAME));
    *out = answer.found;
    return 0;
}

int resolve_host(const char *host, int stop, int64_t deadline, struct addresses *out)
{
    *out = (struct addresses){ .count = 1 };
    if (address_parse(host, &out->items[0]))
        return 0;
    if (!text_equal(host, "localhost") && !text_ends(host, ".localhost")) {
        out->count = 0;
        return ask_resolver(host, stop, deadline, out);
    }
    *out = (struct addresses){ { LOOPBACK_V4, LOOPBACK_V6 }, 2 };
    return 0;
}
