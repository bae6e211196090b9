// Language tags, as BCP 47 and Unicode's `-u-` extension define them.

import { findTable } from "./data";
import type { Tags } from "./tables";

const VARIANT = "[a-z\\d]{5,8}|\\d[a-z\\d]{3}";
const TAG = new RegExp(
  `^([a-z]{2,3}|[a-z]{5,8})(?:-([a-z]{4}))?(?:-([a-z]{2}|\\d{3}))?((?:-(?:${VARIANT}))*)` +
    "((?:-[a-wyz\\d](?:-[a-z\\d]{2,8})+)*)(-x(?:-[a-z\\d]{1,8})+)?$",
);
const VALUE_ALIASES = new Map(
  Object.entries({ true: "", yes: "", islamicc: "islamic-civil", "ethiopic-amete-alem": "ethioaa" }),
);

export interface Tag {
  language: string;
  script?: string;
  region?: string;
  variants: string[];
  /** Those of `-u-`. A key without a value has an empty one. */
  keywords: Record<string, string>;
  /** The other extensions and the private part, each with its leading dash. */
  others: string[];
}

export function incorrectTag(): RangeError {
  return new RangeError("Incorrect locale information provided");
}

/** Gives it in its canonical form. */
export function parseTag(text: string): Tag {
  const [, language, script, region, variantText, extensionText, privateUse] = TAG.exec(text.toLowerCase()) ?? [];
  if (!language) throw incorrectTag();
  const variants = variantText.split("-").slice(1).sort();
  const extensions = extensionText.split(/(?=-\w-)/).filter(Boolean);
  const repeats = (items: string[]) => new Set(items).size < items.length;
  if (repeats(variants) || repeats(extensions.map((extension) => extension[1]))) throw incorrectTag();

  const keywords: Record<string, string> = {};
  const unicode = extensions.find((extension) => extension[1] === "u") ?? "";
  for (const [, key, value] of unicode.matchAll(/-(\w\w)\b((?:-\w{3,})*)/g))
    keywords[key] ??= canonicalValue(value.slice(1));
  return replaceAliases({
    language,
    script: script && script[0].toUpperCase() + script.slice(1),
    region: region?.toUpperCase(),
    variants,
    keywords,
    others: [...extensions.filter((extension) => extension !== unicode), ...(privateUse ? [privateUse] : [])],
  });
}

export function canonicalValue(value: string): string {
  return VALUE_ALIASES.get(value) ?? value;
}

function replaceAliases(tag: Tag): Tag {
  const aliases = findTable<Tags>("tags")?.aliases;
  const [language, ...more] = aliases?.language[tag.language]?.split("-") ?? [tag.language];
  return {
    ...tag,
    language,
    script: tag.script ?? more.find((part) => part.length === 4),
    region: tag.region ? (aliases?.region[tag.region] ?? tag.region) : more.find((part) => part.length < 4),
  };
}

export function baseNameOf({ language, script, region, variants }: Tag): string {
  return [language, script, region, ...variants].filter(Boolean).join("-");
}

export function keywordsText(keywords: Record<string, string>): string {
  const pairs = Object.entries(keywords).map(([key, value]) => `-${key}${value && `-${value}`}`);
  return pairs.length > 0 ? `-u${pairs.sort().join("")}` : "";
}

export function tagText(tag: Tag): string {
  const isPrivate = (extension: string) => extension.startsWith("-x-");
  const extensions = [keywordsText(tag.keywords), ...tag.others.filter((other) => !isPrivate(other))].sort();
  return baseNameOf(tag) + extensions.join("") + (tag.others.find(isPrivate) ?? "");
}

/** Objects that stand for one tag, and not for a list. */
export const localeObjects = new WeakSet<object>();

export function canonicalTags(locales: unknown): string[] {
  if (locales === undefined) return [];
  if (locales === null) throw new TypeError("Cannot convert undefined or null to object");
  const isOne = typeof locales === "string" || localeObjects.has(locales);
  const tags = new Set<string>();
  Array.prototype.forEach.call(isOne ? [locales] : locales, (tag: unknown) => {
    if (typeof tag !== "string" && Object(tag) !== tag) throw new TypeError("Language ID should be string or object.");
    tags.add(tagText(parseTag(String(tag))));
  });
  return [...tags];
}
