/* Words are told from random text by a count of surprises: changes between digits, capitals and
 * small letters, letters that stand alone, and pairs of letters that words seldom have. */
#include "secrets/judge/shapes.h"

#include <strings.h>

#include "secrets/judge/names.h"
#include "secrets/rules/words.h"
#include "util/base.h"

enum {
    NUMBER_MAX = 15, /* digits; a card's number has more */

    TOKEN_MIN = 12,
};

/* For each consonant, the others that often follow it. Any may stand beside a vowel. */
static const char *const followers[26] = {
    ['b' - 'a'] = "jlrs",
    ['c' - 'a'] = "hklrst",
    ['d' - 'a'] = "bglmrsv",
    ['f' - 'a'] = "lrt",
    ['g' - 'a'] = "hlnrst",
    ['h' - 'a'] = "rt",
    ['j' - 'a'] = "s",
    ['k' - 'a'] = "ns",
    ['l' - 'a'] = "dfkpstv",
    ['m' - 'a'] = "blps",
    ['n' - 'a'] = "cdfgklstv",
    ['p' - 'a'] = "ghlrst",
    ['r' - 'a'] = "bcdfgklmnpstv",
    ['s' - 'a'] = "chklmnpqtw",
    ['t' - 'a'] = "chlprsw",
    ['w' - 'a'] = "hnrs",
    ['x' - 'a'] = "cpt",
    ['v' - 'a'] = "",
    ['z' - 'a'] = "",
};

static bool is_word_byte(char c)
{
    return is_alnum(c) || (uint8_t)c >= 0x80;
}

static bool is_small(char c)
{
    return is_lower(c) || (uint8_t)c >= 0x80;
}

/* A piece is digits, capitals, or small letters with or without a capital before them. */
static size_t piece_length(const char *text, size_t len)
{
    bool (*test)(char) = is_digit(*text)                                     ? is_digit
                         : is_small(*text) || (len > 1 && is_small(text[1])) ? is_small
                                                                             : is_upper;
    size_t at = 1;
    while (at < len && test(text[at]))
        at++;
    return at - (test == is_upper && at > 1 && at < len && is_small(text[at]));
}

static bool is_rare_pair(char first, char second)
{
    if (!is_letter(first) || !is_letter(second) || first == second)
        return false;
    first |= 0x20;
    second |= 0x20;
    if (first == 'q')
        return !is_among(second, "ul");
    return !is_among(first, "aeiouy") && !is_among(second, "aeiouy") &&
           !strchr(followers[first - 'a'], second);
}

static size_t rare_pairs(const char *piece, size_t len)
{
    size_t count = 0;
    for (size_t i = 1; i < len; i++)
        count += is_rare_pair(piece[i - 1], piece[i]);
    return count;
}

/* Of one run of letters and digits. */
static size_t surprises(const char *run, size_t len)
{
    enum {
        ABBREVIATION = 3,
        DATE = 8
    };
    if (word_all(run, len, is_digit))
        return len > NUMBER_MAX && !word_only(run, len, "0") ? len : 0;
    if (len > DATE && word_all(run, len, is_hex))
        return len;
    size_t count = 0;
    for (size_t at = 0, piece; at < len; at += piece) {
        piece = piece_length(run + at, len - at);
        bool unit = at && is_digit(run[at - 1]) && is_lower(run[at]);
        count += at > 0;
        if (is_digit(run[at]))
            count += piece > DATE ? len : 0;
        else if (piece > ABBREVIATION)
            count += 2 * rare_pairs(run + at, piece);
        else
            count += len > 2 && (piece == 1 ? !unit : len > DATE && rare_pairs(run + at, piece));
    }
    return count;
}

static size_t all_surprises(const char *text, size_t len, bool *all_words)
{
    size_t total = 0;
    *all_words = true;
    for (size_t start = 0, end = 0; start < len; start = ++end) {
        while (end < len && is_word_byte(text[end]))
            end++;
        size_t size = end - start, count = surprises(text + start, size);
        *all_words &= count <= MAX(2 + size / 5, size <= 6 ? 4 : 0);
        total += count;
    }
    return total;
}

bool shape_is_dull(const char *text, size_t len)
{
    size_t dull = 0;
    for (size_t i = 1; i < len; i++)
        dull += text[i] == text[i - 1] || text[i] == text[i - 1] + 1;
    return dull * 2 > len;
}

static bool is_colour(const char *text, size_t len)
{
    return len >= 4 && len <= 9 && *text == '#' && word_all(text + 1, len - 1, is_hex);
}

