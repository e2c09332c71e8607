// One call of a kernel. For generated code.
#ifndef BROOK_KERNEL_H
#define BROOK_KERNEL_H

#include "ExportDef.h"

class ConstImpl;
class KernelImpl;
class StreamImpl;

namespace brook {

enum KernelType { KERNEL_MAP, KERNEL_REDUCE };

struct ArgumentInfo {
  unsigned int* startExecDomain;  ///< Four coordinates, or null.
  unsigned int* domainDimension;  ///< Likewise.
  unsigned int* groupSize;        ///< Not read: the shader declares it.
};

/// Arguments are numbered from 0 in the order of their pushes. A failure is reported on the outputs.
class BROOK_API Kernel {
public:
  /// `table` holds pairs of a name and a pointer, then a null name. "cal" goes with a KernelDesc.
  Kernel(const void* const* table, KernelType type);
  ~Kernel();

  void PushStream(StreamImpl* stream);
  void PushGatherStream(StreamImpl* stream);
  void PushOutput(StreamImpl* stream);
  void PushScatterStream(StreamImpl* stream);
  /// Counts as two pushes: the threads' positions, and the elements. run() gives the stream new storage, so nothing
  /// else may share its elements.
  void PushVout(StreamImpl* stream);
  void PushReduceStream(StreamImpl* stream);
  void PushReduce(StreamImpl* stream);
  void PushConstant(ConstImpl* constant);
  void PushConstantBuffer(ConstImpl* constant, unsigned int rank, const unsigned int* dimensions);

  void run(const ArgumentInfo* info) const;
  /// Gives each element of a reduction's result the fold of the input up to that place. With `first`, an element as
  /// the host lays it out, the scan is exclusive and starts from that.
  void scan(const void* first) const;

private:
  Kernel(const Kernel&);
  Kernel& operator=(const Kernel&);

  KernelImpl* call_;
};

}  // namespace brook

#endif
