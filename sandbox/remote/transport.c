#include "sandbox/remote/transport.h"

#include <endian.h>
#include <inttypes.h>
#include <poll.h>
#include <sys/utsname.h>
#include <xxhash.h>

#include "sandbox/guest/paths.h"
#include "sandbox/launch/sandbox.h"
#include "util/error.h"
#include "util/io.h"
#include "util/text.h"
#include "util/thread.h"

/* One line without a backslash or a single quote, since a login shell may be of any kind. */
#define FIND_FOLDER "case $1 in /*) d=$1;; *) d=$HOME/$1;; esac; "
#define BEGIN_SCRIPT \
    FIND_FOLDER \
    "umask 077; g=$d/bin/wsfs-$2; echo; " \
    "if [ -x \"$g\" ]; then echo " LINK_WORD "have $(uname -sm); else " \
    "mkdir -p \"$d/bin\" || exit; rm -f \"$d\"/bin/wsfs-*; echo " LINK_WORD "want $(uname -sm); " \
    "head -c $3 >\"$g.new\" && [ $(wc -c <\"$g.new\") = $3 ] && chmod 700 \"$g.new\" && " \
    "mv \"$g.new\" \"$g\" || exit; fi; exec \"$g\" far-link \"$d\""
#define GONE "gone"
#define REMOVE_SCRIPT \
    FIND_FOLDER "chmod -R u+rwx \"$d\" 2>/dev/null; rm -rf \"$d\" && echo && echo " LINK_WORD GONE

#define LAST_WORDS (2 * SECOND)
#define REMOVAL_PATIENCE (120 * SECOND)

enum {
    COMPLAINT_KEPT = 600,
    BANNER_MAX = 256 << 10,
};

static void add_ssh(const struct remote_target *target, const struct strings *command, bool may_ask,
                    struct strings *argv)
{
    AUTO(buf) struct buf line = { 0 };
    text_shell_line(&line, command);
    /* Ctrl-C is the far command's. */
    strings_add_all(argv, ARGV("sh", "-c", "trap '' HUP INT QUIT TSTP; exec \"$@\"", "sh"));
    /* Whatever the user's settings say, no agent, display or port of home's goes along. */
    strings_add_all(argv, ARGV("ssh", "-T", "-a", "-x", "-k", "-oClearAllForwardings=yes",
                               "-oRemoteCommand=none", "-oConnectTimeout=20"));
    if (!may_ask)
        strings_add(argv, "-oBatchMode=yes");
    strings_add_all(argv, ARGV("--", target->address, line.data));
}

/* `words` are the script, and its arguments from $0 on. */
static void make_arguments(const struct remote_target *target, const char *pod,
                           const char *const *words, bool may_ask, struct strings *argv)
{
    AUTO(strings) struct strings command = { 0 };
    AUTO(mem) char *own = xformat("%s \"$@\"", target->address);
    strings_add_all(&command, ARGV("sh", "-c"));
    strings_add_all(&command, words);
    if (target->kind == TARGET_SSH) {
        add_ssh(target, &command, may_ask, argv);
        return;
    }
    if (target->kind == TARGET_KUBE) {
        target_add_kubectl(target, argv);
        strings_add_all(argv, ARGV("exec", "-i", pod, "-c", "agent", "--"));
    } else {
        strings_add_all(argv, ARGV("sh", "-c", own, "sh"));
    }
    strings_add_all(argv, (const char *const *)command.items);
}

char *transport_quote(const struct buf *said)
{
    AUTO(strings) struct strings lines = { 0 };
    struct buf out = { 0 };
    size_t start = said->len - MIN(said->len, COMPLAINT_KEPT);
    strings_split(&lines, buf_text(said) + start, said->len - start, '\n');
    VEC_EACH (line, &lines) {
        size_t len = strlen(*line) - text_ends(*line, "\r");
        buf_puts(&out, len && out.len ? "; " : "");
        text_escape(&out, *line, len, "");
    }
    return buf_take(&out);
}

