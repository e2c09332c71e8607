#include "differential/generator.h"

#include <algorithm>
#include <limits>
#include <utility>

#include "differential/expressions.h"

namespace brcc::differential {
namespace {

using Shape = std::vector<unsigned>;

class Generator {
public:
  Generator(std::uint64_t seed, bool allowsApproximate) : random_(seed), e_(random_, allowsApproximate), case_{seed} {}

  Case run() && {
    start();
    shape_ = randomShape(random_.oneIn(4) ? random_.between(3, 4) : random_.between(1, 2));
    structType();
    if (random_.oneIn(8)) {
      reduction();
      return std::move(case_);
    }
    table();
    gatherType_ = e_.anyType();
    for (unsigned i = random_.below(3); i > 0; --i) subKernel();
    kernel();
    return std::move(case_);
  }

  /// The length of the rows decides the size of a gang, and whether it spans several rows.
  Case runIdioms() && {
    start();
    constexpr unsigned longestRows[] = {3, 8, 16, 32, 64, 150};
    const unsigned longest = longestRows[random_.below(std::size(longestRows))];
    shape_ = {random_.between(longest / 2 + 1, longest), longest < 16 ? random_.between(1, 24) : 1};
    const Scalar scalar = random_.oneIn(3) ? Scalar::UInt : e_.anyType().scalar;
    const std::string type = Numeric{scalar}.name();
    for (const std::string variable : {"a", "b", "c"}) {
      parameter(fmt::format("{} {}<>", type, variable), shape_);
      e_.slots.push_back({variable, variable, {scalar}});
    }
    const unsigned outputs = random_.between(1, 3);
    for (unsigned i = 0; i < outputs; ++i) parameter(fmt::format("out {} o{}<>", type, i), shape_);
    line("kernel void {}({}) {{ //", case_.kernel, parameters_);
    for (unsigned i = 0; i < outputs; ++i) {
      const std::string output = fmt::format("o{}", i);
      line("  {} = {};", output, e_.idiom(scalar, 0));
      e_.slots.push_back({output, output, {scalar}});
    }
    line("}} //");
    return std::move(case_);
  }

private:
  template <class... Args>
  void line(fmt::format_string<Args...> format, Args&&... args) {
    case_.source += std::string(2 * indent_, ' ') + fmt::format(format, std::forward<Args>(args)...) + '\n';
  }
  std::string name(std::string_view stem) { return fmt::format("{}{}_{}", stem, names_++, case_.seed); }

  void start() {
    case_.kernel = name("k");
    line("#line 1 //");
    if (case_.seed / seedsWithOneRule % 2 == 1) case_.flags = "--multiply=legacy";
  }

  Shape randomShape(unsigned rank) {
    Shape shape(rank);
    for (unsigned& size : shape) size = random_.between(1, rank == 1 ? 41 : rank == 2 ? 7 : 3);
    return shape;
  }

  void structType() {
    const std::string inner = name("Inner");
    struct_ = name("Outer");
    for (const char* path : {".a", ".in.b", ".in.c", ".v[#]"}) fields_.push_back({"", path, e_.anyType(false)});
    line("typedef struct {{ {} b; {} c; }} {};", fields_[1].type.name(), fields_[2].type.name(), inner);
    line("typedef struct {{ {} a; {} in; {} v[3]; }} {};", fields_[0].type.name(), inner, fields_[3].type.name(),
         struct_);
  }

  void table() {
    const Numeric type = e_.anyType();
    const std::string variable = name("table");
    std::string values;
    for (int i = 0; i < 3; ++i) values += e_.literal(type) + ", ";
    line("const {} {}[] = {{{}}};", type.name(), variable, values);
    e_.slots.push_back({variable, variable + "[#]", type});
  }

  /// Puts a variable of a random type in scope, and gives the type's name.
  std::string addSlots(const std::string& variable, const std::string& text, bool isWritable, bool mayBeFixed = true) {
    if (random_.oneIn(7)) {
      for (const Slot& field : fields_) e_.slots.push_back({variable, text + field.text, field.type, isWritable});
      return struct_;
    }
    const Numeric type = e_.slots.emplace_back(Slot{variable, text, e_.anyType(), isWritable}).type;
    if (!mayBeFixed || type.scalar != Scalar::Float || !random_.oneIn(4)) return type.name();
    const auto encoding = random_.oneIn(2) ? signature::Encoding::Fixed : signature::Encoding::ShortFixed;
    return signature::Numeric{type.scalar, static_cast<std::uint8_t>(type.width), encoding}.name();
  }

