/** The functions that a file of native/ lists under `BINDING(name, …)`. */
export function binding<Functions>(name: string): Functions {
  return NATIVE_BINDINGS[name] as Functions;
}