/* Signs that join no words, but that people put into passwords; and user:password@host. */
static bool has_password_signs(const char *text, size_t len)
{
    if (memchr(text, ' ', len))
        return false;
    const char *sign = memchr(text, '@', len);
    if (sign && memchr(text, ':', sign - text) && strncasecmp(text, "mailto:", MIN(len, 7)) != 0)
        return true;
    size_t digits = 0, signs = 0, capitals = 0, codes = 0;
    for (size_t i = 0; i < len; i++) {
        digits += is_digit(text[i]);
        capitals += i && is_upper(text[i]) && !is_upper(text[i - 1]);
        signs += i && is_among(text[i], "!#%^&$?") && (i + 1 < len || text[i] != '%');
        codes += i && i + 1 < len && text[i] == '%' && is_letter(text[i + 1]); /* %H:%M */
    }
    return signs && (digits || (signs - codes > 1 && capitals > 1)) && !memchr(text, '/', len);
}

static size_t longest_run(const char *text, size_t len)
{
    size_t longest = 0;
    for (size_t i = 0, run = 0; i < len; i++, longest = MAX(longest, run))
        run = is_word_byte(text[i]) ? run + 1 : 0;
    return longest;
}

/* So many different signs in so little text are a generator's. */
static bool has_many_signs(const char *text, size_t len)
{
    enum {
        VARIETY = 10
    };
    bool seen[128] = { 0 };
    size_t kinds = 0;
    for (size_t i = 0; i < len; i++) {
        if (!is_word_byte(text[i]) && !is_space(text[i]) && !seen[(uint8_t)text[i] & 127]) {
            seen[(uint8_t)text[i] & 127] = true;
            kinds++;
        }
    }
    return kinds >= VARIETY && len <= 7 * kinds;
}

bool shape_is_harmless(const char *text, size_t len)
{
    AUTO(buf) struct buf copy = { 0 };
    text = word_as_ascii(text, &len, &copy);
    if (is_colour(text, len))
        return true;
    if (word_is_uuid(text, len) || has_password_signs(text, len) || has_many_signs(text, len))
        return false;
    bool all_words;
    size_t count = all_surprises(text, len, &all_words);
    /* Options are terse: -Xmx2g -XX:+UseG1GC */
    if (len > 2 && *text == '-' && is_among(text[1], "XD-") && memchr(text, ' ', len))
        return count <= len / 2 && (all_words || longest_run(text, len) < 8);
    /* Signs cut a password into runs that are too short to surprise, so they count themselves. */
    if (count > 1 && !memchr(text, ' ', len)) {
        const char *signs = memchr(text, ',', len) ? "!#^&$?()+" : "!#^&$?()+*=@";
        for (size_t i = 0; i < len; i++)
            count += is_among(text[i], signs) ? 2 : 0;
    }
    return count <= 3 + len / 4 && all_words;
}

static bool begins(const char *text, size_t len, const char *start)
{
    return len >= strlen(start) && strncasecmp(text, start, strlen(start)) == 0;
}

/* What templates, secret managers and encrypting tools write in a value's place. */
static bool is_reference(const char *text, size_t len)
{
    static const char *const starts[] = {
        "ENC[",        "ENC(",
        "{cipher}",    "$ANSIBLE_VAULT",
        "encrypted:",  "op://",
        "vault:",      "ref+",
        "arn:aws",     "env:",
        "env(",        "%env(",
        "file:",       "classpath:",
        "secret://",   "os.environ",
        "process.env", "@Microsoft.KeyVault",
        "$__",         "$env",
        "github:",     "npm:",
        "keyring:",    "gcp-secret:",
        "@string/",
    };
    static const char *const brackets[][2] = { { "{{", "}}" }, { "<%", "%>" }, { "${{", "}}" },
                                               { "$(", ")" },  { "{%", "%}" }, { "#{", "}" },
                                               { "%{", "}" } };
    for (size_t i = 0; i < COUNT(starts); i++)
        if (begins(text, len, starts[i]))
            return true;
    for (size_t i = 0; i < COUNT(brackets); i++) {
        size_t size = strlen(brackets[i][1]);
        if (begins(text, len, brackets[i][0]) && len > 2 + size &&
            memcmp(text + len - size, brackets[i][1], size) == 0)
            return true;
    }
    if (len < 3 || !shape_is_harmless(text + 1, len - 2))
        return false;
    size_t signs = 1 + (text[1] == '$');
    if (*text == '$' && !is_digit(text[signs]) &&
        word_only(text + signs, len - signs, UPPER DIGITS "_"))
        return true;
    if (is_among(*text, "%@") && !word_only(text + 1, len - 2, ALNUM "_.-:"))
        return false;
    const char *open = is_among(*text, "<{[%@`") ? strchr("<>{}[]%%@@``", *text) : NULL;
    return (open && text[len - 1] == open[1]) || (begins(text, len, "${") && text[len - 1] == '}');
}

