pub(super) use crate::author::build::kept::get;