  void declaration() {
    const std::string variable = name("v");
    const Numeric type = e_.anyType();
    const unsigned kind = random_.below(8);
    e_.begin();
    if (kind == 0) {
      const std::string first = e_.of(type, 2);
      line("{} {}[3] = {{{}, {}}};", type.name(), variable, first, e_.literal(type));
      e_.slots.push_back({variable, variable + "[#]", type, true});
    } else if (kind == 1) {
      line("{} {} = {{{}}};", struct_, variable, e_.of(fields_[0].type, 2));
      for (const Slot& field : fields_) e_.slots.push_back({variable, variable + field.text, field.type, true});
    } else {
      line("{}{} {} = {};", kind == 2 ? "volatile " : "", type.name(), variable, e_.of(type, 3));
      e_.slots.push_back({variable, variable, type, true});
    }
  }

  void assign(const Slot& slot, std::string_view op) {
    e_.begin(slot.variable);
    const Slot part = e_.place(slot);
    // An operand of another type is converted implicitly.
    Numeric type = part.type;
    if (random_.oneIn(6))
      type = {random_.oneIn(2) && op.size() == 1 ? Scalar::Float : Scalar::Int, random_.oneIn(2) ? 1 : type.width};
    line("{} {} {};", part.text, op, e_.of(type, 3));
  }

  void assignment() {
    const Slot slot = e_.writableSlot();
    assign(slot, isReal(slot.type.scalar) ? random_.among({"=", "=", "+=", "-=", "*="})
                                          : random_.among({"=", "=", "+=", "-=", "^=", "*=", ">>=", "|="}));
  }

  std::string condition() {
    e_.begin();
    return e_.condition(2);
  }

  void block(unsigned count) {
    const std::size_t slots = e_.slots.size();
    ++indent_;
    while (count-- > 0) statement();
    --indent_;
    e_.slots.resize(slots);
  }

  void loop() {
    const std::string counter = name("i");
    const unsigned kind = random_.below(4);
    const unsigned rounds = random_.between(1, 4);
    if (kind < 2) line("int {} = 0; //", counter);
    if (kind == 0) line("while ({}++ < {} && {}) {{ //", counter, rounds, condition());
    if (kind == 1) line("do {{ //");
    if (kind > 1)
      line("for (int {0} = 0; {0} < {1}; ++{0}) {{ //", counter, kind == 2 ? std::to_string(rounds) : "(limit & 3)");
    e_.slots.push_back({counter, counter, {}});
    const bool canBreak = std::exchange(canBreak_, true);
    const bool canContinue = std::exchange(canContinue_, true);
    block(random_.between(1, 3));
    canBreak_ = canBreak;
    canContinue_ = canContinue;
    e_.slots.pop_back();
    line("}}{}", kind == 1 ? fmt::format(" while (++{} < {} && {}); //", counter, rounds, condition()) : "");
  }

  void switchStatement() {
    e_.begin();
    line("switch ({} % 5) {{", e_.of({Scalar::Int}, 2));
    const bool canBreak = std::exchange(canBreak_, true);
    const unsigned count = random_.between(1, 4);
    const unsigned defaultAt = random_.below(count + 1);
    for (unsigned i = 0; i < count; ++i) {
      line("{}: {{", i == defaultAt ? "default" : fmt::format("case {}", static_cast<int>(i) - 1));
      block(random_.below(3));
      line("}}");
      if (!random_.oneIn(3)) line("break;");
    }
    canBreak_ = canBreak;
    line("}}");
  }

  void jump() {
    const unsigned kind = random_.below(4);
    const std::string test = indent_ > 2 && random_.oneIn(3) ? "" : fmt::format("if ({}) ", condition());
    e_.begin();
    if (canContinue_ && kind == 0) return line("{}continue;", test);
    if (canBreak_ && kind < 3) return line("{}break;", test);
    if (canDiscard_ && random_.oneIn(2)) return line("{}discard;", test);
    if (canReturn_) line("{}return {};", test, result_ ? e_.of(*result_, 2) : "");
  }