void transport_listen(struct far_transport *transport)
{
    struct buf *kept = &transport->complaint;
    ssize_t len = read(transport->process.err, buf_reserve(kept, BUFSIZ), BUFSIZ);
    if (!len || (len < 0 && errno != EAGAIN && errno != EINTR))
        fd_drop(&(int){ fd_take(&transport->process.err) });
    buf_resize(kept, kept->len + MAX(len, 0));
    buf_consume(kept, kept->len - MIN(kept->len, COMPLAINT_KEPT));
}

void transport_drop(struct far_transport *transport)
{
    process_drop(&transport->process);
    buf_drop(&transport->complaint);
    buf_drop(&transport->banner);
    *transport = (struct far_transport){ 0 };
}

static int await(const struct dialing *dialing, struct far_transport *transport, int fd,
                 short events)
{
    while (fd >= 0 || transport->process.err >= 0) {
        struct pollfd fds[] = { { fd, events, 0 },
                                { transport->process.err, POLLIN, 0 },
                                { dialing->stop, POLLIN, 0 } };
        int64_t left = dialing->deadline - clock_steady();
        if (left <= 0)
            return fail(ETIMEDOUT, "it does not answer");
        poll(fds, COUNT(fds), (int)(MIN(left, 60 * SECOND) / MILLISECOND) + 1);
        if (fds[2].revents)
            return fail_bare(ECANCELED);
        if (fds[1].revents)
            transport_listen(transport);
        if (fds[0].revents)
            break;
    }
    return 0;
}

static int explain_end(const struct dialing *dialing, struct far_transport *transport)
{
    struct dialing briefly = *dialing;
    briefly.deadline = clock_steady() + LAST_WORDS;
    await(&briefly, transport, -1, 0);
    AUTO(mem)
    char *complaint = transport_quote(&transport->complaint),
         *banner = transport_quote(&transport->banner);
    if (*complaint || *banner)
        return fail(EHOSTUNREACH, "%s%s",
                    *complaint ? "" : "it ended after saying: ", *complaint ? complaint : banner);
    return fail(EHOSTUNREACH, "the transport ended without a word");
}

/* Byte by byte, since what follows the last line is the mux's. Fills `line` with what follows
 * LINK_WORD. */
static int read_line(const struct dialing *dialing, struct far_transport *transport,
                     struct buf *line)
{
    buf_resize(line, 0);
    while (transport->banner.len + line->len < BANNER_MAX) {
        char byte;
        ssize_t len = read(transport->process.out, &byte, 1);
        if (!len || (len < 0 && errno != EAGAIN && errno != EINTR))
            return explain_end(dialing, transport);
        if (len < 0) {
            TRY(await(dialing, transport, transport->process.out, POLLIN));
        } else if (byte != '\n') {
            buf_putc(line, byte);
        } else if (!text_starts(buf_text(line), LINK_WORD)) {
            buf_printf(&transport->banner, "%s\n", buf_text(line));
            buf_resize(line, 0);
        } else {
            buf_consume(line, strlen(LINK_WORD));
            return text_ends(line->data, "\r")
                       ? fail(EPROTO, "the transport gives it a terminal, which changes bytes; "
                                      "leave out its -t")
                       : 0;
        }
    }
    return fail(EPROTO, "it sent more than %s of something else than wsfs's stream",
                text_size(BANNER_MAX).text);
}

static int send_all(const struct dialing *dialing, struct far_transport *transport,
                    const char *data, size_t len)
{
    for (size_t done = 0; done < len;) {
        ssize_t n = write(transport->process.in, data + done, len - done);
        if (n < 0 && errno != EAGAIN && errno != EINTR)
            return explain_end(dialing, transport);
        TRY(n < 0 ? await(dialing, transport, transport->process.in, POLLOUT) : 0);
        done += MAX(n, 0);
    }
    return 0;
}

