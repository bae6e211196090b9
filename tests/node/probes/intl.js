// `Intl` and the methods that depend on a locale. sorting.js has `Collator`.

/** The last is not among those that every module has. */
const LOCALES = `en-US en-GB en-IN zh-CN zh-TW ja-JP ko de-DE de-CH fr es pt-BR ru pl tr ar-EG he hi th`
  .split(" ")
  .concat("sv-FI");
const TIMES = [Date.UTC(2025, 6, 1, 12), Date.UTC(2024, 0, 9, 4, 5, 6, 78), Date.UTC(1999, 11, 31, 16, 30)];
const NUMBERS = [
  0,
  -0,
  1,
  2,
  21,
  -1234.565,
  1.005,
  0.00012,
  999999,
  1234567.891,
  2e6,
  1e21,
  NaN,
  -Infinity,
  10n ** 25n + 1n,
];

const inLocales = (describe, locales = LOCALES) =>
  Object.fromEntries(locales.map((locale) => [locale, describe(locale)]));
const withEach = (sets, describe) =>
  Object.fromEntries(sets.map((options) => [JSON.stringify(options), describe(options)]));
const dates = (sets, locales) =>
  inLocales(
    (locale) => withEach(sets, (options) => TIMES.map(new Intl.DateTimeFormat(locale, options).format)),
    locales,
  );
const numbers = (sets) =>
  inLocales((locale) => withEach(sets, (options) => NUMBERS.map((n) => n.toLocaleString(locale, options))));
const segments = (text, granularity) => [...new Intl.Segmenter("en", { granularity }).segment(text)];

function failure(action) {
  try {
    return action();
  } catch (error) {
    return String(error);
  }
}

