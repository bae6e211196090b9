// The functions that programs and the loader call most, written with whole-string operations. Without a JIT
// those are several times quicker than a loop over characters.

import { validateString } from "../errors";
import { working } from "../fs/resolve";

const NOT_NORMAL = /\/\/|(?:^|\/)\.\.?(?:\/|$)/;

function withoutEndSlashes(path: string): string {
  let end = path.length;
  while (path[end - 1] === "/") end--;
  return path.slice(0, end);
}

export function normalize(path: string): string {
  validateString(path, "path");
  if (!NOT_NORMAL.test(path)) return path || ".";
  const isAbsolute = path[0] === "/";
  const kept: string[] = [];
  for (const name of path.split("/")) {
    if (name === "" || name === ".") continue;
    if (name === ".." && kept.length > 0 && kept.at(-1) !== "..") kept.pop();
    else if (name !== ".." || !isAbsolute) kept.push(name);
  }
  if (isAbsolute && kept.length === 0) return "/";
  return (isAbsolute ? "/" : "") + (kept.join("/") || ".") + (path.endsWith("/") ? "/" : "");
}

export function join(...paths: string[]): string {
  let joined = "";
  for (let index = 0; index < paths.length; index++) {
    const path = paths[index]!;
    if (typeof path !== "string") validateString(path, "path");
    if (path) joined = joined ? `${joined}/${path}` : path;
  }
  return normalize(joined);
}

export function resolve(...paths: string[]): string {
  let joined = "";
  for (let index = paths.length - 1; index >= -1 && joined[0] !== "/"; index--) {
    const path = index < 0 ? working.folder : paths[index]!;
    if (typeof path !== "string") validateString(path, `paths[${index}]`);
    if (path) joined = joined ? `${path}/${joined}` : path;
  }
  return withoutEndSlashes(normalize(joined)) || "/";
}

export function dirname(path: string): string {
  validateString(path, "path");
  const slash = withoutEndSlashes(path).lastIndexOf("/");
  if (slash < 1) return path[0] === "/" ? "/" : ".";
  return slash === 1 && path[0] === "/" ? "//" : path.slice(0, slash);
}

export function lastName(path: string): string {
  validateString(path, "path");
  const trimmed = withoutEndSlashes(path);
  return trimmed.slice(trimmed.lastIndexOf("/") + 1);
}

export function extname(path: string): string {
  const name = lastName(path);
  const dot = name.lastIndexOf(".");
  return dot < 1 || name === ".." ? "" : name.slice(dot);
}
