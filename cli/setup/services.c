/* All that is said comes from the masked files. The real ones only tell which keys were masked. */
#include "cli/setup/services.h"

#include "cli/setup/listeners.h"
#include "cli/setup/notices.h"
#include "sandbox/proxy/url.h"
#include "secrets/formats/format.h"
#include "sync/model/scan_notes.h"
#include "sync/model/secret_context.h"
#include "util/text.h"

enum {
    FILES_MAX = 64
};

/* By a URL's scheme, or by what a key has before HOST. */
static const struct {
    const char *names;
    uint16_t port;
} usual_ports[] = {
    { "postgres postgresql postgis pgsql pg", 5432 },
    { "mysql mysql2 mariadb", 3306 },
    { "redis rediss valkey", 6379 },
    { "mongodb mongo", 27017 },
    { "amqp rabbitmq", 5672 },
    { "sqlserver mssql", 1433 },
    { "memcached memcache", 11211 },
    { "nats", 4222 },
    { "neo4j bolt", 7687 },
};

/* Keys with these words have the address of the project's own server, which the sandbox runs. */
#define OWN_SERVER \
    "app site base origin origins cors callback redirect nextauth frontend listen bind"

struct service {
    uint16_t port;
    const struct field *field; /* that names it */
    size_t stem;               /* the length of "DB_" in DB_HOST or DB_URL */
};

struct dotenv {
    const char *path;
    struct document shown;
    VEC(struct service) services;
};

struct advice {
    const struct cli *cli;
    const struct workspace *workspace;
    const struct forwards *forwards;
    struct listeners listeners;
};

static void dotenv_drop(struct dotenv *file)
{
    document_drop(&file->shown);
    free(file->services.items);
}

static void parse(const struct buf *text, struct document *out)
{
    document_open(out, buf_text(text), text->len);
    out->policy = POLICY_FIELDS;
    format_scan(FORMAT_DOTENV, out);
}

/* Replaces $NAME, ${NAME} and ${NAME:-default}, one level deep. The caller owns the result. */
static char *expand(const struct document *doc, const char *value, struct strings *used)
{
    struct buf out = { 0 };
    for (const char *sign; (sign = strchr(value, '$'));) {
        bool braced = sign[1] == '{';
        AUTO(mem) char *name = xmemdup(sign + 1 + braced, strspn(sign + 1 + braced, ALNUM "_"));
        const char *rest = sign + 1 + braced + strlen(name), *found = document_value(doc, name);
        size_t len = braced ? strcspn(rest, "}") : 0, mark = MIN(strspn(rest, ":-"), len);
        buf_add(&out, value, sign - value);
        buf_add(&out, found ?: rest + mark, found ? strlen(found) : len - mark);
        value = rest + len + (braced && rest[len]);
        if (used)
            strings_add(used, name);
    }
    buf_puts(&out, value);
    return buf_take(&out);
}

static uint16_t port_from(const char *text)
{
    AUTO(mem) char *digits = xmemdup(text, strspn(text, DIGITS));
    uint64_t number;
    return text_parse_number(digits, &number) == 0 && number <= UINT16_MAX ? number : 0;
}

static bool has_word(const char *text, size_t len, const char *list)
{
    for (size_t at = 0, word; at < len; at += word + 1) {
        word = MIN(strspn(text + at, ALNUM), len - at);
        if (word && word_in(text + at, word, list))
            return true;
    }
    return false;
}

static uint16_t usual_port(const char *text, size_t len)
{
    for (size_t i = 0; i < COUNT(usual_ports); i++)
        if (has_word(text, len, usual_ports[i].names))
            return usual_ports[i].port;
    return 0;
}

static size_t stem_of(const char *name)
{
    const char *last = strrchr(name, '_');
    return last ? (size_t)(last + 1 - name) : text_starts(name, "PG") ? strlen("PG") : 0;
}

static const char *sibling(const struct dotenv *file, const struct field *field, const char *word)
{
    AUTO(mem) char *name = xformat("%.*s%s", (int)stem_of(field->name), field->name, word);
    return document_value(&file->shown, name);
}

/* The port of a host that has none beside it, or 0. */
static uint16_t implied_port(const struct dotenv *file, const struct field *field,
                             const char *value)
{
    const char *scheme_end = strstr(value, "://"), *pair = strcasestr(value, "port=");
    if (scheme_end)
        return usual_port(value, scheme_end - value);
    if (pair)
        return port_from(pair + strlen("port="));
    size_t stem = stem_of(field->name);
    const char *given = sibling(file, field, "PORT"), *driver = sibling(file, field, "CONNECTION");
    AUTO(mem) char *port = given && stem ? expand(&file->shown, given, NULL) : NULL;
    return port     ? port_from(port)
           : driver ? usual_port(driver, strlen(driver))
                    : usual_port(field->name, stem);
}

