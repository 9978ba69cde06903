/* Each format masks exactly the marked bytes, however the file was saved. */
#include <regex.h>

#include "secrets/mask/reading.h"
#include "tests/unit/secrets/marked.h"
#include "util/text.h"

/* The marks are those of release 0.1, whose workspaces keep its rules. */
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

static void every_format_is_masked(void **state)
{
    AUTO(secret_rules) struct secret_rules *rules = released_rules();
    for (size_t i = 0; i < COUNT(samples); i++)
        check_sample(rules, 0, &samples[i], *state);
}

static void tokens_and_values_under_secret_keys_are_still_masked(UNUSED void **state)
{
    AUTO(secret_rules)
    struct secret_rules *released = released_rules(), *rules = RULES("mask=any*");
    AUTO(mem) char *token = made_up("x7", 30);
    regex_t secret_key;
    size_t checked = 0;
    assert_int_equal(regcomp(&secret_key,
                             "(pass|password|token|secret|key|pin|auth|authorization)$",
                             REG_EXTENDED | REG_ICASE),
                     0);
    for (const struct sample *sample = samples; sample < samples + COUNT(samples); sample++) {
        AUTO(mem) char *text = unmarked(sample->text, token);
        AUTO(reading) struct reading then = { 0 }, now = { 0 };
        reading_open(&then, rules_decide(released, sample->path, 0), &test_key, sample->path, text,
                     strlen(text));
        reading_open(&now, rules_decide(rules, sample->path, SECRET_SEARCH), &test_key,
                     sample->path, text, strlen(text));
        assert_int_equal(now.action, SECRET_MASK);
        assert_null(strstr(now.masked.data, token));
        VEC_EACH (span, &then.doc.spans) {
            const struct field *field = document_field_at(&then.doc, span->start);
            /* A flag is no secret under any key. */
            if (!field || text_equal(field->value, "true") ||
                regexec(&secret_key, field->name, 0, NULL, 0) != 0)
                continue;
            checked++;
            if (!document_masks(&now.doc, (struct range){ span->start, span->end }))
                fail_msg("%s shows %s:\n%s", sample->path, field->name, now.masked.data);
        }
    }
    assert_true(checked > 40);
    regfree(&secret_key);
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
        { ".env", "A=1\nKEY=\"hunter", "line 2: a quote is never closed" },
        { ".envrc", "KEY='hunter", "never closed" },
        { ".envrc", "KEY=$(hunter", "never closed" },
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
        { "a.tfvars", "key = upper(\"hunter\")", "only literal values" },
        { "a.tfvars", "key = [\"hunter\"", "bracket is never closed" },
        { "a.tfvars", "key = <<E\nhunter\n", "heredoc is never closed" },
        { "any", "hunter two", "format" },
        { ".env", "\xff\xfeK", "not valid UTF-16" },
    };
    for (size_t i = 0; i < COUNT(broken); i++)
        expect_hidden(broken[i][0], broken[i][1], strlen(broken[i][1]), broken[i][2]);
    expect_hidden(".env", "K\0=\0a\0", 6, "no byte order mark");
}

static void
a_broken_file_with_no_credential_is_hidden_only_under_released_rules(UNUSED void **state)
{
    static const char text[] = "A=1\nNAME=\"my app";
    AUTO(secret_rules) struct secret_rules *released = released_rules();
    AUTO(secret_verdict) struct secret_verdict then = { 0 }, now = { 0 };
    secret_judge(released, &test_key, ".env", 0, text, strlen(text), &then);
    judge(".env", text, strlen(text), &now);
    assert_int_equal(then.action, SECRET_HIDE);
    assert_int_equal(now.action, SECRET_PASS);
}

static void what_passes_a_limit_is_hidden(UNUSED void **state)
{
    static const char *const nested[][3] = {
        { ".mcp.json", "", "[" },     { "kubeconfig", "", "[" },
        { "a.tfvars", "key=", "[" },  { ".cargo/credentials", "a=", "{a=" },
        { ".envrc", "key=", "\"$(" },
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

int main(void)
{
    const struct CMUnitTest tests[] = {
        IN_EVERY_FORM(every_format_is_masked),
        cmocka_unit_test(tokens_and_values_under_secret_keys_are_still_masked),
        cmocka_unit_test(what_does_not_parse_is_hidden_with_the_reason),
        cmocka_unit_test(a_broken_file_with_no_credential_is_hidden_only_under_released_rules),
        cmocka_unit_test(what_passes_a_limit_is_hidden),
        cmocka_unit_test(an_empty_file_stays_empty),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
