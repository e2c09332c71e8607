// streamGatherOp and streamScatterOp of the older Brook, for Stream<T>. `op` is a `reduce` kernel with a stream result,
// which serves as a plain function and need not be associative. `index` has a float or an int for each dimension, x
// first.
#ifndef BROOK_INDEXEDOPS_H
#define BROOK_INDEXEDOPS_H

#include "Folder.h"

namespace brook {

template <class T>
class Stream;

template <class T, class Op>
class FolderOf : public Folder {
public:
  explicit FolderOf(Op& op) : op_(op) {}
  // NOLINTNEXTLINE(modernize-use-override): this is C++98.
  void fold(StreamImpl* input, StreamImpl* result) const { op_(Stream<T>(input), Stream<T>(result)); }

private:
  Op& op_;
};

/// For each i in turn: `target[i] = source[index[i]]`, and then that element of `source` becomes `op`'s result for it.
template <class T, class Index, class Op>
void streamGatherOp(const Stream<T>& target, const Stream<Index>& index, const Stream<T>& source, Op& op) {
  gatherAndFold(target, index, source, FolderOf<T, Op>(op));
}

/// For each i in turn: `op` folds `source[i]` into `target[index[i]]`.
template <class T, class Index, class Op>
void streamScatterOp(const Stream<T>& target, const Stream<Index>& index, const Stream<T>& source, Op& op) {
  scatterAndFold(target, index, source, FolderOf<T, Op>(op));
}

}  // namespace brook

#endif
