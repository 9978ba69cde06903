/* Files that no rule names lose their credentials, and nothing else. */
#include "secrets/mask/report.h"
#include "tests/unit/secrets/marked.h"
#include "util/text.h"

static const struct sample untracked[] = {
    { "config/database.yml",
      "# café\nbase: &b\n  pool: 5\n  username: app\n  password: «sesame»\nlive:\n  <<: *b\n"
      "  secret_key_base: «§»\n  url: pg://me:«a1»@db.example.com/d\n  max_tokens: 4096\n" },
    { "config/database.yml",
      "<% x = 1 %>\na:\n  pool: <%= ENV.fetch(\"N\") { 5 } %>\n  password: «sesame»\n"
      "b:\n  password: <%= ENV[\"DB_PASSWORD\"] %>\n" },
    { "a.yml", "a:\n  password: <%= ENV.fetch(\"DB_PASSWORD\", \"«hunter2»\") %>\n" },
    { "a.yml", "password: '«it''s»'\napi_key: |\n  «§»\nprivate_key: ./a.pem\nsecret: null\n" },
    { "compose.override.yml",
      "services:\n  a:\n    environment:\n    - TZ=UTC\n    - JWT_SECRET=«sesame»\n"
      "    - \"API_KEY=«§»\"\n    - DB_PASSWORD=${DB_PASSWORD}\n    secrets:\n    - "
      "db_password\n" },
    { "k8s/a.yaml",
      "apiVersion: v1\ndata:\n  a: «aHVudGVyMjIy»\nkind: Secret\nmetadata:\n  name: db\n---\n"
      "apiVersion: v1\nkind: ConfigMap\ndata:\n  b: level3\n" },
    { "k8s/b.yaml",
      "env:\n- name: MODE\n  value: fast\n- name: DB_PASSWORD\n  value: «sesame»\n- name: USER\n"
      "  value: app\n- name: API_KEY\n  valueFrom:\n    secretKeyRef: {name: db, key: "
      "password}\n" },
    { "b.yaml", "env:\n- value: fast\n  name: MODE\n- value: «sesame»\n  name: DB_PASSWORD\n- "
                "value: app\n  name: USER\n" },

    { "appsettings.json",
      "{\n// café\n\"ConnectionStrings\": {\"A\": \"Server=h;User "
      "Id=me;Password=«sesame»;Pooling=true\"},\n"
      "\"Jwt\": {\"Key\": \"«§»\", \"Issuer\": \"me\"}, \"MaxTokens\": 4096}\n" },
    { "a.postman_environment.json", "{\"values\": [{\"key\": \"host\", \"value\": \"h\"},\n"
                                    "{\"key\": \"apiKey\", \"value\": \"«sesame»\", \"enabled\": "
                                    "true},\n{\"key\": \"token\", \"value\": \"{{other}}\"}]}\n" },
    { "a.json", "{\"illuminate/auth\": \"^8.12|^9.0|^10.0|^11.0\", \"token\": \"«§»\"}\n" },
    { "a.conf", "HTTP_AUTHORIZATION = %{HTTP:Authorization}]\npassword = «sesame»\n" },
    { "a.json", "{\"password\": «123456», \"clientSecret\": \"«a\\\"b»\", \"secret\": true}\n" },
    { "a.toml",
      "# café\n[db]\nport = 5432\npassword = \"«sesame»\"\nr = { api_key = '«§»', n = 1 }\n" },

    { "a.ini", "; café\n[db]\nuser = me\npassword = «open sesame»\n[b]\napi_key: \"«§»\"\n" },
    { "application.properties",
      "spring.datasource.url=jdbc:mysql://h/d?user=me&password=«a1»&ssl=true\n"
      "spring.datasource.password=«sesame»\nmail.password=${MAIL:«other»}\nserver.port=80\n" },
    { "gradle.properties", "org.gradle.jvmargs=-Xmx2g\nstorePassword=«sesame»\nkeyAlias=upload\n" },
    { "unnamed", "host = h\nport = 1\npassword = «sesame»\n" },
    { "db_password", "«sesame»\n" },
    { "a.conf", "dsn = me:«sesame»@tcp(db.example.com)/d\nadmin = $6$«Zk2Xv9Lm»$«§»\n" },

    { "NuGet.Config",
      "<?xml version=\"1.0\"?>\n<!-- café -->\n<c>\n<add key=\"Username\" value=\"me\" />\n"
      "<add key=\"ClearTextPassword\" value=\"«sesame»\" />\n</c>\n" },
    { "Web.config",
      "<c><add name=\"Db\" connectionString=\"Server=h;Password=«sesame»;Pooling=true\"/></c>\n" },
    { "a.xml", "<c><add name=\"Db\" "
               "connectionString=\"Server=h;Password=«open&amp;sesame»;Pooling=true\"/></c>\n" },
    { "a.xml", "<c a=\"jdbc:mysql://h/d?user=me&amp;password=«sesame»&amp;ssl=true\"\n"
               "b=\"inner=&quot;Server=h;Password=«a&#38;b»&quot;\" "
               "c=\"Server=h;Pwd=&quot;«a;b»&quot;;A=1\"/>\n" },
    { "settings.xml",
      "<settings><server>\n<id>a</id><username>me</username>\n<password>«a&amp;b»</password>\n"
      "<passphrase><![CDATA[«c<d»]]></passphrase>\n</server><server><password>${env.P}</password></"
      "server></settings>\n" },
    { "a.plist", "<plist><dict>\n<key>NAME</key>\n<string>app</string>\n<key>API_KEY</"
                 "key>\n<string>«§»</string>\n"
                 "<key>MODE</key>\n<string>fast</string>\n</dict></plist>\n" },

    { "a.http", "@password = «sesame»\n\nPOST https://h/a?api_key=«§»&page=2\nAuthorization: "
                "Bearer «abc123»\n"
                "Accept: text/plain\n\n{\"user\": \"me\", \"password\": \"«other»\"}\n" },
    { "local_settings.py",
      "# café\nSECRET_KEY = '«§»'\nDEBUG = True\nD = {'USER': 'me', 'PASSWORD': \"«sesame»\"}\n"
      "API_KEY = os.environ['API_KEY']\nJWT_SECRET: str = os.getenv('JWT_SECRET', '«other»')\n" },
    { "wp-config.php",
      "<?php\ndefine( 'DB_USER', 'me' );\ndefine( 'DB_PASSWORD', '«sesame»' );\n"
      "define('NONCE_SALT', '«§»');\n$a = ['password' => '«a\\'b»', 'secret' => $b];\n" },
    { "config/initializers/a.rb",
      "c.api_key = \"«§»\"\nc.smtp = { user: 'me', password: '«sesame»' }\n"
      "c.secret = ENV['SECRET'] || '«other»'\n" },
    { "config.js", "module.exports = {\n  port: 80,\n  clientSecret: `«sesame»`,\n"
                   "  apiKey: process.env.API_KEY ?? \"«§»\",\n  password: read(),\n};\n" },
    { "config/dev.secret.exs", "config :a, A.Repo,\n  username: \"me\",\n  password: "
                               "\"«sesame»\",\n  secret_key_base: \"«§»\"\n" },
    { "notes.md", "# café\nThe password: sesame, and `«ghp_§»`.\n" },
};

