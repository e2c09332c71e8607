// Marks what libbrook exports.
#ifndef BROOK_EXPORTDEF_H
#define BROOK_EXPORTDEF_H

#if !defined(_WIN32)
#define BROOK_API __attribute__((visibility("default")))
#elif defined(brook_EXPORTS)
#define BROOK_API __declspec(dllexport)
#else
#define BROOK_API
#endif

#endif
