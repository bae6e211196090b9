// Chooses among the locales that Node has, exactly as Node does. Only then does it matter whether this module has the
// data.

import { env } from "../process/environment";
import { Cache } from "./cache";
import { findTable, leftOut, tagTable } from "./data";
import type { Options } from "./options";
import type { Habits, Listing } from "./tables";
import { baseNameOf, canonicalTags, keywordsText, parseTag } from "./tags";

const FALLBACK = "en-US";

/** The member of `Intl` that asks, which decides which locales exist and what an error suggests. */
export type Service = string;

const resolved = new Cache<ResolvedLocale>();
let defaultTag: string | undefined;

export class ResolvedLocale {
  readonly tag: string;
  /** Those that were asked for in the tag. */
  readonly keywords: Record<string, string>;
  #listing: Listing | undefined;
  #service: Service;

  constructor(tag: string, keywords: Record<string, string>, listing: Listing | undefined, service: Service) {
    [this.tag, this.keywords, this.#listing, this.#service] = [tag, keywords, listing, service];
  }

  get habits(): Habits {
    if (!this.#listing?.habits) throw this.#leftOut();
    return this.#listing.habits;
  }

  has(part: string): boolean {
    return this.#listing?.files[part] !== undefined;
  }

  /** The name of a part's file. `mention` is what adds the part, if using the service does not. */
  file(part: string, mention?: string): string {
    const name = this.#listing?.files[part];
    if (name) return name;
    if (!this.#listing?.habits) throw this.#leftOut();
    const what = `the "${part}" data of the locale ${this.tag}`;
    throw leftOut(what, `locale "${this.tag}" and ${mention ?? `Intl.${this.#service}`}`);
  }

  table<Table>(part: string, mention?: string): Table {
    return findTable<Table>(this.file(part, mention)) as Table;
  }

  /** The tag as `resolvedOptions` has it: with each keyword that was asked for in it, and is in force. */
  describe(inForce: Record<string, string | undefined> = {}): string {
    const kept = Object.entries(this.keywords).filter(([key, value]) => inForce[key] === value);
    return this.tag + keywordsText(Object.fromEntries(kept));
  }

  /** The numbering system that the options or the tag select, if it is one. */
  numberingSystem(option: string | undefined): string {
    const { digits } = tagTable();
    return (
      [option, this.keywords.nu].find((name) => name && Object.hasOwn(digits, name)) ?? this.habits.numberingSystem
    );
  }

  #leftOut(): Error {
    return leftOut(`the locale ${this.tag}`, `locale "${this.tag}"`);
  }
}

export function resolveLocale(locales: unknown, service: Service): ResolvedLocale {
  if (locales !== undefined && typeof locales !== "string") return choose(canonicalTags(locales), service);
  return resolved.get(locales === undefined ? service : `${service} ${locales}`, () =>
    choose(canonicalTags(locales), service),
  );
}

export function supportedLocales(locales: unknown, options: Options, service: Service): string[] {
  const tags = canonicalTags(locales);
  options.matcher();
  return tags.filter((tag) => match(tag, service));
}

function choose(tags: string[], service: Service): ResolvedLocale {
  for (const tag of tags) {
    const found = match(tag, service);
    if (found) return found;
  }
  return match(defaultLocale(), service) ?? (match(FALLBACK, service) as ResolvedLocale);
}

function match(text: string, service: Service): ResolvedLocale | undefined {
  const tag = parseTag(text);
  if (!tagTable(service).languages.includes(tag.language)) return undefined;
  const listings = findTable<Record<string, Listing>>(`language-${tag.language}`);
  let name = baseNameOf(tag);
  while (listings && !listings[name]) name = name.slice(0, name.lastIndexOf("-"));
  const listing = listings?.[name];
  const fewer = service === "Collator" ? listing?.collator : service === "PluralRules" ? listing?.plurals : name;
  return fewer === null ? undefined : new ResolvedLocale(fewer ?? name, tag.keywords, listing, service);
}

/** As in Node, it comes from the environment, once. */
export function defaultLocale(): string {
  const variable = env.LC_ALL || env.LC_MESSAGES || env.LANG || "";
  return (defaultTag ??= /^[a-z]{2,3}(?:_[A-Z]{2})?(?![^.@])/.exec(variable)?.[0].replace("_", "-") ?? FALLBACK);
}
