// What tools/interpreter/bundle.js provides.

declare const NATIVE_BINDINGS: Record<string, unknown>;

declare module "executa:modules" {
  /** A function that evaluates each file of `modules/`, by the name that Node gives it. */
  const modules: Record<string, () => unknown>;
  export default modules;
}

declare module "executa:globals";

declare module "executa:zones" {
  /**
   * A line for each zone, with tabs between: its name in lower case, its name, the index of its rules, and what V8
   * calls it.
   */
  export const index: string;
  /** The numbers that native/zone.c takes, with commas between. */
  export const rules: string[];
}
