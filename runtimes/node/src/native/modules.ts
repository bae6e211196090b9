import { binding } from "./binding";

/** An ES module of the engine. */
export type Handle = number;

export const FULFILLED = 1;
export const REJECTED = 2;

export const engine = binding<{
  /** `load` is called for a name that the engine has not seen. Neither of the first two may throw. */
  setHooks(
    nameOf: (importer: string, specifier: string) => string,
    load: (name: string) => Handle,
    importLater: (importer: string, specifier: string) => Promise<unknown>,
  ): void;
  /** These two run a script and give its value, or give a module's handle. */
  fromBytecode(bytes: Uint8Array): unknown;
  fromText(text: string, name: string, isModule: boolean): unknown;
  /** A module whose evaluation calls `values`. */
  fromValues(name: string, exports: { names: string[]; values(): unknown[] }): Handle;
  setExports(module: Handle, names: string[], values: unknown[]): void;
  loadImports(module: Handle): void;
  /** Links first, and throws if that fails. */
  evaluate(module: Handle): Promise<void>;
  namespaceOf(module: Handle): Record<string, unknown>;
  metaOf(module: Handle): object;
  stateOf(promise: Promise<unknown>): number;
  resultOf(promise: Promise<unknown>): unknown;
}>("modules");
