#include "paddle/saving.h"

const um_saver um_math_savers[] = {{0}};
