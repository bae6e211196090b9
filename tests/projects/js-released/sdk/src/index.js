// The public names. api.d.ts documents them.

export { AnnaError, ArgumentError, ToolError } from "./errors.js";
export { tool } from "./manifest.js";
export { serve } from "./server.js";