  /// Each scatter has one kind of atomic, so their order does not matter.
  void accumulate() {
    const auto [slot, atomic] = accumulators_[random_.below(accumulators_.size())];
    e_.begin();
    Slot part = e_.place(slot);
    if (part.type.width > 1) part.text += ".x";
    line("{}({}, {}); //", atomic == "atomicAdd" && random_.oneIn(3) ? "atomicSub" : atomic, part.text,
         e_.of({slot.type.scalar}, 2));
  }

  /// On the thread's own element, so the old value is known.
  void atomicOnOwn(const Slot& slot) {
    e_.begin(slot.variable);
    Slot part = e_.place(slot);
    if (part.type.width > 1) part.text += ".x";
    const Numeric type{slot.type.scalar};
    const auto atomic = isReal(type.scalar)
                            ? random_.among({"atomicAdd", "atomicSub", "atomicExch"})
                            : random_.among({"atomicAdd", "atomicMin", "atomicMax", "atomicExch", "atomicCAS"});
    const std::string expected = atomic == "atomicCAS" ? e_.literal(type) + ", " : "";
    const std::string old = name("old");
    line("{} {} = {}({}, {}{}); //", type.name(), old, atomic, part.text, expected, e_.of(type, 2));
    e_.slots.push_back({old, old, type, true});
  }

  void report() {
    if (random_.oneIn(12)) return line("assert({}); //", condition());
    const Numeric type{e_.anyType().scalar};
    e_.begin();
    const std::string value = e_.of(type, 2);
    if (isReal(type.scalar)) return line("printf(\"%a\\n\", max({}, -1e30f)); //", value);
    line("printf(\"%d: %{}x\\n\", limit, {}); //", isLong(type.scalar) ? "ll" : "", value);
  }

  void statement() {
    const unsigned kind = random_.below(indent_ > 3 || ++statements_ > 30 ? 8 : 12);
    if (kind == 0 && !vouts_.empty()) return line("push({});", vouts_[random_.below(vouts_.size())]);
    if (kind == 1 && !accumulators_.empty()) return accumulate();
    if (kind == 2 && reports_) return report();
    if (kind < 5) return assignment();
    if (kind < 7) return declaration();
    if (kind == 7) return jump();
    if (kind == 8) return loop();
    if (kind == 9 && random_.oneIn(2)) return switchStatement();
    line("if ({}) {{", condition());
    block(random_.between(1, 2));
    if (random_.oneIn(2)) {
      line("}} else {{");
      block(random_.between(1, 2));
    }
    line("}}");
  }

  void subKernel() {
    const std::size_t slots = e_.slots.size();
    Callee callee{name("f"), e_.anyType()};
    std::string parameters;
    const auto add = [&](std::string_view qualifier, Numeric type) {
      const std::string variable = name("p");
      parameters += fmt::format("{}{} {}, ", qualifier, type.name(), variable);
      e_.slots.push_back({variable, variable, type, true});
      return type;
    };
    if (random_.oneIn(3)) callee.output = add("out ", e_.anyType());
    for (unsigned i = random_.between(1, 2); i > 0; --i) callee.inputs.push_back(add("", e_.anyType()));
    if (random_.oneIn(2) || (!e_.callees.empty() && !e_.callees.back().array.empty())) {
      callee.array = "values";
      e_.slots.push_back({"values", "values[@]", gatherType_});
    }
    if (callee.array.empty() && random_.oneIn(2))
      line("kernel int {}({}float2 decoy) {{ return 0; }} //", callee.name, parameters);
    line("kernel {} {}({}{}) {{ //", callee.result.name(), callee.name, parameters,
         callee.array.empty() ? "int unused" : gatherType_.name() + " values[]");
    line("  int limit = (int)(float){}.x; //", e_.slots[slots].text);
    result_ = callee.result;
    block(random_.between(1, 3));
    e_.begin();
    line("  return {};", e_.of(callee.result, 3));
    line("}}");
    result_.reset();
    e_.slots.resize(slots);
    e_.callees.push_back(callee);
  }

