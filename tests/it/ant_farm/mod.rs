//! The ant farm, measured from its dumped state. With `PASSGRAPH_LONG=1` the same tests use more seeds, and with
//! `--nocapture` they print the figures that docs/ant-farm.md gives.

mod brain;
mod brush;
mod chemistry;
mod digging;
mod farm;
mod fluids;
mod foraging;
mod physics;
mod powders;
mod scent;
mod state;
mod table;
mod worlds;
