// The three kernels in CUDA, as plain as the WGSL: a thread for each element, and one step in each launch.

__device__ float2 cell_at(const float2* grid, unsigned x, unsigned y, unsigned n) {
    return grid[y % n * n + x % n];
}

extern "C" __global__ void gray_scott(const float2* __restrict__ old, float2* __restrict__ next, unsigned n) {
    unsigned x = blockIdx.x * blockDim.x + threadIdx.x;
    unsigned y = blockIdx.y * blockDim.y + threadIdx.y;
    if (x >= n || y >= n) return;
    const float weights[3] = {-1.0f, 0.2f, 0.05f};
    float2 spread = {0, 0};
    for (int dy = -1; dy <= 1; dy++) {
        for (int dx = -1; dx <= 1; dx++) {
            float2 neighbour = cell_at(old, x + n + dx, y + n + dy, n);
            spread.x += weights[dx * dx + dy * dy] * neighbour.x;
            spread.y += weights[dx * dx + dy * dy] * neighbour.y;
        }
    }
    float2 here = old[y * n + x];
    float eaten = here.x * here.y * here.y;
    float food = here.x + spread.x + FEED * (1 - here.x) - eaten;
    float catalyst = here.y + 0.5f * spread.y + eaten - (FEED + KILL) * here.y;
    next[y * n + x] = make_float2(food, catalyst);
}

extern "C" __global__ void lbm(const float* __restrict__ old, float* __restrict__ next, unsigned n) {
    unsigned x = blockIdx.x * blockDim.x + threadIdx.x;
    unsigned y = blockIdx.y * blockDim.y + threadIdx.y;
    if (x >= n || y >= n) return;
    const int2 directions[9] = {{0, 0}, {1, 0}, {0, 1}, {-1, 0}, {0, -1}, {1, 1}, {-1, 1}, {-1, -1}, {1, -1}};
    float arriving[9];
    float density = 0;
    float2 flow = {0, 0};
    for (int k = 0; k < 9; k++) {
        unsigned from_x = (x + n - directions[k].x) % n;
        unsigned from_y = (y + n - directions[k].y) % n;
        arriving[k] = old[(k * n + from_y) * n + from_x];
        density += arriving[k];
        flow.x += arriving[k] * directions[k].x;
        flow.y += arriving[k] * directions[k].y;
    }
    flow.x /= density;
    flow.y /= density;
    float speed_squared = flow.x * flow.x + flow.y * flow.y;
    for (int k = 0; k < 9; k++) {
        float weight = k == 0 ? 4.0f / 9 : k <= 4 ? 1.0f / 9 : 1.0f / 36;
        float along = 3 * (directions[k].x * flow.x + directions[k].y * flow.y);
        float balance = weight * density * (1 + along + 0.5f * along * along - 1.5f * speed_squared);
        next[(k * n + y) * n + x] = arriving[k] + 1.5f * (balance - arriving[k]);
    }
}

extern "C" __global__ void nbody(const float4* __restrict__ old, float4* __restrict__ next, unsigned n) {
    unsigned index = blockIdx.x * blockDim.x + threadIdx.x;
    if (index >= n) return;
    float4 own = old[index];
    float3 pull = {0, 0, 0};
    for (unsigned j = 0; j < n; j++) {
        float4 other = old[j];
        float3 apart = {other.x - own.x, other.y - own.y, other.z - own.z};
        float nearness = rsqrtf(apart.x * apart.x + apart.y * apart.y + apart.z * apart.z + 0.01f);
        float strength = other.w * nearness * nearness * nearness;
        pull.x += apart.x * strength;
        pull.y += apart.y * strength;
        pull.z += apart.z * strength;
    }
    next[index] = make_float4(own.x + 1e-5f * pull.x, own.y + 1e-5f * pull.y, own.z + 1e-5f * pull.z, own.w);
}
