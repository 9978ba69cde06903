/* Each format masks exactly the marked bytes, however the file was saved. */
#include <iconv.h>

#include "secrets/mask/reading.h"
#include "secrets/mask/restore.h"
#include "tests/unit/secrets/sample.h"
#include "util/text.h"

#define OPEN "«"
#define CLOSE "»"

struct sample {
    const char *path, *text; /* "§" stands for a made-up token */
};

static const struct sample samples[] = {
    { ".env", "K=«a#b»\nL=«a» #«b» #c\nM= #«a»\nexport N = «a b»\nO: «a»\n" },
    { ".env", "K=\"«a\\\"b»\"\nL='«a\\'b»'\nM=\"«a\\\\»\"\nJ=\"«b»\"\nN=\"«a»\"«b»\n" },
    { ".env", "K=\"«a\nJ=b»\"\nL=`«a\nb»`\nM=«a\\\nb»\nN=\n\"«a»\"\n" },
    { ".env", "K=«a»\n«b==»\nL=${J:-«a»}\nM=«a$b»\n# N=«a»\nO=${J}\n" },
    { ".env", "U=pg://me:«a@b»@example.com/db\nV=https://«me»@example.com/«§»?sig=«x»&page=2\n" },
    { ".env", "PORT=3000\nDEBUG=true\nNODE_ENV=production\nDB_HOST=db.example.com\nE=\n"
              "PIN=«1234»\nDB_PASSWORD=«true»\nTOKEN_TTL=60\nID=«123456»\nNAME=«café»\n" },
    { "api/.env.local", "# café\ndb_password=«hunter»\n# was «§»\napi_key='«§»'\n" },
    { ".dev.vars", "K=«a»\n'L' = «b»\n" },

    { ".envrc", "use flake\nexport K=«a» L=\"«b c»\" M='«$d»' # café\nPATH_add bin\n" },
    { ".envrc", "export T=$(pass show \"a b\") U=\"$V\" W=${X:-«z»} PORT=80\ntoken=«a»$B\n" },
    { ".envrc", "export K = «a b»\nL= «c»\nexport \"M=«d»\"\nIFS= read -r x\n" },
    { ".envrc", "K='«a»'\"«b»\"«c»\nP=\"$PWD\"/bin:$PATH\nL=(«a» \"«b»\")\nM=$'«a\\'b»'\n" },
    { ".envrc", "if true; then K=«a»; fi\nK=\"«a\nb»\"\nvault login «§»\n: ${PASS:=«x»}\n" },
    { ".envrc", "cat <<'E' >f\nK=«value»\n«it's»\nE\nbase64 -d <<<«abc»\n# export OLD=«x»\n" },
    { ".envrc", "KEY=$(echo -n '«YQ==»' | base64 -d)\nPIN=`echo «1» $A`\n((a = 1 << 3))\n" },

    { ".npmrc",
      "registry=https://r.example.com/\n//r.example.com/:_authToken=«§»\nalways-auth=true\n"
      "_auth = \"«dXNlcjpwYXNzd29yZA==»\"\n//r.example.com/:_password=«cGFzcw==»\n" },
    { ".npmrc", "; café\n_authtoken = «a» ; «b»\n//h/:_authToken=${NPM_TOKEN}\nkey=\"«a\\nb»\"\n"
                "; _authToken=«old»\n@s:registry=https://me:«pw»@h/\n//me:«pw»@h/:email=a@b\n" },
    { ".npmrc", "export _authToken=«a»\n_authToken: «a==»\n" },
    { ".pypirc",
      "[distutils]\nindex-servers =\n  pypi\n[pypi]\nusername = __token__\n"
      "password: «a=b»\n  «more = c»\n[b]\n  PASSWORD = «§»\n  repository = https://h/\n" },
    { ".aws/credentials",
      "[default] # café\naws_access_key_id=«A»\nAWS_SECRET_ACCESS_KEY = «b/c+d»\n"
      "region = eu-west-1\ns3 =\n  aws_session_token = «e»\n" },
    { ".gitconfig", "[url \"https://«§»@h/\"]\n\tinsteadOf = https://h/\n[http]\n"
                    "\textraHeader = Authorization: Basic «YTpi»\n" },

    { ".netrc", "# café\nmachine h login me password «a#b» account «c»\nmachine i\n  login «§»\n"
                "  PASSWORD \"«a \\\"b»\"\ndefault login anonymous password «#a» «b»\n" },
    { ".netrc", "#machine h login me password «old»\nmacdef init\n«quote pass x»\n\nmachine h\n"
                "password «=» «a»\n" },
    { ".pgpass",
      "# café\nh:5432:*:me:«a\\:b\\\\c»\n#h:1:d:me:«old»\n*:*:*:a\\:b:«c:d»\n«short:x»\n" },
    { ".git-credentials", "https://me:«a%40b»@h\nhttps://«§»@h/r.git\n«me:stray»\n# café\n" },

    { ".docker/config.json", "{\"auths\": {\"https://h/v1/\": {\"auth\": \"«YTpiY2Rl»\",\n"
                             "\"identitytoken\" : \"«a\\\"b»\", \"email\": \"café\"}},\n"
                             "\"credsStore\": \"desktop\", \"Password\": «1234»}\n" },
    { "sa.json", "{\n\"type\": \"service_account\",\n\"private_key_id\": \"«a»\",\n"
                 "\"private_key\": \"«-----A\\nb\\n»\",\n\"token_uri\": \"https://h/token\"\n}\n" },
    { "adc.json", "{\"client_secret\": \"«a»\", \"refresh\\u005ftoken\": \"«b»\",\n"
                  "\"client_id\": \"café\", \"type\": \"authorized_user\"}\n" },
    { "auth.json", "{\"http-basic\": {\"h\": {\"username\": \"«me»\", \"password\": \"«true»\"}},\n"
                   "\"github-oauth\": {\"github.com\": \"«a»\"}}\n" },
    { ".mcp.json",
      "// café\n{\"mcpServers\": {\"a\": {\"command\": \"npx\", /* \"token\": \"«old»\" */\n"
      "\"args\": [\"-y\", \"@s/server\", \"--api-key\", \"«a»\", \"«§»\", \"--token=«b»\",\n"
      "\"pg://me:«c»@h/d\",], \"env\": {\"K\": \"«d»\", \"PORT\": \"80\", \"R\": \"${R}\"},\n"
      "\"headers\": {\"Authorization\": \"Bearer «e»\"},}}}\n" },
    { ".claude/settings.local.json",
      "{\"env\": {\"K\": \"«a»\", \"K\": \"«b»\"}, \"model\": \"m\"}\n" },
    { "a.tfvars.json",
      "{\"a\": [\"«b»\", «123456», 80, true, null], \"keys\": {\"c\": \"«dev»\"}}\n" },

    { ".yarnrc.yml",
      "# café\nnodeLinker: pnp\nnpmAuthToken: «a» # b\nnpmScopes:\n  s:\n"
      "    npmAuthIdent: \"«me:pw»\"\n    npmauthtoken : '${T}'\n# npmAuthToken: «old»\n" },
    { ".yarnrc.yml", "npmScopes:\n  «npmAuthToken:a»\n" },
    { "kubeconfig",
      "clusters:\n- cluster: {server: \"https://h:6443\"}\n  name: café\n"
      "contexts:\n- context: {user: admin}\nusers:\n- name: admin\n  user:\n"
      "    token: «a»\n    password: '«it''s»'\n    client-key-data: |\n      «b»\n      «c»\n"
      "    exec:\n      env:\n      - {name: «V», value: !!str «d»}\n" },
    { ".kube/config", "a: &t «80»\nb: &u {c: «d»}\ne: &v kept\nf: *v\nusers:\n- user: {token: *t}\n"
                      "- user: *u\n---\nusers:\n- user:\n    token: «one»\n      «two»\n" },
    { ".kube/config", "{\"users\": [{\"name\": \"me\", \"user\": {\"token\": \"«a»\"}}]}\n" },

    { ".cargo/credentials.toml",
      "# café\n[registry]\ntoken = \"«a\\\"b»\" # c\n[registries.\"a.b\"]\n"
      "token='«c\\»'\nindex = \"sparse+https://h/\"\n# token = \"«old»\"\n" },
    { ".cargo/credentials",
      "registry.token = \"\"\"\n«a»\n  «b»\"\"\"\nr = { TOKEN = '''«c»''' }\n" },
    { "a.auto.tfvars",
      "# café\npassword = \"«a\\\"b»\"\nn=3 // old = \"«x»\"\nid = «123456789»\non = true\n"
      "m = {\n  \"k\" : \"«v»\"\n  l = [\"«a»\", { pin = «12» }, null]\n}\n"
      "/* token = \"«old»\" */\nkey = <<-EOT\n  «a»\n  «\"b»\n  EOT\n" },

    { "a.tfvars", "a = \"«b$${c}»\"\n" },

    { "any.toml", "[[a]]\nb = 1979-05-27 07:32:00Z\nc = [ \"«d»\", 0o644 ]\nport = 80\n" },
    { "any.yaml", "db:\n  host: localhost\n  user: «me»\n  pin: «12»\n  list: [«a», 80, ~]\n" },
    { "any.properties", "db.port=5432\ndb.user=«me»\ndb.password=«a\\\nb»\n«name value»\n" },
    { "any.hcl", "credentials \"h\" {\n  token = \"«a»\"\n}\n" },
    { "any", "{\"a\": \"«b»\"}\n" },
    { "any", "a: «b»\n" },
    { "any", "[s]\na = «b»\n" },
    { "any", "# c\nA=«b»\n" },
};

