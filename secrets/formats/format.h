/* The formats of credential files. A format is a scanner, which knows a syntax, and a profile,
 * which knows the keys that hold secrets in one program's file. */
#pragma once

#include "secrets/mask/values.h"

enum format_id {
    FORMAT_NONE,
    FORMAT_DOTENV,
    FORMAT_SHELL,
    FORMAT_INI,
    FORMAT_NPMRC,
    FORMAT_GITCONFIG,
    FORMAT_NETRC,
    FORMAT_PGPASS,
    FORMAT_URLS,
    FORMAT_JSON,
    FORMAT_DOCKER,
    FORMAT_GOOGLE,
    FORMAT_COMPOSER,
    FORMAT_MCP,
    FORMAT_YAML,
    FORMAT_YARN,
    FORMAT_KUBE,
    FORMAT_TOML,
    FORMAT_CARGO,
    FORMAT_HCL,
    FORMAT_PEM,
    FORMAT_XML,
    FORMAT_PAIRS,
    FORMAT_CODE,
    FORMAT_COUNT,
};

/* Where a value stands. */
struct secret_place {
    const char *name; /* dotted */
    const char *key;  /* the last part that is no index */
};

struct format {
    const char *name; /* of the syntax, as people read it */
    void (*scan)(struct document *doc, const struct format *format);
    /* NULL if every value may be a secret. */
    enum exposure (*profile)(const struct document *doc, const struct secret_place *place);
    /* For a file whose name proves nothing: whether it may be of this kind, judged from bytes that
     * need not parse. The scanner then settles it. */
    bool (*suspect)(const char *text, size_t len);
};

extern const struct format secret_formats[FORMAT_COUNT];

/* Scans and finishes the document. With a fault it still yields what known values it can. */
void format_scan(enum format_id id, struct document *doc);
/* FORMAT_NONE if the name has none that tells. */
enum format_id format_by_extension(const char *path);
/* By the name's extension, or else by the contents; FORMAT_NONE if neither tells. */
enum format_id format_guess(const char *path, const struct document *doc);

/* For scanners: what stays of the value at a place. */
enum exposure format_exposure(const struct format *format, const struct document *doc,
                              const struct secret_place *place);

void scan_dotenv(struct document *doc, const struct format *format);
void scan_shell(struct document *doc, const struct format *format);
void scan_ini(struct document *doc, const struct format *format);
void scan_netrc(struct document *doc, const struct format *format);
void scan_pgpass(struct document *doc, const struct format *format);
void scan_urls(struct document *doc, const struct format *format);
void scan_json(struct document *doc, const struct format *format);
void scan_yaml(struct document *doc, const struct format *format);
void scan_toml(struct document *doc, const struct format *format);
void scan_hcl(struct document *doc, const struct format *format);
void scan_xml(struct document *doc, const struct format *format);
void scan_pairs(struct document *doc, const struct format *format);
void scan_code(struct document *doc, const struct format *format);
/* Leaves a fault unless all is public. */
void scan_pem(struct document *doc, const struct format *format);
/* Adds the known values of the private-key blocks in any text. */
void pem_know_keys(struct document *doc, const char *text);

/* Masks a setting whose value is a JSON object or array leaf by leaf, so that it still parses.
 * False, with nothing done, for any other value. */
bool json_mask_setting(struct document *doc, const char *setting, struct range value);