  void parameter(std::string declaration, Shape shape = {}) {
    parameters_ += (parameters_.empty() ? "" : ", ") + std::move(declaration);
    case_.shapes.push_back(std::move(shape));
  }

  static std::string repeat(std::string_view text, std::size_t count) {
    return count == 0 ? "" : repeat(text, count - 1) += text;
  }

  void inputs() {
    parameter("int limit");
    parameter(gatherType_.name() + " values[]", randomShape(1));
    e_.slots.push_back({"values", "values[@]", gatherType_});
    for (unsigned i = random_.between(2, 5); i > 0; --i) {
      const std::string variable = name("a");
      const unsigned kind = random_.below(6);
      const unsigned rank = random_.between(1, 3);
      const std::string type = addSlots(variable,
                                        variable + repeat("[@]", kind == 0   ? rank
                                                                 : kind == 1 ? 2
                                                                             : 0),
                                        kind > 1, kind != 1);
      parameter(fmt::format("{} {}{}", type, variable,
                            kind == 0   ? repeat("[]", rank)
                            : kind == 1 ? "[2][3]"
                            : kind == 2 ? ""
                                        : "<>"),
                kind == 0  ? randomShape(rank)
                : kind < 3 ? Shape()
                           : shape_);
    }
    e_.slots.push_back({"", random_.oneIn(2) ? "instance()" : "instance().wzyx", {Scalar::Int, 4}});
  }

  /// Each thread has an element of its own, which may lie outside the stream.
  void scatter() {
    const std::string variable = name("s");
    std::string indices;
    for (std::size_t i = 0; i < shape_.size(); ++i) {
      const unsigned kind = random_.below(4);
      indices.insert(0, fmt::format("[{}instance().{}]",
                                    kind == 0             ? fmt::format("{} - ", shape_[i] - 1)
                                    : kind == 1 && i == 0 ? "1 + "
                                                          : "",
                                    "xyzw"[i]));
    }
    const std::size_t first = e_.slots.size();
    // What is read back from outside a stream is undefined, so such an element is only assigned.
    const bool isReadBack = indices.find('+') == std::string::npos && random_.oneIn(2) && groupSize_ == 0;
    const std::string type = addSlots(variable, variable + indices, true, !isReadBack);
    parameter(fmt::format("out {} {}{}", type, variable, repeat("[]", shape_.size())), shape_);
    results_.insert(results_.end(), e_.slots.begin() + static_cast<std::ptrdiff_t>(first), e_.slots.end());
    if (isReadBack && bitsOf(e_.slots[first].type.scalar) == 32 && random_.oneIn(3))
      ownElements_.push_back(e_.slots[first]);
    if (!isReadBack) e_.slots.resize(first);
  }

  void accumulator() {
    const std::string variable = name("c");
    const Numeric type{random_.oneIn(2) ? Scalar::Int : Scalar::UInt, random_.oneIn(4) ? 2U : 1U};
    const unsigned rank = random_.between(1, 2);
    parameter(fmt::format("out {} {}{}", type.name(), variable, repeat("[]", rank)), randomShape(rank));
    accumulators_.push_back(
        {{variable, variable + repeat("[@]", rank), type},
         random_.among({"atomicAdd", "atomicMin", "atomicMax", "atomicAnd", "atomicOr", "atomicXor"})});
  }

  void outputs() {
    const bool scatters = groupSize_ != 0 || random_.oneIn(3);
    for (unsigned i = scatters ? random_.between(1, 2) : 0; i > 0; --i) scatter();
    const bool hasVout = !scatters && !case_.domain && random_.oneIn(4);
    const bool onlyPushes = hasVout && parameters_.find("<>") != std::string::npos && random_.oneIn(2);
    for (unsigned i = groupSize_ != 0 || onlyPushes ? 0
                      : scatters                    ? random_.below(2)
                      : random_.oneIn(12)           ? 9
                                                    : random_.between(1, 3);
         i > 0; --i) {
      const std::string variable = name("o");
      const std::size_t first = e_.slots.size();
      parameter(fmt::format("out {} {}<>", addSlots(variable, variable, true), variable), shape_);
      results_.insert(results_.end(), e_.slots.begin() + static_cast<std::ptrdiff_t>(first), e_.slots.end());
    }
    for (unsigned i = hasVout ? random_.between(1, 2) : 0; i > 0; --i) vout();
    for (unsigned i = random_.oneIn(6) ? random_.between(1, 2) : 0; i > 0; --i) accumulator();
  }

