import { unavailable } from "../unavailable";

export default {
  ...unavailable("node:sqlite", ["backup", "DatabaseSync", "StatementSync"], "keep the data in files"),
  constants: {},
};
