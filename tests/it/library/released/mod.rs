//! Programs that were written against the first release. They must compile for ever, so they are never edited.
#![expect(dead_code, reason = "compiling them is the test")]

mod embed;
mod headless;
mod sweep;
