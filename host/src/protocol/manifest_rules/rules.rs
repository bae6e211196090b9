//! The name of each rule, and their order in a report.

use crate::protocol::finding::Rule;

pub(super) const ENVELOPE: Rule = Rule("manifest.envelope");
pub(super) const VERSION: Rule = Rule("manifest.version");
pub(super) const LABELS: Rule = Rule("manifest.labels");
pub(super) const CREDENTIALS: Rule = Rule("manifest.credentials");
pub(super) const CAPABILITIES: Rule = Rule("manifest.capabilities");
pub(super) const STORAGE: Rule = Rule("manifest.storage");
pub(super) const TOOLS: Rule = Rule("manifest.tools");
pub(super) const TIMEOUTS: Rule = Rule("manifest.timeouts");
pub(super) const PARAMETERS: Rule = Rule("manifest.parameters");
pub(super) const TYPES: Rule = Rule("manifest.types");
pub(super) const VALUES: Rule = Rule("manifest.values");

/// Each rule, with what is true when it finds nothing. A rule comes after those that it needs.
pub(super) const RULES: [(Rule, &str); 11] = [
    (ENVELOPE, "the result is the manifest itself"),
    (VERSION, "the version is SemVer"),
    (LABELS, "there is a description, and labels are text"),
    (CREDENTIALS, "no credential is malformed or repeated"),
    (CAPABILITIES, "every capability name is one that Anna accepts"),
    (STORAGE, "no storage scope is malformed"),
    (TOOLS, "each tool has its own name and a description"),
    (TIMEOUTS, "no timeout is anything but whole seconds"),
    (PARAMETERS, "parameters are lists, each entry with a name and a description"),
    (TYPES, "every type is one of Anna's six"),
    (VALUES, "defaults and enums match their types"),
];
