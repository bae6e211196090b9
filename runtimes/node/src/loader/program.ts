export function runProgram(): void {
  Reflect.get(globalThis, "program")();
}
