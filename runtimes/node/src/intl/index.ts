// The `Intl` object.

import { defineMethods } from "../time/methods";
import { Collator } from "./collator";
import { tagTable } from "./data";
import { DateTimeFormat } from "./date-time-format";
import { DisplayNames } from "./display-names";
import { ListFormat } from "./list-format";
import { Locale } from "./locale";
import { supportedLocales } from "./locales";
import { NumberFormat } from "./number-format";
import { Options } from "./options";
import { PluralRules } from "./plural-rules";
import { RelativeTimeFormat } from "./relative-time-format";
import { Segmenter } from "./segmenter";
import { canonicalTags } from "./tags";

type Class = new (...values: unknown[]) => object;

const CLASSES = {
  DateTimeFormat,
  NumberFormat,
  Collator,
  PluralRules,
  RelativeTimeFormat,
  ListFormat,
  Locale,
  DisplayNames,
  Segmenter,
};
/** The three oldest need no `new`. */
const CALLABLE = ["DateTimeFormat", "NumberFormat", "Collator"];

function tag<Target extends object>(target: Target, value: string): Target {
  return Object.defineProperty(target, Symbol.toStringTag, { value, configurable: true });
}

function publish(name: string, Service: Class): object {
  function constructor(...values: unknown[]): object {
    if (!new.target && !CALLABLE.includes(name)) throw new TypeError(`Constructor Intl.${name} requires 'new'`);
    return Reflect.construct(Service, values, new.target ?? constructor) as object;
  }
  const prototype = tag(Service.prototype as object, `Intl.${name}`);
  defineMethods(prototype, { constructor });
  const supportedLocalesOf = (locales: unknown, given?: unknown) =>
    supportedLocales(locales, new Options(given, `Intl.${name}.supportedLocalesOf`), name);
  if (name !== "Locale") defineMethods(constructor, { supportedLocalesOf });
  return Object.defineProperties(constructor, { name: { value: name }, prototype: { value: prototype } });
}

export const Intl = tag({}, "Intl");

defineMethods(Intl, {
  getCanonicalLocales: (locales: unknown) => canonicalTags(locales),
  supportedValuesOf(given: unknown): string[] {
    const [key, { values }] = [`${given as string}`, tagTable("supportedValuesOf")];
    if (!Object.hasOwn(values, key)) throw new RangeError(`Invalid key : ${key}`);
    return [...values[key]];
  },
});
for (const [name, Service] of Object.entries(CLASSES)) defineMethods(Intl, { [name]: publish(name, Service) });
