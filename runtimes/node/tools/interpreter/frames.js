// Makes the engine's checks of depth work on WebAssembly.
//
// They measure the stack in memory. A function whose variables fit in locals takes little or none of
// that, so it could recurse until the host's stack traps. Each that calls itself gets a larger frame.

export const STACK_POINTER = "$global$0";

/** With this, no recursion that was tried takes five times as much of the host's stack as of the one in memory. */
const PADDING_BYTES = 96;

const FUNCTION = /^ \(func (\$\d+)(.*)\n((?: {2}\(local .*\n)*)((?: {2}.*\n)+)/gm;
const OWN_FRAME = /\(global\.get \$global\$0\)\s+\(i32\.const (\d+)\)/;

/** @param {string} text The engine, as Binaryen's text. */
export function padFrames(text) {
  return text.replace(FUNCTION, (whole, name, signature, locals, body) => {
    const callsItself = body.includes(`(call ${name}\n`);
    if (!callsItself || Number(OWN_FRAME.exec(body)?.[1] ?? 0) >= PADDING_BYTES) return whole;
    const result = /\(result \w+\)/.exec(signature)?.[0] ?? "";
    const block = `(block $padded ${result}\n${body.replaceAll("(return", "(br $padded")})`;
    return ` (func ${name}${signature}\n${locals}${move("sub")}${block}${move("add")}\n`;
  });
}

/** @param {"add" | "sub"} operation */
function move(operation) {
  return `(global.set ${STACK_POINTER} (i32.${operation} (global.get ${STACK_POINTER}) (i32.const ${PADDING_BYTES})))`;
}
