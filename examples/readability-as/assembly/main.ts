// An Executa with no SDK. Each handler returns one member of the response: `result` or `error`.

import { Json, Kind, parse, quote } from "./json";
import { measure } from "./readability";
import { readLine, writeLine } from "./stdio";

const MANIFEST = `{
  "name": "readability-as",
  "display_name": "Readability",
  "version": "1.0.0",
  "description": "Measures how hard English text is to read.",
  "host_capabilities": [],
  "tools": [{
    "name": "measure",
    "description": "Counts words and sentences, quotes the longest sentence, and gives the Flesch reading ease (higher is easier; 60 is plain English) and the US school grade.",
    "parameters": [{"name": "text", "type": "string", "description": "English prose."}]
  }]
}`.replaceAll("\n", "");

const PARSE_ERROR = -32700;
const INVALID_REQUEST = -32600;
const METHOD_NOT_FOUND = -32601;
const INVALID_PARAMS = -32602;
const MAX_QUOTATION_LENGTH = 300;

for (let line = readLine(); line !== null; line = readLine()) answer(line);

function answer(line: string): void {
  const request = parse(line);
  if (!request) {
    if (line.trim().length > 0) respond("null", refuse(PARSE_ERROR, "the line is not JSON"));
  } else if (request.kind != Kind.Object) {
    respond("null", refuse(INVALID_REQUEST, "a request must be an object"));
  } else if (request.get("id").kind != Kind.Missing) {
    respond(request.get("id").spelling, handle(request.get("method"), request.get("params")));
  }
}

function handle(method: Json, params: Json): string {
  if (method.kind != Kind.String) return refuse(INVALID_REQUEST, "`method` must be a string");
  if (method.text == "describe") return `"result":${MANIFEST}`;
  if (method.text != "invoke") return refuse(METHOD_NOT_FOUND, `unknown method \`${method.text}\``);

  const tool = params.get("tool");
  if (tool.kind != Kind.String) return refuse(INVALID_PARAMS, "`tool` must be a string");
  if (tool.text == "measure") return measureTool(params.get("arguments").get("text"));
  return refuse(METHOD_NOT_FOUND, `unknown tool \`${tool.text}\``);
}

function measureTool(argument: Json): string {
  if (argument.kind != Kind.String) return refuse(INVALID_PARAMS, "`text` must be a string");
  const figures = measure(argument.text);
  if (figures.words == 0) return fail("the text has no words");
  const longest = shorten(argument.text.slice(figures.longest.start, figures.longest.end));
  return succeed([
    `"words":${figures.words}`,
    `"sentences":${figures.sentences}`,
    `"syllables":${figures.syllables}`,
    `"reading_ease":${roundToTenth(figures.readingEase)}`,
    `"grade_level":${roundToTenth(figures.gradeLevel)}`,
    `"longest_sentence":{"words":${figures.longest.words},"text":${quote(longest)}}`,
  ]);
}

function shorten(text: string): string {
  if (text.length <= MAX_QUOTATION_LENGTH) return text;
  const wouldSplitPair = text.codePointAt(MAX_QUOTATION_LENGTH - 1) > 0xffff;
  return text.slice(0, wouldSplitPair ? MAX_QUOTATION_LENGTH - 1 : MAX_QUOTATION_LENGTH) + "…";
}

function roundToTenth(value: f64): f64 {
  return Math.round(value * 10) / 10;
}

function succeed(members: string[]): string {
  return `"result":{"success":true,"data":{${members.join(",")}}}`;
}

/** For a sound request that the tool cannot carry out. */
function fail(message: string): string {
  return `"result":{"success":false,"error":${quote(message)}}`;
}

/** For a request that is wrong in itself. */
function refuse(code: i32, message: string): string {
  return `"error":{"code":${code},"message":${quote(message)}}`;
}

function respond(id: string, member: string): void {
  writeLine(`{"jsonrpc":"2.0","id":${id},${member}}`);
}
