// File URLs as text, so that loading a module needs no URL parser.

const NEEDS_ESCAPE = /[^\w!$&'()*+,./:;=@-]+/g;

export function urlOf(path: string): string {
  const escape = (text: string) => encodeURIComponent(text.toWellFormed()).replaceAll("~", "%7E");
  return `file://${path.replace(NEEDS_ESCAPE, escape)}`;
}

/** Splits a file URL or a relative one into its path, and its query and fragment. */
export function splitUrl(url: string): [path: string, suffix: string] {
  const end = url.search(/[?#]|$/);
  return [decodeURIComponent(url.slice(0, end).replace(/^file:(\/\/(localhost)?)?/, "")), url.slice(end)];
}
