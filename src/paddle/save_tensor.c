#include "paddle/saving.h"

const um_saver um_tensor_savers[] = {{0}};
