//! What Metal needs, tried on the adapter at hand.

mod clamping;
mod submissions;
