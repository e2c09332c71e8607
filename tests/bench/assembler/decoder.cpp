#include "bench/assembler/decoder.h"

#include <fmt/format.h>

#include <bit>

#include "core/il/printer.h"
#include "core/il/private_registers.h"

namespace brcc::bench {
namespace {

using namespace il;
using Token = std::uint32_t;

constexpr Token field(Token token, unsigned low, unsigned high) { return token >> low & ~0U >> (31 - high + low); }

/// The codes of the statements that are not instructions.
enum Code : std::uint16_t {
  Comment = 0x0F,
  End = 0x28,
  EndMain = 0x2B,
  EndFunc = 0x6E,
  DclConstants = 0x76,
  DclIndexedTemp = 0x77,
  DclLiteral = 0x79,
  DclOutput = 0x7D,
  DclInput = 0x7E,
  DclResource = 0x80,
  DclGroup = 0xD4,
  DclGrid = 0xD5,
  DclSlice = 0xD6,
  DclSharingMode = 0xD7,
  DclTypedUav = 0xDD,
  DclRawUav = 0xDE,
  DclStructUav = 0xDF,
  DclArenaUav = 0xE6,
  DclRawSrv = 0x102,
  DclStructSrv = 0x103,
  DclLds = 0x106,
  DclStructLds = 0x107,
  DclGlobalFlags = 0x15D,
  DclMaxGroup = 0x160,
  Precise = 0x161,
  DclLongTypedUav = 0x1A7,
};

/// Inputs and outputs have other types until they are declared.
File fileOf(Token type) {
  static const std::map<Token, File> files{
      {0x04, File::Temp},          {0x05, File::Position},         {0x07, File::ObjectIndex},
      {0x0B, File::Output},        {0x16, File::WinCoord},         {0x1E, File::IndexedTemp},
      {0x1F, File::Constant},      {0x20, File::Literal},          {0x21, File::Position},
      {0x22, File::Output},        {0x26, File::Global},           {0x29, File::ThreadInGroup3d},
      {0x2A, File::ThreadInGroup}, {0x2B, File::AbsoluteThread3d}, {0x2C, File::AbsoluteThread},
      {0x2D, File::GroupId3d},     {0x2E, File::GroupId},          {0x2F, File::Memory}};
  if (!files.contains(type)) throw std::runtime_error(fmt::format("register type {:#x} is unknown", type));
  return files.at(type);
}

/// The bits of an opcode token that hold numbers, and hints that change no result.
Token variableBits(Control control) {
  switch (control) {
    case Control::Resource:
    case Control::Sampler: return 0x2FFF0000;
    case Control::Extent: return 0x00FF0000;
    case Control::LdsOffset: return 0x00FC0000;
    case Control::Fence: return 0x003F0000;
    case Control::UavId: return 0x47FF0000;
    case Control::ArenaId: return 0x13FF0000;
    case Control::SrvId:
    case Control::UavAtomic: return 0x03FF0000;
    case Control::LdsId:
    case Control::LdsAtomic: return 0x3FFF0000;
    default: return 0;
  }
}

class Stream {
public:
  Stream(std::span<const Token> tokens, const Decoder::Instructions& instructions,
         const Decoder::Composites& composites)
      : tokens_(tokens), instructions_(instructions), composites_(composites) {}

  Decoded decode() && {
    constexpr Token pixel = 0x010000, compute = 0x030000;
    const Token language = take(), stage = take() & 0xFFFF0000;
    if (language != 0 || (stage != pixel && stage != compute))
      throw std::runtime_error("the language and the version are not the first tokens");
    program_.stage = stage == pixel ? Stage::Pixel : Stage::Compute;
    for (Token token = take(); token != End; token = take()) statement(token);
    private_.renumber();
    return {std::move(program_), std::move(uses_)};
  }

private:
  Token take() {
    if (next_ == tokens_.size()) throw std::runtime_error("the tokens stop before 'end'");
    return tokens_[next_++];
  }

