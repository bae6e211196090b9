// What an `import` names.

import { codedError } from "../errors";
import { isBuiltIn } from "./built-ins";
import { knownTarget, unitAt } from "./image";
import { resolver } from "./resolution";
import { isAbsolute, isRelative, join, packageName, parent } from "./shared/paths.js";
import { splitUrl, urlOf } from "./urls";

const SCHEME = /^([a-z][a-z\d+.-]*):/i;

/** `path` may also be a built-in's name or a data URL. A suffix makes another instance of the module. */
export type Address = [path: string, suffix: string];

const asBuiltIn = (name: string): Address => [name.includes(":") ? name : `node:${name}`, ""];

export function resolveImport(specifier: string, importer: string): Address {
  const known = knownTarget(unitAt(importer), "import", specifier);
  if (known) return [known, /(?!^)[?#].*/.exec(specifier)?.[0] ?? ""];
  if (isBuiltIn(specifier)) return asBuiltIn(specifier);

  const scheme = SCHEME.exec(specifier)?.[1];
  if (scheme === "node" || scheme === "data") return [specifier, ""];
  if (scheme && scheme !== "file") {
    const message = `Only URLs with a scheme in: file, data, and node are supported by the default ESM loader. Received protocol '${scheme}:'`;
    throw codedError(Error, "ERR_UNSUPPORTED_ESM_URL_SCHEME", message);
  }
  const isPath = namesPath(specifier);
  const [request, suffix] = isPath ? splitUrl(specifier) : [specifier, ""];
  const folder = isAbsolute(importer) ? parent(importer) : "/";
  const found = withImporter(importer, () => resolver.resolve(request, folder, "import"));
  if (found) return isBuiltIn(found) ? asBuiltIn(found) : [found, suffix];

  const what = isPath ? `module '${join(folder, request)}'` : `package '${packageName(specifier)}'`;
  const details = isPath ? { url: urlOf(join(folder, request)) } : {};
  throw codedError(Error, "ERR_MODULE_NOT_FOUND", `Cannot find ${what} imported from ${importer}`, details);
}

const namesPath = (specifier: string) =>
  isRelative(specifier) || isAbsolute(specifier) || specifier.startsWith("file:");

function withImporter<T>(importer: string, resolve: () => T): T {
  try {
    return resolve();
  } catch (error) {
    (error as Error).message += ` imported from ${importer}`;
    throw error;
  }
}

/** `import.meta.resolve`, for which a path need not exist. */
export function resolveToUrl(specifier: string, importer: string): string {
  if (SCHEME.test(specifier) && !specifier.startsWith("file:")) return specifier;
  if (!namesPath(specifier)) {
    const [path] = resolveImport(specifier, importer);
    return isAbsolute(path) ? urlOf(path) : path;
  }
  const [request, suffix] = splitUrl(specifier);
  const slash = /(^|\/)\.{0,2}$/.test(request) ? "/" : "";
  return urlOf(join(parent(importer), request).replace(/\/?$/, slash)) + suffix;
}
