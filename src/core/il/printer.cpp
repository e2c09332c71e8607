#include "core/il/printer.h"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <charconv>
#include <cstring>

#include "core/il/spelling.h"

namespace brcc::il {
namespace {

/// One line of bounded length, which can therefore grow without checks.
class Line {
public:
  Line& operator<<(char c) {
    *end_++ = c;
    return *this;
  }
  Line& operator<<(std::string_view text) {
    for (char c : text) *end_++ = c;
    return *this;
  }
  Line& operator<<(std::uint32_t number) { return decimal(number); }
  Line& operator<<(std::int32_t number) { return decimal(number); }
  Line& operator<<(Lane lane) { return *this << spelling::lanes[static_cast<unsigned>(lane)]; }

  void hex(std::uint32_t word) {
    *this << "0x";
    for (int shift = 28; shift >= 0; shift -= 4) *this << "0123456789ABCDEF"[word >> shift & 0xF];
  }

  void indent(unsigned depth) { end_ = std::fill_n(end_, 2 * std::min(depth, deepestIndent), ' '); }

  void moveTo(std::string& text) {
    *this << '\n';
    text.append(buffer_, end_ - buffer_);
    end_ = buffer_;
  }

private:
  static constexpr unsigned deepestIndent = 16;

  Line& decimal(auto number) {
    end_ = std::to_chars(end_, end_ + 11, number).ptr;
    return *this;
  }

  char buffer_[640];
  char* end_ = buffer_;
};

void printName(Line& line, File file, std::uint32_t number) {
  line << spelling::files[static_cast<unsigned>(file)];
  if (file != File::Global) line << number;
}

Line& operator<<(Line& line, const Register& reg) {
  printName(line, reg.file, reg.number);
  if (!isArray(reg.file)) return line;
  line << '[';
  if (!reg.isIndexed()) return line << reg.offset << ']';
  printName(line, reg.indexFile, reg.indexNumber);
  line << '.' << reg.indexLane;
  if (reg.offset != 0) line << " + " << reg.offset;
  return line << ']';
}

Line& operator<<(Line& line, const Destination& destination) {
  line << destination.reg << '.';
  for (unsigned lane = 0; lane < 4; ++lane) {
    const char letters[] = {'_', spelling::lanes[lane], '0', '1'};
    line << letters[static_cast<unsigned>(destination.mask[lane])];
  }
  return line;
}

Line& operator<<(Line& line, const Source& source) {
  line << source.reg;
  if (source.invert) line << "_invert";
  if (source.bias || source.times2) line << (!source.times2 ? "_bias" : source.bias ? "_bx2" : "_x2");
  if (source.sign) line << "_sign";
  if (source.divideBy != Lane::X) line << "_divcomp(" << source.divideBy << ')';
  if (source.abs) line << "_abs";
  if (source.negate != 0) {
    line << "_neg(";
    for (unsigned lane = 0; lane < 4; ++lane)
      if ((source.negate >> lane & 1) != 0) line << spelling::lanes[lane];
    line << ')';
  }
  line << '.';
  for (Lane lane : source.swizzle) line << lane;
  return line;
}

void printControl(Line& line, const Instruction& instruction) {
  const Control control = info(instruction.opcode).control;
  switch (control) {
    case Control::None:
    case Control::Number: break;
    case Control::Relation:
    case Control::Threshold:
      line << "_relop(" << spelling::relations[static_cast<unsigned>(instruction.relation)] << ')';
      if (control == Control::Threshold)
        line << fmt::format("_cmpval({:.1f})", std::bit_cast<float>(instruction.number));
      break;
    case Control::ZeroOp:
      line << "_zeroop(" << spelling::zeroOps[static_cast<unsigned>(instruction.zeroOp)] << ')';
      break;
    case Control::Resource: line << "_resource(" << instruction.number << ')'; break;
    case Control::Sampler:
      line << "_resource(" << instruction.number << ")_sampler(" << std::uint32_t{instruction.sampler} << ')';
      if (instruction.variant != 0) line << "_coordtype(" << spelling::coordinates[instruction.variant] << ')';
      break;
    case Control::Extent:
      line << "_resource(" << instruction.number << ')';
      if (instruction.variant != 0) line << (instruction.opcode == Opcode::ResInfo ? "_uint" : "_uav");
      break;
    case Control::LdsOffset:
      if (instruction.number != 0) line << "_lOffset(" << instruction.number << ')';
      break;
    case Control::LdsExchange:
      if (instruction.variant != 0) line << spelling::neighborExchange;
      break;
    case Control::LdsId:
    case Control::SrvId:
    case Control::UavId: line << "_id(" << instruction.number << ')'; break;
    case Control::ArenaId:
      line << "_id(" << instruction.number << ")_size(" << spelling::sizes[instruction.variant] << ')';
      break;
    case Control::LdsAtomic:
    case Control::UavAtomic: {
      const bool isCounting = static_cast<Atomic>(instruction.variant) >= Atomic::Increment;
      line << (isCounting && control == Control::UavAtomic ? "_u" : "_") << spelling::atomics[instruction.variant];
      line << (instruction.opcode == Opcode::LdsReadAtomic ? "_resource(" : "_id(") << instruction.number << ')';
      break;
    }
    case Control::Fence:
      for (unsigned bit = 0; bit < spelling::fenceFlags.size(); ++bit)
        if ((instruction.number >> bit & 1) != 0) line << spelling::fenceFlags[bit];
      break;
  }
}

Line& operator<<(Line& line, const Instruction& instruction) {
  const OpcodeInfo& opcode = info(instruction.opcode);
  line << opcode.spelling;
  printControl(line, instruction);
  std::string_view separator = " ";
  if (opcode.hasDestination()) {
    line << spelling::scales[instruction.destination.scale + 3];
    if (instruction.destination.saturate) line << "_sat";
    line << ' ' << instruction.destination;
    separator = ", ";
  }
  for (unsigned i = 0; i < opcode.sources; ++i) {
    line << separator << instruction.sources[i];
    separator = ", ";
  }
  if (opcode.control == Control::Number) line << separator << static_cast<std::int32_t>(instruction.number);
  if (instruction.isGatherIndex) line << " ; " << spelling::gatherMark;
  return line;
}

bool isControlCharacter(char c) { return static_cast<unsigned char>(c) < ' ' || c == '\x7F'; }

std::string quoted(std::string_view name) {
  std::string text = "\"";
  for (char c : name) {
    if (c == '"' || c == '\\') text += '\\';
    text += isControlCharacter(c) ? fmt::format("\\{:03o}", static_cast<int>(c)) : std::string(1, c);
  }
  return text + '"';
}

class Printer {
public:
  explicit Printer(const Program& program) : program_(program) {}