  /// Gives the register and its modifier token, which is `plain` if there is none.
  std::pair<Register, Token> operand(Token plain) {
    const Token token = take();
    if (field(token, 25, 25) != 0 || field(token, 23, 23) != 0 || field(token, 27, 31) != 0)
      throw std::runtime_error("an operand has two dimensions, or an address register");
    Register reg = Register::of(fileOf(field(token, 16, 21)), field(token, 0, 15));
    const Token modifier = field(token, 22, 22) != 0 ? take() : plain;
    if (field(token, 24, 24) != 0) {
      const Source index = source();
      reg = reg.indexedBy(index.reg, index.swizzle[0]);
    }
    if (field(token, 26, 26) != 0) reg.offset = take();
    return {reg, modifier};
  }

  Source source() {
    const auto [reg, modifier] = operand(0x3210);
    const auto has = [modifier](unsigned bit) { return field(modifier, bit, bit) != 0; };
    Source source{reg, {}, has(16), has(17), has(18), has(19), static_cast<Lane>(field(modifier, 21, 23)), has(20)};
    for (unsigned lane = 0; lane < 4; ++lane) {
      source.swizzle[lane] = static_cast<Lane>(field(modifier, 4 * lane, 4 * lane + 2));
      source.negate |= static_cast<unsigned>(has(4 * lane + 3)) << lane;
    }
    return source;
  }

  Destination destination() {
    constexpr std::array<std::int8_t, 7> scales{0, 1, 2, 3, -1, -2, -3};
    const auto [reg, modifier] = operand(0x55);
    Destination destination{reg, {}, scales.at(field(modifier, 9, 12)), field(modifier, 8, 8) != 0};
    for (unsigned lane = 0; lane < 4; ++lane)
      destination.mask[lane] = static_cast<Write>(field(modifier, 2 * lane, 2 * lane + 1));
    if (reg.file == File::Output && find(program_.outputs, reg.number) == nullptr)
      program_.outputs.push_back({reg.number});
    return destination;
  }

  std::array<Token, 3> shape(Token count) {
    std::array<Token, 3> sides{1, 1, 1};
    for (Token axis = 0; axis < count; ++axis) sides.at(axis) = take();
    return sides;
  }

  static Array arrayOf(const Register& reg) { return {reg.number, reg.offset}; }

  void statement(Token token) {
    constexpr Token texture2d = 2;
    const Token control = field(token, 16, 29);
    const bool is2d = field(token, 24, 27) == texture2d;
    using Kind = Buffer::Kind;
    switch (field(token, 0, 15)) {
      case Comment: next_ = std::min(tokens_.size(), next_ + 1 + tokens_[next_]); return;
      case EndMain:
      case EndFunc:
      case DclSharingMode:
      case DclGlobalFlags:
      case Precise: return;
      case DclConstants: return program_.constantBuffers.push_back(arrayOf(destination().reg));
      case DclIndexedTemp: return program_.indexedTemps.push_back(arrayOf(destination().reg));
      case DclLiteral: return program_.literals.push_back({destination().reg.number, {take(), take(), take(), take()}});
      case DclOutput:
      case DclInput: destination(); return;
      case DclResource:
        take();
        return program_.resources.push_back({field(token, 16, 23), !is2d, field(token, 31, 31) == 0});
      case DclGroup: {
        const auto [width, height, depth] = shape(control);
        std::tie(program_.threadsPerGroup, program_.groupHeight, program_.groupDepth) =
            std::tuple(width * height * depth, height, depth);
        return;
      }
      case DclMaxGroup:
        program_.threadsPerGroup = take();
        program_.hasVariableGroup = true;
        return;
      case DclGrid: shape(control); return;
      case DclSlice: program_.ldsDwordsPerThread = control; return;
      case DclTypedUav: return program_.uavs.push_back({field(token, 16, 19), is2d ? Kind::Typed2d : Kind::Typed1d});
      case DclLongTypedUav:
        return program_.uavs.push_back({control, field(take(), 4, 9) == texture2d ? Kind::Typed2d : Kind::Typed1d});
      case DclRawUav: return program_.uavs.push_back({control, Kind::Raw});
      case DclStructUav: return program_.uavs.push_back({control, Kind::Structured, take()});
      case DclArenaUav: return program_.uavs.push_back({control, Kind::Arena});
      case DclRawSrv: return program_.srvs.push_back({control, Kind::Raw});
      case DclStructSrv: return program_.srvs.push_back({control, Kind::Structured, take()});
      case DclLds: return program_.sharedArrays.push_back({control, take()});
      case DclStructLds: {
        const Token stride = take();
        return program_.sharedArrays.push_back({control, stride * take(), stride});
      }
      default:
        composites_.contains(field(token, 0, 15)) && !isInstruction(token) ? composite(token) : instruction(token);
    }
  }

