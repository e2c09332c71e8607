// A kernel's shaders and their bindings; see docs/bindings.md. For generated code.
#ifndef BROOK_KERNELDESC_H
#define BROOK_KERNELDESC_H

#include "ExportDef.h"

/// Says that these headers have what Brook+ 1.4 lacks: Pass::exactDomain, KernelDesc::argumentNames, getFieldOffsets.
#define BROOK_EXTENSIONS 1

namespace brcc {
namespace signature {
struct Descriptor;
}
}  // namespace brcc

namespace brook {

enum ConstUsage {
  CONST_USER_PARAM,
  CONST_STREAMSHAPE,
  CONST_BUFFERSHAPE,
  CONST_REDUCTIONFACTOR,
  CONST_BUFFERPITCH,
  CONST_SHAPEBEFORERESIZE,  ///< An extension. A resized input makes the runtime choose the technique that has this.
  CONST_STRIDES             ///< An extension: what a step in x, y, z and w adds to the index of an element.
};

enum AccessType { ACCESS_RANDOM, ACCESS_STREAM };

struct KernelDescData;
struct PassData;
struct TechniqueData;

/// One shader. Strings are copied.
class BROOK_API Pass {
public:
  Pass(const char* name);
  Pass(const Pass& other);
  Pass& operator=(const Pass& other);
  ~Pass();

  Pass& image(const char* il);
  Pass& constant(int argument, ConstUsage usage);
  Pass& constArray(int argument, int unused);
  Pass& input(int argument, int field, AccessType access = ACCESS_RANDOM);
  Pass& output(int argument, int field, AccessType access = ACCESS_STREAM);
  /// The next UAV: a scatter that is declared with this rank, or an output stream if that is 0. Each element of the
  /// stream is `parts` of the UAV's.
  Pass& uav(int argument, int field, int rank, int parts);
  Pass& computeShader();
  /// Its groups are boxes of this size that cover the domain, numbered x fastest.
  Pass& boxGroups(unsigned int width, unsigned int height, unsigned int depth);
  /// The kernel's last two arguments are the offset and size of the execution domain, and the shader keeps to them.
  Pass& exactDomain();
  /// Its only outputs are how many elements each thread pushes to the `vout` parameters, or the totals of a
  /// reduction's tiles.
  Pass& tallies();
  /// It can push in a single pass, into room for an element from each thread.
  Pass& pushesAtMostOnce();

  PassData* getData() const { return data_; }

private:
  PassData* data_;
};

/// The passes that together run a kernel.
class BROOK_API Technique {
public:
  Technique();
  Technique(const Technique& other);
  Technique& operator=(const Technique& other);
  ~Technique();

  Technique& pass(const Pass& next);
  Technique& addressTranslation();
  /// For devices without a Radeon's limits. In a reduction, CONST_REDUCTIONFACTOR is then the step along a line.
  Technique& general();
  /// These two are general too, and tiled: each group of their compute shaders works through a long run of elements.
  /// CONST_REDUCTIONFACTOR is the number of elements, the length of a tile, and whether a scan is exclusive.
  Technique& serial();
  Technique& grouped(unsigned int roundLength);
  /// Stops the stub of an earlier brcc, with the remedy in the compiler's message.
  Technique& direct(struct ThisStubIsOutOfDate_RunBrccAgain*);

  TechniqueData* getData() const { return data_; }

private:
  TechniqueData* data_;
};

class BROOK_API KernelDesc {
public:
  KernelDesc();
  /// For a caller that has the compiler at hand, and needs no stub.
  explicit KernelDesc(const brcc::signature::Descriptor& descriptor);
  KernelDesc(const KernelDesc& other);
  KernelDesc& operator=(const KernelDesc& other);
  ~KernelDesc();

  KernelDesc& technique(const Technique& next);
  /// For error messages: a name for each push, with spaces between.
  KernelDesc& argumentNames(const char* names);
  /// The reduction is commutative, so elements may be folded in any order, and not only with their neighbours.
  KernelDesc& commutes();
  /// The reduction is not associative, so one thread folds each block, which its shaders walk row by row.
  KernelDesc& isSequential();
  /// The next field of what a reduction of nothing gives, as a shader holds it.
  KernelDesc& identity(unsigned int x, unsigned int y, unsigned int z, unsigned int w);
  /// A reduction with the same arguments, which runs in place of this one.
  KernelDesc& foldOperator(const KernelDesc& reduction);
  /// Likewise, but only on the elements themselves, which it maps before it folds them.
  KernelDesc& mappingFold(const KernelDesc& reduction);
  /// It needs the floats of `indexof` to be exact, so no side of its streams may exceed 2^24.
  KernelDesc& indexesByFloats();
  /// The argument is a gather of rank 2, whose coordinates a Radeon's shaders never translate.
  KernelDesc& planeGather(int argument);
  /// Its domain is its first input stream.
  KernelDesc& runsOverInput();
  /// The format of a `printf`, or what an `assert` says when it fails. The runtime then adds a scatter for the log as
  /// the argument before the domain.
  KernelDesc& message(unsigned int number, const char* text, bool isAssertion);

  KernelDescData* getData() const { return data_; }

private:
  KernelDescData* data_;
};

}  // namespace brook

#endif
