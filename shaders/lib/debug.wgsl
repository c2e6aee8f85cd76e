// `assert` and `print`, which act under `run --debug`. Without it they do nothing, and cost nothing.
// passgraph knows them by the names of their parameters.

// Stops the run if the condition is false. If that is a comparison, the message has both sides.
fn assert(passgraph_condition: bool) {}

// Shows a value with its pass, line and thread. It takes any type: a number, a vector, a matrix, an array or a struct.
fn print(passgraph_value: f32) {}
