import { binding } from "./binding";

type Method = (this: Date, ...values: number[]) => number;

export const date = binding<{
  /** Call it once, with the engine's own `Date`. */
  make(
    engineDate: DateConstructor,
    toPrimitive: (value: object) => unknown,
  ): { Date: DateConstructor; parse: DateConstructor["parse"]; getTimezoneOffset: Method };
  /** Each makes the local counterpart of a UTC method. */
  localGetter(utcMethod: Method): Method;
  localSetter(utcMethod: Method): Method;
}>("date");
