#include "json.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

/* Nesting is followed by recursion, so it is bounded to protect the stack. */
enum { MAX_DEPTH = 256 };

static const json MISSING = {JSON_MISSING, NULL, 0};
static const char ESCAPE_LETTERS[] = "\"\\/bfnrt";
static const char ESCAPED_BYTES[] = "\"\\/\b\f\n\r\t";

/* Each skip_ function returns the end of what starts at `at`, or NULL if that is malformed. */
static const char *skip_value(const char *at, int depth);

static const char *skip_space(const char *at) { return at + strspn(at, " \t\r\n"); }

static const char *skip_word(const char *at, const char *word) {
    return strncmp(at, word, strlen(word)) == 0 ? at + strlen(word) : NULL;
}

static const char *skip_digits(const char *at) {
    return isdigit((unsigned char)*at) ? at + strspn(at, "0123456789") : NULL;
}

static const char *skip_number(const char *at) {
    if (*at == '-') at++;
    at = *at == '0' ? at + 1 : skip_digits(at);
    if (at && *at == '.') at = skip_digits(at + 1);
    if (at && (*at == 'e' || *at == 'E')) at = skip_digits(at + (at[1] == '+' || at[1] == '-' ? 2 : 1));
    return at;
}

static const char *skip_string(const char *at) {
    if (*at != '"') return NULL;
    for (at++; *at != '"'; at++) {
        if ((unsigned char)*at < 0x20) return NULL;
        if (*at != '\\') continue;
        if (*++at == 'u') {
            for (int i = 0; i < 4; i++)
                if (!isxdigit((unsigned char)*++at)) return NULL;
        } else if (!*at || !strchr(ESCAPE_LETTERS, *at)) {
            return NULL;
        }
    }
    return at + 1;
}

static const char *skip_members(const char *at, char closer, int depth) {
    if (depth > MAX_DEPTH) return NULL;
    at = skip_space(at + 1);
    if (*at == closer) return at + 1;
    for (;; at = skip_space(at + 1)) {
        if (closer == '}') {
            if (!(at = skip_string(at)) || *(at = skip_space(at)) != ':') return NULL;
            at = skip_space(at + 1);
        }
        if (!(at = skip_value(at, depth))) return NULL;
        at = skip_space(at);
        if (*at != ',') return *at == closer ? at + 1 : NULL;
    }
}

static const char *skip_value(const char *at, int depth) {
    switch (*at) {
    case '{': return skip_members(at, '}', depth + 1);
    case '[': return skip_members(at, ']', depth + 1);
    case '"': return skip_string(at);
    case 't': return skip_word(at, "true");
    case 'f': return skip_word(at, "false");
    case 'n': return skip_word(at, "null");
    default: return skip_number(at);
    }
}

static json_type type_of(char first) {
    switch (first) {
    case '{': return JSON_OBJECT;
    case '[': return JSON_ARRAY;
    case '"': return JSON_STRING;
    case 't':
    case 'f': return JSON_BOOLEAN;
    case 'n': return JSON_NULL;
    default: return JSON_NUMBER;
    }
}

/* Reads the value at `*at`, and moves past it and the space after it. */
static json take(const char **at) {
    const char *start = skip_space(*at);
    const char *end = skip_value(start, 0);
    if (!end) return MISSING;
    *at = skip_space(end);
    return (json){type_of(*start), start, (size_t)(end - start)};
}

json json_parse(const char *text) {
    json value = take(&text);
    return *text ? MISSING : value;
}

json json_get(json object, const char *key) {
    if (object.type != JSON_OBJECT) return MISSING;
    for (const char *at = object.start; *at != '}';) {
        at++; /* the opening brace, or a comma */
        json name = take(&at);
        if (name.type == JSON_MISSING) break;
        at++; /* the colon */
        json value = take(&at);
        if (json_is(name, key)) return value;
    }
    return MISSING;
}

bool json_is(json value, const char *text) {
    size_t length;
    char *actual = json_text(value, &length);
    bool equal = actual && length == strlen(text) && memcmp(actual, text, length) == 0;
    free(actual);
    return equal;
}

static unsigned long hex4(const char *at) {
    return strtoul((char[]){at[0], at[1], at[2], at[3], '\0'}, NULL, 16);
}

/* Reads a \u escape, or the two that spell a surrogate pair, and moves past it. */
static unsigned long take_code_point(const char **at) {
    unsigned long high = hex4(*at + 2);
    *at += 6;
    if (high < 0xD800 || high > 0xDFFF) return high;
    unsigned long low = skip_word(*at, "\\u") ? hex4(*at + 2) : 0;
    if (high > 0xDBFF || low < 0xDC00 || low > 0xDFFF) return 0xFFFD; /* UTF-8 has no half pairs */
    *at += 6;
    return 0x10000 + ((high - 0xD800) << 10) + (low - 0xDC00);
}

static char *put_utf8(char *out, unsigned long point) {
    static const unsigned char LEAD[] = {0x00, 0xC0, 0xE0, 0xF0};
    int more = (point >= 0x80) + (point >= 0x800) + (point >= 0x10000);
    *out++ = (char)(LEAD[more] | point >> 6 * more);
    while (more--) *out++ = (char)(0x80 | (point >> 6 * more & 0x3F));
    return out;
}

char *json_text(json value, size_t *length) {
    if (value.type != JSON_STRING) return NULL;
    char *text = malloc(value.length); /* text is always shorter than its spelling */
    if (!text) abort();
    char *out = text;
    for (const char *at = value.start + 1; *at != '"';) {
        if (*at != '\\') {
            *out++ = *at++;
        } else if (at[1] == 'u') {
            out = put_utf8(out, take_code_point(&at));
        } else {
            *out++ = ESCAPED_BYTES[strchr(ESCAPE_LETTERS, at[1]) - ESCAPE_LETTERS];
            at += 2;
        }
    }
    *out = '\0';
    *length = (size_t)(out - text);
    return text;
}

void json_escape(FILE *out, const char *text, size_t length) {
    for (size_t i = 0; i < length; i++) {
        unsigned char byte = (unsigned char)text[i];
        if (byte < 0x20) {
            fprintf(out, "\\u%04x", (unsigned)byte);
            continue;
        }
        if (byte == '"' || byte == '\\') putc('\\', out);
        putc(byte, out);
    }
}
