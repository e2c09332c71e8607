// What streamGatherOp and streamScatterOp of both host APIs are made of.
#ifndef BROOK_FOLDER_H
#define BROOK_FOLDER_H

#include "StreamData.h"

namespace brook {

/// Calls a `reduce` kernel.
class Folder {
public:
  virtual void fold(StreamImpl* input, StreamImpl* result) const = 0;

protected:
  ~Folder() {}
};

BROOK_API void gatherAndFold(StreamImpl* target, StreamImpl* index, StreamImpl* source, const Folder& op);
BROOK_API void scatterAndFold(StreamImpl* target, StreamImpl* index, StreamImpl* source, const Folder& op);
BROOK_API void foldGathered(StreamImpl* target, StreamImpl* index, StreamImpl* source, const Folder& op);

}  // namespace brook

#endif
