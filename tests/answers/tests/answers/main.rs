//! Models and their answers, through the public API.

mod cases;
mod gamma;
mod projects;
mod suites;
mod support;
