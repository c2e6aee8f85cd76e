mod editing;
mod harness;
