import EventEmitter from "node:events";
import { codedError } from "../errors";
import { refuse } from "../refusals";

function refuseInspector(): never {
  throw refuse("the inspector", "", "ERR_INSPECTOR_NOT_AVAILABLE");
}

class Session extends EventEmitter {
  connect(): never {
    return refuseInspector();
  }

  connectToMainThread(): never {
    return refuseInspector();
  }

  post(): never {
    throw codedError(Error, "ERR_INSPECTOR_NOT_CONNECTED", "Session is not connected");
  }

  disconnect(): void {}
}

/** What goes to the inspector is dropped while none is attached. */
const unheard = (names: string) => Object.fromEntries(names.split(" ").map((name) => [name, () => {}]));

export default {
  open: refuseInspector,
  close() {},
  url: () => undefined,
  waitForDebugger(): never {
    throw codedError(Error, "ERR_INSPECTOR_NOT_ACTIVE", "Inspector is not active");
  },
  console: unheard("assert clear count debug dir error group groupEnd info log table time timeEnd trace warn"),
  Session,
  Network: unheard("dataReceived dataSent loadingFailed loadingFinished requestWillBeSent responseReceived"),
  NetworkResources: unheard("put"),
};
