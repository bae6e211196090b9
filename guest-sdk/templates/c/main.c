/* An Executa reads one JSON-RPC request per line of stdin, and answers on one line of stdout. */
#define _POSIX_C_SOURCE 200809L /* for getline */

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "json.h"

enum { PARSE_ERROR = -32700, METHOD_NOT_FOUND = -32601, INVALID_PARAMS = -32602 };

/* What Anna is told about the tools. Keep it in step with invoke(). */
static const char MANIFEST[] =
    "{\"name\":\"{{name}}\",\"display_name\":\"{{name}}\",\"version\":\"0.1.0\","
    "\"description\":\"Greets people by name.\",\"host_capabilities\":[],\"tools\":["
    "{\"name\":\"greet\",\"description\":\"Greets someone by name.\",\"parameters\":["
    "{\"name\":\"name\",\"type\":\"string\",\"description\":\"Who to greet.\",\"required\":true}"
    "]}]}";

/* Each handler writes the "result" or the "error" member of the response. */

static void fail(int code, const char *message) {
    printf("\"error\":{\"code\":%d,\"message\":\"", code);
    json_escape(stdout, message, strlen(message));
    printf("\"}");
}

static void greet(json arguments) {
    size_t length;
    char *name = json_text(json_get(arguments, "name"), &length);
    if (!name) {
        fail(INVALID_PARAMS, "the parameter `name` is required, and must be a string");
        return;
    }
    printf("\"result\":{\"success\":true,\"data\":{\"message\":\"Hello, ");
    json_escape(stdout, name, length);
    printf("!\"}}");
    free(name);
}

static void invoke(json params) {
    json tool = json_get(params, "tool");
    json arguments = json_get(params, "arguments");
    if (json_is(tool, "greet"))
        greet(arguments);
    else
        fail(METHOD_NOT_FOUND, "unknown tool");
}

static void answer(const char *line) {
    json request = json_parse(line);
    json method = json_get(request, "method");
    json id = json_get(request, "id");
    if (request.type == JSON_MISSING)
        id = json_parse("null");
    else if (id.type == JSON_MISSING || method.type == JSON_MISSING)
        return; /* notifications and responses get no answer */

    printf("{\"jsonrpc\":\"2.0\",\"id\":%.*s,", (int)id.length, id.start);
    if (request.type == JSON_MISSING)
        fail(PARSE_ERROR, "the line is not valid JSON");
    else if (json_is(method, "invoke"))
        invoke(json_get(request, "params"));
    else if (json_is(method, "describe"))
        printf("\"result\":%s", MANIFEST);
    else if (json_is(method, "initialize"))
        printf("\"result\":{\"protocolVersion\":\"2.0\",\"capabilities\":{}}");
    else
        fail(METHOD_NOT_FOUND, "unknown method");
    printf("}\n");
    fflush(stdout); /* stdout is a pipe, so without this the answer would wait in a buffer */
}

int main(void) {
    char *line = NULL;
    size_t capacity = 0;
    while (getline(&line, &capacity, stdin) != -1)
        if (line[strspn(line, " \t\r\n")]) answer(line);
    free(line);
    return 0;
}
