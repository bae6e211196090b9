import EventEmitter from "node:events";
import { nextTick } from "../loop";
import { unavailable } from "../unavailable";

const SCHED_NONE = 1;
const SCHED_RR = 2;

function setupPrimary(settings?: object): void {
  cluster.settings = { ...cluster.settings, ...settings };
}

const cluster = Object.assign(new EventEmitter(), {
  isWorker: false,
  isMaster: true,
  isPrimary: true,
  workers: {},
  settings: {},
  SCHED_NONE,
  SCHED_RR,
  schedulingPolicy: SCHED_RR,
  setupPrimary,
  setupMaster: setupPrimary,
  disconnect: (done?: () => void) => done && nextTick(done),
  ...unavailable("cluster", ["fork", "Worker"]),
});

export default cluster;
