// The colonies' signals, for passes that only read them.

#import "state.wgsl"

var<uniform> signals: array<Signals, MOST_COLONIES>;
