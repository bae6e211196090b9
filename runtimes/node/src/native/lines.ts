import { binding } from "./binding";

export const lines = binding<{
  /** Cuts at "\r\n", "\r" and "\n". The last item is what follows the last ending. */
  split(text: string): string[];
}>("lines");
