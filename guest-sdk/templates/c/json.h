/* Just enough JSON for an Executa: reads values where they lie, and escapes text. */
#ifndef JSON_H
#define JSON_H

#include <stdbool.h>
#include <stddef.h>
#include <stdio.h>

typedef enum {
    JSON_MISSING,
    JSON_NULL,
    JSON_BOOLEAN,
    JSON_NUMBER,
    JSON_STRING,
    JSON_ARRAY,
    JSON_OBJECT,
} json_type;

/* A value as it is spelled in the parsed text, which must outlive it. */
typedef struct {
    json_type type;
    const char *start;
    size_t length;
} json;

/* The value that `text` spells, or JSON_MISSING if it is not valid JSON. */
json json_parse(const char *text);

/* An object's member, or JSON_MISSING if there is none or `object` is not an object. */
json json_get(json object, const char *key);

/* Whether `value` is a string equal to `text`. */
bool json_is(json value, const char *text);

/* A string's UTF-8 text, which the caller frees, or NULL if `value` is not a string.
 * The text ends in a NUL but may also hold some, hence `length`. */
char *json_text(json value, size_t *length);

/* Writes UTF-8 text as the inside of a JSON string, without the quotes. */
void json_escape(FILE *out, const char *text, size_t length);

#endif
