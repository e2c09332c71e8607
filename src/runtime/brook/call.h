// One call of a kernel: its arguments, and the memory that launching it needs.
#pragma once

#include <memory_resource>
#include <vector>

#include "brook/Constant.h"
#include "brook/Kernel.h"
#include "runtime/brook/descriptor.h"
#include "runtime/brook/stream_impl.h"

namespace brcc::runtime {

enum class Role : std::uint8_t { Constant, ConstantArray, Input, Gather, Output, Scatter, Reduce };

struct Argument {
  Role role;
  StreamImpl* stream = nullptr;
  /// What the shaders use: the stream's own elements, or a stand-in for them.
  Region region;
  Surface surface;  ///< A constant array has only its shape.
  device::ConstantSlot value{};
  ConstImpl array{};

  bool isStream() const { return role >= Role::Input; }
  bool isRead() const { return role == Role::Input || role == Role::Gather; }
  bool isWritten() const { return role >= Role::Output; }
};

class Call {
public:
  Call(const void* const* table, brook::KernelType type);
  ~Call();

  void pushStream(Role role, StreamImpl* stream);
  void pushConstant(const ConstImpl* constant);
  void pushConstantArray(const ConstImpl* constant, std::span<const unsigned> dimensions);

  /// Reports any failure on the outputs.
  void run(const brook::ArgumentInfo* info);

  std::span<Argument> arguments() { return arguments_; }
  /// The first argument with that role, or null.
  Argument* find(Role role);
  /// Throws if an argument is an empty sub-stream.
  void requireElements() const;
  /// For messages: "argument 2 ('b')".
  std::string nameOf(const Argument& argument) const;

  const brook::KernelDescData& descriptor() const;
  /// What the stub's table has for a back end, or null.
  const void* entry(std::string_view backEnd) const;

  /// Storage for elements like those of `model`, which lasts as long as the call.
  Region temporary(const Region& model, unsigned rank, const Extent& shape);
  /// Makes a copy stand in for the argument's elements.
  void substituteCopy(Argument& argument);

  /// For what lasts no longer than the call. A small call takes nothing from the heap.
  std::pmr::memory_resource* memory() { return &memory_; }

private:
  void checkArguments();

  const void* const* table_;
  brook::KernelType type_;
  std::array<std::byte, 6144> arena_;
  std::pmr::monotonic_buffer_resource memory_{arena_.data(), arena_.size()};
  std::pmr::vector<Argument> arguments_{&memory_};
  std::vector<std::unique_ptr<Storage>> temporaries_;
};

}  // namespace brcc::runtime
