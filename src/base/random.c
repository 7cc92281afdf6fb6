#include "base/random.h"

#include <stdatomic.h>
#include <time.h>
#include <unistd.h>

static _Atomic uint64_t process_seed, calls;

void um_seed(uint64_t seed)
{
    um_set_rng_state((um_rng_state){seed, 0});
}

um_rng_state um_get_rng_state(void)
{
    return (um_rng_state){process_seed, calls};
}

void um_set_rng_state(um_rng_state state)
{
    process_seed = state.seed;
    calls = state.calls;
}

/* As in Paddle, runs differ until a seed is given. */
__attribute__((constructor)) static void seed_from_clock(void)
{
    struct timespec time;
    clock_gettime(CLOCK_REALTIME, &time);
    um_seed((uint64_t)getpid() << 40 ^ ((uint64_t)time.tv_sec * 1000000000 + time.tv_nsec));
}

um_stream um_next_stream(uint64_t seed)
{
    return seed ? (um_stream){seed, 0} : (um_stream){process_seed, calls++};
}
