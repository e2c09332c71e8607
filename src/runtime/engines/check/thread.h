// One thread of a shader, interpreted an instruction at a time.
#pragma once

#include <compare>
#include <functional>
#include <vector>

#include "runtime/device/device.h"
#include "runtime/engines/check/gathers.h"
#include "runtime/engines/check/memory.h"
#include "runtime/engines/check/shader.h"

namespace brcc::check {

/// What the threads of a launch have in common.
struct Environment {
  const Shader& shader;
  const device::Launch& launch;
  Reporter& reporter;
  Clock& clock;
  GatherWatch gathers;
  GlobalMemory global;
  SharedMemory shared;
  std::map<std::uint32_t, GlobalMemory> uavs, srvs;  ///< Those that are not typed have a word in each element.
  std::uint64_t instructionsExecuted = 0;
};

/// Writes to `target` as `mask` says, and returns the lanes written.
unsigned merge(Value& target, const Value& result, const il::Mask& mask, unsigned produced);

class Thread {
public:
  enum class State : std::uint8_t { Running, Paused, AtBarrier, Finished, Discarded };

  explicit Thread(Environment& environment);

  /// Makes this the thread that `vaTid0` or `vObjIndex0` gives that number, with nothing done yet.
  void start(std::uint32_t number);
  /// If it is running, runs to the next barrier, the next step that `pauses`, or the end.
  void run();
  void passBarrier();

  /// The step at which it paused is taken in two halves, so that a wavefront reads all sources before it writes.
  void startInstruction();
  Value& heldResult() { return held_->result; }
  void finishInstruction();
  /// Orders two paused threads by their places in the program, with calls as if they were inlined.
  std::strong_ordering compareProgress(const Thread& other) const;

  State state() const { return state_; }
  std::uint32_t number() const { return number_; }
  const il::Instruction& lastInstruction() const { return step_->instruction; }
  const Value& output(std::uint32_t number) const { return registers_[FirstOutputSlot + number]; }

private:
  struct Held {
    Value result;
    unsigned produced;
  };
  /// Where the value in a lane came from, if that was an element that had not been set.
  struct Unset {
    const Step* read = nullptr;
    std::uint32_t array = 0, slot = 0;
    bool isUnset = false;
  };
  using UnsetLanes = std::array<Unset, 4>;

  void takeStep();
  void execute();
  void executeArithmetic();
  void executeControl();
  void executeMemory();
  void executeAtomic();
  void executeWideAtomic();

  bool relationHolds();
  void jumpIf(bool condition);
  void jumpToCase(Word selector);
  void callIf(bool condition);
  void returnIf(bool condition);
  void discardIf(bool condition);

  Access access() const { return {step_->instruction, number_}; }
  const Value& named(il::File file, std::uint32_t slot) const;
  std::uint32_t indexOf(const il::Register& reg, const Place& place) const;
  Value* indexedTemp(const il::Register& reg, const Place& place);
  Value readElement(const il::Source& source, const Place& place);
  Value source(unsigned number);
  /// Of the lanes that the mask takes from the result, only `produced` are written.
  void write(Value result, unsigned produced = 0xF);
  unsigned resultLanes() const;
  /// Those of the swizzled sources that the instruction is sure to use.
  unsigned lanesRead() const;

  void checkGatherIndex(const Value& index, const Value& last);

  // In thread_unset.cpp.
  void markArraysUnset();
  /// Call it before the instruction runs.
  void followUnset();
  UnsetLanes* unsetIn(const il::Register& reg, const Place& place);
  Unset unsetInSource(unsigned number, unsigned lane);
  void reportUse(const Unset& unset);

  // In thread_memory.cpp. An address is in bytes, and an index in elements or dwords.
  Value sample(const Value& coordinates);
  Value load(const Value& coordinates) const;
  Value describeResource(Word level) const;
  Word sizeOfBuffer() const;
  Value readSlice(const Value& address);
  void writeSlice(const Value& value);
  /// Calls `store` with each lane of `value` that the mask of `mem0` takes, and its word.
  void storeLanes(const Value& value, const std::function<void(unsigned, Word)>& store);

  void reportSharedRange(std::optional<std::uint32_t> owner, std::uint32_t word);
  Word sharedAddress();
  std::optional<std::uint32_t> sharedIndex(Word address);
  Value loadShared(unsigned lanes);
  Word loadSharedPart(unsigned bytes);
  void storeShared(Word address, Word word);
  void storeSharedPart(unsigned bytes);

  const il::Buffer& buffer() const;
  GlobalMemory& bufferMemory();
  Word bufferAddress();
  std::uint32_t bufferIndex();
  Value loadWords();

  Environment& environment_;
  const Shader& shader_;
  std::vector<Value> registers_;
  std::vector<UnsetLanes> unset_;  ///< Beside `registers_`, if the shader has local arrays.
  std::vector<std::uint32_t> returns_;
  bool holdsResult_ = false;
  std::optional<Held> held_;
  const Step* step_ = nullptr;
  std::uint32_t next_ = 0;
  std::uint32_t number_ = 0;
  State state_ = State::Finished;
};

}  // namespace brcc::check
