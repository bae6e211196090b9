// What tools/interpreter/bundle.js provides.

declare const NATIVE_BINDINGS: Record<string, unknown>;

declare module "executa:modules" {
  /** A function that evaluates each file of `modules/`, by the name that Node gives it. */
  const modules: Record<string, () => unknown>;
  export default modules;
}

declare module "executa:globals";
