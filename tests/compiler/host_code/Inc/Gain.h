#include "..\inc\bias.h"
#define GAIN 3
