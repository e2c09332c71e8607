// SSA construction for structured code. A walk keeps each variable's reaching definition: a Set, or a merge of
// definitions. A Get whose definition has a visible value is replaced by it; the others keep their Sets alive.
#include <algorithm>
#include <limits>
#include <utility>

#include "core/opt/passes.h"
#include "core/opt/scopes.h"
#include "core/support/assert.h"

namespace brcc::opt {
namespace {

using namespace ir;

constexpr std::uint32_t none = std::numeric_limits<std::uint32_t>::max();

class Promoter {
public:
  explicit Promoter(Function& function)
      : function_(function),
        scopes_(function),
        definitionOf_(function.insts.size()),
        stamps_(function.variables.size()),
        positions_(function.variables.size()) {
    for (const Type type : function.variables) current_.push_back(addDefinition(function.constant(type, 0)));
  }

  bool run() {
    visit(Function::entry);
    for (const Value get : keptGets_) markLive(definitionOf_[get]);
    rename();
    return changed_;
  }

private:
  using Id = std::uint32_t;
  struct Definition {
    Value value = noValue;  ///< What the variable holds, if some instruction is known to have that value.
    std::uint32_t firstEdge = none;
    Id web = none;  ///< Parent in a union-find forest; `none` while dead.
  };
  struct Edge {
    Id from;
    std::uint32_t next;
  };
  struct Change {
    Variable variable;
    Id definition;
  };
  struct Carried {
    Variable variable;
    Id header, exit;
  };

  Id addDefinition(Value value) {
    definitions_.push_back({.value = value});
    return static_cast<Id>(definitions_.size() - 1);
  }

  void addEdge(Id merge, Id from) {
    std::uint32_t& first = definitions_[merge].firstEdge;
    if (first != none && edges_[first].from == from) return;
    edges_.push_back({from, first});
    first = static_cast<std::uint32_t>(edges_.size() - 1);
  }

  void assign(Variable variable, Id definition) {
    undo_.push_back({variable, current_[variable]});
    current_[variable] = definition;
  }

  /// Undoes the assignments since `mark`, and returns the last one of each variable.
  std::vector<Change> rollBack(std::size_t mark) {
    std::vector<Change> changes;
    ++stamp_;
    for (; undo_.size() > mark; undo_.pop_back()) {
      const auto [variable, previous] = undo_.back();
      if (std::exchange(stamps_[variable], stamp_) != stamp_) changes.push_back({variable, current_[variable]});
      current_[variable] = previous;
    }
    return changes;
  }

  /// Returns whether control reaches the end of the block.
  bool visit(BlockId id) {
    scopes_.open(id);
    bool reachesEnd = true;
    Block& block = function_.blocks[id];
    std::size_t kept = 0;
    for (std::size_t i = 0; i < block.size() && reachesEnd; ++i) {
      const Value value = block[i];
      Inst& inst = function_[value];
      scopes_.updateOperands(inst);
      scopes_.define(value, id);
      switch (inst.op) {
        case Op::Get:
          if (forward(value)) continue;
          break;
        case Op::Set:
          definitionOf_[value] = addDefinition(inst.args[0]);
          assign(inst.imm, definitionOf_[value]);
          break;
        case Op::If: reachesEnd = visitIf(inst.imm); break;
        case Op::Loop: visitLoop(inst.imm); break;
        case Op::Break:
        case Op::Continue:
          addLoopEdges(inst.op == Op::Break ? &Carried::exit : &Carried::header);
          reachesEnd = false;
          break;
        default: BRCC_ASSERT(inst.blockCount() == 0 && !has(inst.op, Terminator));
      }
      block[kept++] = value;
    }
    changed_ |= kept != block.size();
    block.resize(kept);
    scopes_.close(id);
    return reachesEnd;
  }

  bool forward(Value get) {
    const Id reaching = current_[function_[get].imm];
    Value& known = definitions_[reaching].value;
    if (scopes_.isVisible(known)) {
      scopes_.replace(get, known);
      return true;
    }
    known = get;
    definitionOf_[get] = reaching;
    keptGets_.push_back(get);
    return false;
  }

  void merge(Variable variable, Id left, Id right) {
    const Value value = definitions_[left].value;
    const Id merged = addDefinition(value == definitions_[right].value ? value : noValue);
    addEdge(merged, left);
    addEdge(merged, right);
    assign(variable, merged);
  }