static int check_machine(const struct buf *line)
{
    struct utsname own = { 0 };
    uname(&own);
    AUTO(mem)
    char *wanted = xformat("%s %s", own.sysname, own.machine), *shown = transport_quote(line);
    if (!text_starts(shown, "have") && !text_starts(shown, "want"))
        return fail(EPROTO, "it sent something else than wsfs's stream");
    const char *found = shown + strlen("have") + (shown[strlen("have")] == ' ');
    return text_equal(found, wanted)
               ? 0
               : fail(ENOEXEC, "it is %s, and this wsfs can send a program only for %s",
                      *found ? found : "a system without uname", wanted);
}

static int expect(const struct dialing *dialing, struct far_transport *transport, const char *word)
{
    AUTO(buf) struct buf line = { 0 };
    TRY(read_line(dialing, transport, &line));
    if (text_equal(line.data, word))
        return 0;
    if (text_equal(line.data, "over"))
        return fail(ESRCH, "the run has ended there");
    if (!text_starts(line.data, "failed "))
        return fail(EPROTO, "it sent something else than wsfs's stream");
    buf_consume(&line, strlen("failed "));
    AUTO(mem) char *cause = transport_quote(&line);
    return fail(EREMOTEIO, "%s", cause);
}

static int start(const struct dialing *dialing, const char *const *words, bool may_ask,
                 struct far_transport *out)
{
    const struct remote_target *target = dialing->target;
    AUTO(strings) struct strings argv = { 0 };
    make_arguments(target, dialing->place, words, may_ask, &argv);
    TRY(process_start(
        &(struct process_spec){ (const char *const *)argv.items, dialing->env,
                                .new_session = !may_ask || target->kind != TARGET_SSH },
        PROCESS_PIPE, PROCESS_PIPE, PROCESS_PIPE, &out->process));
    const int fds[] = { out->process.in, out->process.out, out->process.err };
    for (size_t i = 0; i < COUNT(fds); i++)
        fcntl(fds[i], F_SETFL, O_NONBLOCK);
    return 0;
}

int transport_dial(const struct dialing *dialing, const struct far_greeting *greeting,
                   struct far_transport *out)
{
    const struct buf program = sandbox_guest();
    AUTO(buf) struct buf line = { 0 }, bytes = { 0 };
    AUTO(mem) char *hash = xformat("%016" PRIx64, (uint64_t)XXH3_64bits(program.data, program.len));
    AUTO(mem) char *size = xformat("%zu", program.len);
    const char *folder = dialing->target->kind == TARGET_KUBE ? SANDBOX_OWN : dialing->place;
    TRY(start(dialing, ARGV((BEGIN_SCRIPT), "sh", folder, hash, size), !greeting->resumes, out));
    TRY(read_line(dialing, out, &line));
    TRY(check_machine(&line));
    TRY(text_starts(line.data, "want") ? send_all(dialing, out, program.data, program.len) : 0);
    TRY(expect(dialing, out, "here"));
    buf_add(&bytes, &(uint32_t){ 0 }, sizeof(uint32_t));
    far_greeting_encode(greeting, &bytes);
    memcpy(bytes.data, &(uint32_t){ htole32(bytes.len - sizeof(uint32_t)) }, sizeof(uint32_t));
    TRY(send_all(dialing, out, bytes.data, bytes.len));
    return expect(dialing, out, "ready");
}

int transport_remove_folder(const struct remote_target *target, const char *folder,
                            char *const *env)
{
    AUTO(transport) struct far_transport transport = { 0 };
    struct dialing dialing = { target, folder, env, -1, clock_steady() + REMOVAL_PATIENCE };
    TRY(start(&dialing, ARGV((REMOVE_SCRIPT), "sh", folder), true, &transport));
    return expect(&dialing, &transport, GONE);
}
