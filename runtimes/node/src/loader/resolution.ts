// Resolves the specifiers that `build` did not see.

import { isBuiltIn } from "./built-ins";
import { isFile, isFolder, readText } from "./files";
import { image, nameOf, pathOf, unitAt } from "./image";
import { ancestors, parent } from "./shared/paths.js";
import { type Manifest, Resolver } from "./shared/resolver.js";
import { resolutionError } from "./shared/subpaths.js";

const MAX_LINKS = 40;

const manifests = new Map<string, Manifest>();
let folders: Set<string> | undefined;

/** A module holds no links, so `build` lists those that it followed. */
function real(path: string): string {
  const { links } = image();
  for (let count = 0; count < MAX_LINKS; count++) {
    const link = ancestors(path).findLast((above) => Object.hasOwn(links, nameOf(above) ?? ""));
    if (link === undefined) break;
    path = pathOf(links[nameOf(link)!]!) + path.slice(link.length);
  }
  return path;
}

/** Compiled files and links are on no disk, and their folders may not be either. */
function holdsCode(path: string): boolean {
  const names = () => [...image().units.map((unit) => unit.path), ...Object.keys(image().links)];
  folders ??= new Set([...new Set(names().map((name) => parent(pathOf(name))))].flatMap(ancestors));
  return folders.has(path);
}

function manifest(folder: string): Manifest | undefined {
  const path = `${real(folder)}/package.json`;
  if (manifests.has(path) || !isFile(path)) return manifests.get(path);
  try {
    const parsed: Manifest = Object(JSON.parse(readText(path)));
    if (nameOf(path) !== undefined) manifests.set(path, parsed);
    return parsed;
  } catch (error) {
    throw resolutionError("ERR_INVALID_PACKAGE_CONFIG", `Invalid package config ${path}: ${(error as Error).message}`);
  }
}

export const disk = {
  isFile: (path: string) => unitAt((path = real(path))) !== undefined || isFile(path),
  isFolder: (path: string) => holdsCode((path = real(path))) || isFolder(path),
  real,
  manifest,
  isBuiltIn,
};

export const resolver = new Resolver(disk);
