// What one of our shared libraries shows to another.
#pragma once

#ifdef _WIN32
#define BROOK_EXPORTED_FUNCTION __declspec(dllexport)
#define BROOK_EXPORTED_EXCEPTION
#else
#define BROOK_EXPORTED_FUNCTION [[gnu::visibility("default")]]
#define BROOK_EXPORTED_EXCEPTION [[gnu::visibility("default")]]
#endif
