// The passes of neighbours2d.ron.
#import "space2d.wgsl"
#import "sort.wgsl"
