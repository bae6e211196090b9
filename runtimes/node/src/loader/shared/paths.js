// Paths with forward slashes, which may start with a drive. This folder is plain JavaScript because
// both the build, under the author's Node, and the sandbox run it.

const NEEDS_TIDYING = /(^|\/)\.\.?(\/|$)|\/\/|.\/$/;

/** @param {string} path */
export const isAbsolute = (path) => path[0] === "/" || /^[A-Za-z]:\//.test(path);

/** @param {string} specifier */
export const isRelative = (specifier) => /^\.\.?(\/|$)/.test(specifier);

/** @param {string} path */
export const isInPackage = (path) => path.includes("/node_modules/");

/** @param {string} path @param {string} folder */
export const isWithin = (path, folder) =>
  path === folder || path.startsWith(folder.endsWith("/") ? folder : `${folder}/`);

/** A root is its own parent. @param {string} path */
export function parent(path) {
  const slash = path.lastIndexOf("/");
  return path.slice(0, slash === path.indexOf("/") ? slash + 1 : slash);
}

/** @param {string} path */
export const baseName = (path) => path.slice(path.lastIndexOf("/") + 1);

/** @param {string} path */
export function extension(path) {
  const dot = path.lastIndexOf(".");
  return dot > path.lastIndexOf("/") + 1 ? path.slice(dot) : "";
}

/** Where `path` leads from the absolute `folder`. @param {string} folder @param {string} path */
export function join(folder, path) {
  const whole = isAbsolute(path) ? path : `${folder}/${path}`;
  if (!NEEDS_TIDYING.test(whole)) return whole;
  const [root, ...parts] = whole.split("/");
  const kept = [];
  for (const part of parts) {
    if (part === "..") kept.pop();
    else if (part !== "" && part !== ".") kept.push(part);
  }
  return `${root}/${kept.join("/")}`;
}

/** The folder itself, then each one above it. @param {string} folder */
export function ancestors(folder) {
  const all = [folder];
  for (let above = parent(folder); above !== folder; above = parent((folder = above))) {
    all.push(above);
  }
  return all;
}

/** The folders in which Node looks for a package. @param {string} folder */
export const packageFolders = (folder) =>
  ancestors(folder)
    .filter((above) => baseName(above) !== "node_modules")
    .map((above) => join(above, "node_modules"));

/** "@a/b/c" is in the package "@a/b". @param {string} specifier */
export const packageName = (specifier) => specifier.split("/", specifier[0] === "@" ? 2 : 1).join("/");