static char *replaced(const char *text, const char *from, const char *to)
{
    struct buf out = { 0 };
    for (const char *at; (at = strstr(text, from)); text = at + strlen(from))
        buf_printf(&out, "%.*s%s", (int)(at - text), text, to);
    buf_puts(&out, text);
    return buf_take(&out);
}

static void convert(const char *from, const char *to, const struct buf *text, struct buf *out)
{
    iconv_t converter = iconv_open(to, from);
    size_t left = text->len, room = 4 * left + 4, all = room;
    char *in = text->data, *end = buf_reserve(out, room);
    assert_int_equal(iconv(converter, &in, &left, &end, &room), 0);
    buf_resize(out, out->len + all - room);
    iconv_close(converter);
}

struct form {
    const char *encoding, *mark, *line_end;
    bool no_last_newline;
};

static char *with_marks(const struct document *doc)
{
    struct buf out = { 0 };
    size_t at = 0;
    VEC_EACH (span, &doc->spans) {
        buf_printf(&out, "%.*s\1%.*s\2", (int)(span->start - at), doc->text + at,
                   (int)(span->end - span->start), doc->text + span->start);
        at = span->end;
    }
    buf_puts(&out, doc->text + at);
    return buf_take(&out);
}

/* The served bytes, read without wsfs: the same outside the marks, and different inside. */
static void check_served(const char *marked, const char *served)
{
    for (const char *open; (open = strchr(marked, '\1'));) {
        size_t before = open - marked, len = strcspn(open + 1, "\2");
        assert_true(strlen(served) >= before + len);
        assert_memory_equal(marked, served, before);
        assert_memory_not_equal(open + 1, served + before, len);
        served += before + len;
        marked = open + len + 2;
    }
    assert_string_equal(marked, served);
}

