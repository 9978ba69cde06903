#include "sandbox/remote/pod.h"

#include <ctype.h>
#include <inttypes.h>
#include <poll.h>

#include "sandbox/guest/paths.h"
#include "sandbox/remote/transport.h"
#include "secrets/rules/words.h"
#include "util/error.h"
#include "util/json.h"
#include "util/text.h"
#include "util/thread.h"

#define MANAGED_BY "app.kubernetes.io/managed-by"
#define LONG_WAIT (15 * SECOND)
/* As the first process it reaps, and ends as soon as it is asked to. */
#define IDLE "trap exit TERM; while :; do sleep 3600 & wait $!; done"

enum {
    POD_USER = 1000,
    LABEL_MAX = 63,
    FIRST_PAUSE_MS = 250,
    PAUSE_MAX_MS = 4000,
};

/* *out, if wanted, is what it printed, or NULL for nothing. */
static int kubectl(const struct remote_target *target, const char *const *words,
                   const json_t *input, json_t **out)
{
    AUTO(strings) struct strings argv = { 0 };
    AUTO(buf) struct buf sent = { 0 }, printed = { 0 }, complaint = { 0 };
    AUTO(mem) char *text = input ? json_dumps(input, 0) : NULL;
    buf_puts(&sent, text ?: "");
    target_add_kubectl(target, &argv);
    strings_add(&argv, "--request-timeout=30s");
    strings_add_all(&argv, words);
    int status =
        process_run(&(struct process_spec){ (const char *const *)argv.items, .new_session = true },
                    &sent, &printed, &complaint);
    TRY(status);
    buf_chomp(&complaint);
    /* Its last line is for people, and those before it are its log. */
    const char *last = strrchr(buf_text(&complaint), '\n');
    buf_consume(&complaint, last ? last - complaint.data : 0);
    AUTO(mem) char *cause = transport_quote(&complaint);
    if (status)
        return fail(EREMOTEIO, "kubectl %s: %s", *words, cause);
    if (out && printed.len && !(*out = json_loadb(printed.data, printed.len, 0, NULL)))
        return fail(EPROTO, "kubectl %s printed no JSON", *words);
    return 0;
}

static json_t *member(const json_t *object, const char *const *keys)
{
    for (; *keys; keys++)
        object = json_is_array(object) ? json_object_get(json_array_get(object, 0), *keys)
                                       : json_object_get(object, *keys);
    return (json_t *)object;
}

/* "" if there is none. Of an array, the first counts. */
#define TEXT_AT(object, ...) (json_string_value(member(object, ARGV(__VA_ARGS__))) ?: "")

/* Of runs that start together, all but one find that it has just been made. */
static int deny_traffic(const struct remote_target *target)
{
    AUTO(json)
    json_t *policy =
        json_pack("{ss ss s{ss} s{s{s{ss}} s[ss]}}", "apiVersion", "networking.k8s.io/v1", "kind",
                  "NetworkPolicy", "metadata", "name", "wsfs-deny-all", "spec", "podSelector",
                  "matchLabels", MANAGED_BY, "wsfs", "policyTypes", "Ingress", "Egress");
    return kubectl(
        target,
        ARGV("apply", "--server-side", "--force-conflicts", "--field-manager=wsfs", "-f", "-"),
        policy, NULL);
}

static json_t *label_of(const char *name)
{
    AUTO(buf) struct buf label = { 0 };
    for (; *name && label.len < LABEL_MAX; name++)
        if (isalnum((unsigned char)*name) || label.len)
            buf_putc(&label, isalnum((unsigned char)*name) ? *name : '-');
    while (text_ends(buf_text(&label), "-"))
        buf_resize(&label, label.len - 1);
    return json_string(buf_text(&label));
}

static json_t *make_resources(const struct run_limits *limits)
{
    json_t *amounts = json_object();
    if (limits->memory)
        json_object_set_new(amounts, "memory", json_sprintf("%" PRIu64, limits->memory));
    if (limits->millicpus)
        json_object_set_new(amounts, "cpu", json_sprintf("%" PRIu64 "m", limits->millicpus));
    return json_pack("{so}", "limits", amounts);
}

static void add_volume(json_t *pod, const char *name, const char *const *paths)
{
    json_array_append_new(member(pod, ARGV("spec", "volumes")),
                          json_pack("{ss s{}}", "name", name, "emptyDir"));
    for (; *paths; paths++)
        json_array_append_new(member(pod, ARGV("spec", "containers", "volumeMounts")),
                              json_pack("{ss so}", "name", name, "mountPath", json_text(*paths)));
}

