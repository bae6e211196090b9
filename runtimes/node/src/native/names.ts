import { binding } from "./binding";

export const names = binding<{
  /** Each address is four bytes or eight groups. Gives null if the host refuses. `name` is ASCII. */
  lookUp(name: string): number[][] | null;
}>("names");
