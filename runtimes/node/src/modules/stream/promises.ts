import Stream from "../stream";

export default Stream.promises;
