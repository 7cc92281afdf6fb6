/* Programs: ops recorded on symbolic tensors, and run later on real ones. */
#ifndef UMIAK_PROGRAM_H
#define UMIAK_PROGRAM_H

#include "umiak/tensor.h"

typedef struct um_program um_program;

/* A map from names to tensors: the parameters of programs, or the feeds of one run. */
typedef struct um_scope um_scope;

UM_API um_program *um_program_new(void);

/* A program lives until it is released and none of its symbolic tensors is left. */
UM_API void um_program_release(um_program *program);

/* A copy that grows on its own, from which the original's tensors can be fetched. With `for_test`
 * it leaves out optimizer steps. */
UM_API um_program *um_program_clone(um_program *program, bool for_test);

/* Makes this thread's ops go to `program`, even those without a symbolic operand, until the next
 * call. NULL means eager mode. Returns the previous one. The caller keeps the program alive. */
UM_API um_program *um_program_build(um_program *program);

/* A value that each run is fed by name. Dims may be -1. The dtype, shape and LoD depth are
 * advisory: every op checks the real values again when it runs. */
UM_API um_tensor *um_program_input(um_program *program, const char *name, um_dtype dtype,
                                   um_ints shape, int lod_levels);

/* A value that lives in the run's scope under `name`. Writing to it updates the scope, and
 * um_copy_ creates it there, which is how a startup program initialises it. */
UM_API um_tensor *um_program_variable(um_program *program, const char *name, um_dtype dtype,
                                      um_ints shape);

/* A conditional: begin, build the true branch, else, build the false branch, end. Only the taken
 * branch runs. Both give `count` results. If anything between fails, call um_cond_abandon. */
UM_API bool um_cond_begin(um_program *program, um_tensor *predicate);
UM_API bool um_cond_else(um_program *program, um_tensor *const *results, int count);
UM_API bool um_cond_end(um_program *program, um_tensor *const *results, int count,
                        um_tensor **outputs);
UM_API void um_cond_abandon(um_program *program);

/* `describe` is called as each op is appended, to write where in the user's code it comes from.
 * A failure at run time quotes that. */
UM_API void um_set_origin_hook(void (*describe)(char *text, size_t size));

UM_API um_scope *um_scope_new(void);
UM_API void um_scope_free(um_scope *scope);

/* The scope retains the tensor. */
UM_API bool um_scope_set(um_scope *scope, const char *name, um_tensor *tensor);

/* Fails with UM_NOT_FOUND if the name is absent. */
UM_API um_tensor *um_scope_get(um_scope *scope, const char *name);

/* Runs what the fetches and the program's side effects need. The results share storage with
 * nothing else. `feeds` and `scope` may be NULL. Threads may run one program at once. */
UM_API bool um_run(um_program *program, um_scope *feeds, um_scope *scope, um_tensor *const *fetches,
                   int n_fetches, um_tensor **results);

#endif
