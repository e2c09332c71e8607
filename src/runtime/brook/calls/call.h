// One call of a kernel: its arguments, and the memory that launching it needs.
#pragma once

#include <list>
#include <memory_resource>
#include <optional>
#include <utility>
#include <vector>

#include "brook/Constant.h"
#include "brook/Kernel.h"
#include "brook/source/Launch.h"
#include "runtime/brook/descriptor.h"
#include "runtime/brook/streams/stream_impl.h"

namespace brcc::runtime {

enum class Role : std::uint8_t { Constant, ConstantArray, Input, Gather, Output, Scatter, Reduce, ReduceToValue };

struct Argument {
  Role role;
  StreamImpl* stream = nullptr;
  /// What the shaders use: the stream's own elements, or a stand-in for them. A constant array has only a shape.
  Region region;
  /// Where `region` starts in the stream. A stand-in may hold only the domain.
  Extent origin{};
  Extent beyond{};  ///< What the stream has after it.
  /// For an output that the kernel also reads, a copy of `region` that it reads instead.
  std::optional<Region> oldContents;
  /// Stanford's API lets the stream have another.
  std::optional<ElementType> declaredType;
  bool isResized = false;
  bool isVout = false;  ///< An output for the positions, or the scatter that follows it.
  device::ConstantSlot value{};
  ConstImpl array{};

  bool isStream() const { return role >= Role::Input; }
  bool isRead() const { return role == Role::Input || role == Role::Gather; }
  bool isWritten() const { return role >= Role::Output; }
  /// For a stream that each thread has one element of.
  Region partIn(const Box& domain) const { return region.part(difference(domain.offset, origin), domain.size); }
  Extent wholeShape() const { return sum(sum(origin, region.shape), beyond); }
  Extent shapeBeforeResizing() const { return isResized ? stream->elements.shape : wholeShape(); }
};

/// What a stub's table has for each back end.
struct KernelCode {
  static KernelCode of(const void* const* table);

  const brook::KernelDescData* descriptor;  ///< Never null.
  const brook::source::Entry* source = nullptr;
  const brook::source::Layout* layouts = nullptr;
};

class Call {
public:
  /// Stanford's Brook tolerates shapes: it resizes an input of any rank, and even an empty one.
  explicit Call(const KernelCode& code, bool toleratesShapes = false);
  ~Call();

  void pushStream(Role role, StreamImpl* stream);
  /// Adds a scatter before the last `following` arguments.
  Argument& insertScatter(StreamImpl* stream, std::size_t following);
  void pushVout(StreamImpl* stream);
  void replaceStream(Argument& argument, StreamImpl* stream);
  void pushConstant(const ConstImpl* constant);
  void pushConstantArray(const ConstImpl* constant, std::span<const unsigned> dimensions);

  std::span<Argument> arguments() { return arguments_; }
  /// What a descriptor names. They throw if the call has no such argument.
  const Argument& argumentAt(int index) const;
  const Argument& streamFor(const FieldBinding& binding) const;
  const ConstImpl& arrayAt(int index) const;
  /// The first argument with that role, or null.
  Argument* find(Role role);
  /// That of a reduction, or null.
  Argument* findResult() { return find(Role::Reduce) != nullptr ? find(Role::Reduce) : find(Role::ReduceToValue); }
  /// For messages: "argument 2 ('b')".
  std::string nameOf(const Argument& argument) const;
  std::shared_ptr<Report> reportOf(const std::exception& cause) const;
  /// Sets an error, or a warning, in one stream. The call goes on.
  void report(const Argument& argument, const Failure& failure) const;
  /// Tells the profile. `reason` goes on from the argument's name.
  void tookSlowPath(const Argument& argument, std::string_view reason) const;
  /// Tells of what is legal but probably not meant, once for each kernel and `kind`. For the check engine.
  void note(std::string_view kind, std::string_view message) const;

  const brook::KernelDescData& descriptor() const { return *code.descriptor; }
  /// Whether the argument is an `inout` stream.
  bool readsOldContents(const Argument& output) const;
  /// Storage for elements like those of `model`, which lasts as long as the call.
  Region temporary(const Region& model, unsigned rank, const Extent& shape,
                   Storage::Kind kind = Storage::Kind::Scratch);
  /// Makes a zero stand in for an empty stream: a gather reads that, and a scatter's stores are lost in it.
  void substituteZero(Argument& argument);
  Region copyOf(const Region& region);
  /// Makes a copy stand in for the argument's elements.
  void substituteCopy(Argument& argument) { argument.region = copyOf(argument.region); }
  /// Only of a part. A Radeon's shaders need a stand-in that `keepsShape`, and has room for the rest too.
  void substituteCopy(Argument& argument, const Box& part, bool keepsShape);

  /// For what lasts no longer than the call. A small call takes nothing from the heap.
  std::pmr::memory_resource* memory() { return &memory_; }

  KernelCode code;
  const bool toleratesShapes;
  std::optional<std::vector<KeptLaunch>>
      launches;  ///< While it is set, it gets each. One that cannot be kept resets it.

private:
  std::array<std::byte, 6144> arena_;
  std::pmr::monotonic_buffer_resource memory_{arena_.data(), arena_.size()};
  std::pmr::vector<Argument> arguments_{&memory_};
  std::pmr::list<OwnedRegion> temporaries_{&memory_};
};

}  // namespace brcc::runtime
