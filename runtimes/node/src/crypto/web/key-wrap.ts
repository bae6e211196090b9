// A file of its own, so that the bundle has only this of the package, and evaluates it at first use.

export { aeskw } from "@noble/ciphers/aes.js";
