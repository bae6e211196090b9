mod cases;
mod properties;
mod rig;