static bool is_path(const char *text, size_t len)
{
    if (begins(text, len, "./") || begins(text, len, "../"))
        return true;
    const char *dot = memrchr(text, '.', len);
    /* Base64 has slashes too, but seldom a word between the first two. */
    const char *slash = len > 1 && *text == '/' ? memchr(text + 1, '/', len - 1) : NULL;
    bool rooted = begins(text, len, "~/") ||
                  (slash && slash - text > 2 && word_only(text + 2, slash - text - 2, LOWER "._-"));
    bool file =
        dot && word_in(dot + 1, text + len - dot - 1, "pem key json crt p12 p8 jks txt pub");
    return (rooted || file) && !memchr(text, ' ', len) && shape_is_harmless(text, len);
}

/* "your-key" and "yourpassword" are, and "yourmom" is not. */
static bool is_whole_prompt(const char *text, size_t len, size_t first)
{
    return first == len || !is_lower(text[first]) ||
           word_in(text + first, len - first, "me this password secret key token apikey");
}

/* What asks to be filled in. */
static bool is_prompt(const char *text, size_t len)
{
    static const char *const starts[] = { "your",      "changeme",   "change_me",   "change-me",
                                          "change me", "changethis", "change_this", "change-this",
                                          "replace",   "insert",     "placeholder", "!changeme",
                                          "redacted",  "todo" };
    if (word_only(text, len, "xX*.-_?#") || (len > 8 && memcmp(text, text + 1, len - 1) == 0))
        return true;
    for (size_t i = 0; i < COUNT(starts); i++)
        if (begins(text, len, starts[i]) && is_whole_prompt(text, len, strlen(starts[i])))
            return word_only(text, len, LOWER UPPER " _-.!") && shape_is_harmless(text, len);
    return false;
}

/* Whether a machine has made it, or a good part of it. */
static bool is_random(const char *text, size_t len, size_t signs)
{
    enum {
        PLENTY = 16
    };
    bool all_words;
    size_t count = all_surprises(text, len, &all_words) + (signs > 1 ? 2 * signs : signs),
           end = len;
    while (end && !is_letter(text[end - 1]))
        end--;
    /* A word with a year after it is a person's, however long. */
    if (len < TOKEN_MIN || shape_is_dull(text, len) ||
        (len - end <= 6 && shape_is_harmless(text, end) && count * 2 < len))
        return false;
    return word_is_uuid(text, len) || count * 3 >= len || (count >= PLENTY && count * 5 >= len);
}

enum look shape_look(const char *text, size_t len)
{
    AUTO(buf) struct buf copy = { 0 };
    text = word_as_ascii(text, &len, &copy);
    bool all_words;
    if (has_many_signs(text, len) && all_surprises(text, len, &all_words) * 10 >= len)
        return LOOK_TOKEN;
    if (!len || word_in(text, len, "null nil none true false undefined (null) (empty) ~") ||
        is_path(text, len) || is_reference(text, len) || is_prompt(text, len))
        return LOOK_NOTHING;
    size_t spaces = 0, letters = 0, digits = 0, signs = 0, foreign = 0;
    for (size_t i = 0; i < len; i++) {
        spaces += text[i] == ' ';
        letters += is_letter(text[i]);
        digits += is_digit(text[i]);
        foreign += (uint8_t)text[i] >= 0x80;
        if (len - i >= 6 && memcmp(text + i, "\\u", 2) == 0 && word_all(text + i + 2, 4, is_hex)) {
            foreign++;
            i += 5;
            continue;
        }
        signs += is_among(text[i], "!@#$%^&*+=");
    }
    if ((spaces * 12 > len && signs * 12 < len) || (spaces + foreign && !digits && signs < 2))
        return LOOK_WORDS;
    if (!shape_is_harmless(text, len))
        return !foreign && is_random(text, len, signs) ? LOOK_TOKEN : LOOK_ODD;
    return len >= 6 && letters >= 3 && digits + signs && !spaces ? LOOK_ODD : LOOK_WORDS;
}

bool shape_is_stock(const char *text, size_t len)
{
    return word_in(text, len,
                   "postgres postgresql root guest admin password pass secret mysql mariadb mongo "
                   "mongodb redis rabbitmq minio minioadmin elastic neo4j sa test example user dev "
                   "docker default sail homestead");
}

bool shape_is_local_host(const char *text, size_t len)
{
    const char *dot = memrchr(text, '.', len);
    return word_in(text, len, "127.0.0.1 0.0.0.0 [::1] ::1 host.docker.internal") ||
           (dot ? word_in(dot, text + len - dot, ".localhost") : word_only(text, len, ALNUM "_-"));
}

bool shape_stands_for_secret(const char *text, size_t len)
{
    while (len && is_among(text[len - 1], ");&"))
        len--;
    if (len == 1 && *text == '*')
        return true;
    size_t braces = len > 3 && text[1] == '{' && text[len - 1] == '}';
    return len > 1 && *text == '$' &&
           word_only(text + 1 + braces, len - 1 - 2 * braces, UPPER DIGITS "_") &&
           key_classify(text, len) >= KEY_WEAK;
}
