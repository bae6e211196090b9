import { unavailable } from "../unavailable";

export default unavailable("_stream_wrap", ["StreamWrap"]).StreamWrap;
