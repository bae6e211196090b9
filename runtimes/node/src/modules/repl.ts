import { unavailable } from "../unavailable";

export default {
  ...unavailable("repl", ["isValidSyntax", "Recoverable", "REPLServer", "start", "writer"], "use readline and vm"),
  REPL_MODE_SLOPPY: Symbol("repl-sloppy"),
  REPL_MODE_STRICT: Symbol("repl-strict"),
};
