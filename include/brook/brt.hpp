// Another name under which programs know brook.hpp.
#include "brook.hpp"
