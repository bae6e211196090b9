import { CUSTOM, type InspectOptions } from "../inspect/options";
import { defineInterface, toUsvString } from "../web/interfaces";
import { definePairIterable, describe, isObject, requireArguments } from "./webidl";

export const ENTRIES = Symbol("entries");

export type FormEntry = [name: string, value: string | File];

export class FormData {
  [ENTRIES]: FormEntry[] = [];

  constructor(form: unknown = undefined) {
    if (form !== undefined)
      throw new TypeError("FormData constructor: Argument 1 could not be converted to: undefined.");
  }

  append(...given: unknown[]): void {
    this[ENTRIES].push(entryOf("append", given));
  }

  delete(name: string): void {
    requireArguments("FormData.delete", arguments.length, 1);
    const key = toUsvString(name);
    this[ENTRIES] = this[ENTRIES].filter((entry) => entry[0] !== key);
  }

  get(name: string): string | File | null {
    requireArguments("FormData.get", arguments.length, 1);
    return valuesOf(this, name)[0] ?? null;
  }

  getAll(name: string): (string | File)[] {
    requireArguments("FormData.getAll", arguments.length, 1);
    return valuesOf(this, name);
  }

  has(name: string): boolean {
    requireArguments("FormData.has", arguments.length, 1);
    return valuesOf(this, name).length > 0;
  }

  set(...given: unknown[]): void {
    const entry = entryOf("set", given);
    const first = this[ENTRIES].findIndex(([name]) => name === entry[0]);
    this[ENTRIES] = this[ENTRIES].filter(([name]) => name !== entry[0]);
    this[ENTRIES].splice(first < 0 ? Infinity : first, 0, entry);
  }

  [CUSTOM](_depth: number, options: InspectOptions): string {
    const members = this[ENTRIES].map(([name, value]) => {
      const values = valuesOf(this, name);
      return [name, values.length > 1 ? values : value] as const;
    });
    return describe("FormData", Object.fromEntries(members), options);
  }
}

definePairIterable(FormData, "FormData", (form) => form[ENTRIES]);
defineInterface(FormData, "FormData");

const tagOf = (value: object) => (value as { [Symbol.toStringTag]?: string })[Symbol.toStringTag];

/** Packages have classes of their own for these, which Node takes too. */
export function isBlob(value: unknown): value is Blob {
  if (!isObject(value) || (tagOf(value) !== "Blob" && tagOf(value) !== "File")) return false;
  return "stream" in value || "arrayBuffer" in value;
}

export function isFormData(value: object): value is Iterable<FormEntry> {
  return tagOf(value) === "FormData" && Symbol.iterator in value;
}

function valuesOf(form: FormData, name: unknown): (string | File)[] {
  const key = toUsvString(name);
  return form[ENTRIES].filter((entry) => entry[0] === key).map((entry) => entry[1]);
}

function entryOf(method: string, given: unknown[]): FormEntry {
  requireArguments(`FormData.${method}`, given.length, 2);
  const [name, value, fileName] = given;
  if (isBlob(value)) return [toUsvString(name), toFile(value, fileName)];
  if (given.length > 2) {
    throw new TypeError(`Failed to execute '${method}' on 'FormData': parameter 2 is not of type 'Blob'`);
  }
  return [toUsvString(name), toUsvString(value)];
}

function toFile(blob: Blob, fileName: unknown): File {
  if (fileName === undefined && tagOf(blob) === "File") return blob as File;
  const name = fileName === undefined ? "blob" : toUsvString(fileName);
  const isNative = (blob as object) instanceof Blob;
  if (isNative) return new File([blob], name, { type: blob.type, lastModified: (blob as File).lastModified });
  // `File` would turn a package's blob into its text.
  const { size, type } = blob;
  const methods = { stream: () => blob.stream(), arrayBuffer: () => blob.arrayBuffer(), text: () => blob.text() };
  return { name, size, type, ...methods, [Symbol.toStringTag]: "File" } as unknown as File;
}
