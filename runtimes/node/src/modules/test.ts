import { unavailable } from "../unavailable";

const REMEDY = "run the project's tests with Node itself";

const members = unavailable(
  "node:test",
  ["after", "afterEach", "before", "beforeEach", "describe", "it", "only", "run", "skip", "suite", "test", "todo"],
  REMEDY,
);

export default Object.assign(members.test, members, {
  assert: unavailable("node:test.assert", ["register"], REMEDY),
  mock: unavailable("node:test.mock", ["fn", "getter", "method", "module", "reset", "restoreAll", "setter"], REMEDY),
  snapshot: unavailable("node:test.snapshot", ["setDefaultSnapshotSerializers", "setResolveSnapshotPath"], REMEDY),
});
