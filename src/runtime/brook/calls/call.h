// One call of a kernel: its arguments, and the memory that launching it needs.
#pragma once

#include <memory_resource>
#include <optional>
#include <utility>
#include <vector>

#include "brook/Constant.h"
#include "brook/Kernel.h"
#include "runtime/brook/descriptor.h"
#include "runtime/brook/streams/stream_impl.h"

namespace brcc::runtime {

enum class Role : std::uint8_t { Constant, ConstantArray, Input, Gather, Output, Scatter, Reduce, ReduceToValue };

struct Argument {
  Role role;
  StreamImpl* stream = nullptr;
  /// What the shaders use: the stream's own elements, or a stand-in for them.
  Region region;
  /// Where `region` starts in the stream. A stand-in may hold only the domain.
  Extent origin{};
  Surface surface;  ///< A constant array has only its shape.
  /// For an output that the kernel also reads, a copy of `region` that it reads instead.
  std::optional<Region> oldContents;
  /// Stanford's API lets the stream have another.
  std::optional<ElementType> declaredType;
  bool isResized = false;
  /// Its surface only tells the shader of a layout, and a `Raster` must find its elements.
  bool needsRaster = false;
  bool isVout = false;  ///< An output for the positions, or the scatter that follows it.
  device::ConstantSlot value{};
  ConstImpl array{};

  bool isStream() const { return role >= Role::Input; }
  bool isRead() const { return role == Role::Input || role == Role::Gather; }
  bool isWritten() const { return role >= Role::Output; }
  /// For a stream that each thread has one element of.
  Region partIn(const Domain& domain) const { return region.part(difference(domain.offset, origin), domain.size); }
  Region oldPartIn(const Domain& domain) const {
    return oldContents->part(difference(domain.offset, origin), domain.size);
  }
  const Extent& shapeBeforeResizing() const { return isResized ? stream->elements.shape : surface.shape; }
};

struct Scan {
  const void* first;  ///< Of an exclusive scan, as the host lays it out; else null.
};

class Call {
public:
  Call(const void* const* table, brook::KernelType type);
  ~Call();

  void pushStream(Role role, StreamImpl* stream);
  /// Adds a scatter before the last `following` arguments.
  Argument& insertScatter(StreamImpl* stream, std::size_t following);
  void pushVout(StreamImpl* stream);
  void replaceStream(Argument& argument, StreamImpl* stream);
  void pushConstant(const ConstImpl* constant);
  void pushConstantArray(const ConstImpl* constant, std::span<const unsigned> dimensions);

  /// Reports any failure on the outputs.
  void run(const brook::ArgumentInfo* info);
  /// Runs the kernel of another table instead.
  void runAs(const void* const* table);
  /// Further launches are of the kernel of this table. Gives the one that it replaces.
  const void* const* exchangeTable(const void* const* table) { return std::exchange(table_, table); }

  std::span<Argument> arguments() { return arguments_; }
  /// What a descriptor names. They throw if the call has no such argument.
  const Argument& argumentAt(int index) const;
  const Argument& streamFor(const FieldBinding& binding) const;
  const ConstImpl& arrayAt(int index) const;
  /// The first argument with that role, or null.
  Argument* find(Role role);
  /// For messages: "argument 2 ('b')".
  std::string nameOf(const Argument& argument) const;
  std::shared_ptr<Report> reportOf(const std::exception& cause) const;
  /// Sets an error, or a warning, in one stream. The call goes on.
  void report(const Argument& argument, const Failure& failure) const;
  /// Tells of what is legal but probably not meant, once for each kernel and `kind`. For the check engine.
  void note(std::string_view kind, std::string_view message) const;

  const brook::KernelDescData& descriptor() const;
  /// Whether more than one pass runs the whole kernel.
  bool hasSeveralPasses() const;
  /// Whether the argument is an `inout` stream.
  bool readsOldContents(const Argument& output) const;
  /// What the stub's table has for a back end, or null.
  const void* entry(std::string_view backEnd) const;

  /// Storage for elements like those of `model`, which lasts as long as the call.
  Region temporary(const Region& model, unsigned rank, const Extent& shape);
  /// Makes a zero stand in for an empty stream: a gather reads that, and a scatter's stores are lost in it.
  void substituteZero(Argument& argument);
  Region copyOf(const Region& region);
  /// Makes a copy stand in for the argument's elements.
  void substituteCopy(Argument& argument) { argument.region = copyOf(argument.region); }
  void substituteCopy(Argument& argument, const Domain& part);

  /// For what lasts no longer than the call. A small call takes nothing from the heap.
  std::pmr::memory_resource* memory() { return &memory_; }

  brook::KernelType type;
  /// What a reduction is asked for instead.
  std::optional<Scan> scan;
  /// Stanford's Brook resizes an input of any rank, and even an empty one.
  bool toleratesShapes = false;
  /// Only the passes that tally run, or else only the others.
  bool isTallying = false;
  /// The threads that ran, once they have.
  Domain domain;
  /// The kernel's direct technique runs.
  bool isDirect = false;

private:
  void checkArguments();
  void passOnErrors();

  const void* const* table_;
  std::array<std::byte, 6144> arena_;
  std::pmr::monotonic_buffer_resource memory_{arena_.data(), arena_.size()};
  std::pmr::vector<Argument> arguments_{&memory_};
  std::vector<std::unique_ptr<Storage>> temporaries_;
};

}  // namespace brcc::runtime
