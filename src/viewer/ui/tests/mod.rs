mod editing;
mod harness;
mod looking;
mod painting;
