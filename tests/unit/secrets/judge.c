/* What a key and a shape say of a value, and the exceptions to that. */
#include "secrets/judge/names.h"
#include "secrets/judge/shapes.h"
#include "secrets/mask/report.h"
#include "secrets/rules/words.h"
#include "tests/unit/secrets/marked.h"
#include "util/text.h"

static const struct form clean = { "UTF-8", "", "\n" };

static void check_samples(const struct secret_rules *rules, const struct sample *samples,
                          size_t count)
{
    for (size_t i = 0; i < count; i++)
        check_sample(rules, SECRET_SEARCH, &samples[i], &clean);
}

static void expect_class(enum key_class least, enum key_class most, const char *list)
{
    AUTO(strings) struct strings names = { 0 };
    strings_split(&names, list, strlen(list), ' ');
    VEC_EACH (name, &names) {
        enum key_class class = key_classify(*name, strlen(*name));
        AUTO(mem) char *line = xformat("%s = a", *name);
        if (class < least || class > most)
            fail_msg("%s is of class %d", *name, class);
        if (class && !key_may_occur(line, strlen(line)))
            fail_msg("the prefilter misses %s", *name);
    }
}

static void a_key_names_a_secret_by_its_end(UNUSED void **state)
{
    expect_class(KEY_PASSWORD, KEY_PASSWORD,
                 "password DB_PASSWORD db.passwd PGPASSWORD smtpPass MYSQL_PWD ClearTextPassword "
                 "DB_PASSWORD_PROD key-passphrase storePassword PASSWORD2 ｐａｓｓｗｏｒｄ");
    expect_class(
        KEY_SECRET, KEY_SECRET,
        "JWT_SECRET apiKey APIKey x-api-key client_secret _authToken AWS_SECRET_ACCESS_KEY "
        "privateKey GITHUB_PAT Authorization proxy.token");
    expect_class(KEY_WEAK, KEY_WEAK, "KEY STRIPE_KEY NONCE_SALT credentials");
    expect_class(KEY_ORDINARY, KEY_MENTIONS,
                 "MAX_TOKENS PASSWORD_MIN_LENGTH TOKEN_TTL tokenizer PUBLIC_KEY "
                 "CACHE_KEY SECRET_NAME TOKEN_URL bypass fastcgi_pass eos_token PublicKeyToken "
                 "existingSecret keyboard PATH author");
}

static void look_alikes_count_as_ascii(UNUSED void **state)
{
    static const struct sample samples[] = {
        { "a.json", "[{\"key\": \"ｐａｓｓｗｏｒｄ\", \"value\": \"«sesame»\"}]\n" },
        { "a.conf", "ＰＡＳＳＷＯＲＤ = «sesame»\nport = 1\n" },
        { "local_settings.py", "PASSWORD\u00a0=\u00a0\"«sesame9»\"\n" },
        { "a.yml", "token: «§»\nlabel:\n  password: Enter\u00a0your\u00a0password\n" },
    };
    AUTO(secret_rules) struct secret_rules *rules = secret_rules_new();
    check_samples(rules, samples, COUNT(samples));
}

