import { unavailable } from "../unavailable";

export default { ...unavailable("trace_events", ["createTracing"]), getEnabledCategories: () => undefined };