  /// A signature has two parameters for it.
  void vout() {
    const std::string& variable = vouts_.emplace_back(name("e"));
    parameter(fmt::format("vout [] {} {}<>", addSlots(variable, variable, true), variable), shape_);
    case_.shapes.push_back(shape_);
  }

  void exchange() {
    const Numeric type = e_.anyType();
    const std::string tile = name("tile");
    const bool isLooped = random_.oneIn(3);
    line("shared {} {}[{}]; //", type.name(), tile, groupSize_);
    if (isLooped) line("for (int round = 0; round < (limit & 3); ++round) {{ //");
    e_.begin();
    line("{}[{}] = {}; //", tile, random_.oneIn(2) ? "me" : fmt::format("(me + 3) % {}", groupSize_), e_.of(type, 2));
    line("syncGroup(); //");
    if ((type.scalar == Scalar::Int || type.scalar == Scalar::UInt) && random_.oneIn(2)) {
      const auto atomic = random_.among({"atomicAdd", "atomicMin", "atomicXor"});
      e_.begin();
      line("{}({}[me / 3].x, {}); //", atomic, tile, e_.of({type.scalar}, 2));
      line("syncGroup(); //");
    }
    e_.slots.push_back({tile, fmt::format("{}[(me * 5 + #) % {}]", tile, groupSize_), type});
    const Slot target = e_.writableSlot();
    line("{} += {}.x;", e_.place(target).text, e_.place(e_.slots.back()).text);
    block(2);
    e_.slots.pop_back();
    line("syncGroup(); //");
    if (isLooped) line("}} //");
  }

  void chooseDomain() {
    harness::Domain& domain = case_.domain.emplace();
    for (std::size_t i = 0; i < shape_.size(); ++i) {
      domain.offset[i] = random_.below(shape_[i]);
      domain.size[i] = random_.below(shape_[i] - domain.offset[i] + 1);
    }
  }

  void kernel() {
    constexpr std::array<unsigned, 3> groups[] = {{4, 1, 1}, {7, 1, 1}, {16, 1, 1}, {64, 1, 1}, {4, 4, 1}, {3, 2, 2}};
    const auto [width, height, depth] = groups[random_.below(std::size(groups))];
    if (random_.oneIn(4)) groupSize_ = width * height * depth;
    reports_ = random_.oneIn(10);
    if (random_.oneIn(4)) chooseDomain();
    inputs();
    outputs();
    if (groupSize_ != 0) line("Attribute[GroupSize({}, {}, {})] //", width, height, depth);
    line("kernel void {}({}) {{ //", case_.kernel, parameters_);
    indent_ = 1;
    line("int spare = limit; //");
    e_.slots.push_back({"spare", "spare", {}, true});
    if (groupSize_ != 0)
      line("int me = instanceInGroup().x + {} * (instanceInGroup().y + {} * instanceInGroup().z); //", width, height);
    for (const Slot& slot : ownElements_) atomicOnOwn(slot);
    statements_ = 0;
    for (unsigned exchanges = groupSize_ != 0 ? random_.below(3) : 0; exchanges > 0; --exchanges) {
      canReturn_ = false;
      statement();
      exchange();
    }
    canReturn_ = true;
    canDiscard_ = groupSize_ == 0 && vouts_.empty();
    for (unsigned i = random_.between(2, 6); i > 0; --i) statement();
    for (const Slot& result : results_) {
      const bool isReadable = std::ranges::find(e_.slots, result.variable, &Slot::variable) != e_.slots.end();
      assign(result, isReadable ? "+=" : "=");
    }
    if (!accumulators_.empty()) accumulate();
    for (const std::string& variable : vouts_) line("if ({}) push({});", condition(), variable);
    indent_ = 0;
    line("}} //");
  }

