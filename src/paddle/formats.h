/* The two formats of a program file. The bytes are not trusted. */
#ifndef UM_PADDLE_FORMATS_H
#define UM_PADDLE_FORMATS_H

#include "paddle/description.h"
#include "paddle/wire.h"

/* Each gives an owned description. Paddle 3's ops become the operators that they stand for; one
 * that umiak does not know keeps its own name, so that it can be listed. */
um_description *um_read_program_desc(um_bytes file);
um_description *um_read_pir(um_bytes file);

bool um_write_program_desc(const um_description *description, um_writer *to);
bool um_write_pir(const um_description *description, um_writer *to);

#endif