/* A value may be a URL, a list of hosts, or pairs such as "Host=localhost;Port=5432". */
static void find_services(struct dotenv *file, const struct field *field)
{
    static const char separators[] = "/@,;=?& ";
    if (has_word(field->name, strlen(field->name), OWN_SERVER) &&
        !has_word(field->name, strlen(field->name), "db database") &&
        !usual_port(field->name, strlen(field->name)))
        return;
    AUTO(mem) char *value = expand(&file->shown, field->value, NULL);
    uint16_t own = port_from(document_value(&file->shown, "PORT") ?: "");
    for (const char *at = value; *(at += strspn(at, separators)); at += strcspn(at, separators)) {
        struct endpoint host;
        if (endpoint_parse(at, strcspn(at, separators), 0, &host) < 0 ||
            !endpoint_is_loopback(&host))
            continue;
        uint16_t port = host.port ?: implied_port(file, field, value);
        if (port && port != own)
            VEC_PUSH(&file->services, (struct service){ port, field, stem_of(field->name) });
    }
}

/* Whether the sandbox has this port, or has the service at another. */
static bool is_forwarded(const struct forwards *forwards, uint16_t port)
{
    VEC_EACH (forward, forwards)
        if (forward->port == port ||
            (forward->host.port == port && endpoint_is_loopback(&forward->host)))
            return true;
    return false;
}

/* The masked keys that the services at a port need: their own, those that they refer to, and
 * passwords with their stem. */
static void find_masked(const struct advice *advice, const struct dotenv *file, uint16_t port,
                        struct strings *out)
{
    AUTO(buf) struct buf text = { 0 };
    AUTO(document) struct document real = { 0 };
    AUTO(strings) struct strings keys = { 0 };
    struct stat st;
    if (secret_context_read(advice->cli->repo.worktree, file->path, 0, &text, &st) < 0)
        return;
    parse(&text, &real);
    VEC_EACH (service, &file->services) {
        if (service->port != port)
            continue;
        strings_add(&keys, service->field->name);
        free(expand(&file->shown, service->field->value, &keys));
        VEC_EACH (field, &file->shown.fields)
            if (service->stem && strncmp(field->name, service->field->name, service->stem) == 0 &&
                has_word(field->name + service->stem, strlen(field->name + service->stem),
                         "password passwd pass pwd"))
                strings_add(&keys, field->name);
    }
    strings_sort(&keys);
    VEC_EACH (key, &keys) {
        const char *shown = document_value(&file->shown, *key),
                   *value = document_value(&real, *key);
        if (shown && value && !text_equal(shown, value))
            strings_add(out, *key);
    }
}

static void advise(struct advice *advice, const struct dotenv *file, const struct service *service)
{
    AUTO(mem) char *subject = xformat("port %u", service->port);
    if (is_forwarded(advice->forwards, service->port) ||
        notice_was_said(advice->cli, advice->workspace, subject) ||
        !listeners_have(&advice->listeners, service->port))
        return;
    AUTO(mem) char *path = text_safe(file->path), *name = text_safe(service->field->name);
    AUTO(strings) struct strings keys = { 0 };
    AUTO(buf) struct buf text = { 0 };
    buf_printf(&text,
               "%s in %s names a service on this machine that the sandbox cannot reach:\n"
               "  git config --add wsfs.sandbox.forward %u",
               name, path, service->port);
    find_masked(advice, file, service->port, &keys);
    VEC_EACH (key, &keys) {
        buf_puts(&text, "\n  git config --add wsfs.revealKey ");
        text_shell_quote(&text, *key);
    }
    if (keys.count)
        buf_printf(&text, "   # shows agents its password, after 'wsfs update %s'",
                   advice->workspace->name);
    notice_once(advice->cli, advice->workspace, subject, text.data);
}

/* A revealed file counts too, but not a dependency's or a fixture. */
static bool is_the_projects_dotenv(const struct scan_finding *finding)
{
    if (finding->treatment == TREATED_MASKED)
        return text_equal(finding->format, secret_formats[FORMAT_DOTENV].name);
    return finding->treatment == TREATED_VISIBLE && text_starts(finding->rule, "wsfs.reveal") &&
           text_starts(path_name(finding->path), ".env");
}

int services_advise(const struct cli *cli, const struct workspace *workspace, struct view *scan,
                    const struct forwards *forwards)
{
    AUTO(scan_report) struct scan_report report = { 0 };
    TRY(scan_report_load(scan, &report));
    struct advice advice = { cli, workspace, forwards };
    size_t files = 0;
    VEC_EACH (finding, &report) {
        AUTO(buf) struct buf text = { 0 };
        AUTO(dotenv) struct dotenv file = { finding->path };
        if (!is_the_projects_dotenv(finding) || ++files > FILES_MAX ||
            view_read(scan, finding->path, SECRET_SIZE_LIMIT, &text) < 0)
            continue;
        parse(&text, &file.shown);
        VEC_EACH (field, &file.shown.fields)
            if (field->kind == FIELD_KEYED)
                find_services(&file, field);
        VEC_EACH (service, &file.services)
            advise(&advice, &file, service);
    }
    free(advice.listeners.items);
    return 0;
}
