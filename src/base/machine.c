#include "base/machine.h"

#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/common.h"
#include "base/error.h"

um_isa um_active_isa;

static const char *const isa_names[UM_ISA_COUNT] = {
#ifdef __aarch64__
    "neon",
#else
    "baseline",
#endif
    "avx2",
    "avx512",
};

const char *um_version(void)
{
    return UM_VERSION;
}

static um_isa best_isa(void)
{
#ifdef __x86_64__
    __builtin_cpu_init();
    if (__builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512vl") &&
        __builtin_cpu_supports("avx512dq") && __builtin_cpu_supports("avx512bw"))
        return UM_ISA_AVX512;
    if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma"))
        return UM_ISA_AVX2;
#endif
    return UM_ISA_BASELINE;
}

const char *um_instruction_set_at(int index)
{
    for (int isa = (int)best_isa(); isa >= 0; isa--)
        if (index-- == 0)
            return isa_names[isa];
    return NULL;
}

static um_isa find_isa(const char *name)
{
    for (int isa = 0; name && isa <= (int)best_isa(); isa++)
        if (strcmp(name, isa_names[isa]) == 0)
            return (um_isa)isa;
    return UM_ISA_COUNT;
}

static void refuse_isa(const char *name)
{
    um_error_set(UM_INVALID_ARGUMENT,
                 "the instruction set '%s' is not one that this CPU runs:", name ? name : "");
    for (int i = 0; um_instruction_set_at(i); i++)
        um_error_append("%s %s", i ? "," : "", um_instruction_set_at(i));
}

bool um_set_instruction_set(const char *name)
{
    um_isa isa = find_isa(name);
    if (isa == UM_ISA_COUNT)
        refuse_isa(name);
    else
        um_active_isa = isa;
    return isa != UM_ISA_COUNT;
}

const char *um_instruction_set(void)
{
    if (um_active_isa < UM_ISA_COUNT)
        return isa_names[um_active_isa];
    refuse_isa(getenv("UMIAK_ISA"));
    um_error_prefix("UMIAK_ISA");
    return NULL;
}

__attribute__((constructor)) static void choose_isa(void)
{
    const char *forced = getenv("UMIAK_ISA");
    um_active_isa = forced && *forced ? find_isa(forced) : best_isa();
}

/* The index-th number on a file's first line, or 0. */
static int64_t read_number(const char *path, int index)
{
    char line[64] = "", *at = line;
    FILE *file = fopen(path, "re");
    if (!file)
        return 0;
    int64_t number = 0;
    if (fgets(line, sizeof line, file))
        for (int i = 0; i <= index; i++)
            number = strtoll(at, &at, 10);
    fclose(file);
    return number;
}

static int64_t cgroup_cores(void)
{
    int64_t quota = read_number("/sys/fs/cgroup/cpu.max", 0);
    int64_t period = read_number("/sys/fs/cgroup/cpu.max", 1);
    if (quota <= 0) {
        quota = read_number("/sys/fs/cgroup/cpu/cpu.cfs_quota_us", 0);
        period = read_number("/sys/fs/cgroup/cpu/cpu.cfs_period_us", 0);
    }
    return quota > 0 && period > 0 ? um_ceil_div(quota, period) : INT64_MAX;
}

int um_usable_cores(void)
{
    int64_t cores = sysconf(_SC_NPROCESSORS_ONLN);
#ifdef __linux__
    cpu_set_t allowed;
    if (sched_getaffinity(0, sizeof allowed, &allowed) == 0)
        cores = CPU_COUNT(&allowed);
#endif
    return (int)um_most(1, um_least(cores, cgroup_cores()));
}

int um_default_threads(void)
{
    const char *setting = getenv("OMP_NUM_THREADS");
    int64_t asked = setting ? strtoll(setting, NULL, 10) : 0;
    return (int)um_least(asked > 0 ? asked : INT64_MAX, um_usable_cores());
}
