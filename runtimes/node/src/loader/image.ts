// The code that `build` compiled, in the module's read-only trees.

import { showAt } from "../fs/mounts";
import { isFolder, open, readAt, readText, textOf } from "./files";
import { INDEX_FILE, type Index, type Notes, PACK_FILE, type Unit } from "./shared/format.js";
import { isInPackage, isWithin } from "./shared/paths.js";

const CODE = "/.code";
const PACKAGES = "/.packages";
/** Where the project is when the config mounts a folder of its own at /app. */
const DISPLACED_APP = "/.app";
/** A read costs more than its bytes do, and neighbours tend to be loaded together. */
const WINDOW_BYTES = 128 << 10;

class Pack {
  #handle: number | undefined;
  #buffer: Uint8Array | undefined;
  #window: Uint8Array = new Uint8Array();
  #start = 0;

  constructor(private readonly path: string) {}

  /** The bytes last until the next read. */
  read(at: number, size: number): Uint8Array {
    this.#handle ??= open(this.path);
    if (size > WINDOW_BYTES / 2) return readAt(this.#handle, new Uint8Array(size), at);
    if (at < this.#start || at + size > this.#start + this.#window.length) {
      this.#start = Math.max(0, at - WINDOW_BYTES / 4);
      this.#window = readAt(this.#handle, (this.#buffer ??= new Uint8Array(WINDOW_BYTES)), this.#start);
    }
    return this.#window.subarray(at - this.#start, at - this.#start + size);
  }
}

const [code, packages] = [new Pack(`${CODE}/${PACK_FILE}`), new Pack(`${PACKAGES}/${PACK_FILE}`)];
const units = new Map<string, Unit>();
let app = "/app";
let index: Index;

export function openImage(): Index {
  if (isFolder(DISPLACED_APP)) app = DISPLACED_APP;
  index = JSON.parse(readText(`${CODE}/${INDEX_FILE}`));
  for (const unit of index.units) units.set(unit.path, unit);
  for (const folder of index.packageFolders) showAt(pathOf(folder), `${PACKAGES}/${folder}`);
  return index;
}

export const image = (): Index => index;
export const pathOf = (name: string): string => (name ? `${app}/${name}` : app);
export const unitNamed = (name: string): Unit | undefined => units.get(name);

/** The inverse of `pathOf`, for a path within the project's tree. */
export function nameOf(path: string): string | undefined {
  return isWithin(path, app) ? path.slice(app.length + 1) : undefined;
}

export function unitAt(path: string): Unit | undefined {
  const name = nameOf(path);
  return name === undefined ? undefined : units.get(name);
}

/** Whether the path is in the part of /app that the program can write. */
export function isChangeable(path: string): boolean {
  const name = nameOf(path);
  return name !== undefined && !index.packageFolders.some((folder) => isWithin(name, folder));
}

/** Where `build` found that the specifier leads. */
export function knownTarget(from: Unit | undefined, kind: "require" | "import", specifier: string): string | undefined {
  const target = from?.[kind]?.[specifier];
  if (typeof target === "number") return pathOf(index.units[target]!.path);
  return typeof target === "string" ? pathOf(target) : undefined;
}

const packOf = (unit: Unit) => (isInPackage(`/${unit.path}`) ? packages : code);

export const contentOf = (unit: Unit): Uint8Array => packOf(unit).read(unit.at, unit.size);

export function notesOf(unit: Unit): Notes {
  return unit.notes
    ? JSON.parse(
        textOf(
          packOf(unit)
            .read(unit.at + unit.size, unit.notes)
            .slice(),
        ),
      )
    : {};
}
