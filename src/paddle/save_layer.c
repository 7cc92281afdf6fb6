#include "paddle/saving.h"

const um_saver um_layer_savers[] = {{0}};
