#include "core/il/code_reader.h"

#include <fmt/format.h>

#include <bit>

#include "core/il/declaration_reader.h"
#include "core/il/instruction_reader.h"
#include "core/il/operand_reader.h"

namespace brcc::il {
namespace {

/// For a fault that has no place in the line.
[[noreturn]] void fail(std::string message) { throw SyntaxError{0, std::move(message)}; }

void expect(Scanner& scanner, std::string_view text) {
  if (!scanner.acceptKeyword(text)) scanner.failExpecting(fmt::format("'{}...)'", text));
}

/// A list in brackets, which may be empty.
auto readList(Scanner& scanner, auto readItem) {
  std::vector<decltype(readItem(scanner))> items;
  scanner.expectPunctuation('(');
  while (!scanner.acceptPunctuation(')')) {
    if (!items.empty()) scanner.expectPunctuation(',');
    items.push_back(readItem(scanner));
  }
  return items;
}

/// What follows a composite's spelling, such as `_resource(0)_sampler(0)`.
std::string_view takeControls(Scanner& scanner) {
  const std::string_view text = scanner.rest();
  for (Scanner next = scanner; next.accept("_") && !next.takeLetters().empty() && next.accept("("); scanner = next) {
    next.skip(std::min(next.rest().find(')'), next.rest().size()));
    next.expectPunctuation(')');
  }
  return text.substr(0, text.size() - scanner.rest().size());
}

Macro macroOf(const Composite& composite, std::string_view controls) {
  Macro macro;
  if (!controls.empty() && composite.body.find_first_of("%#") == std::string_view::npos)
    fail(fmt::format("unknown or unsupported suffix '{:.40}' on '{}'", controls, composite.spelling));
  macro.body.emplace_back();
  for (const char c : composite.body) {
    std::string& text = macro.body.back().text;
    if (c == '\n') {
      macro.body.emplace_back();
    } else if (c == '#') {
      Scanner id(controls);
      expect(id, "_id(");
      text += std::to_string(id.takeArgument());
    } else {
      text += c == '%' ? controls : std::string_view(&c, 1);
    }
  }
  return macro;
}

/// A composite's body is read with our extensions, so its controls are tried on a plain instruction that has them too.
void checkControls(const Composite& composite, std::string_view controls) {
  if (controls.empty()) return;
  const bool fetches = composite.body.find("sample%") != std::string_view::npos;
  const bool counts = composite.body.find('#') != std::string_view::npos;
  const std::string text = fmt::format("{}{} r0, r0", fetches ? "sample" : counts ? "lds_load" : "rsq", controls);
  try {
    Scanner scanner(text, Syntax::Amd);
    readInstruction(scanner);
  } catch (SyntaxError& error) {
    fail(std::move(error.message));
  }
}

/// The register that holds the next row of a matrix.
template <class Operand>
Operand nextRow(Operand operand) {
  ++(isArray(operand.reg.file) ? operand.reg.offset : operand.reg.number);
  return operand;
}

}  // namespace

Macro& CodeReader::define(Scanner& scanner) {
  expect(scanner, "mdef(");
  const auto [entry, isNew] = macros_.try_emplace(scanner.takeArgument());
  if (!isNew) scanner.fail(fmt::format("macro {} is defined twice", entry->first));
  Macro& macro = entry->second;
  expect(scanner, "_out(");
  macro.outputs = scanner.takeArgument();
  expect(scanner, "_in(");
  macro.inputs = scanner.takeArgument();
  if (std::max(macro.outputs, macro.inputs) > mostMacroArguments)
    scanner.fail(fmt::format("a macro has at most {} inputs, and as many outputs", mostMacroArguments));
  scanner.accept("_outline");  // It only saves space on a Radeon.
  return macro;
}

void CodeReader::read(Scanner& scanner, const Origin& origin) {
  Scope outside{.origin = origin};
  read(scanner, outside);
}

void CodeReader::read(Scanner& scanner, Scope& scope) {
  if (scanner.startsWith("dcl")) return readLiteralOrOther(scanner, scope);
  if (scanner.startsWithWord("mcall")) return readCall(scanner, scope);
  const Composite* composite = findComposite(scanner);
  composite != nullptr ? readComposite(scanner, *composite, scope) : readPlain(scanner, scope);
}

/// Of a macro's declarations, only the literals are its own.
void CodeReader::readLiteralOrOther(Scanner& scanner, Scope& scope) {
  const bool isPrivate = scope.owner != nullptr && scanner.startsWith("dcl_literal");
  readDeclaration(scanner, scope.origin.line, program_);
  if (!isPrivate) return;
  const Literal literal = program_.literals.back();
  program_.literals.pop_back();
  if (!scope.literals.try_emplace(literal.number, private_.literal(literal.value)).second)
    fail(fmt::format("l{} is declared twice", literal.number));
}

void CodeReader::readPlain(Scanner& scanner, const Scope& scope) {
  auto [instruction, texelOffset] = readInstruction(scanner);
  if (instruction.opcode == Opcode::Func && scope.owner != nullptr) fail("a macro cannot define a function");
  rename(instruction.destination.reg, scope);
  for (Source& source : instruction.sources) rename(source.reg, scope);
  if (texelOffset != std::array<float, 2>{}) offsetFetch(instruction, texelOffset, scope);
  instruction.isGatherIndex = scope.origin.isGatherIndex && instruction.opcode == Opcode::IMin;
  add(instruction, scope.origin);
}

/// The offset becomes an addition before the fetch, so that engines need not know of offsets.
void CodeReader::offsetFetch(Instruction& fetch, std::array<float, 2> texels, const Scope& scope) {
  const bool isFloat = fetch.opcode == Opcode::Sample;
  const Resource* resource = find(program_.resources, fetch.number);
  if (isFloat && (resource == nullptr || hasNormalizedCoordinates(fetch, *resource)))
    fail("a texel offset needs a resource that is already declared 'unnorm'");
  const auto bits = [isFloat](float offset) {
    return isFloat ? std::bit_cast<std::uint32_t>(offset) : static_cast<std::uint32_t>(static_cast<int>(offset));
  };
  const Register sum = private_.temporary(this, 0);
  const Source offset{private_.literal({bits(texels[0]), bits(texels[1])})};
  add({isFloat ? Opcode::Add : Opcode::IAdd, {sum}, {fetch.sources[0], offset}}, scope.origin);
  fetch.sources[0] = {sum};
}

void CodeReader::readCall(Scanner& scanner, const Scope& scope) {
  expect(scanner, "mcall(");
  const std::uint32_t number = scanner.takeArgument();
  const auto entry = macros_.find(number);
  if (entry == macros_.end()) scanner.fail(fmt::format("macro {} is not defined", number));
  Macro& macro = entry->second;
  macro.isCalled = true;
  if (scanner.acceptPunctuation(',')) scanner.noteExtension("a comma before a macro's outputs");
  Arguments arguments{readList(scanner, readDestination)};
  if (!scanner.acceptPunctuation(',')) scanner.noteExtension("a macro's inputs without a comma before them");
  arguments.inputs = readList(scanner, readSource);
  if (arguments.outputs.size() != macro.outputs || arguments.inputs.size() != macro.inputs)
    scanner.fail(fmt::format("macro {} has {} outputs and {} inputs", number, macro.outputs, macro.inputs));
  for (Destination& output : arguments.outputs) rename(output.reg, scope);
  for (Source& input : arguments.inputs) rename(input.reg, scope);
  expand(macro, arguments, {&macro, scope.origin, scope.depth + 1});
}

void CodeReader::readComposite(Scanner& scanner, const Composite& composite, const Scope& scope) {
  composite.is(Composite::Extension) ? scanner.acceptExtension(composite.spelling)
                                     : scanner.acceptKeyword(composite.spelling);
  skipPrecise(scanner, composite.spelling);
  const std::string_view controls = takeControls(scanner);
  const Macro macro = macroOf(composite, controls);
  if (syntax_ == Syntax::Amd) checkControls(composite, controls);
  Destination result;
  readResultModifiers(scanner, result);
  if (!scanner.peekWord().empty())
    scanner.fail(fmt::format("unknown or unsupported suffix '{:.40}' on '{}'", scanner.peekWord(), composite.spelling));

  Arguments arguments{.data = composite.source};
  if (!composite.is(Composite::GivesNothing)) {
    const Destination written = readResult(scanner, result);
    result.reg = written.reg;
    for (unsigned lane = 0; lane < 4; ++lane) {
      const bool isAbsent = written.mask[lane] == Write::Result && (composite.lanes >> lane & 1) == 0;
      result.mask[lane] = isAbsent ? Write::Keep : written.mask[lane];
    }
    arguments.outputs.push_back(result);
  }
  for (unsigned i = 0; i < composite.sources; ++i) {
    if (i != 0 || !arguments.outputs.empty()) scanner.expectPunctuation(',');
    arguments.inputs.push_back(readSource(scanner));
  }
  for (unsigned row = 1; row < composite.rows; ++row) {
    arguments.inputs.push_back(nextRow(arguments.inputs.back()));
    if (composite.is(Composite::GivesMatrix)) arguments.outputs.push_back(nextRow(arguments.outputs.back()));
  }
  for (Destination& output : arguments.outputs) rename(output.reg, scope);
  for (Source& input : arguments.inputs) rename(input.reg, scope);

  Scope inner{&composite, scope.origin, scope.depth};
  inner.origin.isFromEvergreen |= composite.is(Composite::Evergreen);
  expand(macro, arguments, inner);
}

void CodeReader::expand(const Macro& macro, const Arguments& arguments, Scope inner) {
  if (inner.depth > limits::callDepth) fail(fmt::format("macros nest more than {} deep", limits::callDepth));
  statementsExpanded_ += macro.body.size() + arguments.inputs.size() + arguments.outputs.size();
  if (statementsExpanded_ > limits::macroStatements) fail("the shader is too large once its macros are expanded");

  const Origin call = inner.origin;
  const Opcode copy = arguments.data == Data::Float ? Opcode::Mov
                      : arguments.data == Data::Int ? Opcode::IAdd
                                                    : Opcode::IOr;
  for (std::uint32_t i = 0; i < arguments.inputs.size(); ++i) {
    const Register input = private_.temporary(inner.owner, macroInput(i).number);
    add({copy, {input}, {arguments.inputs[i], copy != Opcode::Mov ? Source{private_.literal({})} : Source{}}}, call);
  }
  readBody(macro, inner);
  for (std::uint32_t i = 0; i < arguments.outputs.size(); ++i)
    add({Opcode::Mov, arguments.outputs[i], {Source{private_.temporary(inner.owner, macroOutput(i).number)}}}, call);
}

void CodeReader::readBody(const Macro& macro, Scope& scope) {
  scope.origin.isGatherIndex = false;
  for (const Macro::Line& line : macro.body) {
    if (diagnostics_.hasErrors()) return;
    if (line.number != 0) scope.origin.line = line.number;
    try {
      Scanner scanner(line.text, line.number != 0 ? syntax_ : Syntax::Extended);
      if (scanner.atEnd()) continue;
      do {
        read(scanner, scope);
      } while (scanner.atAnotherStatement());
      if (!scanner.atEnd()) scanner.failExpecting("the end of the line");
      if (const auto& warning = scanner.warning())
        diagnostics_.add(locate(Severity::Warning, *warning, line.text, scope.origin.line));
    } catch (SyntaxError& error) {
      if (line.number == 0) error.position = 0;
      diagnostics_.add(locate(Severity::Error, std::move(error), line.text, scope.origin.line));
    }
  }
}

void CodeReader::finish() {
  if (syntax_ == Syntax::Amd) readUncalledMacros();
  private_.renumber();
  if (program_.stage == Stage::Pixel) declareOutputs();
}

/// AMD's assembler reads every macro, called or not.
void CodeReader::readUncalledMacros() {
  Program kept = program_;
  for (const auto& [number, macro] : macros_) {
    Scope scope{&macro, {}, 1};
    if (!macro.isCalled) readBody(macro, scope);
  }
  program_ = std::move(kept);
}

/// Published programs write outputs that they do not declare.
void CodeReader::declareOutputs() {
  for (const Instruction& instruction : program_.instructions) {
    const Register& reg = instruction.destination.reg;
    if (reg.file == File::Output && reg.number < program_.outputLimit() &&
        find(program_.outputs, reg.number) == nullptr)
      program_.outputs.push_back({reg.number, instruction.line});
  }
}

void CodeReader::rename(Register& reg, const Scope& scope) {
  const auto renamed = [&](File file, std::uint32_t number) {
    if (scope.owner == nullptr && number >= firstMacroInput) fail("only a macro has the registers in and out");
    if (scope.owner == nullptr || (file != File::Temp && file != File::Literal)) return number;
    if (file == File::Temp) return private_.temporary(scope.owner, number).number;
    const auto literal = scope.literals.find(number);
    if (literal == scope.literals.end()) fail(fmt::format("l{} is not declared in this macro", number));
    return literal->second.number;
  };
  reg.number = renamed(reg.file, reg.number);
  reg.indexNumber = renamed(reg.indexFile, reg.indexNumber);
}

void CodeReader::add(Instruction instruction, const Origin& origin) {
  instruction.line = origin.line;
  instruction.sourceFile = origin.sourceFile;
  instruction.sourceLine = origin.sourceLine;
  instruction.isFromEvergreen = origin.isFromEvergreen;
  program_.instructions.push_back(instruction);
}

}  // namespace brcc::il
