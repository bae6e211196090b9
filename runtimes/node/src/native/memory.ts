import { binding } from "./binding";

export const memory = binding<{
  collect(): void;
  collectIfGrown(): void;
  usedBytes(): number;
  totalBytes(): number;
}>("memory");
