#include "core/il/validator.h"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <unordered_map>
#include <unordered_set>
#include <utility>

#include "core/il/spelling.h"
#include "core/il/structure_validator.h"

namespace brcc::il {
namespace {

std::string nameOf(const Register& reg) {
  if (reg.file == File::Global) return "g[]";
  return fmt::format("{}{}", spelling::files[static_cast<unsigned>(reg.file)], reg.number);
}

std::string_view nameOf(const Buffer& buffer) {
  constexpr std::array<std::string_view, 5> names{"raw", "structured", "byte-addressed arena", "typed", "typed"};
  return names[static_cast<unsigned>(buffer.kind)];
}

/// Empty if any will do.
std::string_view kindWantedBy(Opcode opcode) {
  using enum Opcode;
  if (opcode == SrvRawLoad || opcode == UavRawLoad || opcode == UavRawStore)
    return nameOf(Buffer{.kind = Buffer::Kind::Raw});
  if (opcode == UavArenaLoad || opcode == UavArenaStore) return nameOf(Buffer{.kind = Buffer::Kind::Arena});
  if (opcode == UavLoad || opcode == UavStore) return nameOf(Buffer{.kind = Buffer::Kind::Typed1d});
  const bool isStructured = opcode == SrvStructLoad || opcode == UavStructLoad || opcode == UavStructStore;
  return isStructured ? nameOf(Buffer{.kind = Buffer::Kind::Structured}) : "";
}

bool isWritable(File file) {
  return file == File::Temp || file == File::Global || file == File::IndexedTemp || file == File::Output;
}

bool isReadable(File file) { return file != File::None && file != File::Memory; }

/// From the number of each declaration to its size.
using Declared = std::unordered_map<std::uint32_t, std::uint32_t>;

class Validator {
public:
  Validator(const Program& program, Diagnostics& diagnostics) : program_(program), diagnostics_(diagnostics) {}

  void run() {
    checkStage();
    literals_ = declare(program_.literals, "l", limits::literalNumbers);
    constants_ = declare(program_.constantBuffers, "cb", limits::constantBuffers);
    indexedTemps_ = declare(program_.indexedTemps, "x", limits::registerNumbers);
    shared_ = declare(program_.sharedArrays, "shared array ", limits::registerNumbers);
    resources_ = declare(program_.resources, "resource ", limits::resources);
    declare(program_.uavs, "UAV ", limits::uavs);
    declare(program_.srvs, "SRV ", limits::resources);
    for (const Buffer& srv : program_.srvs) {
      line_ = srv.line;
      if (resources_.contains(srv.number)) error("SRV {0} has the number of resource {0}", srv.number);
    }
    outputs_ = declare(program_.outputs, "o", program_.outputLimit());
    checkSizes();
    for (const Instruction& instruction : program_.instructions) {
      if (diagnostics_.isFull()) return;
      checkInstruction(instruction);
    }
  }

private:
  template <class... Arguments>
  void error(fmt::format_string<Arguments...> format, Arguments&&... arguments) {
    diagnostics_.add({Severity::Error, line_, 0, fmt::format(format, std::forward<Arguments>(arguments)...)});
  }

  void warn(std::string message) { diagnostics_.add({Severity::Warning, line_, 0, std::move(message)}); }

  void checkStage() {
    line_ = program_.instructions.empty() ? 1 : program_.instructions.front().line;
    if (program_.stage == Stage::Pixel) {
      if (program_.threadsPerGroup != 0 || program_.ldsDwordsPerThread != 0 || !program_.sharedArrays.empty())
        error("groups and shared memory need a compute shader, il_cs_2_0");
      return;
    }
    if (program_.threadsPerGroup == 0 || program_.threadsPerGroup > limits::threadsPerGroup)
      error("a compute shader needs dcl_num_thread_per_group, from 1 to {}", limits::threadsPerGroup);
    if (program_.ldsDwordsPerThread % 4 != 0 || program_.ldsDwordsPerThread > limits::ldsDwordsPerThread)
      error("a thread's shared memory must be a multiple of 4 dwords, up to {}", limits::ldsDwordsPerThread);
    if (!program_.outputs.empty()) {
      line_ = program_.outputs.front().line;
      error("a compute shader has no outputs; it writes to g[] or a UAV");
    }
  }

  Declared declare(const auto& declarations, std::string_view prefix, std::uint32_t limit) {
    Declared declared;
    for (const auto& declaration : declarations) {
      line_ = declaration.line;
      std::uint32_t size = 1;
      if constexpr (requires { declaration.size; }) size = declaration.size;
      if (declaration.number >= limit) {
        error("{0}{1} is beyond the last, {0}{2}", prefix, declaration.number, limit - 1);
      } else if (!declared.try_emplace(declaration.number, size).second) {
        error("{}{} is declared twice", prefix, declaration.number);
      }
    }
    return declared;
  }

