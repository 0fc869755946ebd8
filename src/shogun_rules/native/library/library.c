/* The run-time library, as one unit, so that the compiler can inline across its files.
 * Each file uses only rules.h and the files above it.
 */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "rules.h"

#include "memory.c"
#include "values.c"
#include "moving.c"
#include "luck.c"
#include "cells.c"
#include "chance.c"
#include "machine.c"
#include "audit.c"
#include "dealing.c"
#include "remembering.c"
#include "pools.c"
#include "redrawing.c"
#include "resampling.c"
#include "hints.c"
#include "search.c"
#include "bots.c"
#include "matches.c"
#include "loading.c"
#include "api.c"
