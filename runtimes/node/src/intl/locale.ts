import { sharedTable, tagTable } from "./data";
import { resolveLocale } from "./locales";
import { Options } from "./options";
import type { Places } from "./tables";
import { type Tag, baseNameOf, canonicalValue, incorrectTag, localeObjects, parseTag, tagText } from "./tags";

const SUBTAGS = { language: /^(?:[a-z]{2,3}|[a-z]{5,8})$/i, script: /^[a-z]{4}$/i, region: /^(?:[a-z]{2}|\d{3})$/i };
const WORLD = "001";

const places = () => sharedTable<Places>("places", "Locale");

export class Locale {
  #tag: Tag;

  constructor(text: unknown, given?: unknown) {
    const empty = "First argument to Intl.Locale constructor can't be empty or missing";
    if (typeof text !== "string" && Object(text) !== text) throw new TypeError(empty);
    if (text === "") throw new RangeError(empty);
    const tag = parseTag(String(text));
    const options = new Options(given, "locale");
    for (const name of ["language", "script", "region"] as const) {
      const value = options.text(name);
      if (value !== undefined && !SUBTAGS[name].test(value)) throw incorrectTag();
      if (value !== undefined) tag[name] = value;
    }
    const keywords = {
      ca: options.text("calendar"),
      co: options.text("collation"),
      hc: options.choice("hourCycle", ["h11", "h12", "h23", "h24"]),
      kf: options.choice("caseFirst", ["upper", "lower", "false"]),
      kn: options.flag("numeric")?.toString(),
      nu: options.text("numberingSystem"),
    };
    for (const [key, value] of Object.entries(keywords))
      if (value !== undefined) tag.keywords[key] = canonicalValue(value);
    this.#tag = parseTag(tagText(tag));
    localeObjects.add(this);
  }

  toString(): string {
    return tagText(this.#tag);
  }

  maximize(): Locale {
    return new Locale(tagText(maximal(this.#tag)));
  }

  minimize(): Locale {
    const full = maximal(this.#tag);
    const shorter = [{ script: undefined, region: undefined }, { script: undefined }, { region: undefined }];
    const enough = shorter.map((less) => ({ ...full, ...less })).find((tag) => tagText(maximal(tag)) === tagText(full));
    return new Locale(tagText(enough ?? full));
  }

  get language(): string | undefined {
    return this.#tag.language === "und" ? undefined : this.#tag.language;
  }

  get script(): string | undefined {
    return this.#tag.script;
  }

  get region(): string | undefined {
    return this.#tag.region;
  }

  get baseName(): string {
    return baseNameOf(this.#tag);
  }

  get calendar(): string | undefined {
    return this.#tag.keywords.ca;
  }

  get caseFirst(): string | undefined {
    return this.#tag.keywords.kf;
  }

  get collation(): string | undefined {
    return this.#tag.keywords.co;
  }

  get hourCycle(): string | undefined {
    return this.#tag.keywords.hc;
  }

  get numeric(): boolean {
    return this.#tag.keywords.kn === "";
  }

  get numberingSystem(): string | undefined {
    return this.#tag.keywords.nu;
  }

  get calendars(): string[] {
    return this.calendar ? [this.calendar] : [...(this.#local(places().calendars) ?? ["gregory"])];
  }

  get collations(): string[] {
    return this.collation ? [this.collation] : [...(tagTable().collations[this.#tag.language] ?? ["emoji", "eor"])];
  }

  get hourCycles(): string[] {
    const { hourCycles } = places();
    const { language, region } = maximal(this.#tag);
    return [this.hourCycle ?? hourCycles[`${language}-${region}`] ?? this.#local(hourCycles)];
  }

  get numberingSystems(): string[] {
    return [this.numberingSystem ?? resolveLocale(this.baseName, "Locale").habits.numberingSystem];
  }

  get textInfo(): object {
    return { direction: places().rightToLeft.includes(maximal(this.#tag).script ?? "") ? "rtl" : "ltr" };
  }

  get timeZones(): string[] | undefined {
    return this.region ? [...(places().timeZones[this.region] ?? [])] : undefined;
  }

  get weekInfo(): object {
    const { firstDay, weekend, minimalDays } = places();
    return {
      firstDay: this.#local(firstDay),
      weekend: [...this.#local(weekend)],
      minimalDays: this.#local(minimalDays),
    };
  }

  #local<Value>(byRegion: Record<string, Value>): Value {
    return byRegion[maximal(this.#tag).region ?? WORLD] ?? byRegion[WORLD];
  }
}

/** With the likeliest language, script and region where it has none. */
function maximal(tag: Tag): Tag {
  const { likely } = places();
  const { language, script, region } = tag;
  const keys = [`${language}-${script}-${region}`, `${language}-${script}`, `${language}-${region}`, language];
  const found = likely[keys.find((key) => Object.hasOwn(likely, key)) ?? ""]?.split("-");
  if (!found) return tag;
  return {
    ...tag,
    language: language === "und" ? found[0] : language,
    script: script ?? found[1],
    region: region ?? found[2],
  };
}
