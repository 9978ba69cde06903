/* What the rules say of a path. */
#include "secrets/rules/rule_set.h"
#include "util/text.h"

#define DEPENDENCY "a dependency"
#define FIXTURE "a fixture"

static const struct setting *find_setting(const struct secret_rules *rules, enum setting_kind kind,
                                          const char *path, bool directory)
{
    const struct ignore *set = &rules->patterns[kind];
    const struct ignore_pattern *pattern = set->count ? ignore_match(set, path, directory) : NULL;
    return pattern ? &rules->settings[kind].items[pattern - set->items] : NULL;
}

static struct decision decide(enum secret_action action, const char *rule)
{
    return (struct decision){ .match = { action, rule } };
}

/* What a path's directories say. */
struct parents {
    const char *name;      /* what follows them */
    const char *exemption; /* why the table does not apply, or NULL */
    bool ssh;              /* one is .ssh */
    bool ssh_exempt;       /* and it lies inside the exempt one */
    bool unsearched;       /* the table applies, but no search of contents */
};

static struct parents read_parents(const char *path, unsigned facts)
{
#define DIRECTORY(name, ...) \
    { \
        name, sizeof(name) - 1, __VA_ARGS__ \
    }
    static const struct {
        const char *name;
        size_t len;
        const char *exemption;
        bool tracked_only;
        bool from_search_only;
    } special[] = {
        DIRECTORY(".ssh", NULL),
        DIRECTORY("node_modules", DEPENDENCY),
        DIRECTORY("site-packages", DEPENDENCY),
        DIRECTORY(".venv", DEPENDENCY),
        DIRECTORY("vendor", DEPENDENCY),
        DIRECTORY("fixtures", FIXTURE),
        DIRECTORY("testdata", FIXTURE),
        DIRECTORY("test", FIXTURE, true),
        DIRECTORY("tests", FIXTURE, true),
        DIRECTORY("testing", FIXTURE, true),
        DIRECTORY("__tests__", FIXTURE, true),
        DIRECTORY("spec", FIXTURE, true),
        DIRECTORY("third_party", DEPENDENCY, false, true),
        DIRECTORY("bower_components", DEPENDENCY, false, true),
        DIRECTORY("dist-packages", DEPENDENCY, false, true),
        DIRECTORY("Pods", DEPENDENCY, false, true),
        DIRECTORY(".pnpm-store", DEPENDENCY, false, true),
        DIRECTORY("__fixtures__", FIXTURE, true, true),
        DIRECTORY("__mocks__", FIXTURE, true, true),
        DIRECTORY("__snapshots__", FIXTURE, true, true),
    };
#undef DIRECTORY
    struct parents parents = { path };
    for (;;) {
        const char *part = parents.name, *end = strchrnul(part, '/');
        if (!*end && !(facts & SECRET_DIRECTORY))
            return parents;
        for (size_t i = 0; i < COUNT(special); i++) {
            if (special[i].len != (size_t)(end - part) || *special[i].name != *part ||
                memcmp(special[i].name, part, special[i].len) != 0)
                continue;
            if (special[i].from_search_only) {
                parents.unsearched |= !special[i].tracked_only || facts & SECRET_TRACKED;
            } else if (!special[i].exemption && !parents.ssh) {
                parents.ssh = true;
                parents.ssh_exempt = parents.exemption != NULL;
            } else if (!parents.exemption && (!special[i].tracked_only || facts & SECRET_TRACKED)) {
                parents.exemption = special[i].exemption;
            }
        }
        if (!*end)
            return parents;
        parents.name = end + 1;
    }
}

static struct decision by_row(const struct table_row *row)
{
    if (!row || row->action == SECRET_PASS)
        return decide(SECRET_PASS, NULL);
    bool hide = row->action == SECRET_HIDE;
    return (struct decision){
        .match = { hide ? SECRET_HIDE : SECRET_INSPECT, row->pattern,
                   row->format == FORMAT_GOOGLE },
        .format = row->format,
    };
}