  std::string run() {
    text_.reserve(1024 + 64 * program_.literals.size() + 48 * program_.instructions.size());
    // AMD's assembler makes tokens of comments, and those of the version must come first.
    put(line_ << (program_.stage == Stage::Pixel ? "il_ps_2_0" : "il_cs_2_0"));
    printComments();
    if (program_.stage == Stage::Compute && !program_.needsLockstep) put(line_ << "; " << spelling::noLockstepMark);
    printStageDeclarations();
    printDataDeclarations();
    for (const Instruction& instruction : program_.instructions) printInstruction(instruction);
    if (inFunction_) endBody();
    put(line_ << "end");
    return std::move(text_);
  }

private:
  void put(Line& line) { line.moveTo(text_); }

  void printComments() {
    for (const std::string& comment : program_.comments) {
      text_ += comment.empty() ? ";" : "; ";
      text_ += comment;
      std::replace_if(text_.end() - std::ssize(comment), text_.end(), isControlCharacter, ' ');
      text_ += '\n';
    }
  }

  void printStageDeclarations() {
    unsigned used = 0;
    auto bit = [](File file) { return 1U << static_cast<unsigned>(file); };
    for (const Instruction& instruction : program_.instructions) {
      used |= bit(instruction.destination.reg.indexFile);
      for (const Source& source : instruction.sources) used |= bit(source.reg.file) | bit(source.reg.indexFile);
    }
    if (program_.isGeneral) {
      put(line_ << "dcl_general");
    } else if (program_.stage == Stage::Pixel) {
      const std::string_view position = "dcl_input_position_interp(linear_noperspective) ";
      const bool usesWinCoord = (used & bit(File::WinCoord)) != 0;
      if (!usesWinCoord || (used & bit(File::Position)) != 0) put(line_ << position << "v0.xy__");
      if (usesWinCoord) put(line_ << position << "vWinCoord0.xy__");
      if ((used & bit(File::ObjectIndex)) != 0) put(line_ << "dcl_input vObjIndex0");
    }
    if (program_.threadsPerGroup != 0) printGroup();
    if (program_.ldsDwordsPerThread != 0) {
      put(line_ << "dcl_lds_size_per_thread " << program_.ldsDwordsPerThread);
      put(line_ << "dcl_lds_sharing_mode _wavefrontRel");
    }
    for (const SharedArray& array : program_.sharedArrays) {
      line_ << (array.stride != 0 ? "dcl_struct_lds_id(" : "dcl_lds_id(") << array.number << ") ";
      put(array.stride != 0 ? line_ << array.stride << ", " << array.size / array.stride : line_ << array.size);
    }
  }

