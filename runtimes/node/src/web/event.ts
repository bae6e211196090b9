import { validateObject } from "../errors";
import { now } from "../loop/clock";
import { defineInterface, requireArguments } from "./interfaces";

const PHASES = { NONE: 0, CAPTURING_PHASE: 1, AT_TARGET: 2, BUBBLING_PHASE: 3 };

export interface EventOptions {
  bubbles?: boolean;
  cancelable?: boolean;
  composed?: boolean;
}

/** What an EventTarget sets and reads while it dispatches. */
interface Dispatch {
  target: object | null;
  isRunning: boolean;
  isStopped: boolean;
  isPassive: boolean;
  isTrusted: boolean;
}

export let dispatchOf: (event: Event) => Dispatch;

export class Event {
  #type: string;
  #bubbles: boolean;
  #cancelable: boolean;
  #composed: boolean;
  #isPrevented = false;
  #stopsPropagation = false;
  readonly #timeStamp = now();
  readonly #dispatch: Dispatch = {
    target: null,
    isRunning: false,
    isStopped: false,
    isPassive: false,
    isTrusted: false,
  };

  static {
    dispatchOf = (event) => event.#dispatch;
  }

  constructor(type: string, options: EventOptions | null = {}) {
    requireArguments(arguments.length, "type");
    if (options !== null) validateObject(options, "options");
    this.#type = `${type}`;
    this.#bubbles = Boolean(options?.bubbles);
    this.#cancelable = Boolean(options?.cancelable);
    this.#composed = Boolean(options?.composed);
  }

  initEvent(type: string, bubbles = false, cancelable = false): void {
    if (!this.#dispatch.isRunning)
      [this.#type, this.#bubbles, this.#cancelable] = [`${type}`, Boolean(bubbles), Boolean(cancelable)];
  }
  stopImmediatePropagation(): void {
    this.#stopsPropagation = this.#dispatch.isStopped = true;
  }
  stopPropagation(): void {
    this.#stopsPropagation = true;
  }
  preventDefault(): void {
    if (!this.#dispatch.isPassive) this.#isPrevented = true;
  }
  composedPath(): unknown[] {
    return this.#dispatch.isRunning ? [this.target] : [];
  }
  get type() {
    return this.#type;
  }
  get target() {
    return this.#dispatch.target;
  }
  get srcElement() {
    return this.#dispatch.target;
  }
  get currentTarget() {
    return this.#dispatch.isRunning ? this.#dispatch.target : null;
  }
  get eventPhase() {
    return this.#dispatch.isRunning ? PHASES.AT_TARGET : PHASES.NONE;
  }
  get bubbles() {
    return this.#bubbles;
  }
  get cancelable() {
    return this.#cancelable;
  }
  get composed() {
    return this.#composed;
  }
  get defaultPrevented() {
    return this.#cancelable && this.#isPrevented;
  }
  get returnValue() {
    return !this.defaultPrevented;
  }
  get timeStamp() {
    return this.#timeStamp;
  }
  get isTrusted() {
    return this.#dispatch.isTrusted;
  }
  get cancelBubble() {
    return this.#stopsPropagation;
  }
  set cancelBubble(value) {
    if (value) this.#stopsPropagation = true;
  }
}

export class CustomEvent extends Event {
  readonly #detail: unknown;

  constructor(type: string, options?: EventOptions & { detail?: unknown }) {
    requireArguments(arguments.length, "type");
    super(type, options);
    this.#detail = options?.detail ?? null;
  }

  get detail() {
    return this.#detail;
  }
}

Object.assign(Event, PHASES);
defineInterface(Event, "Event", ["type", "defaultPrevented", "cancelable", "timeStamp"]);
defineInterface(CustomEvent, "CustomEvent");
