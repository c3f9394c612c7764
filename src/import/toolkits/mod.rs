//! The files of toolkits that do not write a plain table.

pub(super) mod flame;
pub(super) mod flame_log;
pub(super) mod mason;
pub(super) mod netlogo;
pub(super) mod repast;