static struct decision by_table(const struct secret_rules *rules, const char *path, unsigned facts)
{
    struct parents parents = read_parents(path, facts);
    if (parents.ssh && !parents.ssh_exempt)
        return (struct decision){ { SECRET_HIDE, ".ssh/" }, FORMAT_PEM };
    if (parents.ssh)
        return decide(SECRET_PASS, parents.exemption);
    if (facts & SECRET_DIRECTORY)
        return decide(SECRET_PASS, NULL);
    struct decision decision =
        by_row(table_find(&rules->index, path, parents.name, facts, rules->released));
    /* .env.json is JSON. */
    if (decision.format == FORMAT_DOTENV && !rules->released)
        decision.format = file_kind_syntax(parents.name) ?: FORMAT_DOTENV;
    if (decision.match.action != SECRET_PASS && parents.exemption)
        return decide(SECRET_PASS, decision.match.sniff ? NULL : parents.exemption);
    return decision;
}

/* Masks every value of a file, but never shows what the table hides. */
static struct decision mask_all(struct decision table, const char *rule)
{
    if (table.match.action == SECRET_HIDE)
        return table;
    bool named = table.format && !table.match.sniff;
    return (struct decision){ { SECRET_INSPECT, rule },
                              named ? table.format : FORMAT_NONE,
                              .guess_format = !named,
                              .everything = true };
}

/* A hidden directory is never entered, so nothing beneath it can be revealed. */
static const struct setting *hidden_parent(const struct secret_rules *rules, const char *path,
                                           enum setting_kind kind)
{
    const char *slash = strrchr(path, '/');
    AUTO(mem) char *parent = xmemdup(path, slash ? slash - path : 0);
    const struct setting *hide = find_setting(rules, kind, parent, true);
    const struct setting *reveal = find_setting(rules, USER_REVEAL, parent, true);
    return hide && (!reveal || (kind == USER_HIDE && hide->order > reveal->order)) ? hide : NULL;
}

static struct decision by_name(const struct secret_rules *rules, const char *path, unsigned facts)
{
    struct decision decision = by_table(rules, path, facts);
    bool directory = facts & SECRET_DIRECTORY;
    if (facts & SECRET_GIT_CRYPT && !directory)
        decision = mask_all(decision, "filter=git-crypt");
    if (!rules->encoded.len)
        return decision;

    const struct setting *found[SETTING_KINDS];
    for (int kind = 0; kind < SETTING_KINDS; kind++)
        found[kind] = find_setting(rules, kind, path, directory);
    const struct setting *reveal = found[USER_REVEAL];
    for (int kind = 0; reveal && kind < SETTING_KINDS; kind++) {
        bool later = kind < REPOSITORY_HIDE && found[kind] && found[kind]->order > reveal->order;
        bool hides = kind == USER_HIDE || kind == REPOSITORY_HIDE;
        if (found[kind] && !later && !(hides && hidden_parent(rules, path, kind))) {
            decision.match.rule = found[kind]->label;
            decision.match.sniff = false;
            found[kind] = NULL;
        }
    }
    const struct setting *hide = found[USER_HIDE] ? found[USER_HIDE] : found[REPOSITORY_HIDE];
    const struct setting *mask = found[USER_MASK] ? found[USER_MASK] : found[REPOSITORY_MASK];
    if (hide) {
        decision = mask_all(decision, NULL);
        decision.match = (struct secret_match){ SECRET_HIDE, hide->label };
    } else if (mask && !directory) {
        bool overrides = found[USER_MASK] && decision.match.action == SECRET_HIDE &&
                         !read_parents(path, facts).ssh;
        decision = mask_all(overrides ? decide(SECRET_PASS, NULL) : decision, mask->label);
    } else if (reveal) {
        bool listed = decision.match.rule && !decision.match.sniff && !directory;
        decision = decide(SECRET_PASS, listed ? reveal->label : NULL);
    }
    return decision;
}

/* Makes an editor's backup name that of the file it copies. *swap is set for vim's ".X.swp", which
 * may be of "X" or of ".X". Returns the new length, which is `len` for any other name. */
static size_t backup_stem(const char *name, size_t len, size_t *skip, bool *swap)
{
    if (len > 2 && *name == '#' && name[len - 1] == '#') {
        *skip = 1;
        return len - 1;
    }
    const char *dot = memrchr(name, '.', len);
    size_t stem = dot ? (size_t)(dot - name) : 0, tail = len - stem - 1;
    if (len > 1 && name[len - 1] == '~')
        return stem && tail > 2 && dot[1] == '~' ? stem : len - 1;
    if (!stem || tail < 3 || !is_among((char)(dot[1] | 0x20), "bos"))
        return len;
    *swap = *name == '.' && tail == 3 && dot[1] == 's' && dot[2] == 'w';
    return *swap || word_in(dot + 1, tail, "bak orig old save backup") ? stem : len;
}

