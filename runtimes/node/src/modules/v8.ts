// The engine is not V8. What does not depend on that works.

import { memory } from "../native/memory";
import { unavailable } from "../unavailable";
import { deserialize } from "../v8/deserialize";
import { serialize } from "../v8/serialize";

/** All that WebAssembly can address. The config's `memory` is lower, but a guest is not told. */
const ADDRESSABLE_BYTES = 2 ** 32;

function getHeapStatistics() {
  const [total, used] = [memory.totalBytes(), memory.usedBytes()];
  return {
    total_heap_size: total,
    total_heap_size_executable: 0,
    total_physical_size: total,
    total_available_size: ADDRESSABLE_BYTES - used,
    used_heap_size: used,
    heap_size_limit: ADDRESSABLE_BYTES,
    malloced_memory: used,
    peak_malloced_memory: total,
    does_zap_garbage: 0,
    number_of_native_contexts: 1,
    number_of_detached_contexts: 0,
    total_global_handles_size: 0,
    used_global_handles_size: 0,
    external_memory: 0,
  };
}

export default {
  serialize,
  deserialize,
  getHeapStatistics,
  getHeapSpaceStatistics: () => [],
  cachedDataVersionTag: () => 0,
  // V8 too passes over flags that it does not know, and over these calls when no coverage is asked for.
  setFlagsFromString() {},
  takeCoverage() {},
  stopCoverage() {},
  promiseHooks: unavailable("v8.promiseHooks", ["createHook", "onAfter", "onBefore", "onInit", "onSettled"]),
  startupSnapshot: {
    isBuildingSnapshot: () => false,
    ...unavailable("v8.startupSnapshot", [
      "addDeserializeCallback",
      "addSerializeCallback",
      "setDeserializeMainFunction",
    ]),
  },
  ...unavailable(
    "v8",
    ["Serializer", "Deserializer", "DefaultSerializer", "DefaultDeserializer"],
    "use v8.serialize and v8.deserialize",
  ),
  ...unavailable("v8", [
    "GCProfiler",
    "getCppHeapStatistics",
    "getHeapCodeStatistics",
    "getHeapSnapshot",
    "isStringOneByteRepresentation",
    "queryObjects",
    "setHeapSnapshotNearHeapLimit",
    "writeHeapSnapshot",
  ]),
};
