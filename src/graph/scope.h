#ifndef UM_GRAPH_SCOPE_H
#define UM_GRAPH_SCOPE_H

#include "umiak/program.h"

/* A borrowed tensor, or NULL without an error. The scope may be NULL. */
um_tensor *um_scope_find(const um_scope *scope, const char *name);

#endif
