// The engine frees an object with its last reference. The standard keeps the target of a `WeakRef` for the rest of the
// running job, and `new WeakRef(object).deref()` relies on that.

import { defineGlobals } from "../globals";
import { nextTick } from "../loop";

const kept = new Set<WeakKey>();

function keep<T extends WeakKey | undefined>(target: T): T {
  if (target === undefined) return target;
  if (kept.size === 0) nextTick(() => kept.clear());
  kept.add(target);
  return target;
}

defineGlobals({
  WeakRef: class WeakRef<T extends WeakKey> extends globalThis.WeakRef<T> {
    constructor(target: T) {
      super(target);
      keep(target);
    }

    override deref(): T | undefined {
      return keep(super.deref());
    }
  },
});