static const struct sample tracked[] = {
    { "a.yml", "password: sesame\napi_key: «§»\n" },
    { "a.json", "{\"password\": \"hunter2\", \"u\": \"pg://me:«§»@h/d\"}\n" },
    { "a.xml", "<a><password>sesame</password><apiKey>«§»</apiKey></a>\n" },
    { "settings.py", "PASSWORD = 'sesame'\nSECRET_KEY = '«§»'\n" },
    { "broken.json", "{\"a\": oops,\n\"api_key\": \"«§»\"\n" },
    { "main.c", "/* café */\nchar *a = \"«ghp_§»\";\n" },
    { "main.py", "api_key = '§'\n" },
    { "a.yml", "password: sesame\n" },
    { "tests/a.yml", "api_key: ghp_§\n" },
};

static const struct sample innocent[] = {
    { "a.json", "{\"password\": \"\", oops" },
    { "a.json",
      "{\"password\": \"\", \"token\": null, \"max_tokens\": 4096, \"key\": \"Enter\"}\n" },
    { "a.yml", "a: [\n\tpassword: ${PASSWORD}\n" },
    { "chart.yaml", "{{- if .Values.a }}\npassword: {{ .Values.password | quote }}\n{{- end }}\n" },
    { "ci.yml",
      "permissions:\n  id-token: write\nsecrets: inherit\ntoken: ${{ secrets.TOKEN }}\n" },
    { "a.toml", "password = \n[[[\n" },
    { "a.xml", "<a><password></b>\n" },
    { "a.ini", "[a\npassword_min_length = 12\napi_key = your-key-here\n" },
    { "settings.py", "PASSWORD = input('Password: ')\nif password == 'x\n" },
    { "locales/en.json", "{\"password\": \"Kennwort\"}\n" },
    { "package.json", "{\"dependencies\": {\"jsonwebtoken\": \"^9.0.0\"}}\n" },
    { "README.md", "Set TOKEN=ghp_xxxxxxxxxxxxxxxx"
                   "xxxxxxxxxxxxxxxxxxxx and password: sesame\n" },
    { "node_modules/a/config.json", "{\"password\": \"ghp_§\"}\n" },
    { "fixtures/a.yml", "password: §\n" },
};