static void harmless_settings_stay(UNUSED void **state)
{
    static const char *const settings[] = {
        "TZ=America/New_York",
        "TZ=Europe/Zurich",
        "LANG=en_US.UTF-8",
        "LOCALE=pt-BR",
        "MAX_TOKENS=128000",
        "PASSWORD_MIN_LENGTH=12",
        "TOKEN_TTL=15m",
        "TIMEOUT=1h30m",
        "RATE=0.25",
        "LIMIT=512MB",
        "MODEL=claude-sonnet-4-5-20250929",
        "MODEL=gpt-4o-mini",
        "MODEL=meta-llama/Llama-3.1-8B-Instruct",
        "EMBEDDING=text-embedding-3-small",
        "VERSION=v1.22.3-rc.1",
        "IMAGE=postgres:16-alpine",
        "COLOUR=\"#1a2b3c\"",
        "APP_NAME=\"My Great App\"",
        "GREETING=\"Hello,\u00a0World!\u00a02024\"",
        "MAIL_FROM=hello@example.com",
        "BIND=0.0.0.0:8080",
        "BROKERS=kafka1:9092,kafka2:9092",
        "SUBNET=10.0.0.0/16",
        "REGION=ap-southeast-2",
        "URL=https://api.example.com/v2/items?page=2",
        "DATA=/var/lib/app/data",
        "PRIVATE_KEY=./certs/server.pem",
        "CRON=\"*/5 * * * *\"",
        "QUEUE=default,mailers",
        "LOG=info,sqlx=warn",
        "SETTINGS=config.settings.local",
        "BUCKET=acme-uploads-prod",
        "NODE_OPTIONS=--max-old-space-size=4096",
        "DB_USER=app_user",
        "DRIVER=pgsql",
        "REDIS_PASSWORD=null",
        "API_KEY=${OTHER_KEY}",
        "JWT_ALGORITHM=HS256",
        "SINCE=2024-01-31",
        "FORMAT=%Y-%m-%dT%H:%M:%S",
        "HOSTS=*.s3.example.com,*.k8s.local",
        "OPTS=\"-Xmx2g -XX:+UseG1GC\"",
        "FROM=no-reply+b2b@s3.example.com",
        "LOG=myApp=debug,h2=warn,i18n=info",
        "DOMAIN=${ADDRESS/*@/}",
        "# such as redis://host:port",
        "# Run `php artisan key:generate` to make a valid key.",
        "# Get a random secret: https://example.com/32 or ask for one",
        "# Set `POSTGRES_PASSWORD=` before the first start",
        "FLAGS={\"beta\":true,\"regions\":[\"eu-west-1\"],\"limit\":128000}",
    };
    for (size_t i = 0; i < COUNT(settings); i++) {
        AUTO(secret_verdict) struct secret_verdict verdict = { 0 };
        judge(".env", settings[i], strlen(settings[i]), &verdict);
        if (verdict.action != SECRET_MASK || verdict.count)
            fail_msg("%s becomes %s", settings[i], buf_text(&verdict.masked));
    }
}

static bool is_visible(const struct secret_rules *rules, const char *key, const char *value)
{
    AUTO(secret_verdict) struct secret_verdict verdict = { 0 };
    AUTO(mem) char *line = xformat("%s='%s'\n", key, value);
    secret_judge(rules, &test_key, ".env", 0, line, strlen(line), &verdict);
    return verdict.action != SECRET_HIDE && !verdict.count;
}

static void random_passwords_are_seldom_taken_for_harmless(UNUSED void **state)
{
    enum {
        TRIES = 2000
    };
    static const size_t lengths[] = { 8, 10, 12, 16, 24 };
    static const struct {
        const char *alphabet;
        int most[COUNT(lengths)]; /* in a thousand, under a key that says nothing */
    } kinds[] = {
        { ALNUM, { 180, 45, 15, 3, 0 } },
        { DIGITS "abcdef", { 480, 20, 10, 1, 0 } },
        { ALNUM "+/", { 260, 100, 50, 15, 1 } },
        { ALNUM "!@#$%^&*()-_=+", { 330, 125, 70, 25, 2 } },
    };
    AUTO(secret_rules) struct secret_rules *rules = secret_rules_new();
    unsigned seed = 1;
    for (size_t kind = 0; kind < COUNT(kinds); kind++) {
        const char *alphabet = kinds[kind].alphabet;
        for (size_t size = 0; size < COUNT(lengths); size++) {
            int visible = 0;
            for (int i = 0; i < TRIES; i++) {
                char value[32] = "";
                for (size_t at = 0; at < lengths[size]; at++)
                    value[at] = alphabet[rand_r(&seed) % strlen(alphabet)];
                visible += is_visible(rules, "THING", value);
                if (is_visible(rules, "DB_PASSWORD", value))
                    fail_msg("the password %s is visible", value);
            }
            if (visible * 1000 > kinds[kind].most[size] * TRIES)
                fail_msg("%d of %d passwords of %zu out of %s are visible", visible, TRIES,
                         lengths[size], alphabet);
        }
    }
}