  bool visitIf(BlockId then) {
    const std::size_t mark = undo_.size();
    const bool thenReaches = visit(then);
    std::vector<Change> thenChanges = rollBack(mark);
    const bool elseReaches = visit(then + 1);
    const std::vector<Change> elseChanges = rollBack(mark);
    if (!thenReaches || !elseReaches) {
      for (const Change& change : thenReaches ? thenChanges : elseChanges) assign(change.variable, change.definition);
      return thenReaches || elseReaches;
    }
    // The stamps still mark the variables that the else branch changed.
    for (std::uint32_t i = 0; i < elseChanges.size(); ++i) positions_[elseChanges[i].variable] = i;
    for (const auto [variable, definition] : thenChanges) {
      const bool inBoth = std::exchange(stamps_[variable], 0) == stamp_;
      merge(variable, definition, inBoth ? elseChanges[positions_[variable]].definition : current_[variable]);
    }
    for (const auto [variable, definition] : elseChanges) {
      if (stamps_[variable] == stamp_) merge(variable, current_[variable], definition);
    }
    return true;
  }

  void visitLoop(BlockId body) {
    std::vector<Carried> carried;
    ++stamp_;
    function_.walk(body, [&](Value value) {
      const Inst& inst = function_[value];
      if (inst.op != Op::Set || std::exchange(stamps_[inst.imm], stamp_) == stamp_) return;
      carried.push_back({static_cast<Variable>(inst.imm), addDefinition(noValue), addDefinition(noValue)});
    });
    loops_.push_back(&carried);
    addLoopEdges(&Carried::header);
    const std::size_t mark = undo_.size();
    for (const Carried& entry : carried) assign(entry.variable, entry.header);
    if (visit(body)) addLoopEdges(&Carried::header);
    loops_.pop_back();
    rollBack(mark);
    for (const Carried& entry : carried) assign(entry.variable, entry.exit);
  }

  void addLoopEdges(Id Carried::* target) {
    for (const Carried& entry : *loops_.back()) addEdge(entry.*target, current_[entry.variable]);
  }

  Id webOf(Id id) {
    while (definitions_[id].web != id) id = definitions_[id].web = definitions_[definitions_[id].web].web;
    return id;
  }

  void markLive(Id root) {
    if (definitions_[root].web != none) return;
    definitions_[root].web = root;
    for (work_ = {root}; !work_.empty();) {
      const Id id = work_.back();
      work_.pop_back();
      for (std::uint32_t edge = definitions_[id].firstEdge; edge != none; edge = edges_[edge].next) {
        const Id from = edges_[edge].from;
        if (definitions_[from].web == none) {
          definitions_[from].web = from;
          work_.push_back(from);
        }
        definitions_[webOf(from)].web = webOf(root);
      }
    }
  }

  void rename() {
    const std::vector<Type> types = std::exchange(function_.variables, {});
    std::vector<Variable> names(definitions_.size(), none);
    const auto nameOf = [&](Id definition, Type type) {
      Variable& name = names[webOf(definition)];
      return name != none ? name : name = function_.addVariable(type);
    };
    renameIn(Function::entry, [&](Value value) {
      Inst& inst = function_[value];
      if (definitions_[definitionOf_[value]].web == none) return false;
      inst.imm = nameOf(definitionOf_[value], types[inst.imm]);
      return true;
    });

    // The first definitions are the initial zeros, which become Sets like any other.
    Block zeros;
    for (Id id = 0; id < types.size(); ++id) {
      if (definitions_[id].web == none) continue;
      zeros.push_back(
          function_.create({.op = Op::Set, .args = {function_.constant(types[id], 0)}, .imm = nameOf(id, types[id])}));
    }
    Block& entry = function_.blocks[Function::entry];
    entry.insert(entry.begin(), zeros.begin(), zeros.end());
  }

  template <class Rename>
  void renameIn(BlockId id, const Rename& renameIfLive) {
    changed_ |= 0 != std::erase_if(function_.blocks[id], [&](Value value) {
                  const Inst& inst = function_[value];
                  for (unsigned i = 0; i < inst.blockCount(); ++i) renameIn(inst.imm + i, renameIfLive);
                  return (inst.op == Op::Get || inst.op == Op::Set) && !renameIfLive(value);
                });
  }

  Function& function_;
  Scopes scopes_;
  std::vector<Definition> definitions_;
  std::vector<Edge> edges_;
  std::vector<Id> definitionOf_;  ///< By instruction: what a Set makes or a Get sees.
  std::vector<Id> current_;       ///< By variable.
  std::vector<std::uint32_t> stamps_, positions_;
  std::uint32_t stamp_ = 0;
  std::vector<Change> undo_;
  std::vector<const std::vector<Carried>*> loops_;
  std::vector<Value> keptGets_;
  std::vector<Id> work_;
  bool changed_ = false;
};

}  // namespace

bool promoteVariables(ir::Function& function) { return !function.variables.empty() && Promoter(function).run(); }

}  // namespace brcc::opt
