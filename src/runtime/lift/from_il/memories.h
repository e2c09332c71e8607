// The instructions of IL that reach resources, shared memory and UAVs, as IR.
#pragma once

#include <functional>

#include "core/il/float_atomic.h"
#include "runtime/lift/from_il/registers.h"

namespace brcc::lift {

class Memories {
public:
  Memories(const il::Program& program, Shader& shader, ir::Builder& builder, Registers& registers);

  /// For `il::Family::Memory`.
  void access(const il::Instruction& instruction);
  void read(const il::Instruction& instruction);
  /// For `il::Family::Atomic`.
  void update(const il::Instruction& instruction);
  /// In one step, where the IL has a loop.
  void addFloat(const il::FloatAddition& addition);

private:
  /// A word for an atomic to change.
  struct Target {
    ir::Op op;
    std::size_t buffer;
    ir::Value index, isValid;
  };

  ir::Value source(unsigned index, unsigned lane);
  void write(const Lanes& results) { registers_.write(instruction_->destination, results); }
  void writeToAll(ir::Value word) { write({word, word, word, word}); }
  /// The words of a source that the mask of `mem0` stores.
  Lanes stored(unsigned index);

  const il::Resource& resource() const;
  ir::Value extentOf(unsigned axis);
  Lanes texel(const std::array<ir::Value, 2>& position);
  Lanes sample();
  Lanes load();
  Lanes describeResource();
  ir::Value sizeOfBuffer();

  Lanes transposeWithNeighbors(const Lanes& words);
  ir::Value byteAddress(std::uint32_t stride);
  ir::Value sharedAddress(unsigned word = 0);
  /// Valid if that many words are.
  Target sharedTarget(unsigned words = 1);
  const il::Buffer* buffer() const;
  std::size_t numberOfBuffer();
  ir::Value ofBuffer(Parameter::Kind kind);
  std::pair<ir::Value, ir::Value> bufferAddress();
  Target bufferTarget(unsigned words = 1);
  Lanes loadBuffer();
  void storeBuffer(const Lanes& words);

  ir::Value bitOffset(ir::Value address, unsigned bytes);
  ir::Value partOf(ir::Value word, ir::Value address, unsigned bytes, ir::Op shiftRight);
  void storePart(const Target& target, ir::Value address, unsigned bytes);
  /// What `update` gives for the current instruction's word, or 0 if there is no such word.
  ir::Value ifValid(const std::function<ir::Value(const Target&)>& update);
  void updateTwoWords();
  ir::Value change(const Target& target);
  ir::Value atomic(const Target& target, ir::AtomicKind kind, ir::Value operand, ir::Value expected = ir::noValue);
  ir::Value exchangeUntilDone(const Target& target, const std::function<ir::Value(ir::Value)>& updated);

  const il::Program& program_;
  Shader& shader_;
  ir::Builder& b_;
  Registers& registers_;
  std::unordered_map<std::uint32_t, std::uint32_t> sharedStarts_;  ///< In bytes, by the array's number.
  std::uint32_t exchangeStart_ = 0;  ///< Likewise, of the words that `_neighborExch` uses.
  const il::Instruction* instruction_ = nullptr;
};

}  // namespace brcc::lift