  void printGroup() {
    const auto [width, height, depth] = program_.groupShape();
    line_ << (program_.hasVariableGroup ? "dcl_max_thread_per_group " : "dcl_num_thread_per_group ") << width;
    put(width != program_.threadsPerGroup ? line_ << ", " << height << ", " << depth : line_);
  }

  void printBuffer(const Buffer& buffer, std::string_view what) {
    constexpr std::array<std::string_view, 5> kinds{"dcl_raw_", "dcl_struct_", "dcl_arena_", "dcl_", "dcl_"};
    line_ << kinds[static_cast<unsigned>(buffer.kind)];
    if (buffer.isTyped() && buffer.number >= spelling::shortUavNumbers) line_ << "typed_";
    line_ << what << "_id(" << buffer.number << ')';
    if (buffer.stride != 0) line_ << ' ' << buffer.stride;
    if (buffer.isTyped()) line_ << "_type(" << (buffer.kind == Buffer::Kind::Typed1d ? "1d" : "2d") << ")_fmtx(uint)";
    put(line_);
  }

  void printDataDeclarations() {
    for (const Output& output : program_.outputs)
      put(line_ << "dcl_output_usage(generic) o" << output.number << ".xyzw");
    for (const Resource& resource : program_.resources)
      put(line_ << "dcl_resource_id(" << resource.number << ")_type(" << (resource.is1d ? "1d" : "2d")
                << (resource.isNormalized ? "" : ",unnorm") << ")_fmtx(float)_fmty(float)_fmtz(float)_fmtw(float)");
    for (const Buffer& srv : program_.srvs) printBuffer(srv, "srv");
    for (const Buffer& uav : program_.uavs) printBuffer(uav, "uav");
    for (const Array& buffer : program_.constantBuffers)
      put(line_ << "dcl_cb cb" << buffer.number << '[' << buffer.size << ']');
    for (const Array& array : program_.indexedTemps)
      put(line_ << "dcl_indexed_temp_array x" << array.number << '[' << array.size << ']');
    for (const Literal& literal : program_.literals) {
      line_ << "dcl_literal l" << literal.number;
      for (std::uint32_t word : literal.value) (line_ << ", ").hex(word);
      put(line_);
    }
  }

  void endBody() {
    if (!inFunction_) put(line_ << "endmain");
    if (inFunction_ && previous_ != Opcode::Ret) put(line_ << "ret");
  }

  void printInstruction(const Instruction& instruction) {
    const Opcode opcode = instruction.opcode;
    if (opcode == Opcode::Func) {
      endBody();
      inFunction_ = true;
    }
    const bool isLabel = opcode == Opcode::Else || opcode == Opcode::Case || opcode == Opcode::Default;
    if ((closesBlock(opcode) || isLabel) && depth_ != 0) --depth_;
    printSourceLine(instruction);
    line_.indent(depth_);
    put(line_ << instruction);
    if (opensBlock(opcode) || isLabel) ++depth_;
    previous_ = opcode;
  }

  void printSourceLine(const Instruction& instruction) {
    const bool isNewFile = (sourceLine_ == 0 || instruction.sourceFile != sourceFile_) &&
                           instruction.sourceFile < program_.sourceFiles.size();
    if (instruction.sourceLine == 0 || (instruction.sourceLine == sourceLine_ && !isNewFile)) return;
    sourceFile_ = instruction.sourceFile;
    sourceLine_ = instruction.sourceLine;
    line_.indent(depth_);
    put(line_ << "; line " << sourceLine_);
    if (isNewFile) text_.insert(text_.size() - 1, " of " + quoted(program_.sourceFiles[sourceFile_]));
  }

  const Program& program_;
  std::string text_;
  Line line_;
  unsigned depth_ = 0;
  bool inFunction_ = false;
  Opcode previous_ = Opcode::Nop;
  std::uint32_t sourceFile_ = 0;
  std::uint32_t sourceLine_ = 0;
};

}  // namespace

std::string print(const Program& program) { return Printer(program).run(); }

}  // namespace brcc::il
