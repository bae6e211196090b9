import { unavailable } from "../unavailable";

export default {
  isSea: () => false,
  ...unavailable("node:sea", ["getAsset", "getAssetAsBlob", "getAssetKeys", "getRawAsset"]),
};
