import { illegalConstructor } from "../errors";
import { defineInterface } from "./interfaces";

const LANGUAGES = Object.freeze(["en-US"]);

export class Navigator {
  constructor() {
    throw illegalConstructor();
  }

  get hardwareConcurrency() {
    return 1;
  }
  get language() {
    return LANGUAGES[0];
  }
  get languages() {
    return LANGUAGES;
  }
  get userAgent() {
    return `Node.js/${parseInt(process.versions.node)}`;
  }
  get platform() {
    return `${process.platform === "linux" ? "Linux" : process.platform} ${process.arch === "x64" ? "x86_64" : process.arch}`;
  }
}

defineInterface(Navigator, "Navigator");

export const navigator: Navigator = Object.create(Navigator.prototype);
