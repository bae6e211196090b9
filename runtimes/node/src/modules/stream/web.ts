import * as streams from "../../web/streams";
import { TextDecoderStream, TextEncoderStream } from "../../web/text-streams";

export default {
  ...streams,
  TextEncoderStream,
  TextDecoderStream,
  get CompressionStream() {
    return globalThis.CompressionStream;
  },
  get DecompressionStream() {
    return globalThis.DecompressionStream;
  },
};
