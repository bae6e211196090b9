// `localeCompare` and `Intl.Collator`.

const WORDS =
  `apple Apple APPLE äpple Äpfel Éclair eclair ear Zest zebra åsna aardvark Aarhus øl œuf oeuf ß ss st ﬁn fin ñu nube
  chata hora čaj cukr ılık ikon İzmir łódź lubię cote côte coté côté csak dzsungel ậ ăn an đi ёж еж йод Яблоко ωμέγα Άλφα שלום سلام
  नमस्ते เกม กา 张三 李四 王五 阿里 重庆 曾 陳 あい アイ かー カア がく 가나 한국 韓 item2 item10 item02 Item1 v1.10 v1.9 _id -1 #tag $5 ½ ２ 😀 🍎
  co-op coop co_op`.split(/\s+/);
const LOCALES =
  "en de sv da fi es fr-CA cs pl hu tr vi ru uk el he ar hi th zh-CN zh-TW ja ko de-u-co-phonebk zh-u-co-stroke".split(
    " ",
  );
const OPTIONS = [
  { numeric: true },
  { sensitivity: "base", numeric: true },
  { sensitivity: "accent" },
  { sensitivity: "case" },
  { caseFirst: "upper" },
  { ignorePunctuation: true },
];

/** Shows ties too. */
function order(texts, compare) {
  const sorted = texts.toSorted(compare);
  return sorted
    .map((text, index) => (index > 0 && compare(sorted[index - 1], text) === 0 ? `=${text}` : text))
    .join(" ");
}

const range = (first, count, step) =>
  Array.from({ length: count }, (_, index) => String.fromCodePoint(first + index * step));

module.exports = {
  "each locale's order": () =>
    Object.fromEntries(LOCALES.map((locale) => [locale, order(WORDS, new Intl.Collator(locale).compare)])),

  options: () =>
    ["en", "zh", "da"].flatMap((locale) =>
      OPTIONS.map((options) => order(WORDS, (a, b) => a.localeCompare(b, locale, options))),
    ),

  "Chinese characters": () =>
    ["en", "zh", "zh-Hant", "ja", "ko"].map((locale) =>
      order(range(0x4e00, 700, 29), new Intl.Collator(locale).compare),
    ),

  "letters, symbols and unassigned characters": () =>
    order(
      [...range(0, 0x500, 1), ...range(0x2000, 400, 7), ...range(0x1f300, 200, 5), "\ue000", "\u{50000}"],
      new Intl.Collator().compare,
    ),

  "other values, and long texts": () => [
    "a".localeCompare("B"),
    "é".localeCompare("e\u0301"),
    "".localeCompare(""),
    "undefined".localeCompare(),
    String.prototype.localeCompare.call(10, 9),
    `${"a".repeat(5000)}B`.localeCompare(`${"a".repeat(5000)}b`),
    "9".repeat(100).localeCompare(`1${"0".repeat(100)}`, undefined, { numeric: true }),
  ],

  "resolved options": () =>
    [undefined, "de-DE", "da", "th", "en-u-kn-kf-upper", "de-u-co-phonebk"].map((locale) =>
      new Intl.Collator(locale).resolvedOptions(),
    ),
};
