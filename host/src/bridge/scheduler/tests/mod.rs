mod cases;
mod folders;
mod properties;
mod rig;