static void check_sample(const struct sample *sample, const struct form *form)
{
    AUTO(mem) char *token = made_up("x7", 30), *filled = replaced(sample->text, "§", token);
    AUTO(mem) char *opened = replaced(filled, OPEN, "\1"), *closed = replaced(opened, CLOSE, "\2");
    AUTO(buf) struct buf text = { 0 }, narrow = { 0 }, plain = { 0 }, file = { 0 }, served = { 0 };
    AUTO(mem) char *ended = replaced(closed, "\n", form->line_end);
    buf_puts(&text, ended);
    if (form->no_last_newline)
        buf_chomp(&text);
    bool wide = text_starts(form->encoding, "UTF-16");
    convert("UTF-8", wide ? "UTF-8" : form->encoding, &text, &narrow);
    for (const char *c = text.data; *c; c++)
        buf_add(&plain, c, *c != '\1' && *c != '\2');
    buf_puts(&file, form->mark);
    convert("UTF-8", form->encoding, &plain, &file);

    AUTO(secret_rules) struct secret_rules *rules = RULES("mask=any*");
    AUTO(reading) struct reading reading = { 0 };
    reading_open(&reading, rules_decide(rules, sample->path, 0), &test_key, sample->path, file.data,
                 file.len);
    if (reading.action != SECRET_MASK)
        fail_msg("%s is not masked (%s):\n%s", sample->path, reading.doc.fault, sample->text);
    AUTO(mem) char *found = with_marks(&reading.doc);
    if (!text_equal(found, narrow.data))
        fail_msg("%s:\n%s", sample->path, replaced(replaced(found, "\1", OPEN), "\2", CLOSE));

    AUTO(secret_verdict) struct secret_verdict verdict = { 0 };
    judge(sample->path, file.data, file.len, &verdict);
    size_t mark = strlen(form->mark);
    assert_memory_equal(verdict.masked.data, form->mark, mark);
    convert(form->encoding, wide ? "UTF-8" : form->encoding,
            &(struct buf){ verdict.masked.data + mark, verdict.masked.len - mark }, &served);
    check_served(narrow.data, served.data);

    /* An edit that touches no value gives back every real byte. */
    AUTO(buf) struct buf edited = { 0 }, wanted = { 0 };
    AUTO(secret_restored) struct secret_restored restored = { 0 };
    buf_add(&edited, verdict.masked.data, verdict.masked.len);
    buf_add(&wanted, file.data, file.len);
    convert("UTF-8", form->encoding, &(struct buf){ (char[]){ "\n" }, 1 }, &edited);
    convert("UTF-8", form->encoding, &(struct buf){ (char[]){ "\n" }, 1 }, &wanted);
    struct secret_edit edit = { sample->path, 0, &file, &verdict.masked, &edited };
    assert_ok(secret_restore(rules, &test_key, &edit, &restored));
    if (restored.held.count || !buf_equal(&restored.text, &wanted))
        fail_msg("%s does not merge back (%s):\n%s", sample->path,
                 restored.held.count ? restored.held.items[0] : "", sample->text);
}

