import { unavailable } from "../../unavailable";

export default unavailable("node:test/reporters", ["dot", "junit", "lcov", "spec", "tap"]);
