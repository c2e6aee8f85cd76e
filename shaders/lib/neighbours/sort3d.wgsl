// The passes of neighbours3d.ron.
#import "space3d.wgsl"
#import "sort.wgsl"
