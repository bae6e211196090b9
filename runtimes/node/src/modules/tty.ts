import { Readable, Writable } from "node:stream";

import { refuse } from "../refusals";

const noTerminal = () => refuse("a terminal", "", "ERR_TTY_INIT_FAILED");

class ReadStream extends Readable {
  constructor() {
    super();
    throw noTerminal();
  }
}

class WriteStream extends Writable {
  constructor() {
    super();
    throw noTerminal();
  }

  getColorDepth(): number {
    return 1;
  }

  hasColors(): boolean {
    return false;
  }
}

export default { isatty: () => false, ReadStream, WriteStream };