  void checkSizes() {
    for (const Array& buffer : program_.constantBuffers) {
      line_ = buffer.line;
      if (buffer.size > limits::constantSlots) error("a constant buffer has at most {} slots", limits::constantSlots);
    }
    for (const Array& array : program_.indexedTemps) {
      line_ = array.line;
      indexedSize_ += array.size;
      if (array.size == 0 || indexedSize_ > limits::indexedTemps)
        error("indexed temporaries must not be empty, or hold more than {} registers in all", limits::indexedTemps);
    }
    std::uint64_t bytes = 0;
    for (const SharedArray& array : program_.sharedArrays) {
      line_ = array.line;
      bytes += array.size;
      if (array.size == 0 || array.size % 4 != 0 || bytes > limits::sharedBytes)
        error("shared arrays must be whole dwords, and at most {} bytes in all", limits::sharedBytes);
    }
  }

  void checkInstruction(const Instruction& instruction) {
    line_ = instruction.line;
    const OpcodeInfo& opcode = info(instruction.opcode);
    if (opcode.hasDestination()) checkDestination(instruction);
    for (unsigned i = 0; i < opcode.sources; ++i) checkSource(instruction, i);
    checkControl(instruction);
    if (opcode.family == Family::General && !program_.isGeneral) error("{} needs dcl_general", opcode.spelling);
    if (isDiscard(instruction.opcode)) require(Stage::Pixel, opcode.spelling);
    if (instruction.opcode == Opcode::LdsReadVec && program_.ldsDwordsPerThread == 0)
      error("lds_read_vec needs dcl_lds_size_per_thread");
  }

  void require(Stage stage, std::string_view what) {
    if (program_.stage != stage) error("{} needs a {} shader", what, stage == Stage::Pixel ? "pixel" : "compute");
  }

  void checkControl(const Instruction& instruction) {
    const std::uint32_t number = instruction.number;
    switch (info(instruction.opcode).control) {
      case Control::Threshold:
        if (const float size = std::abs(std::bit_cast<float>(number)); size != 0 && size != 0.5F && size != 1)
          error("_cmpval must be 0, 0.5, 1, -0.5 or -1");
        break;
      case Control::Resource:
      case Control::Sampler:
        if (!resources_.contains(number)) error("resource {} is not declared", number);
        break;
      case Control::LdsOffset:
        if (number % 4 != 0 || number >= program_.ldsDwordsPerThread)
          error("offset {} must be a multiple of 4 below dcl_lds_size_per_thread, which is {}", number,
                program_.ldsDwordsPerThread);
        break;
      case Control::LdsId:
      case Control::LdsAtomic:
        if (!shared_.contains(number)) error("shared array {} is not declared", number);
        break;
      case Control::SrvId: checkBuffer(instruction, program_.srvs, "SRV"); break;
      case Control::UavId:
      case Control::ArenaId:
      case Control::UavAtomic: checkBuffer(instruction, program_.uavs, "UAV"); break;
      case Control::Extent:
        if (uavOf(instruction)) return checkBuffer(instruction, program_.uavs, "UAV");
        if (instruction.opcode == Opcode::BufInfo && find(program_.srvs, number) != nullptr) break;
        if (!resources_.contains(number)) error("resource {} is not declared", number);
        break;
      case Control::Fence:
        if (number == 0) error("a fence needs _threads, _lds, _memory or _sr");
        if ((number & ~memoryFences) != 0 && program_.stage == Stage::Pixel)
          warn("a pixel shader has no group, so this fence waits for no other thread");
        break;
      case Control::None:
      case Control::LdsExchange:
      case Control::Relation:
      case Control::ZeroOp:
      case Control::Number: break;
    }
  }

  void checkBuffer(const Instruction& instruction, const std::vector<Buffer>& buffers, std::string_view what) {
    const Buffer* buffer = find(buffers, instruction.number);
    if (buffer == nullptr) return error("{} {} is not declared", what, instruction.number);
    if (const std::string_view wanted = kindWantedBy(instruction.opcode);
        !wanted.empty() && wanted != nameOf(*buffer)) {
      error("{} needs a {} {}, and {} is {}", info(instruction.opcode).spelling, wanted, what, instruction.number,
            nameOf(*buffer));
    }
  }