static void a_credential_file_loses_what_has_no_harmless_shape(UNUSED void **state)
{
    static const struct sample samples[] = {
        { ".env", "TZ=UTC\nTHING=«§»\nSECRET_KEY_BASE=«§»\nJWT_SECRET=«sesame»\nPIN=«1234»\n" },
        { ".env",
          "A=«S3cr3t!pw»\nBASIC_AUTH=«admin:sesame»\nU=pg://me:«sesame»@db.example.com/d\n" },
        { ".env",
          "A='{\"host\":\"db\",\"password\":\"«sesame»\",\"«§»\":[\"«§»\"],\"pin\":«1234»}'\n" },
        { ".env", "A={\"passwords\":{\"bob\":[\"«sesame»\"]}}\nAPP_CREDENTIALS={\"type\":\"service_"
                  "account\",\"bob\":\"«sesame»\"}\nAPI_KEYS=["
                  "\"«sesame»\"]\n" },
        { ".env", "A=\"{\\\"password\\\":\\\"«sesame»\\\",\\\"port\\\":5432}\"\nB=\"{\"password\":"
                  "\"«sesame»\"}\"\n" },
        { ".env", "# was `DB_PASSWORD=«sesame»` once\n# old password: «open sesame»\n" },
        { ".env.json", "{\"model\": \"gpt-4o\", \"size\": 128000, \"apiKey\": \"«sesame»\"}\n" },
        { ".claude/settings.json",
          "{\"env\": {\"ANTHROPIC_MODEL\": \"claude-opus-4-1\", \"A\": \"«§»\"}}\n" },
        { ".claude/settings.json",
          "{\"deny\": [\"Bash(export TOKEN=*)\", \"Bash(db --password *)\"],\n\"command\": \"curl "
          "-H 'Authorization: Bearer $A_TOKEN' --token «sesame»\"}\n" },
        { "a.tfvars", "region = \"eu-west-1\"\ntype = \"t3.micro\"\ndb_password = \"«sesame»\"\n" },
        { "any.env", "MODEL=«gpt-4o»\nSIZE=«128000»\n" },
    };
    AUTO(secret_rules) struct secret_rules *rules = RULES("mask=any*");
    check_samples(rules, samples, COUNT(samples));
}

static void stock_passwords_stay_only_for_local_services(UNUSED void **state)
{
    static const struct sample samples[] = {
        { ".env",
          "DB_HOST=127.0.0.1\nDB_PASSWORD=postgres\nU=amqp://guest:guest@localhost:5672\n" },
        { ".env", "DB_HOST=db.example.com\nDB_PASSWORD=«postgres»\n" },
        { ".env", "U=amqp://guest:«guest»@mq.example.com\nV=pg://me:«sesame»@localhost/d\n" },
        { ".env", "DB_HOST=localhost\nDB_PASSWORD=«sesame»\nADMIN_PASSWORD=«admin»\n" },
        { "a.yml", "db:\n  host: localhost\n  password: postgres\n" },
        { "a.yml", "db:\n  host: db.example.com\n  password: «postgres»\n" },
        { "compose.yml", "environment:\n- POSTGRES_PASSWORD=postgres\n- ADMIN_PASSWORD=«admin»\n" },
    };
    AUTO(secret_rules) struct secret_rules *rules = secret_rules_new();
    check_samples(rules, samples, COUNT(samples));
}