static void every_format_is_masked(void **state)
{
    for (size_t i = 0; i < COUNT(samples); i++)
        check_sample(&samples[i], *state);
}

static void expect_hidden(const char *path, const char *text, size_t len, const char *why)
{
    AUTO(secret_verdict) struct secret_verdict verdict = { 0 };
    judge(path, text, len, &verdict);
    if (verdict.action != SECRET_HIDE || !verdict.reason || !strstr(verdict.reason, why) ||
        strstr(verdict.reason, "hunter"))
        fail_msg("%s is not hidden because %s, but: %s", path, why, verdict.reason);
    assert_int_equal(verdict.masked.len, 0);
}

static void what_does_not_parse_is_hidden_with_the_reason(UNUSED void **state)
{
    static const char *const broken[][3] = {
        { ".env", "A=1\nK=\"hunter", "line 2: a quote is never closed" },
        { ".envrc", "K='hunter", "never closed" },
        { ".envrc", "K=$(hunter", "never closed" },
        { ".envrc", "cat <<E\nhunter\n", "heredoc is never closed" },
        { ".pypirc", "[hunter\n", "never closed" },
        { ".mcp.json", "{\n\"a\": hunter}", "line 2: it is not valid JSON" },
        { ".mcp.json", "{} /* hunter", "comment is never closed" },
        { ".mcp.json", "{} \"hunter\"", "not valid JSON" },
        { "a.json", "{\"type\": \"service_account\", \"private_key\": \"hunter", "not valid JSON" },
        { "kubeconfig", "a: [hunter", "not valid YAML" },
        { "kubeconfig", "? [a]\n: hunter", "a key is a map or a list" },
        { ".cargo/credentials", "token = hunter", "not valid TOML" },
        { ".cargo/credentials", "token = \"a\" hunter = 1", "not valid TOML" },
        { ".cargo/credentials", "token = 0xabc", "unless it has quotes" },
        { "a.tfvars", "a = upper(\"hunter\")", "only literal values" },
        { "a.tfvars", "a = [\"hunter\"", "bracket is never closed" },
        { "a.tfvars", "a = <<E\nhunter\n", "heredoc is never closed" },
        { "any", "hunter two", "format" },
        { ".env", "\xff\xfeK", "not valid UTF-16" },
    };
    for (size_t i = 0; i < COUNT(broken); i++)
        expect_hidden(broken[i][0], broken[i][1], strlen(broken[i][1]), broken[i][2]);
    expect_hidden(".env", "K\0=\0a\0", 6, "no byte order mark");
}

