// Gives the engine a file's code: its bytecode, or else its text.

import { codedError } from "../errors";
import { engine } from "../native/modules";
import { refuse } from "../refusals";
import { readText, textOf } from "./files";
import { contentOf, isChangeable, nameOf, unitAt } from "./image";
import { resolver } from "./resolution";
import { forEngine } from "./shared/format.js";
import { extension, parent } from "./shared/paths.js";

/** Only `import`, `export` and their kin make the engine refuse these lines in a script. */
const MODULE_SYNTAX = /^\s*(import|export)\b|\bimport\.meta\b|\bawait\b/m;

/** The names of the CommonJS files that were compiled here, whose first line has the wrapper before it. */
export const wrappedTexts = new Set<string>();

export const engineName = (path: string): string => (unitAt(path) ? nameOf(path)! : path);

export function isEsModule(path: string): boolean {
  const unit = unitAt(path);
  if (unit) return unit.isModule === true;
  const ending = extension(path);
  if (ending === ".mjs" || ending === ".cjs") return ending === ".mjs";
  const type = resolver.scope(parent(path))?.manifest.type;
  return type ? type === "module" : failsAsScript(sourceOf(path));
}

function failsAsScript(text: string): boolean {
  if (!MODULE_SYNTAX.test(text)) return false;
  try {
    engine.fromText(forEngine(text, false), "", false);
    return false;
  } catch {
    return true;
  }
}

/** Gives an ES module's handle, or a CommonJS file's function. */
export function compile(path: string, isModule: boolean): unknown {
  const unit = unitAt(path);
  if (!unit) return compileText(sourceOf(path), path, isModule);
  if (unit.isText) return compileText(textOf(contentOf(unit)), unit.path, isModule);
  // A module's imports are read while it is, which reuses the pack's buffer.
  return engine.fromBytecode(isModule ? contentOf(unit).slice() : contentOf(unit));
}

export function compileText(text: string, name: string, isModule: boolean): unknown {
  if (!isModule) wrappedTexts.add(name);
  return engine.fromText(forEngine(text, isModule), name, isModule);
}

function sourceOf(path: string): string {
  if (isChangeable(path)) {
    const remedy =
      "code comes from the module, so load it by a literal path or list it under `include`, and build again";
    throw refuse(`running ${path}, which \`build\` did not compile`, remedy, "MODULE_NOT_FOUND");
  }
  if (/\.([cm]?ts|[jt]sx)$/.test(path)) {
    throw codedError(
      TypeError,
      "ERR_UNKNOWN_FILE_EXTENSION",
      `Unknown file extension "${extension(path)}" for ${path}`,
    );
  }
  return readText(path);
}