  /// Only operations that are not rounded, so that every plan gives the same bits.
  void reduction() {
    const bool isStruct = random_.oneIn(3);
    const Numeric type = e_.anyType();
    Shape input = shape_;
    for (unsigned& size : input) size *= random_.between(1, shape_.size() > 2 ? 3 : 13);
    if (random_.oneIn(2)) shape_ = {1};
    case_.shapes = {input, shape_};
    line("reduce void {0}({1} a<>, reduce {1} r<>) {{ //", case_.kernel, isStruct ? struct_ : type.name());
    if (!isStruct) fields_ = {{"", "", type}};
    for (const Slot& field : fields_) {
      const auto form = isReal(field.type.scalar)
                            ? random_.among({"r{0} = min(a{0}, r{0});", "r{0} = max(r{0}, a{0});",
                                             "r{0} = a{0} != 0 ? a{0} : r{0};", "r{0} = max(r{0}, abs(a{0}));"})
                            : random_.among({"r{0} += a{0};", "r{0} ^= a{0};", "r{0} *= a{0};",
                                             "r{0} = a{0} > r{0} ? a{0} : r{0};", "r{0} += a{0} * a{0};",
                                             "if (a{0}.x & 1) r{0} |= a{0} >> 2;", "r{0} = r{0} * 3 - a{0};"});
      const bool isArray = field.text.ends_with(']');
      line("  {}{} //", isArray ? "for (int i = 0; i < 3; ++i) " : "",
           fmt::format(fmt::runtime(form), isArray ? ".v[i]" : field.text));
    }
    line("}} //");
  }

  Random random_;
  Expressions e_;
  Case case_;
  Shape shape_;
  std::string struct_, parameters_;
  std::vector<Slot> fields_, results_, ownElements_;
  std::vector<std::pair<Slot, std::string_view>> accumulators_;  ///< With their atomics.
  std::vector<std::string> vouts_;
  Numeric gatherType_;
  std::optional<Numeric> result_;
  unsigned names_ = 0, indent_ = 0, statements_ = 0, groupSize_ = 0;
  bool canBreak_ = false, canContinue_ = false, canReturn_ = true, canDiscard_ = false, reports_ = false;
};

void fillComponent(std::byte* target, signature::Numeric type, Random& random) {
  using Limits = std::numeric_limits<double>;
  const std::array special{0.0, -0.0, Limits::infinity(), -Limits::infinity(), Limits::quiet_NaN(), 1e-40, 3e9, -1e20};
  const double small = static_cast<int>(random.below(21)) - 6;
  const double real = random.oneIn(24)  ? special[random.below(special.size())]
                      : random.oneIn(2) ? small
                                        : small + random.below(1000) / 997.0;
  const auto single = static_cast<float>(real);
  const std::uint64_t integer = random.oneIn(3)    ? random.bits()
                                : random.oneIn(16) ? 1U << 31
                                                   : static_cast<std::int64_t>(small);
  const void* value = &integer;
  if (type.scalar == Scalar::Double) value = &real;
  if (type.scalar == Scalar::Float && type.encoding == signature::Encoding::Plain) value = &single;
  std::memcpy(target, value, type.componentBytes());
}

}  // namespace

Case generate(std::uint64_t seed, bool allowsApproximate) {
  return seed % 3 == 2 ? generateIdioms(seed) : Generator(seed, allowsApproximate).run();
}

Case generateIdioms(std::uint64_t seed) { return Generator(seed, false).runIdioms(); }

std::vector<harness::Data> randomArguments(const Case& test, const signature::KernelSignature& kernel) {
  Random random(~test.seed);
  std::vector<harness::Data> arguments;
  for (const signature::Parameter& parameter : kernel.parameters) {
    harness::Data& data = arguments.emplace_back(harness::Data{.shape = test.shapes.at(arguments.size())});
    const signature::Element& element = parameter.element;
    data.bytes.resize(signature::countOf(data.shape.empty() ? parameter.extents : data.shape) * element.bytes);
    for (std::size_t start = 0; start < data.bytes.size(); start += element.bytes) {
      for (const signature::Leaf& leaf : element.leaves) {
        for (unsigned lane = 0; lane < leaf.type.width; ++lane)
          fillComponent(&data.bytes[start + leaf.offset + lane * leaf.type.componentBytes()], leaf.type, random);
      }
    }
  }
  return arguments;
}

}  // namespace brcc::differential
