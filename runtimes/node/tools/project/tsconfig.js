// The tsconfig.json that governs a file.

import { createRequire } from "node:module";

import { ancestors, isInPackage, join, parent } from "../../src/loader/shared/paths.js";
import { fromHost, remembered } from "./disk.js";

/** The options that change the code. Others, such as `paths`, hold the author's folders. */
const EMIT_OPTIONS =
  /^(experimentalDecorators|useDefineForClassFields|target|jsx|verbatim|preserveValue|importsNotUsed|alwaysStrict$|strict$)/;

const require = createRequire(import.meta.url);

export class TsConfigs {
  /** @type {string[]} */
  warnings = [];
  #disk;

  /** @param {import("./disk.js").Disk} disk */
  constructor(disk) {
    this.#disk = disk;
  }

  #read = remembered((path) => {
    /** @type {import("get-tsconfig")} */
    const { parseTsconfig, createPathsMatcher } = require("get-tsconfig");
    try {
      const config = parseTsconfig(path);
      const options = Object.entries(config.compilerOptions ?? {});
      return {
        options: Object.fromEntries(options.filter(([name]) => EMIT_OPTIONS.test(name))),
        match: createPathsMatcher({ path, config }),
      };
    } catch (error) {
      this.warnings.push(`${path} is ignored: ${Object(error).message}`);
      return undefined;
    }
  });

  #nearest = remembered((folder) => {
    const places = ancestors(folder).flatMap((above) =>
      ["tsconfig.json", "jsconfig.json"].map((name) => join(above, name)),
    );
    const path = places.find(this.#disk.isFile);
    return path === undefined ? undefined : this.#read(path);
  });

  /** @param {string} file */
  compilerOptions(file) {
    return isInPackage(file) ? undefined : this.#nearest(parent(file))?.options;
  }

  /** Where `paths` and `baseUrl` send a specifier. @param {string} specifier @param {string} file */
  places(specifier, file) {
    if (isInPackage(file)) return [];
    return this.#nearest(parent(file))?.match?.(specifier).map(fromHost) ?? [];
  }
}
