// Shortens the engine's busiest paths. Its package compiles it for size, and with its tracing in.

import { edit } from "./edit.js";

/** `JS_FreeValue` and `JS_FreeValueRT`. */
const [FREE_VALUE, FREE_VALUE_IN_RUNTIME] = ["$28", "$29"];
/** `print_byte_code`. */
const TRACE_INSTRUCTION = "$86";
/** `find_own_property`, whose loop keeps Binaryen from copying it into its callers. */
const FIND_PROPERTY = "$88";

/** A test of the runtime's `dump_flags`, which nothing here sets, and what depends on it. */
const TRACING = /^( +)\(if\n\1 \(i32\.and\n\1 {2}\(i32\.load8_u offset=761\n(?:\1 .*\n)+\1\)\n/gm;

/** Most values have no count of references, or keep another. Small enough to be inlined, this spares them the call. */
const RELEASE = `(local $count i32) (local $place i32)
  (if (i64.ge_u (local.get $1) (i64.const 0xfffffff700000000))
   (then
    (if (i32.gt_s (local.tee $count (i32.load (local.tee $place (i32.sub (i32.wrap_i64 (local.get $1)) (i32.const 4)))))
      (i32.const 1))
     (then (i32.store (local.get $place) (i32.sub (local.get $count) (i32.const 1))))
     (else (call ${FREE_VALUE_IN_RUNTIME} (i32.load offset=8 (local.get $0)) (local.get $1))))))
`;

/** @param {string} text The engine, as Binaryen's text. */
export function addShortcuts(text) {
  const onlyTraces = (/** @type {string} */ test) =>
    test.includes(`(call ${TRACE_INSTRUCTION}\n`) && !/\((else|local\.tee|local\.set|br)\b/.test(test);
  text = edit(text, TRACING, (test) => (onlyTraces(test) ? "" : test));
  const freeValue = new RegExp(`^ \\(func \\${FREE_VALUE} .*\\n(?:  .*\\n)+`, "m");
  text = edit(text, freeValue, (old) => old.slice(0, old.indexOf("\n")) + RELEASE);
  return edit(text, new RegExp(`^ \\(func \\${FIND_PROPERTY} `, "m"), (head) => ` (@binaryen.inline "\\7f")\n${head}`);
}
