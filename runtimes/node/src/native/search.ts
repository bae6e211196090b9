import { binding } from "./binding";

export const search = binding<{
  /** Replaces `indexOf`, `includes` and `split` with quicker ones. */
  install(stringPrototype: object): void;
}>("search");
