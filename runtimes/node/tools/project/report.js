// The reply to `trace`.

import * as paths from "../../src/loader/shared/paths.js";
import { localeNeeds, localesKey } from "../locales.js";
import { toHost } from "./disk.js";
import { Reach } from "./graph.js";
import { findProblems } from "./problems.js";
import { digest } from "./store.js";

/** @typedef {import("./trace.js").Trace} Trace */

/** The author may name a locale in these. */
const LOCALE_FILES = ["package.json", "manifest.json", "executa.json"];

/** @param {Iterable<string>} items */
const sorted = (items) => [...new Set(items)].sort();
/** @param {string} path */
const isOwn = (path) => !paths.isInPackage(path);

/** @param {Trace} trace */
export function report(trace) {
  const { graph, project, plainFiles, bundled } = trace;
  const { problems, warnings } = findProblems(trace);
  const own = [...graph.files.values()].filter((file) => isOwn(file.path) && file.reach > Reach.guessed);
  const data = [...graph.data].filter(([path, reach]) => isOwn(path) && reach > Reach.guessed);

  const links = [...graph.disk.links].filter(([link]) => paths.isInPackage(link));
  const linked = links
    .map(([, real]) => real)
    .filter((real) => isOwn(real) && graph.disk.isFolder(real))
    .filter((real) => [...graph.files.keys(), ...graph.data.keys()].some((path) => paths.isWithin(path, real)));
  const manifests = own
    .flatMap(({ path }) => graph.scope(path)?.folder ?? [])
    .filter((folder) => [project, ...linked].some((root) => paths.isWithin(folder, root)))
    .map((folder) => paths.join(folder, "package.json"));
  const reached = bundled ?? [...own.map(({ path }) => path), ...data.map(([path]) => path), ...manifests];

  const packaged = bundled ? [] : sorted([...graph.files.keys(), ...plainFiles].filter(paths.isInPackage));
  const usedLinks = links.filter(([, real]) => linked.includes(real)).map(([link]) => link);
  const stamps = packaged.map((path) => [
    path,
    graph.files.get(path)?.source.stamp,
    plainFiles.has(path) && graph.disk.stamp(path),
  ]);
  return {
    problems,
    warnings: [...warnings, ...trace.warnings, ...graph.configs.warnings],
    bundled: bundled !== undefined,
    reached: sorted(reached.filter(isOwn)).map(toHost),
    linked: sorted(linked).map(toHost),
    paths: (bundled ? [] : own).flatMap(({ path, source }) =>
      (source.hints?.paths ?? []).map((place) => ({ file: toHost(path), ...place })),
    ),
    texts: sorted(own.flatMap(({ source }) => source.hints?.texts ?? [])),
    variables: sorted(own.flatMap(({ source }) => source.hints?.variables ?? [])),
    folders: sorted([...packaged, ...usedLinks].map(aboveNodeModules)).map(toHost),
    packagesKey: packaged.length > 0 ? digest(JSON.stringify(stamps)) : null,
    localesKey: localesKey(localesOf(trace)),
  };
}

/** @param {string} path */
const aboveNodeModules = (path) => paths.parent(path.slice(0, path.indexOf("/node_modules/") + 2));

/** @param {Trace} trace */
export function localesOf({ graph, project }) {
  const texts = LOCALE_FILES.map((name) => paths.join(project, name)).filter(graph.disk.isFile);
  return [
    ...[...graph.files.values()].flatMap(({ source }) => source.locales),
    ...texts.flatMap((path) => localeNeeds(graph.disk.text(path), true)),
  ];
}
