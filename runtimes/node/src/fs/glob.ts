import { GLOBSTAR, Minimatch, type ParseReturnFiltered } from "minimatch";
import { invalidArgType, validateObject, validateString } from "../errors";
import { dirname, join, lastName, resolve } from "../path/posix";
import { toPath } from "./arguments";
import { constants } from "./constants";
import { type Dirent, list, toDirent } from "./folders";
import { kindOf } from "./resolve";

const { S_IFDIR, S_IFLNK } = constants;
const SYNTAX = {
  nocomment: true,
  nonegate: true,
  optimizationLevel: 2,
  windowsPathsNoEscape: true,
  platform: "linux",
} as const;

interface Globbing {
  cwd?: unknown;
  exclude?: unknown;
  withFileTypes?: boolean;
}

function toPatterns(patterns: unknown, name: string): string[] {
  if (!Array.isArray(patterns)) return (validateString(patterns, name), [patterns]);
  patterns.forEach((pattern, index) => validateString(pattern, `${name}[${index}]`));
  return patterns as string[];
}

class Search {
  readonly found = new Map<string, number>();
  private readonly root: string;
  private readonly isExcluded: (path: string, kind: number) => unknown;

  constructor(private readonly options: Globbing) {
    this.root = options.cwd === undefined ? "." : toPath(options.cwd);
    this.isExcluded = this.toExclusion(options.exclude ?? []);
  }

  private toExclusion(exclude: unknown): Search["isExcluded"] {
    if (typeof exclude === "function") return (path, kind) => exclude(this.present(path, kind)) as unknown;
    if (!Array.isArray(exclude)) throw invalidArgType("options.exclude", ["string[]", "function"], exclude);
    const matchers = toPatterns(exclude, "options.exclude").map(
      (each) => new Minimatch(resolve(this.root, each), SYNTAX),
    );
    return (path) => matchers.some((matcher) => matcher.match(resolve(this.root, path)));
  }

  present(path: string, kind: number): string | Dirent {
    if (!this.options.withFileTypes) return path;
    return toDirent(lastName(path), kind, path[0] === "/" ? dirname(path) : dirname(join(this.root, path)));
  }

  /** Finds what `parts` match below `path`. */
  visit(path: string, kind: number, parts: ParseReturnFiltered[]): void {
    const [part, ...rest] = parts;
    if (part === undefined) return void this.found.set(path, kind);
    if (typeof part === "string") {
      const next = part === "" ? path : join(path, part);
      const its = kindOf(resolve(this.root, next), part === "");
      const fits = part === "" ? its === S_IFDIR : its >= 0 && !this.isExcluded(next, its);
      return fits ? this.visit(next, its, rest) : undefined;
    }
    const entries = kind === S_IFDIR || kind === S_IFLNK ? list(resolve(this.root, path)) : -1;
    if (typeof entries === "number") return;
    if (part === GLOBSTAR) this.visit(path, kind, rest);
    for (const [name, its] of entries) {
      const next = join(path, name);
      if (!(part === GLOBSTAR ? name[0] !== "." : part.test(name)) || this.isExcluded(next, its)) continue;
      // `**` does not go on through links, which could lead in a circle.
      if (part !== GLOBSTAR || its !== S_IFDIR) this.visit(next, its, rest);
      else this.visit(next, its, parts);
    }
  }
}

export function globSync(patterns: unknown, options: unknown = {}): (string | Dirent)[] {
  validateObject(options, "options");
  const search = new Search(options);
  for (const pattern of toPatterns(patterns, "patterns")) {
    for (const parts of new Minimatch(pattern, SYNTAX).set) search.visit(parts[0] === "" ? "/" : ".", S_IFDIR, parts);
  }
  return [...search.found].map(([path, kind]) => search.present(path, kind));
}