static bool covers(const struct decision *decision)
{
    return decision->match.action != SECRET_PASS;
}

/* The decision for the file that this one is a backup of, if it is one. */
static struct decision by_original(const struct secret_rules *rules, const char *path,
                                   unsigned facts)
{
    enum {
        SUFFIXES_MAX = 4
    };
    struct decision decision = decide(SECRET_PASS, NULL);
    AUTO(mem) char *original = NULL;
    size_t dir = path_name(path) - path;
    for (int i = 0; i < SUFFIXES_MAX && !covers(&decision); i++) {
        const char *name = (original ? original : path) + dir;
        size_t len = strlen(name), skip = 0;
        bool swap = false;
        size_t stem = backup_stem(name, len, &skip, &swap);
        if (stem == len)
            break;
        char *next = xformat("%.*s%.*s", (int)dir, path, (int)(stem - skip), name + skip);
        free(original);
        original = next;
        decision = by_name(rules, original, facts);
        if (swap && (!covers(&decision) || decision.match.sniff)) {
            memmove(original + dir, original + dir + 1, stem);
            struct decision undotted = by_name(rules, original, facts);
            decision = covers(&undotted) ? undotted : decision;
        }
    }
    return decision;
}

static struct decision by_path(const struct secret_rules *rules, const char *path, unsigned facts)
{
    struct decision own = by_name(rules, path, facts);
    if (own.match.action == SECRET_HIDE || facts & SECRET_DIRECTORY)
        return own;
    struct decision original = by_original(rules, path, facts & ~SECRET_GIT_CRYPT);
    if (!covers(&original) || find_setting(rules, USER_REVEAL, path, false))
        return own.match.rule || covers(&original) ? own : original;
    bool by_contents = original.match.action == SECRET_INSPECT &&
                       (secret_formats[original.format].suspect || original.format == FORMAT_PEM);
    if (by_contents && covers(&own))
        return own;
    original.backup = true;
    original.match.rule = "an editor's backup";
    if (!by_contents)
        original.match.action = SECRET_HIDE;
    return original;
}

static struct file_kind kind_of(const struct secret_rules *rules, const char *path, unsigned facts)
{
    if (rules->released || facts & SECRET_DIRECTORY ||
        find_setting(rules, USER_REVEAL, path, false))
        return (struct file_kind){ SECRET_DEPTH_NONE };
    if (key_rules_name_file(&rules->keys, path))
        return (struct file_kind){ SECRET_DEPTH_SETTINGS,
                                   file_kind_syntax(path_name(path)) ?: FORMAT_PAIRS };
    struct parents parents = read_parents(path, facts);
    if (parents.exemption || parents.unsearched)
        return (struct file_kind){ SECRET_DEPTH_NONE };
    /* A backup is read as what it copies. */
    const char *name = path_name(path);
    size_t skip = 0, stem = backup_stem(name, strlen(name), &skip, &(bool){ false });
    AUTO(mem) char *original = name[stem] ? xmemdup(path, name - path + stem) : NULL;
    return file_kind_of(original ?: path, facts);
}

enum secret_depth secret_rules_depth(const struct secret_rules *rules, const char *path,
                                     unsigned facts)
{
    return kind_of(rules, path, facts).depth;
}

struct decision rules_decide(const struct secret_rules *rules, const char *path, unsigned facts)
{
    struct decision decision = by_path(rules, path, facts);
    decision.rules = rules;
    decision.released = rules->released;
    decision.facts = facts;
    if (facts & SECRET_SEARCH)
        decision.kind = kind_of(rules, path, facts);
    return decision;
}

struct secret_match secret_rules_match(const struct secret_rules *rules, const char *path,
                                       unsigned facts)
{
    return by_path(rules, path, facts).match;
}

bool secret_is_dependency(const char *name)
{
    const char *exemption = read_parents(name, SECRET_DIRECTORY).exemption;
    return exemption && text_equal(exemption, DEPENDENCY);
}

bool secret_in_dependency(const char *path)
{
    const char *exemption = read_parents(path, 0).exemption;
    return exemption && text_equal(exemption, DEPENDENCY);
}