  Decoder::Instructions::const_iterator lookUp(Token token) const {
    const Token modifier = field(token, 31, 31) != 0 && next_ < tokens_.size() ? tokens_[next_] : 0;
    for (const Control control : {Control::None, Control::Sampler, Control::Extent, Control::LdsOffset, Control::Fence,
                                  Control::UavId, Control::ArenaId, Control::SrvId, Control::LdsId}) {
      const auto found = instructions_.find({token & ~variableBits(control), modifier});
      if (found != instructions_.end() && variableBits(info(found->second.opcode).control) == variableBits(control))
        return found;
    }
    return instructions_.end();
  }
  bool isInstruction(Token token) const { return lookUp(token) != instructions_.end(); }

  void instruction(Token token) {
    if (!isInstruction(token)) throw std::runtime_error(fmt::format("opcode token {:#x} is unknown", token));
    Instruction instruction = lookUp(token)->second;
    const OpcodeInfo& opcode = info(instruction.opcode);
    if (field(token, 31, 31) != 0) take();
    const bool fetches = opcode.control == Control::Resource || opcode.control == Control::Sampler;
    const Token offsets = fetches && field(token, 29, 29) != 0 ? take() : 0;
    if (const Token bits = variableBits(opcode.control)) {
      const bool hasHints = opcode.control == Control::UavId || opcode.control == Control::ArenaId;
      instruction.number = (token & bits & (fetches ? 0xFF0000 : hasHints ? 0x3FF0000 : ~0U)) >> std::countr_zero(bits);
    }
    if (opcode.control == Control::Sampler) instruction.sampler = field(token, 24, 27);
    if (opcode.hasDestination()) instruction.destination = destination();
    for (unsigned i = 0; i < opcode.sources; ++i) instruction.sources[i] = source();
    if (opcode.control == Control::Number) instruction.number = take();
    if (field(offsets, 0, 15) != 0) addOffsets(instruction, offsets);
    program_.instructions.push_back(instruction);
  }

  /// They count halves of a texel. A `Program` has an addition for them.
  void addOffsets(Instruction& fetch, Token offsets) {
    const bool isFloat = fetch.opcode == Opcode::Sample;
    const auto word = [&](unsigned axis) {
      const int halves = static_cast<int>(field(offsets, 8 * axis, 8 * axis + 7) ^ 0x80) - 0x80;
      return isFloat ? std::bit_cast<Token>(static_cast<float>(halves) / 2) : static_cast<Token>(halves / 2);
    };
    const Register sum = private_.temporary(this, 0);
    program_.instructions.push_back(
        {isFloat ? Opcode::Add : Opcode::IAdd, {sum}, {fetch.sources[0], {private_.literal({word(0), word(1)})}}});
    fetch.sources[0] = {sum};
  }

  void composite(Token token) {
    CompositeUse& use = uses_.emplace_back(CompositeUse{composites_.at(field(token, 0, 15))});
    if (leastControlsOf(*use.composite).starts_with("_resource")) next_ += std::popcount(token & 0xA0000000);
    if (!use.composite->is(Composite::GivesNothing)) use.destination = destination();
    for (unsigned i = 0; i < use.composite->sources; ++i) use.sources.push_back(source());
  }

