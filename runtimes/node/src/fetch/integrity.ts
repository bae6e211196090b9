import type * as Crypto from "node:crypto";

/** Strongest first. */
const ALGORITHMS = ["sha512", "sha384", "sha256"];

/** Whether `content` has one of the digests of the strongest algorithm that `integrity` names. */
export function hasIntegrity(content: Uint8Array, integrity: string): boolean {
  const listed = [...integrity.matchAll(/(sha\d+)-([\w+/-]*)/gi)];
  for (const algorithm of ALGORITHMS) {
    const digests = listed.filter((match) => match[1]?.toLowerCase() === algorithm).map((match) => match[2]);
    if (digests.length === 0) continue;
    const actual = (require("node:crypto") as typeof Crypto).createHash(algorithm).update(content).digest("base64url");
    return digests.some((digest) => digest?.replaceAll("+", "-").replaceAll("/", "_") === actual);
  }
  return true;
}
