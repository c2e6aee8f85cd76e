//! The ant farm, measured from its dumped state. With `PASSGRAPH_LONG=1` the same tests use more seeds and
//! longer runs, and with `--nocapture` they print the figures that the manual gives.

mod brain;
mod brush;
mod chemistry;
mod colony;
mod digging;
mod farm;
mod fluids;
mod foraging;
mod heat;
mod inventions;
mod lab;
mod library;
mod limits;
mod physics;
mod powders;
mod pressure;
mod rules;
mod scent;
mod speed;
mod state;
mod support;
mod table;
mod worlds;