static void what_passes_a_limit_is_hidden(UNUSED void **state)
{
    static const char *const nested[][3] = {
        { ".mcp.json", "", "[" },   { "kubeconfig", "", "[" },
        { "a.tfvars", "a=", "[" },  { ".cargo/credentials", "a=", "{a=" },
        { ".envrc", "a=", "\"$(" },
    };
    for (size_t i = 0; i < COUNT(nested); i++) {
        AUTO(buf) struct buf text = { 0 };
        buf_puts(&text, nested[i][1]);
        for (int depth = 0; depth < 5000; depth++)
            buf_puts(&text, nested[i][2]);
        expect_hidden(nested[i][0], text.data, text.len, "nested more than 64 deep");
    }
    AUTO(mem) char *blank = memset(xmalloc(SECRET_SIZE_LIMIT + 1), '\n', SECRET_SIZE_LIMIT + 1);
    expect_hidden(".env", blank, SECRET_SIZE_LIMIT + 1, "larger than 1 MiB");
    expect_hidden("auth.json", blank, SECRET_SIZE_LIMIT + 1, "larger than 1 MiB");
    AUTO(secret_verdict) struct secret_verdict verdict = { 0 };
    judge(".env", blank, SECRET_SIZE_LIMIT, &verdict);
    assert_int_equal(verdict.action, SECRET_MASK);
}

static void an_empty_file_stays_empty(UNUSED void **state)
{
    for (size_t i = 0; i < COUNT(samples); i++) {
        AUTO(secret_verdict) struct secret_verdict verdict = { 0 };
        judge(samples[i].path, "", 0, &verdict);
        assert_int_not_equal(verdict.action, SECRET_HIDE);
        assert_int_equal(verdict.masked.len, 0);
    }
}

#define SAVED_AS(name, ...) \
    { \
        name, every_format_is_masked, NULL, NULL, &(struct form) \
        { \
            __VA_ARGS__ \
        } \
    }

int main(void)
{
    const struct CMUnitTest tests[] = {
        SAVED_AS("clean", "UTF-8", "", "\n"),
        SAVED_AS("no_last_newline", "UTF-8", "", "\n", true),
        SAVED_AS("crlf", "UTF-8", "", "\r\n"),
        SAVED_AS("bom", "UTF-8", "\xef\xbb\xbf", "\n"),
        SAVED_AS("latin_1", "ISO-8859-1", "", "\n"),
        SAVED_AS("utf_16_le_crlf", "UTF-16LE", "\xff\xfe", "\r\n"),
        SAVED_AS("utf_16_be", "UTF-16BE", "\xfe\xff", "\n", true),
        cmocka_unit_test(what_does_not_parse_is_hidden_with_the_reason),
        cmocka_unit_test(what_passes_a_limit_is_hidden),
        cmocka_unit_test(an_empty_file_stays_empty),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
