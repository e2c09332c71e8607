#include "core/il/declaration_reader.h"

#include <fmt/format.h>

#include <algorithm>

#include "core/il/operand_reader.h"
#include "core/il/spelling.h"
#include "core/il/unsupported.h"

namespace brcc::il {
namespace {

using namespace std::string_view_literals;

Register readDeclared(Scanner& scanner, File file, std::string_view example) {
  scanner.skipSpace();
  const Scanner start = scanner;
  const Register reg = readDestination(scanner).reg;
  if (reg.file != file || reg.isIndexed()) start.failExpecting(fmt::format("a register such as {}", example));
  return reg;
}

Array readArray(Scanner& scanner, File file, std::string_view example, std::uint32_t line) {
  const Register reg = readDeclared(scanner, file, example);
  return {.number = reg.number, .size = reg.offset, .line = line};
}

Literal readLiteral(Scanner& scanner, std::uint32_t line) {
  Literal literal{.number = readDeclared(scanner, File::Literal, "l0").number, .line = line};
  if (literal.number >= radeon::literals)
    scanner.noteExtension(fmt::format("literals beyond l{}", radeon::literals - 1));
  for (std::uint32_t& word : literal.value) {
    scanner.expectPunctuation(',');
    word = scanner.takeLiteral();
  }
  return literal;
}

/// The bound memory's own format decides what an access gives.
void skipFormats(Scanner& scanner, bool isUav) {
  static constexpr std::array lanes = {"_fmtx("sv, "_fmty("sv, "_fmtz("sv, "_fmtw("sv};
  static constexpr std::array formats = {"float"sv, "unknown"sv, "sint"sv, "uint"sv, "mixed"sv, "unorm"sv, "snorm"sv};
  const auto isNext = [&](std::string_view lane) { return scanner.acceptKeyword(lane); };
  if (isUav && scanner.startsWith("_fmt") && !scanner.startsWith(lanes[0])) scanner.noteExtension("this format");
  unsigned count = 0;
  for (; std::ranges::any_of(lanes, isNext); ++count)
    scanner.takeChoice(formats, "float, sint, uint, unorm, snorm, mixed or unknown");
  if (isUav && count > 1) scanner.noteExtension("more than one format for a UAV");
  if (!isUav && count != lanes.size()) scanner.noteExtension("a resource without all four of its formats");
}

Resource readResource(Scanner& scanner, std::uint32_t line, bool isUav) {
  static constexpr std::array types = {"2d"sv, "1d"sv, "buffer"sv};
  Resource resource{.number = scanner.takeArgument(), .line = line};
  if (!scanner.acceptKeyword("_type(")) scanner.failExpecting("'_type(...)'");
  const std::optional<unsigned> type = scanner.acceptOneOf(types);
  if (!type) scanner.failExpecting("1d, 2d or buffer");
  resource.is1d = *type != 0;
  scanner.skipSpaceInBrackets();
  resource.isNormalized = !scanner.accept(",");
  scanner.skipSpaceInBrackets();
  if (!resource.isNormalized && !scanner.accept("unnorm")) scanner.failExpecting("unnorm");
  scanner.skipSpaceInBrackets();
  scanner.expectPunctuation(')');
  skipFormats(scanner, isUav);
  return resource;
}

std::uint32_t readStride(Scanner& scanner) {
  const std::uint32_t bytes = scanner.takeUnsigned();
  if (bytes == 0 || bytes % 4 != 0) scanner.fail("a stride must be a positive multiple of 4 bytes");
  return bytes;
}

/// One that is declared again alike, as by a macro, is not added.
void readBuffer(Scanner& scanner, Buffer::Kind kind, std::uint32_t line, std::vector<Buffer>& buffers) {
  Buffer buffer{.kind = kind, .line = line};
  if (buffer.isTyped()) {
    const Resource resource = readResource(scanner, line, true);
    buffer.number = resource.number;
    buffer.kind = resource.is1d ? Buffer::Kind::Typed1d : Buffer::Kind::Typed2d;
  } else {
    buffer.number = scanner.takeArgument();
    if (kind == Buffer::Kind::Structured) buffer.stride = readStride(scanner);
  }
  const Buffer* known = find(buffers, buffer.number);
  if (known != nullptr && known->kind == buffer.kind && known->stride == buffer.stride) return;
  if (buffers.size() == limits::uavs) scanner.fail(fmt::format("a shader has at most {} of these", limits::uavs));
  buffers.push_back(buffer);
}

SharedArray readStructuredArray(Scanner& scanner, std::uint32_t line) {
  SharedArray array{.number = scanner.takeArgument(), .stride = readStride(scanner), .line = line};
  scanner.expectPunctuation(',');
  array.size = std::min<std::uint64_t>(std::uint64_t{array.stride} * scanner.takeUnsigned(), UINT32_MAX);
  return array;
}

/// Those of inputs and outputs. They matter only between the stages of a graphics pipeline.
constexpr std::array usages = {"_position"sv, "_generic"sv, "_usage(pos)"sv, "_usage(generic)"sv};

void readInput(Scanner& scanner) {
  static constexpr std::array modes = {"linear_noperspective"sv, "linear"sv, "constant"sv};
  scanner.acceptOneOf(usages);
  if (scanner.accept("_interp(")) scanner.takeChoice(modes, "linear_noperspective, linear or constant");
  scanner.skipSpace();
  const Scanner start = scanner;
  const Register reg = readDestination(scanner).reg;
  if (reg.file < File::Position || reg.file > File::AbsoluteThread3d || reg.number != 0)
    start.failExpecting("v0, vWinCoord0 or vObjIndex0");
}

void readOutput(Scanner& scanner, std::uint32_t line, Program& program) {
  scanner.acceptOneOf(usages);
  const std::uint32_t number = readDeclared(scanner, File::Output, "o0").number;
  if (number >= program.outputLimit())
    scanner.fail(fmt::format("o{} is beyond the last output, o{}", number, program.outputLimit() - 1));
  // The lanes of an output may be declared apart.
  if (std::ranges::count(program.outputs, number, &Output::number) == 0) program.outputs.push_back({number, line});
}

/// Up to three sizes; those that are left out are 1.
std::array<std::uint32_t, 3> readShape(Scanner& scanner) {
  std::array<std::uint32_t, 3> shape{scanner.takeUnsigned(), 1, 1};
  for (unsigned axis = 1; axis < 3 && scanner.acceptPunctuation(','); ++axis) shape[axis] = scanner.takeUnsigned();
  return shape;
}

void readGroup(Scanner& scanner, bool isVariable, Program& program) {
  if (program.threadsPerGroup != 0 && program.hasVariableGroup != isVariable)
    scanner.fail("dcl_num_thread_per_group and dcl_max_thread_per_group exclude each other");
  const std::array<std::uint32_t, 3> shape =
      isVariable ? std::array{scanner.takeUnsigned(), 1U, 1U} : readShape(scanner);
  std::uint64_t threads = 1;
  for (const std::uint32_t side : shape) {
    threads *= side;
    if (threads == 0 || threads > limits::threadsPerGroup)
      scanner.fail(fmt::format("a group must have from 1 to {} threads", limits::threadsPerGroup));
  }
  program.threadsPerGroup = threads;
  program.groupHeight = shape[1];
  program.groupDepth = shape[2];
  program.hasVariableGroup = isVariable;
}

std::uint32_t readSliceSize(Scanner& scanner) {
  const std::uint32_t dwords = scanner.takeUnsigned();
  if (dwords % 4 != 0 || dwords > limits::ldsDwordsPerThread)
    scanner.fail("a thread's shared memory must be a multiple of 4 dwords, up to 64");
  return dwords;
}

/// They only permit optimisations.
void skipGlobalFlags(Scanner& scanner) {
  static constexpr std::array flags = {"refactoringAllowed"sv, "forceEarlyDepthStencil"sv,
                                       "enableRawStructuredBuffers"sv};
  while (!scanner.atEnd()) {
    if (scanner.acceptOneOf(flags) || scanner.acceptExtension(",")) continue;
    // Flags have capitals inside, and the name of a statement that follows has none.
    Scanner next = scanner;
    const std::string_view word = next.takeLetters();
    if (std::ranges::none_of(word, [](char c) { return c >= 'A' && c <= 'Z'; })) return;
    scanner.acceptExtension(word);
  }
}

}  // namespace

void readDeclaration(Scanner& scanner, std::uint32_t line, Program& program) {
  // Indexed by `Buffer::Kind`.
  static constexpr std::array uavs = {"dcl_raw_uav_id("sv, "dcl_struct_uav_id("sv, "dcl_arena_uav_id("sv,
                                      "dcl_uav_id("sv};
  if (scanner.accept("dcl_literal")) {
    program.literals.push_back(readLiteral(scanner, line));
  } else if (scanner.acceptKeyword("dcl_cb")) {
    program.constantBuffers.push_back(readArray(scanner, File::Constant, "cb0[4]", line));
  } else if (scanner.acceptKeyword("dcl_indexed_temp_array")) {
    program.indexedTemps.push_back(readArray(scanner, File::IndexedTemp, "x0[4]", line));
  } else if (scanner.acceptKeyword("dcl_resource_id(")) {
    if (program.resources.size() == limits::resources) scanner.fail("a shader has at most 256 resources");
    program.resources.push_back(readResource(scanner, line, false));
  } else if (scanner.accept("dcl_general")) {
    program.isGeneral = true;
  } else if (scanner.accept("dcl_input")) {
    readInput(scanner);
  } else if (scanner.accept("dcl_output")) {
    readOutput(scanner, line, program);
  } else if (scanner.accept("dcl_num_thread_per_group")) {
    readGroup(scanner, false, program);
  } else if (scanner.accept("dcl_max_thread_per_group")) {
    readGroup(scanner, true, program);
  } else if (scanner.accept("dcl_total_num_thread_group")) {
    readShape(scanner);  // It only repeats what the launch says.
  } else if (const std::optional<unsigned> uav = scanner.acceptOneOf(uavs)) {
    const auto kind = static_cast<Buffer::Kind>(*uav);
    if (kind == Buffer::Kind::Typed1d && Scanner(scanner).takeUnsigned() >= spelling::shortUavNumbers)
      scanner.noteExtension("a number beyond 15 here, but only in dcl_typed_uav");
    readBuffer(scanner, kind, line, program.uavs);
  } else if (scanner.acceptKeyword("dcl_typed_uav_id(")) {
    readBuffer(scanner, Buffer::Kind::Typed1d, line, program.uavs);
  } else if (scanner.acceptKeyword("dcl_raw_srv_id(")) {
    readBuffer(scanner, Buffer::Kind::Raw, line, program.srvs);
  } else if (scanner.acceptKeyword("dcl_struct_srv_id(")) {
    readBuffer(scanner, Buffer::Kind::Structured, line, program.srvs);
  } else if (scanner.accept("dcl_struct_lds_id(")) {
    program.sharedArrays.push_back(readStructuredArray(scanner, line));
  } else if (scanner.acceptKeyword("dcl_lds_size_per_thread")) {
    program.ldsDwordsPerThread = readSliceSize(scanner);
  } else if (scanner.accept("dcl_lds_sharing_mode")) {
    scanner.skipSpace();
    if (!scanner.accept("_wavefrontRel")) scanner.failExpecting("_wavefrontRel, the only mode supported");
  } else if (scanner.accept("dcl_lds_id(")) {
    program.sharedArrays.push_back({.number = scanner.takeArgument(), .size = scanner.takeUnsigned(), .line = line});
  } else if (scanner.acceptKeyword("dcl_global_flags")) {
    skipGlobalFlags(scanner);
  } else {
    refuseWord(scanner, "declaration");
  }
}

}  // namespace brcc::il