  std::span<const Token> tokens_;
  const Decoder::Instructions& instructions_;
  const Decoder::Composites& composites_;
  std::size_t next_ = 0;
  Program program_;
  PrivateRegisters private_{program_};
  std::vector<CompositeUse> uses_;
};

/// The opcode with each choice of its controls, and 0 for each number.
std::vector<Instruction> formsOf(Opcode opcode) {
  const OpcodeInfo& row = info(opcode);
  const Register first = Register::of(File::Temp);
  const Instruction plain{
      opcode, {row.destination == Data::Mask ? Register::of(File::Memory) : first}, {{{first}, {first}, {first}}}};
  std::vector<Instruction> forms;
  const auto each = [&](unsigned count, auto change) {
    for (unsigned choice = 0; choice < count; ++choice) change(forms.emplace_back(plain), choice);
  };
  const auto variants = [&](unsigned count) { each(count, [](Instruction& form, unsigned n) { form.variant = n; }); };
  switch (row.control) {
    case Control::Relation: each(6, [](Instruction& form, unsigned n) { form.relation = Relation(n); }); break;
    case Control::ZeroOp: each(4, [](Instruction& form, unsigned n) { form.zeroOp = ZeroOp(n); }); break;
    case Control::Threshold:
      each(30, [](Instruction& form, unsigned n) {
        form.relation = Relation(n % 6);
        form.number = std::bit_cast<Token>(std::array{0.0F, 0.5F, 1.0F, -0.5F, -1.0F}[n / 6]);
      });
      break;
    case Control::Sampler:
    case Control::ArenaId: variants(3); break;
    case Control::Extent:
    case Control::LdsExchange: variants(2); break;
    case Control::LdsAtomic:
    case Control::UavAtomic: variants(13); break;
    default: variants(1);
  }
  return forms;
}

}  // namespace

std::string_view leastControlsOf(const Composite& composite) {
  if (composite.body.find("sample%") != std::string_view::npos) return "_resource(0)_sampler(0)";
  return composite.body.find('#') != std::string_view::npos ? "_id(0)" : "";
}

Decoder::Decoder(const Assembler& assembler) {
  std::vector<std::string> shaders;
  std::vector<Instruction> forms;
  for (unsigned opcode = 0; opcode < std::size(opcodeTable); ++opcode) {
    for (const Instruction& form : formsOf(static_cast<Opcode>(opcode))) {
      shaders.push_back(print({.stage = Stage::Compute, .needsLockstep = true, .instructions = {form}}));
      forms.push_back(form);
    }
  }
  // The guide gives these the meanings of other instructions.
  for (const auto& [text, opcode] : {std::pair{"flr r0, r0", Opcode::RoundNegInf},
                                     {"callnz r0, 0", Opcode::CallLogicalNz},
                                     {"invariant_move r0, r0", Opcode::Mov}}) {
    shaders.push_back(fmt::format("il_cs_2_0\n{}\nend\n", text));
    forms.push_back({opcode});
  }
  for (const Composite& composite : allComposites()) {
    std::string operands = composite.is(Composite::GivesNothing) ? "" : ", r0";
    for (unsigned i = 0; i < composite.sources; ++i) operands += ", r0";
    shaders.push_back(
        fmt::format("il_cs_2_0\n{}{}{}\nend\n", composite.spelling, leastControlsOf(composite), operands.substr(1)));
  }

  const std::vector<Assembled> results = assembler.assemble(shaders);
  for (std::size_t i = 0; i < results.size(); ++i) {
    if (results[i].tokens.size() < 4) continue;
    const auto token = results[i].tokens.begin() + (results[i].tokens[2] == EndMain ? 3 : 2);
    if (i >= forms.size()) {
      composites_.emplace(field(*token, 0, 15), &allComposites()[i - forms.size()]);
    } else if (!instructions_.emplace(std::pair(*token, field(*token, 31, 31) != 0 ? token[1] : 0), forms[i]).second) {
      throw std::runtime_error("the assembler gives two of our instructions one token:\n" + shaders[i]);
    }
  }
  if (instructions_.empty()) throw std::runtime_error("the assembler takes no instruction at all");
}

Decoded Decoder::decode(std::span<const std::uint32_t> tokens) const {
  return Stream(tokens, instructions_, composites_).decode();
}

}  // namespace brcc::bench
