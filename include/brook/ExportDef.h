// Marks what libbrook exports.
#ifndef BROOK_EXPORTDEF_H
#define BROOK_EXPORTDEF_H

#define BROOK_API __attribute__((visibility("default")))

#endif