static void a_stand_in_of_the_template_stays(UNUSED void **state)
{
    static const struct sample samples[] = {
        { ".env", "JWT_SECRET=not-so-secret-1\nAPI_KEY=«§»\nAPP_SECRET=«not-so-secret-2»\n" },
        { "a.yml", "jwt_secret: not-so-secret-1\n" },
    };
    AUTO(secret_rules) struct secret_rules *rules = secret_rules_new(), *stored = NULL;
    AUTO(vec) struct secret_digests digests = { 0 };
    AUTO(mem) char *token = made_up("ghp_", 36);
    AUTO(mem) char *template = xformat("JWT_SECRET=not-so-secret-1\nTOKEN=%s\n", token);
    AUTO(buf) struct buf encoded = { 0 };
    secret_template_read(".env.example", template, strlen(template), &digests);
    VEC_EACH (digest, &digests)
        secret_rules_add_stand_in(rules, *digest);
    secret_rules_encode(rules, &encoded);
    assert_ok(secret_rules_decode(encoded.data, encoded.len, &stored));
    check_samples(stored, samples, COUNT(samples));

    /* A vendor's token is real even there. */
    AUTO(secret_verdict) struct secret_verdict verdict = { 0 };
    secret_judge(rules, &test_key, ".env", 0, template, strlen(template), &verdict);
    assert_int_equal(verdict.count, 1);
    assert_int_equal(verdict.known.count, 1);
    assert_string_equal(verdict.known.items[0], token);
}

static void settings_mask_and_reveal_by_key(UNUSED void **state)
{
    static const struct sample samples[] = {
        { ".env", "TENANT=«acme»\nBUILD_ID=§\nMAPS_KEY=«a1»\nOTHER=acme\nTEAM=«blue»\n" },
        { "web/.env", "MAPS_KEY=a1\nAPI_KEY=«b2»\n" },
        { "a.yml", "app:\n  tenant: «acme»\n  size: 3\nenvironment:\n- TENANT=«acme»\n" },
        { "a.json", "{\"tenant\": «1234», \"a\": 1}\n" },
        { "notes.txt", "Some words.\nAnd more of them.\nowner = «me»\n" },
        { "a.ini", "owner = me\n" },
    };
    AUTO(secret_rules) struct secret_rules *stored = NULL;
    AUTO(secret_rules)
    struct secret_rules *rules =
        RULES("maskkey=tenant", "maskkey=notes.txt:owner", "revealkey=BUILD_*",
              "revealkey=web/.env:MAPS_KEY", ".revealkey=API_KEY", ".maskkey=TEAM");
    AUTO(buf) struct buf encoded = { 0 };
    check_samples(rules, samples, COUNT(samples));
    secret_rules_encode(rules, &encoded);
    assert_ok(secret_rules_decode(encoded.data, encoded.len, &stored));
    check_samples(stored, samples, COUNT(samples));
    assert_int_equal(secret_rules_configure(rules, SECRET_FROM_USER, "wsfs.maskkey", "a:"),
                     -EINVAL);
    assert_int_equal(secret_rules_configure(rules, SECRET_FROM_USER, "wsfs.revealkey", NULL),
                     -EINVAL);
}

static void each_key_is_explained_without_its_value(UNUSED void **state)
{
    AUTO(secret_rules) struct secret_rules *rules = secret_rules_new();
    AUTO(secret_key_notes) struct secret_key_notes notes = { 0 };
    AUTO(buf) struct buf text = { 0 }, said = { 0 };
    AUTO(mem) char *token = made_up("x7", 30);
    buf_printf(&text, "TZ=UTC\n\nAPI_KEY=sesame\nTHING=%s\n", token);
    secret_explain(rules, &test_key, NULL, ".env", 0, &text, &notes);
    VEC_EACH (note, &notes)
        buf_printf(&said, "%zu %s %d %s\n", note->line, note->name, note->masked, note->why);
    assert_string_equal(buf_text(&said), "1 TZ 0 it has a harmless shape\n"
                                         "3 API_KEY 1 its key names a secret\n"
                                         "4 THING 1 it has no harmless shape\n");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_key_names_a_secret_by_its_end),
        cmocka_unit_test(look_alikes_count_as_ascii),
        cmocka_unit_test(harmless_settings_stay),
        cmocka_unit_test(random_passwords_are_seldom_taken_for_harmless),
        cmocka_unit_test(a_credential_file_loses_what_has_no_harmless_shape),
        cmocka_unit_test(stock_passwords_stay_only_for_local_services),
        cmocka_unit_test(a_stand_in_of_the_template_stays),
        cmocka_unit_test(settings_mask_and_reveal_by_key),
        cmocka_unit_test(each_key_is_explained_without_its_value),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
