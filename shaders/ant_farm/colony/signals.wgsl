// The colonies' signals, for passes that only read them.

#import "state.wgsl"

@group(2) @binding(7) var<uniform> signals: array<Signals, MOST_COLONIES>;
