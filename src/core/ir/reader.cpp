#include "core/ir/reader.h"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <charconv>
#include <stdexcept>

#include "core/ir/printer.h"
#include "core/ir/verifier.h"

namespace brcc::ir {
namespace {

class Reader {
public:
  Function run(std::string_view text) && {
    while (!text.empty()) {
      const std::string_view whole = text.substr(0, text.find('\n'));
      text.remove_prefix(std::min(whole.size() + 1, text.size()));
      ++lineNumber_;
      rest_ = whole.substr(0, whole.find(';'));
      line();
    }
    if (!open_.empty()) fail("'}'");
    if (const auto fault = verify(function_)) throw std::invalid_argument(*fault);
    return std::move(function_);
  }

private:
  /// An `if` or a loop whose end is still to come.
  struct Open {
    Value opener;
    BlockId block;
  };

  [[noreturn]] void fail(std::string_view expected) const {
    throw std::invalid_argument(fmt::format("line {}: expected {}", lineNumber_, expected));
  }

  bool isAtEnd() {
    rest_.remove_prefix(std::min(rest_.find_first_not_of(" \t\r"), rest_.size()));
    return rest_.empty();
  }
  bool accept(std::string_view text) {
    if (isAtEnd() || !rest_.starts_with(text)) return false;
    rest_.remove_prefix(text.size());
    return true;
  }
  void expect(std::string_view text) {
    if (!accept(text)) fail(fmt::format("'{}'", text));
  }
  std::string_view word(std::string_view enders = " \t\r,:.[]") {
    const std::string_view found = isAtEnd() ? "" : rest_.substr(0, rest_.find_first_of(enders));
    rest_.remove_prefix(found.size());
    return found;
  }

  template <class Number>
  Number number(std::string_view text) const {
    Number value{};
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
    if (error != std::errc() || end != text.data() + text.size()) fail("a number");
    return value;
  }

  void line() {
    if (isAtEnd()) return;
    if (accept("}")) {
      closeBlock();
    } else if (accept("array #")) {
      declareArray();
    } else {
      instruction();
    }
    if (!isAtEnd()) fail("the end of the line");
  }

  void closeBlock() {
    if (open_.empty()) fail("an instruction");
    if (!accept("else")) return open_.pop_back();
    const Inst& opener = function_[open_.back().opener];
    if (opener.op != Op::If || open_.back().block++ != opener.imm) fail("an 'if' before the 'else'");
    expect("{");
  }

  void declareArray() {
    if (number<std::uint32_t>(word()) != function_.arrays.size()) fail("the arrays in order");
    expect("[");
    function_.arrays.push_back(number<std::uint32_t>(word()));
    expect("]");
  }

  void instruction() {
    Inst inst;
    const std::string_view name = accept("%") ? word() : "";
    if (!name.empty()) {
      expect(":");
      inst.type = static_cast<Type>(choose(typeNames, std::identity(), "a type"));
      expect("=");
    }
    inst.op = static_cast<Op>(choose(detail::opTable, &OpInfo::name, "an operation"));
    if (has(inst.op, HasImm)) {
      expect("#");
      inst.imm = number<std::uint32_t>(word());
    }
    if (has(inst.op, HasLane)) {
      expect(".");
      inst.lane = choose(std::array{"x", "y", "z", "w"}, std::identity(), "a lane");
    }
    if (has(inst.op, HasAtomicKind)) {
      expect(".");
      inst.lane = choose(atomicKindNames, std::identity(), "an atomic operation");
    }
    for (Value& arg : inst.operands()) {
      if (&arg != inst.args.data()) expect(",");
      arg = operand();
    }
    if (inst.op == Op::Get) useVariable(inst.imm, inst.type);
    if (inst.op == Op::Set) useVariable(inst.imm, function_[inst.args[0]].type);
    const Value value = append(inst);
    if (!name.empty() && !values_.emplace(name, value).second) fail("a new name");
  }

  /// The row of a table that the next word names.
  template <class Table, class Name>
  std::size_t choose(const Table& table, Name name, std::string_view what) {
    const auto found = std::ranges::find(table, word(), name);
    if (found == table.end()) fail(what);
    return found - table.begin();
  }

  Value operand() {
    if (accept("%")) {
      const auto found = values_.find(word());
      if (found == values_.end()) fail("a value that has been defined");
      return found->second;
    }
    const std::string_view text = word(" \t\r,");
    if (text == "true" || text == "false") return function_.constant(Type::Bool, text == "true");
    if (text.ends_with('f') && !text.ends_with("inf"))
      return function_.constant(Type::F32,
                                std::bit_cast<std::uint32_t>(number<float>(text.substr(0, text.size() - 1))));
    if (text.ends_with('l'))
      return function_.constant(Type::I64, number<std::int64_t>(text.substr(0, text.size() - 1)));
    const bool isInteger = text.find_first_not_of("-0123456789") == std::string_view::npos;
    return isInteger ? function_.constant(Type::I32, static_cast<std::uint32_t>(number<std::int64_t>(text)))
                     : function_.constant(Type::F64, std::bit_cast<std::uint64_t>(number<double>(text)));
  }

  /// A variable has the type of its uses, and the verifier sees that they agree.
  void useVariable(std::size_t variable, Type type) {
    if (variable >= function_.variables.size()) function_.variables.resize(variable + 1, Type::I32);
    function_.variables[variable] = type;
  }

  Value append(Inst inst) {
    if (inst.blockCount() != 0) {
      expect("{");
      inst.imm = function_.addBlocks(inst.blockCount());
    }
    const Value value = function_.create(inst);
    function_.blocks[open_.empty() ? Function::entry : open_.back().block].push_back(value);
    if (inst.blockCount() != 0) open_.push_back({value, static_cast<BlockId>(inst.imm)});
    return value;
  }

  Function function_;
  std::unordered_map<std::string_view, Value> values_;
  std::vector<Open> open_;
  std::string_view rest_;  ///< Of the line.
  std::size_t lineNumber_ = 0;
};

}  // namespace

Function read(std::string_view text) { return Reader().run(text); }

}  // namespace brcc::ir
