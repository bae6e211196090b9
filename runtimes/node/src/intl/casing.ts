// The few languages whose upper and lower case differ from the rest's.

import { defaultLocale } from "./locales";
import { canonicalTags } from "./tags";

function languageOf(locales: unknown): string {
  return (canonicalTags(locales)[0] ?? defaultLocale()).replace(/-.*/, "");
}

export function lowerCase(text: string, locales: unknown): string {
  const language = languageOf(locales);
  if (language === "tr" || language === "az") text = text.replace(/İ|I\u0307/g, "i").replaceAll("I", "ı");
  // An i keeps its dot under an accent.
  if (language === "lt")
    text = text.replace(/[ÌÍĨ]/g, (letter) => letter.normalize("NFD")).replace(/[IJĮ](?=[\u0300-\u0314])/g, "$&\u0307");
  return text.toLowerCase();
}

export function upperCase(text: string, locales: unknown): string {
  const language = languageOf(locales);
  if (language === "tr" || language === "az") text = text.replaceAll("i", "İ");
  if (language === "lt") text = text.replace(/(\p{Soft_Dotted})\u0307/gu, "$1");
  if (language === "hy") text = text.replaceAll("և", "ԵՎ");
  if (language === "el") text = text.replace(/\p{sc=Greek}[\p{sc=Greek}\p{Mn}]*/gu, greekCapitals);
  return text.toUpperCase();
}

/**
 * They have no accents, so a diaeresis shows that a vowel after an accented one is sounded apart. The word "or" is an
 * exception.
 */
function greekCapitals(word: string): string {
  const capitals = word.normalize("NFD").toUpperCase();
  if (capitals === "Η\u0301") return "Ή";
  const marked = capitals.replace(/([ΑΕΗΙΟΥΩ][\u0313\u0314]?[\u0300\u0301\u0342][ΙΥ])(?!\u0308)/g, "$1\u0308");
  return marked.replace(/[\u0300\u0301\u0304\u0306\u0313\u0314\u0342]/g, "").normalize("NFC");
}