static void untracked_settings_lose_their_credentials(void **state)
{
    AUTO(secret_rules) struct secret_rules *rules = secret_rules_new();
    for (size_t i = 0; i < COUNT(untracked); i++)
        check_sample(rules, SECRET_SEARCH, &untracked[i], *state);
}

static void tracked_files_lose_only_what_is_token_like(void **state)
{
    AUTO(secret_rules) struct secret_rules *rules = secret_rules_new();
    for (size_t i = 0; i < COUNT(tracked); i++)
        check_sample(rules, SECRET_SEARCH | SECRET_TRACKED, &tracked[i], *state);
}

static void a_file_with_no_credential_passes_whatever_its_syntax(void **state)
{
    AUTO(secret_rules) struct secret_rules *rules = secret_rules_new();
    for (size_t i = 0; i < COUNT(innocent); i++) {
        check_sample(rules, SECRET_SEARCH, &innocent[i], *state);
        check_sample(rules, SECRET_SEARCH | SECRET_TRACKED, &innocent[i], *state);
    }
}

static void nothing_is_searched_unasked_or_under_released_rules(UNUSED void **state)
{
    AUTO(secret_rules)
    struct secret_rules *rules = secret_rules_new(), *released = released_rules();
    AUTO(secret_rules) struct secret_rules *revealing = RULES("reveal=a.yml");
    const struct sample sample = { "a.yml", "password: ghp_§\n" };
    const struct form clean = { "UTF-8", "", "\n" };
    check_sample(rules, 0, &sample, &clean);
    check_sample(released, SECRET_SEARCH, &sample, &clean);
    check_sample(revealing, SECRET_SEARCH, &sample, &clean);
}

static void a_credential_in_a_broken_file_hides_it_with_the_reason(UNUSED void **state)
{
    static const char *const broken[][3] = {
        { "a.json", "{\"password\": \"hunter2\",\noops", "line 2: it is not valid JSON" },
        { "a.yml", "password: hunter2\na: [\n", "not valid YAML" },
        { "a.toml", "password = \"hunter2\"\noops\n", "not valid TOML" },
        { "a.xml", "<a><password>hunter2</password>", "not valid XML" },
    };
    AUTO(secret_rules) struct secret_rules *rules = secret_rules_new();
    for (size_t i = 0; i < COUNT(broken); i++) {
        AUTO(secret_verdict) struct secret_verdict verdict = { 0 };
        secret_judge(rules, &test_key, broken[i][0], SECRET_SEARCH, broken[i][1],
                     strlen(broken[i][1]), &verdict);
        assert_int_equal(verdict.action, SECRET_HIDE);
        assert_non_null(strstr(verdict.reason, broken[i][2]));
    }
}

static void a_stray_nul_does_not_uncover_a_token(UNUSED void **state)
{
    AUTO(secret_rules) struct secret_rules *rules = secret_rules_new();
    AUTO(secret_verdict) struct secret_verdict with = { 0 }, without = { 0 };
    AUTO(mem) char *token = made_up("ghp_", 36);
    secret_judge(rules, &test_key, "a.log", SECRET_SEARCH, token, strlen(token) + 1, &with);
    secret_judge(rules, &test_key, "a.log", SECRET_SEARCH, "a\0b", 3, &without);
    assert_int_equal(with.action, SECRET_HIDE);
    assert_int_equal(without.action, SECRET_PASS);
}

static void what_stays_visible_in_a_tracked_file_is_reported(UNUSED void **state)
{
    static const char text[] = "db:\n  user: me\n  password: hunter2\n";
    AUTO(secret_rules) struct secret_rules *rules = secret_rules_new();
    AUTO(secret_verdict) struct secret_verdict verdict = { 0 };
    AUTO(vec) struct secret_signs signs = { 0 };
    secret_judge(rules, &test_key, "a.yml", SECRET_SEARCH | SECRET_TRACKED, text, strlen(text),
                 &verdict);
    assert_int_equal(verdict.action, SECRET_PASS);
    assert_int_equal(verdict.doubts, 1);
    secret_find_signs(rules, "a.yml", SECRET_TRACKED, text, strlen(text), &signs);
    assert_int_equal(signs.count, 1);
    assert_int_equal(signs.items->start, strstr(text, "hunter2") - text);
    assert_string_equal(signs.items->key, "password");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        IN_EVERY_FORM(untracked_settings_lose_their_credentials),
        IN_EVERY_FORM(tracked_files_lose_only_what_is_token_like),
        IN_EVERY_FORM(a_file_with_no_credential_passes_whatever_its_syntax),
        cmocka_unit_test(nothing_is_searched_unasked_or_under_released_rules),
        cmocka_unit_test(a_credential_in_a_broken_file_hides_it_with_the_reason),
        cmocka_unit_test(a_stray_nul_does_not_uncover_a_token),
        cmocka_unit_test(what_stays_visible_in_a_tracked_file_is_reported),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