  void checkDestination(const Instruction& instruction) {
    const OpcodeInfo& opcode = info(instruction.opcode);
    const Destination& destination = instruction.destination;
    if (opcode.destination == Data::Mask) {
      if (destination.reg.file != File::Memory) error("the destination of {} must be mem0", opcode.spelling);
    } else if (!isWritable(destination.reg.file)) {
      error("{} cannot be written", nameOf(destination.reg));
    }
    checkRegister(destination.reg);
    if ((destination.scale != 0 || destination.saturate) && opcode.destination != Data::Float)
      error("the result of {} is not a float, so it cannot be scaled or saturated", opcode.spelling);
    auto splitsPair = [&](unsigned lane) {
      return (destination.mask[lane] == Write::Result) != (destination.mask[lane + 1] == Write::Result);
    };
    if (opcode.destination == Data::Double && (splitsPair(0) || splitsPair(2)))
      error("{} writes a double, so its mask must be xy or zw", opcode.spelling);
  }

  void checkSource(const Instruction& instruction, unsigned index) {
    const OpcodeInfo& opcode = info(instruction.opcode);
    const Source& source = instruction.sources[index];
    const Data data = dataOf(instruction.opcode, index);
    if (!isReadable(source.reg.file)) error("{} cannot be read", nameOf(source.reg));
    checkRegister(source.reg);
    if (data == Data::Bits && (source.negate != 0 || source.hasArithmetic()))
      error("a source of {} takes no modifier but _abs", opcode.spelling);
    if ((data == Data::Int || data == Data::Double) && source.hasArithmetic())
      error("a source of {} takes no modifier but _neg and _abs", opcode.spelling);
  }

  void checkRegister(const Register& reg) {
    checkName(reg);
    if (!reg.isIndexed()) return;
    if (!isArray(reg.file)) error("{} is not an array", nameOf(reg));
    if (!isReadable(reg.indexFile) || isArray(reg.indexFile) || reg.indexLane > Lane::W) {
      error("{} cannot be an index", nameOf(reg.index()));
    } else {
      checkName(reg.index());
    }
  }

  void checkName(const Register& reg) {
    switch (reg.file) {
      case File::Temp: checkTemporary(reg); return;
      case File::Literal: checkDeclared(reg, literals_); return;
      case File::Constant: checkDeclared(reg, constants_); return;
      case File::IndexedTemp: checkDeclared(reg, indexedTemps_); return;
      case File::Output: checkDeclared(reg, outputs_); return;
      case File::ObjectIndex:
        if (!std::exchange(warnedOfObjectIndex_, true))
          warn(
              "on Radeons vObjIndex0 skips values if the domain is large or its height is odd; "
              "use vaTid0 in a compute shader");
        [[fallthrough]];
      case File::Position:
      case File::WinCoord:
        if (program_.stage != Stage::Pixel) require(Stage::Pixel, nameOf(reg));
        break;
      case File::ThreadInGroup:
      case File::GroupId:
      case File::AbsoluteThread:
      case File::ThreadInGroup3d:
      case File::GroupId3d:
      case File::AbsoluteThread3d:
        if (program_.stage != Stage::Compute && !(program_.isGeneral && reg.file == File::AbsoluteThread3d))
          require(Stage::Compute, nameOf(reg));
        break;
      case File::None:
      case File::Global:
      case File::Memory: break;
    }
    if (reg.number != 0)
      error("there is no register {}{}", spelling::files[static_cast<unsigned>(reg.file)], reg.number);
  }

  void checkTemporary(const Register& reg) {
    if (reg.number >= limits::registerNumbers) {
      error("r{} is beyond the last, r{}", reg.number, limits::registerNumbers - 1);
    } else if (temps_.insert(reg.number).second && temps_.size() + indexedSize_ > radeon::temporaries &&
               !std::exchange(warnedOfTemporaries_, true)) {
      warn(fmt::format("a Radeon has only {} temporaries", radeon::temporaries));
    }
  }

  void checkDeclared(const Register& reg, const Declared& declared) {
    const auto entry = declared.find(reg.number);
    if (entry == declared.end()) {
      error("{} is not declared", nameOf(reg));
    } else if (!reg.isIndexed() && reg.offset >= entry->second) {
      // Programs count on reading what is bound beyond a constant buffer's declared size.
      const bool isReachable = reg.file == File::Constant && reg.offset < limits::constantSlots;
      diagnostics_.add(
          {isReachable ? Severity::Warning : Severity::Error, line_, 0,
           fmt::format("{0}[{1}] is outside {0}, whose size is {2}", nameOf(reg), reg.offset, entry->second)});
    }
  }

  const Program& program_;
  Diagnostics& diagnostics_;
  std::uint32_t line_ = 0;
  Declared literals_, constants_, indexedTemps_, shared_, resources_, outputs_;
  std::unordered_set<std::uint32_t> temps_;
  std::uint64_t indexedSize_ = 0;
  bool warnedOfObjectIndex_ = false;
  bool warnedOfTemporaries_ = false;
};

}  // namespace

void validate(const Program& program, Diagnostics& diagnostics) {
  Validator(program, diagnostics).run();
  validateStructure(program, diagnostics);
}

}  // namespace brcc::il
