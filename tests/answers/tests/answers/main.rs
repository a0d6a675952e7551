//! Models and their answers, through the public API.

mod cases;
mod cosim;
mod gamma;
mod projects;
mod random;
mod reference;
mod simulation;
mod suites;
mod support;
mod sysml2;
