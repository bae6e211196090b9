// Reads the options of `NumberFormat`, and finds the data that they select.

import { tagTable } from "./data";
import { type ResolvedLocale, resolveLocale } from "./locales";
import { type Options, WIDTHS } from "./options";
import { digitsOf } from "./parts";
import { type Precision, readPrecision } from "./precision";
import type { ByPlural, Currency, CurrencyTable, Layout, NumberTable, PluralTable, UnitTable } from "./tables";

export interface NumberStyle {
  locale: ResolvedLocale;
  numberingSystem: string;
  style: string;
  currency?: string;
  currencyDisplay?: string;
  currencySign?: string;
  unit?: string;
  unitDisplay?: string;
  precision: Precision;
  useGrouping: string | false;
  notation: string;
  compactDisplay?: string;
  signDisplay: string;

  table: NumberTable;
  layout: Layout;
  localDigits: (text: string) => string;
  /** What the layout's currency or percent sign becomes. */
  symbol?: string;
  /** The name of a unit or currency around the number, `{0}`. */
  names?: ByPlural<string>;
}

export function readNumberStyle(locales: unknown, options: Options): NumberStyle {
  const locale = resolveLocale(locales, "NumberFormat");
  options.matcher();
  const numberingSystem = locale.numberingSystem(options.keyword("numberingSystem"));
  const mention =
    numberingSystem === locale.habits.numberingSystem ? undefined : `numberingSystem: "${numberingSystem}"`;
  const tableOf = <Table>(part: string) => locale.table<Table>(`${part} ${numberingSystem}`, mention);
  const style = options.choice("style", ["decimal", "percent", "currency", "unit"]) ?? "decimal";
  const money = readCurrency(options, style);
  const measure = readUnit(options, style);
  const currencies = money && tableOf<CurrencyTable>("currencies");
  const currency = currencies && (currencies.currencies[money.currency] ?? currencies.currencies["?"]);

  const notation = options.choice("notation", ["standard", "scientific", "engineering", "compact"]) ?? "standard";
  const isCompact = notation === "compact";
  const usual: [number, number] = currency ? [currency.digits, currency.digits] : [0, style === "percent" ? 0 : 3];
  const precision = readPrecision(options, usual, isCompact);
  const compactDisplay = options.choice("compactDisplay", ["short", "long"]) ?? "short";
  const table = tableOf<NumberTable>("numbers");
  const read: NumberStyle = {
    locale,
    numberingSystem,
    style,
    ...money,
    ...measure,
    precision,
    useGrouping: readGrouping(options, isCompact ? "min2" : "auto"),
    notation,
    compactDisplay: isCompact ? compactDisplay : undefined,
    signDisplay: options.choice("signDisplay", ["auto", "never", "always", "exceptZero", "negative"]) ?? "auto",
    table,
    layout: table.plain,
    localDigits: digitsOf(numberingSystem),
  };

  if (currency) return Object.assign(read, moneyStyle(currencies, currency, money));
  const { unit, unitDisplay } = measure ?? { unit: style === "percent" ? style : "", unitDisplay: "short" };
  if (unit.startsWith("percent") && unitDisplay !== "long" && !isCompact) read.layout = table.percent;
  else if (unit) read.names = unitNames(tableOf<UnitTable>("units")[unitDisplay], unit);
  return read;
}

export function pluralsOf({ locale }: NumberStyle): PluralTable {
  // A few locales have no rules.
  return locale.has("plurals") ? locale.table("plurals") : { cardinal: [], ordinal: [], ranges: {} };
}

function readCurrency(options: Options, style: string) {
  const code = options.text("currency");
  if (code === undefined && style === "currency") throw new TypeError("Currency code is required with currency style.");
  if (code !== undefined && !/^[A-Za-z]{3}$/.test(code)) throw new RangeError(`Invalid currency code : ${code}`);
  const currencyDisplay = options.choice("currencyDisplay", ["code", "symbol", "name", "narrowSymbol"]) ?? "symbol";
  const currencySign = options.choice("currencySign", ["standard", "accounting"]) ?? "standard";
  return code && style === "currency" ? { currency: code.toUpperCase(), currencyDisplay, currencySign } : undefined;
}

function readUnit(options: Options, style: string) {
  const unit = options.text("unit");
  const invalid = `Invalid unit argument for ${options.caller}() '${unit ?? ""}'`;
  if (unit === undefined && style === "unit") throw new TypeError(invalid);
  const simple = unit?.split("-per-") ?? [];
  if (simple.length > 2 || simple.some((name) => !tagTable().values.unit.includes(name))) throw new RangeError(invalid);
  const unitDisplay = options.choice("unitDisplay", WIDTHS) ?? "short";
  return unit && style === "unit" ? { unit, unitDisplay } : undefined;
}

function readGrouping(options: Options, usual: string): string | false {
  const value = options.raw("useGrouping");
  if (value === undefined || value === "true" || value === "false") return usual;
  if (value === true) return "always";
  return value ? (options.choice("useGrouping", ["min2", "auto", "always"]) ?? usual) : false;
}

function moneyStyle(table: CurrencyTable, currency: Currency, money: NonNullable<ReturnType<typeof readCurrency>>) {
  if (money.currencyDisplay === "name")
    return { names: mapForms(currency.names, (name) => name.replace("{1}", money.currency)) };
  const [symbol, index] = currency.symbols[money.currencyDisplay];
  const [standard, accounting] = table.layouts[index];
  return {
    symbol: currency === table.currencies["?"] ? money.currency : symbol,
    layout: money.currencySign === "accounting" ? { ...accounting, compact: standard.compact } : standard,
  };
}

function unitNames({ units, per }: UnitTable[string], unit: string): ByPlural<string> {
  const [top, bottom] = unit.split("-per-");
  return units[unit] ?? mapForms(units[top], (name) => per[bottom].replace("{0}", name));
}

function mapForms(forms: ByPlural<string>, change: (form: string) => string): ByPlural<string> {
  return Object.fromEntries(Object.entries(forms).map(([key, form]) => [key, change(form ?? "")])) as ByPlural<string>;
}
