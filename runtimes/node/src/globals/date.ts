// `Date` in the zone that `TZ` names.

import { defineGlobals } from "../globals";
import { date as native } from "../native/date";
import { zone } from "../native/zone";
import { onVariableChange } from "../process/environment";
import { clockText, dayText } from "../time/date-text";
import { defineMethods } from "../time/methods";
import { forgetLocalZone, localZone } from "../time/zones";

const SETTABLE = ["FullYear", "Month", "Date", "Hours", "Minutes", "Seconds", "Milliseconds"] as const;

const { prototype } = Date;
const { Date: LocalDate, parse, getTimezoneOffset } = native.make(Date, toPrimitive);

function toPrimitive(value: object): unknown {
  const own = (value as Partial<Date>)[Symbol.toPrimitive];
  return own ? own.call(value, "default") : prototype[Symbol.toPrimitive].call(value, "number");
}

function likeMethod<Method extends object>(method: Method, name: string, length: number): Record<string, Method> {
  return { [name]: Object.defineProperties(method, { name: { value: name }, length: { value: length } }) };
}

/** A copy is described, as a subclass may have changed what the getters say. */
function describe(date: Date, text: (date: Date) => string): string {
  const time = prototype.getTime.call(date);
  return Number.isNaN(time) ? "Invalid Date" : text(new LocalDate(time));
}

for (const field of [...SETTABLE, "Day"] as const) {
  defineMethods(prototype, likeMethod(native.localGetter(prototype[`getUTC${field}`]), `get${field}`, 0));
}
for (const field of SETTABLE) {
  const utc = prototype[`setUTC${field}`];
  defineMethods(prototype, likeMethod(native.localSetter(utc), `set${field}`, utc.length));
}
defineMethods(prototype, {
  constructor: LocalDate,
  getTimezoneOffset,
  toString(this: Date) {
    return describe(this, (date) => `${dayText(date)} ${clockText(date)}`);
  },
  toDateString(this: Date) {
    return describe(this, dayText);
  },
  toTimeString(this: Date) {
    return describe(this, clockText);
  },
});
defineMethods(LocalDate, { now: Date.now, parse, UTC: Date.UTC });
Object.defineProperty(LocalDate, "prototype", { value: prototype });
defineGlobals({ Date: LocalDate });
zone.findLocalWith(() => localZone().rules);
onVariableChange("TZ", forgetLocalZone);
