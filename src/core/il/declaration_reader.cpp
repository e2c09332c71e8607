#include "core/il/declaration_reader.h"

#include <fmt/format.h>

#include <algorithm>

#include "core/il/instruction_reader.h"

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
  for (std::uint32_t& word : literal.value) {
    scanner.expectPunctuation(',');
    word = scanner.takeLiteral();
  }
  return literal;
}

Resource readResource(Scanner& scanner, std::uint32_t line) {
  static constexpr std::array types = {"2d"sv, "1d"sv, "buffer"sv};
  static constexpr std::array lanes = {"_fmtx("sv, "_fmty("sv, "_fmtz("sv, "_fmtw("sv};
  static constexpr std::array formats = {"float"sv, "unknown"sv, "sint"sv, "uint"sv, "mixed"sv};
  Resource resource{.number = scanner.takeArgument(), .line = line};
  if (!scanner.accept("_type(")) scanner.failExpecting("'_type(...)'");
  const std::optional<unsigned> type = scanner.acceptOneOf(types);
  if (!type) scanner.failExpecting("1d, 2d or buffer");
  resource.is1d = *type != 0;
  resource.isNormalized = !scanner.acceptPunctuation(',');
  scanner.skipSpace();
  if (!resource.isNormalized && !scanner.accept("unnorm")) scanner.failExpecting("unnorm");
  scanner.expectPunctuation(')');
  // The bound memory's own format decides what a fetch gives.
  while (scanner.acceptOneOf(lanes)) scanner.takeChoice(formats, "float, sint, uint, mixed or unknown");
  return resource;
}

void readInput(Scanner& scanner) {
  static constexpr std::array usages = {"_position"sv, "_generic"sv, "_usage(pos)"sv, "_usage(generic)"sv};
  static constexpr std::array modes = {"linear_noperspective"sv, "linear"sv, "constant"sv};
  scanner.acceptOneOf(usages);
  if (scanner.accept("_interp(")) scanner.takeChoice(modes, "linear_noperspective, linear or constant");
  scanner.skipSpace();
  const Scanner start = scanner;
  const Register reg = readDestination(scanner).reg;
  if (reg.file < File::Position || reg.file > File::AbsoluteThread || reg.number != 0)
    start.failExpecting("v0, vWinCoord0 or vObjIndex0");
}

void readOutput(Scanner& scanner, std::uint32_t line, Program& program) {
  static constexpr std::array usages = {"_generic"sv, "_usage(generic)"sv};
  scanner.acceptOneOf(usages);
  const std::uint32_t number = readDeclared(scanner, File::Output, "o0").number;
  if (number >= limits::outputs) scanner.fail(fmt::format("o{} is beyond the last output, o7", number));
  // The lanes of an output may be declared apart.
  if (std::ranges::count(program.outputs, number, &Output::number) == 0) program.outputs.push_back({number, line});
}

std::uint32_t readGroupSize(Scanner& scanner) {
  std::uint64_t threads = 1;
  for (int dimension = 0; dimension < 3 && (dimension == 0 || scanner.acceptPunctuation(',')); ++dimension) {
    threads *= scanner.takeUnsigned();
    if (threads == 0 || threads > limits::threadsPerGroup)
      scanner.fail(fmt::format("a group must have from 1 to {} threads", limits::threadsPerGroup));
  }
  return threads;
}

std::uint32_t readSliceSize(Scanner& scanner) {
  const std::uint32_t dwords = scanner.takeUnsigned();
  if (dwords % 4 != 0 || dwords > limits::ldsDwordsPerThread)
    scanner.fail("a thread's shared memory must be a multiple of 4 dwords, up to 64");
  return dwords;
}

}  // namespace

void readDeclaration(Scanner& scanner, std::uint32_t line, Program& program) {
  if (scanner.accept("dcl_literal")) {
    program.literals.push_back(readLiteral(scanner, line));
  } else if (scanner.accept("dcl_cb")) {
    program.constantBuffers.push_back(readArray(scanner, File::Constant, "cb0[4]", line));
  } else if (scanner.accept("dcl_indexed_temp_array")) {
    program.indexedTemps.push_back(readArray(scanner, File::IndexedTemp, "x0[4]", line));
  } else if (scanner.accept("dcl_resource_id(")) {
    if (program.resources.size() == limits::resources) scanner.fail("a shader has at most 256 resources");
    program.resources.push_back(readResource(scanner, line));
  } else if (scanner.accept("dcl_input")) {
    readInput(scanner);
  } else if (scanner.accept("dcl_output")) {
    readOutput(scanner, line, program);
  } else if (scanner.accept("dcl_num_thread_per_group")) {
    program.threadsPerGroup = readGroupSize(scanner);
  } else if (scanner.accept("dcl_lds_size_per_thread")) {
    program.ldsDwordsPerThread = readSliceSize(scanner);
  } else if (scanner.accept("dcl_lds_sharing_mode")) {
    scanner.skipSpace();
    if (!scanner.accept("_wavefrontRel")) scanner.failExpecting("_wavefrontRel, the only mode supported");
  } else if (scanner.accept("dcl_lds_id(")) {
    program.sharedArrays.push_back({.number = scanner.takeArgument(), .size = scanner.takeUnsigned(), .line = line});
  } else if (scanner.accept("dcl_global_flags")) {
    scanner.skip(scanner.rest().size());  // They only permit optimisations.
  } else {
    scanner.fail(fmt::format("unknown or unsupported declaration '{:.40}'", scanner.peekWord()));
  }
}

}  // namespace brcc::il
