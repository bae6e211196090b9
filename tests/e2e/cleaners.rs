//! The host's own folders, removed while it runs or shared with another host.