static json_t *make_pod(const struct pod_spec *spec)
{
    json_t *container =
        json_pack("{ss s[sss] so s[] s{sb s{s[s]}}}", "name", "agent", "command", "sh", "-c", IDLE,
                  "resources", make_resources(spec->limits), "volumeMounts", "securityContext",
                  "allowPrivilegeEscalation", false, "capabilities", "drop", "ALL");
    if (spec->target->image)
        json_object_set_new(container, "image", json_text(spec->target->image));
    json_t *pod =
        json_pack("{ss ss s{ss} s{sI si sb s{sb si si s{ss}} s[o] s[]}}", "apiVersion", "v1",
                  "kind", "Pod", "metadata", "name", spec->name, "spec", "activeDeadlineSeconds",
                  (json_int_t)spec->target->deadline, "terminationGracePeriodSeconds", 1,
                  "enableServiceLinks", false, "securityContext", "runAsNonRoot", true, "runAsUser",
                  POD_USER, "runAsGroup", POD_USER, "seccompProfile", "type", "RuntimeDefault",
                  "containers", container, "volumes");
    add_volume(pod, "wsfs", ARGV(SANDBOX_OWN));
    add_volume(pod, "wsfs-workspace", ARGV(spec->top));
    /* An agent's settings name files by the user's home. An image may have its own tools in /root.
     */
    bool is_free =
        spec->home && text_starts(spec->home, "/home/") && !path_within(spec->home, spec->top);
    add_volume(pod, "wsfs-home", ARGV(SANDBOX_HOME, is_free ? spec->home : NULL));
    return pod;
}

int pod_create(const struct pod_spec *spec)
{
    const struct remote_target *target = spec->target;
    AUTO(json) json_t *plain = make_pod(spec), *pod = NULL;
    if (!target->template)
        pod = json_incref(plain);
    int r = pod ? 0
                : kubectl(target,
                          ARGV("patch", "--local", "-f", "-", "--patch-file", target->template,
                               "-o", "json"),
                          plain, &pod);
    if (r < 0)
        return fail(r, "the template %s cannot be used: %s", target->template, error_text(r));
    /* What no template changes. */
    AUTO(json)
    json_t *fixed = json_pack("{s{ss s{ss so}} s{ss sb sb}}", "metadata", "name", spec->name,
                              "labels", MANAGED_BY, "wsfs", "wsfs/workspace",
                              label_of(spec->workspace), "spec", "restartPolicy", "Never",
                              "automountServiceAccountToken", false, "hostNetwork", false);
    json_object_update_recursive(pod, fixed);
    TRY(deny_traffic(target));
    return kubectl(target, ARGV("create", "-f", "-"), pod, NULL);
}

/* Appends a reason and its message, from the first of these places in the status that has one. */
static const char *find_reason(const json_t *status, struct buf *out)
{
    const json_t *places[] = { status,
                               member(status, ARGV("containerStatuses", "state", "waiting")),
                               member(status, ARGV("containerStatuses", "state", "terminated")),
                               json_array_get(json_object_get(status, "conditions"), 0) };
    for (size_t i = 0; i < COUNT(places); i++) {
        const char *reason = TEXT_AT(places[i], "reason"), *message = TEXT_AT(places[i], "message");
        if (!*reason)
            continue;
        AUTO(mem) char *whole = xformat(": %.100s%s%.500s", reason, *message ? ": " : "", message);
        text_escape(out, whole, strlen(whole), "");
        return reason;
    }
    return "";
}

/* Returns 1 if it runs, or 0 with why not yet. */
static int read_state(const struct remote_target *target, const char *name, struct buf *why)
{
    AUTO(json) json_t *pod = NULL;
    TRY(kubectl(target, ARGV("get", "pod", name, "--ignore-not-found", "-o", "json"), NULL, &pod));
    const json_t *status = json_object_get(pod, "status");
    const char *phase = TEXT_AT(status, "phase"), *reason = find_reason(status, why);
    if (!pod || member(pod, ARGV("metadata", "deletionTimestamp")))
        return fail(ESRCH, "the pod %s was deleted or evicted%s", name, buf_text(why));
    if (text_equal(phase, "Failed") || text_equal(phase, "Succeeded"))
        return fail(ESRCH, "the pod %s has ended%s", name, buf_text(why));
    if (word_in(reason, strlen(reason),
                "errimagepull imagepullbackoff errimageneverpull invalidimagename "
                "createcontainerconfigerror"))
        return fail(ESRCH, "the pod %s cannot start%s", name, buf_text(why));
    return text_equal(phase, "Running");
}

int pod_check(const struct remote_target *target, const char *name)
{
    AUTO(buf) struct buf why = { 0 };
    int r = read_state(target, name, &why);
    return r == -ESRCH ? r : 0;
}

int pod_await(const struct remote_target *target, const char *name, int stop,
              void (*say)(const char *format, ...))
{
    int64_t began = clock_steady();
    for (int pause = FIRST_PAUSE_MS;; pause = MIN(pause + pause / 2, PAUSE_MAX_MS)) {
        AUTO(buf) struct buf why = { 0 };
        if (poll(&(struct pollfd){ stop, POLLIN, 0 }, 1, pause) > 0)
            return fail_bare(ECANCELED);
        int runs = read_state(target, name, &why);
        int64_t waited = clock_steady() - began;
        if (runs)
            return runs;
        if (waited > (int64_t)target->patience * SECOND)
            return fail(ETIMEDOUT, "the pod %s is still pending after %s%s", name,
                        text_duration(target->patience).text, buf_text(&why));
        if (say && waited > LONG_WAIT)
            TAKE(say)("waiting for the pod %s%s", name, buf_text(&why));
    }
}

int pod_delete(const struct remote_target *target, const char *name)
{
    return kubectl(target, ARGV("delete", "pod", name, "--ignore-not-found", "--wait=false"), NULL,
                   NULL);
}
