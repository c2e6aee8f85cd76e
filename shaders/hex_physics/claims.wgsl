// What `pick` tells `absorb`: a `claim` word for each cell.

var<storage, read_write> claims: array<atomic<u32>>;
