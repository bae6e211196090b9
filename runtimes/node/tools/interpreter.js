// Usage: node interpreter.js ZONES OUTPUT
//
// Makes the component that all JavaScript tools share. ZONES is a folder of TZif files.

import { writeFile } from "node:fs/promises";
import process from "node:process";

import { bundle } from "./interpreter/bundle.js";
import { componentize } from "./interpreter/component.js";
import { link } from "./interpreter/link.js";
import { compileNative } from "./interpreter/native.js";
import { snapshot } from "./interpreter/snapshot.js";

const [zones = "", output = ""] = process.argv.slice(2);
const [core, bytecode] = await Promise.all([compileNative().then(link), bundle(zones)]);
await writeFile(output, await componentize(await snapshot(core, bytecode)));