module.exports = {
  "toLocale methods with no options": () =>
    inLocales(
      (locale) => {
        const date = new Date(TIMES[1]);
        const list = [1234.5, date, null].toLocaleString(locale);
        return [date.toLocaleString(locale), date.toLocaleDateString(locale), date.toLocaleTimeString(locale), list];
      },
      [...LOCALES, undefined, "en-CN", "xx", ["xx", "fr-FR"], new Intl.Locale("zh-Hant")],
    ),

  "date fields": () =>
    dates([
      { weekday: "long", year: "numeric", month: "long", day: "numeric" },
      { month: "short", day: "numeric", hour: "2-digit", minute: "2-digit" },
      {
        year: "2-digit",
        month: "2-digit",
        day: "2-digit",
        hour: "2-digit",
        minute: "2-digit",
        second: "2-digit",
        hour12: false,
      },
      { weekday: "short", hour: "numeric", minute: "numeric", hour12: true },
      { era: "long", year: "numeric" },
      { month: "long" },
      { timeZoneName: "short" },
      { hour: "numeric", dayPeriod: "long" },
      { minute: "2-digit", second: "2-digit", fractionalSecondDigits: 2 },
      { hour: "numeric", minute: "numeric", hourCycle: "h24", timeZone: "Etc/GMT+4" },
    ]),

  "date styles": () =>
    dates([
      { dateStyle: "full", timeStyle: "full" },
      { dateStyle: "medium", timeStyle: "short", hour12: false },
      { timeStyle: "long" },
    ]),

  "zone names": () =>
    dates(
      [
        "UTC",
        "asia/kolkata",
        "Europe/London",
        "Europe/Dublin",
        "America/Los_Angeles",
        "Asia/Almaty",
        "+05:45",
        "PST",
      ].flatMap((timeZone) =>
        ["short", "long", "longOffset"].map((timeZoneName) => ({ timeZone, timeZoneName, hour: "numeric" })),
      ),
    ),

  "generic zone names": () =>
    ["longGeneric", "shortGeneric"].map((timeZoneName) =>
      new Date(TIMES[0]).toLocaleTimeString("en-US", { timeZoneName }),
    ),

  "other calendars and digits": () =>
    dates(
      [{}, { dateStyle: "long" }],
      ["zh-CN-u-ca-chinese", "ja-JP-u-ca-japanese", "en-u-ca-hebrew", "zh-u-nu-hanidec", "en-u-hc-h23"],
    ),

  "parts and resolved options of dates": () =>
    inLocales((locale) => {
      const format = new Intl.DateTimeFormat(locale, {
        month: "numeric",
        day: "2-digit",
        hour: "numeric",
        minute: "numeric",
      });
      return [format.formatToParts(TIMES[0]), JSON.stringify(format.resolvedOptions())];
    }),

  "the ends of time": () =>
    [-8.64e15, Date.UTC(-1, 0), 8.64e15, NaN].map((time) => new Date(time).toLocaleString("en", { era: "short" })),

  "ranges of dates": () =>
    inLocales(
      (locale) =>
        withEach(
          [{}, { dateStyle: "long" }, { month: "short", day: "numeric" }, { hour: "numeric", minute: "2-digit" }],
          (options) =>
            [0, 6e4, 4e7, 1e8, 4e9, 4e10].map((length) =>
              new Intl.DateTimeFormat(locale, options).formatRange(TIMES[0], TIMES[0] + length),
            ),
        ),
      ["en-US", "zh-CN"],
    ),

  "rounding and signs": () =>
    numbers([
      {},
      { minimumFractionDigits: 2, maximumFractionDigits: 2, signDisplay: "exceptZero" },
      { maximumSignificantDigits: 2, roundingMode: "floor", useGrouping: false },
      {
        minimumFractionDigits: 2,
        maximumFractionDigits: 2,
        roundingIncrement: 5,
        trailingZeroDisplay: "stripIfInteger",
      },
      { style: "percent", minimumIntegerDigits: 2 },
    ]),

  notations: () =>
    numbers([
      { notation: "compact" },
      { notation: "compact", compactDisplay: "long" },
      { notation: "scientific" },
      { notation: "engineering" },
    ]),

  money: () =>
    numbers(
      [
        { currency: "USD" },
        { currency: "cny", currencySign: "accounting" },
        { currency: "JPY", currencyDisplay: "narrowSymbol" },
        { currency: "EUR", currencyDisplay: "name" },
        { currency: "BTC" },
        { currency: "GBP", notation: "compact" },
      ].map((options) => ({ style: "currency", ...options })),
    ),

  units: () =>
    numbers(
      [
        { unit: "kilometer-per-hour" },
        { unit: "day", unitDisplay: "long" },
        { unit: "megabyte-per-second", unitDisplay: "narrow" },
      ].map((options) => ({ style: "unit", ...options })),
    ),

  "parts, ranges and resolved options of numbers": () =>
    inLocales((locale) => {
      const format = new Intl.NumberFormat(locale, { style: "currency", currency: "EUR" });
      return [
        format.formatToParts("-12345678901234567890.125"),
        format.formatRange(3, 5),
        JSON.stringify(format.resolvedOptions()),
      ];
    }),

  plurals: () =>
    inLocales((locale) =>
      withEach([{}, { type: "ordinal" }, { minimumFractionDigits: 1 }], (options) => {
        const rules = new Intl.PluralRules(locale, options);
        return [
          [0, 1, 2, 3, 11, 22, 101, 1.5, 1e6].map((n) => rules.select(n)).join(),
          rules.selectRange(1, 2),
          rules.resolvedOptions(),
        ];
      }),
    ),

  "relative times": () =>
    inLocales((locale) =>
      withEach([{}, { numeric: "auto", style: "short" }], (options) => {
        const format = new Intl.RelativeTimeFormat(locale, options);
        return [
          [-2, -1, -0, 1, 5, 1234.5].map((count) => format.format(count, "days")),
          format.formatToParts(3, "year"),
        ];
      }),
    ),

  lists: () =>
    inLocales((locale) =>
      withEach([{}, { type: "disjunction" }, { type: "unit", style: "narrow" }], (options) =>
        [0, 1, 2, 3, 5].map((count) =>
          new Intl.ListFormat(locale, options).format(["a", "iris", "ocho", "d", "e"].slice(0, count)),
        ),
      ),
    ),

  "display names": () => {
    const codes = {
      language: ["fr", "en-US", "zh-Hant", "de-LU", "qqq"],
      region: ["US", "HK", "QQ"],
      script: ["Hans"],
      currency: ["usd"],
    };
    return inLocales((locale) =>
      Object.keys(codes).map((type) => codes[type].map((code) => new Intl.DisplayNames(locale, { type }).of(code))),
    );
  },

  "tags and locales": () => [
    Intl.getCanonicalLocales(["EN-us", "iw-IL", "zh-hant-tw-u-nu-latn-kn-true", "en-US"]),
    Intl.DateTimeFormat.supportedLocalesOf(["xx", "is-IS", "en-ZZ"]),
    Intl.supportedValuesOf("timeZone").length,
    inLocales((tag) => {
      const locale = new Intl.Locale(tag, { numeric: true });
      return [
        String(locale.maximize()),
        String(locale.minimize()),
        locale.region,
        locale.weekInfo,
        locale.textInfo,
        locale.hourCycles,
      ];
    }),
  ],

  segments: () => [
    segments("e\u0301 👨‍👩‍👧 🇯🇵🇫🇷 한글 नमस्ते\r\n", "grapheme"),
    segments("It's 3.14, isn't it?  snake_case e-mail U.S.A. 1,000 über 👍🏽 안녕 中\n", "word"),
    segments('Mr. Smith paid 3.5 dollars, e.g. today. "Really?" Yes!\n你好。再见！ End', "sentence"),
    new Intl.Segmenter().segment("a👍b").containing(2),
  ],

  "upper and lower case": () =>
    inLocales(
      (locale) =>
        ["İIiı Straße", "Μάιος ή όχι"].flatMap((text) => [
          text.toLocaleUpperCase(locale),
          text.toLocaleLowerCase(locale),
        ]),
      [undefined, "tr", "el"],
    ),

  "normal forms and Unicode classes": () => [
    ["NFC", "NFD", "NFKC", "NFKD"].map((form) => "Å ẛ\u0323 ﬁ ① 한 ｶﾞ q\u0307\u0323".normalize(form)),
    [
      /\p{L}+/gu,
      /\p{Script=Han}+/gu,
      /\p{Extended_Pictographic}/gu,
      /\P{Diacritic}/gu,
      /[\p{L}--[a-z]]/gv,
      /\p{RGI_Emoji}/gv,
      /É/giu,
    ].map((pattern) => "café 中文 👍🏽 e\u0301".match(pattern)),
  ],

  "the classes": () => {
    class Money extends Intl.NumberFormat {}
    const format = Intl.DateTimeFormat();
    return [
      String(Intl),
      String(format),
      format instanceof Intl.DateTimeFormat,
      format.resolvedOptions(),
      new Money("de").format(1e3),
    ];
  },

  "in a context of its own": () =>
    require("node:vm").runInNewContext(`JSON.stringify([
      String(new Date("March 10, 2024 2:30")),
      new Date(0).toLocaleDateString(),
      new Date() instanceof Date,
      [1234.5].toLocaleString(),
      "a".localeCompare("B"),
      new Intl.ListFormat().format(["a", "b"]),
    ])`),

  "bad input": () =>
    [
      () => new Date().toLocaleString("en_US"),
      () => new Date().toLocaleString("en", { timeZone: "Mars/Olympus" }),
      () => new Date().toLocaleString("en", { month: "huge" }),
      () => new Date().toLocaleString("en", null),
      () => new Date().toLocaleDateString("en", { timeStyle: "short" }),
      () => new Intl.DateTimeFormat("en", { dateStyle: "short", year: "numeric" }),
      () => new Intl.DateTimeFormat().format(NaN),
      () => (1).toLocaleString("en", { style: "currency" }),
      () => (1).toLocaleString("en", { style: "currency", currency: "dollar" }),
      () => (1).toLocaleString("en", { style: "unit", unit: "parsec" }),
      () => (1).toLocaleString("en", { minimumFractionDigits: 3, maximumFractionDigits: 1 }),
      () => new Intl.RelativeTimeFormat().format(1, "eon"),
      () => new Intl.ListFormat().format([1]),
      () => new Intl.DisplayNames("en"),
      () => Intl.PluralRules(),
      () => Intl.getCanonicalLocales([1]),
    ].map(failure),
};
