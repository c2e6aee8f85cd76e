// Finds the particles within the radius that neighbours3d.ron was given, in an order that repeats:
//
//     var search = neighbours_of(index); // or neighbours_near(point)
//     while next_neighbour(&search) {
//         // search.index is the neighbour, search.offset leads to it, and search.distance is that offset's length.
//     }
#import "neighbours/space3d.wgsl"
#import "neighbours/search.wgsl"
