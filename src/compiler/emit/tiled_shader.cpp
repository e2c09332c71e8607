// A compute shader whose groups each work through a tile: a long run of elements, which are numbered x fastest.
#include "compiler/abi/tiles.h"
#include "compiler/emit/stage.h"
#include "compiler/emit/tables.h"
#include "compiler/emit/tile_fold.h"
#include "compiler/emit/tile_look_back.h"
#include "compiler/emit/tile_scan.h"
#include "core/signature/tiles.h"

namespace brcc::emit {
namespace {

using ir::Op;
using ir::Value;
namespace tiles = signature::tiles;

std::uint32_t itemsPerThread(const Shader& shader) {
  return shader.technique.roundLength / shader.technique.tileThreads();
}

std::uint32_t sharedWordsOf(const Shader& shader) {
  if (!shader.signature.isReduction && shader.kernel.vouts.empty()) return abi::tiles::tableWords;
  const std::uint32_t threads = shader.technique.tileThreads();
  const std::uint32_t elementWords = shader.kernel.parameters[shader.signature.leadingOutput]->type.wordCount();
  return shader.pass().tallies ? threads * elementWords
                               : sharedWordsOfScan(threads, itemsPerThread(shader), elementWords);
}

class TiledShader {
public:
  explicit TiledShader(Invocation& invocation)
      : invocation_(invocation),
        shader_(invocation.shader()),
        b_(invocation.builder()),
        leading_(shader_.signature.leadingOutput),
        control_(invocation.slots().constant(Usage::Tiles, leading_, 4)),
        tile_(chooseTile()),
        begin_(b_.op(Op::IMul, tile_, control_[1])),
        end_(b_.op(Op::UMin, b_.op(Op::IAdd, begin_, control_[1]), control_[0])) {}

  void build() {
    if (shader_.signature.isReduction) return shader_.pass().tallies ? foldReduction() : scanReduction();
    if (shader_.kernel.vouts.empty()) return accumulate();
    if (shader_.pass().tallies) return countPushes();
    shader_.technique.tileThreads() == 1 ? pushSerially() : pushAsGroup();
  }

private:
  /// For each parameter, the words of a stream's element that a thread starts with.
  using Elements = std::vector<Values>;

  bool mayLookBack() const { return shader_.pass().hasGroupWords || shader_.pass().pushesAtMostOnce; }
  /// A compaction has them in place of its carries.
  std::uint32_t uavOfGroupWords() const { return shader_.signature.uavSlotsOf(shader_.pass()).size() - 1; }

  Value has(tiles::Flags flag) {
    if (flag == tiles::SinglePass && !mayLookBack()) return b_.boolean(false);
    return b_.op(Op::INe, b_.op(Op::And, control_[2], b_.i32(flag)), b_.i32(0));
  }

  /// A device may start groups in any order, and none must wait for one that has not started.
  Value chooseTile() {
    if (!mayLookBack()) return b_.op(Op::Group);
    const ir::Variable tile = b_.declare({b_.op(Op::Group)})[0];
    const Value address = b_.i32(4 * shader_.technique.tileThreads());
    b_.beginIf(has(tiles::SinglePass));
    inFirstThread(b_, [&] {
      b_.op(Op::StoreShared, address,
            b_.access(Op::AtomicBuffer, uavOfGroupWords(), static_cast<unsigned>(AtomicKind::Add),
                      b_.i32(tiles::counterWord), b_.i32(1), b_.i32(0)));
    });
    b_.op(Op::Barrier);
    b_.set(tile, b_.op(Op::LoadShared, address));
    b_.endIf();
    return b_.get(tile);
  }

  Elements load(Value index) {
    Elements elements(shader_.signature.parameters.size());
    for (const Role role : {Role::Input, Role::InputOutput}) {
      for (const ParameterId stream : invocation_.parametersOf(role))
        elements[stream] = invocation_.loadElement(stream, index);
    }
    return elements;
  }

  /// Does what the thread of that number would, but for storing its outputs.
  void runThread(Value index, const Elements& elements) {
    for (ParameterId id = 0; id < elements.size(); ++id) invocation_.argument(id) = elements[id];
    const Values relative = decode(b_, index, invocation_.slots().domainSize(4));
    invocation_.start(b_.map(Op::IAdd, relative, invocation_.slots().domainOffset(4)));
    invocation_.runKernel();
  }

  /// The neighbours that a thread takes. Engines load four bytes as one word, but stores would then lie apart.
  std::uint32_t runLength() const {
    const auto suits = [](const signature::Parameter& parameter) {
      return parameter.role == Role::Input ? parameter.element.bytes == 1 : !isStreamOutput(parameter.role);
    };
    return abi::tiles::isBrief(shader_.kernel) && std::ranges::all_of(shader_.signature.parameters, suits) ? 4 : 1;
  }

  /// Calls `visit(index, elements)` for this thread's share of the tile.
  void forEachElement(auto visit) {
    const std::uint32_t threads = shader_.technique.tileThreads(),
                        batchLength = threads * abi::tiles::batchOf(shader_.kernel);
    const auto visitSingly = [&](Value first) {
      b_.count(first, end_, threads, [&](Value index) { visit(index, load(index)); });
    };
    if (threads == 1) return visitSingly(begin_);

    const Value me = b_.op(Op::ThreadInGroup);
    const Value rest = b_.op(Op::URem, b_.op(Op::ISub, end_, begin_), b_.i32(batchLength));
    const Value endOfBatches = b_.op(Op::ISub, end_, rest);
    b_.count(begin_, endOfBatches, batchLength, [&](Value start) {
      const std::uint32_t run = runLength();
      const Value first = b_.op(Op::IAdd, start, b_.op(Op::IMul, me, b_.i32(run)));
      const auto indexAt = [&](Value step) { return b_.op(Op::IAdd, first, step); };
      const auto indexOf = [&](std::uint32_t i) { return indexAt(b_.i32(i / run * run * threads + i % run)); };
      std::vector<Elements> batch;
      while (batch.size() < batchLength / threads) batch.push_back(load(indexOf(batch.size())));
      if (abi::tiles::isBrief(shader_.kernel)) {
        for (std::uint32_t i = 0; i < batch.size(); ++i) visit(indexOf(i), batch[i]);
      } else {
        b_.count(b_.i32(0), b_.i32(batchLength), threads,
                 [&](Value step) { visit(indexAt(step), chosen(batch, step)); });
      }
    });
    visitSingly(b_.op(Op::IAdd, endOfBatches, me));
  }

  Elements chosen(const std::vector<Elements>& batch, Value step) {
    Elements elements = batch[0];
    for (std::uint32_t i = 1; i < batch.size(); ++i) {
      const Value isThis = b_.op(Op::IEq, step, b_.i32(i * shader_.technique.tileThreads()));
      for (ParameterId id = 0; id < elements.size(); ++id)
        if (!elements[id].empty()) elements[id] = b_.map(Op::Select, {isThis}, batch[i][id], elements[id]);
    }
    return elements;
  }

  void accumulate() {
    Tables tables(shader_, invocation_.slots(), b_);
    tables.clear();
    forEachElement([&](Value index, const Elements& elements) {
      runThread(index, elements);
      for (const Role role : {Role::Output, Role::InputOutput}) {
        for (const ParameterId output : invocation_.parametersOf(role))
          invocation_.storeElement(output, index, invocation_.argument(output));
      }
    });
    tables.flush();
  }

  /// Gives the place after the thread's last push. That place is the kernel's leading output.
  Value pushFrom(Value place, Value index, Elements elements) {
    elements[leading_] = {place};
    runThread(index, elements);
    return invocation_.argument(leading_)[0];
  }

  /// Sums stop at one more than a stream can hold, so that too many is never taken for few.
  void addCount(ir::Variable total, Value count) {
    const Value sum = b_.get(total);
    b_.set(total, b_.op(Op::IAdd, sum, b_.op(Op::UMin, count, b_.op(Op::ISub, b_.i32(largestIndex + 1), sum))));
  }

  void countPushes() {
    const ir::Variable total = b_.declare({b_.i32(0)})[0];
    forEachElement(
        [&](Value index, const Elements& elements) { addCount(total, pushFrom(b_.i32(0), index, elements)); });
    const Value me = b_.op(Op::ThreadInGroup);
    const Value address = b_.op(Op::Shl, me, b_.i32(2));
    b_.op(Op::StoreShared, address, b_.get(total));
    b_.op(Op::Barrier);
    b_.beginIf(b_.op(Op::IEq, me, b_.i32(0)));
    b_.count(b_.i32(4), b_.i32(4 * shader_.technique.tileThreads()), 4,
             [&](Value other) { addCount(total, b_.op(Op::LoadShared, other)); });
    b_.access(Op::StoreBuffer, shader_.pass().uavs.size(), 0, tile_, b_.boolean(true), b_.get(total));
    b_.endIf();
  }

  void pushSerially() {
    const ir::Variable place = b_.declare(carry())[0];
    b_.count(begin_, end_, 1, [&](Value index) {
      const Elements elements = load(index);
      b_.set(place, pushFrom(b_.get(place), index, elements));
    });
  }

  void pushAsGroup() {
    const auto runAt = [&](Value index, const Elements& elements, Value place, Value stores) {
      invocation_.guardStores(stores);
      return b_.onlyIf(b_.op(Op::ULt, index, end_), [&] { return pushFrom(place, index, elements); });
    };
    const TileScan scan{
        .begin = begin_,
        .end = end_,
        .carry = b_.map(Op::Select, {has(tiles::SinglePass)}, {b_.i32(0)}, carry()),
        .hasCarry = b_.boolean(true),
        .isExclusive = b_.boolean(true),
        .fetch = [&](Value index) { return load(index); },
        .elementOf = [&](Value index,
                         const Elements& given) { return Values{runAt(index, given, b_.i32(0), b_.boolean(false))}; },
        .store = [&](Value index, const Elements& given,
                     const Values& place) { runAt(index, given, place[0], ir::noValue); },
        .fold = [&](const Values& total, const Values& count) { return b_.map(Op::IAdd, total, count); }};
    GroupPlan plan = planFor(scan, b_.i32(itemsPerThread(shader_)));
    plan.isUnrolled = plan.keepsFetched = abi::tiles::isBrief(shader_.kernel);
    plan.totalBefore = [&, lookBack = plan.totalBefore](const SharedElements& shared, const Values& total) {
      const Values before = lookBack(shared, total);
      const Value all =
          b_.op(Op::Select, b_.op(Op::IEq, tile_, b_.i32(0)), total[0], b_.op(Op::IAdd, before[0], total[0]));
      b_.beginIf(b_.op(Op::IEq, end_, control_[0]));
      inFirstThread(b_, [&] {
        b_.access(Op::StoreBuffer, uavOfGroupWords(), 0, b_.i32(tiles::pushesWord), b_.boolean(true), all);
      });
      b_.endIf();
      return before;
    };
    scanAsGroup(b_, scan, plan);
  }

  ParameterId foldedInput() { return invocation_.parametersOf(Role::Input).at(0); }

  Values fold(const Values& total, const Values& element) {
    invocation_.argument(foldedInput()) = element;
    invocation_.argument(leading_) = total;
    invocation_.runKernel();
    return invocation_.argument(leading_);
  }

  void foldReduction() {
    invocation_.start({});
    const Values total =
        foldAsGroup(b_, {.begin = begin_,
                         .end = end_,
                         .threads = shader_.technique.tileThreads(),
                         .batch = abi::tiles::isBrief(shader_.kernel) ? abi::tiles::foldedBatch : 1,
                         .load = [&](Value index) { return invocation_.loadElement(foldedInput(), index); },
                         .fold = std::bind_front(&TiledShader::fold, this)});
    inFirstThread(b_, [&] { invocation_.storeElement(leading_, tile_, total); });
  }

  void scanReduction() {
    const ParameterId input = foldedInput();
    const sema::Function* map = shader_.kernel.elementMap;
    // A map may loop for ever on what lies beyond the end, where a group goes too.
    const Value last =
        map != nullptr && shader_.technique.tileThreads() > 1 ? b_.op(Op::ISub, end_, b_.i32(1)) : ir::noValue;
    const auto inside = [&](Value index) { return last != ir::noValue ? b_.op(Op::UMin, index, last) : index; };
    const auto store = [&](Value index, const Elements&, const Values& result) {
      // Beyond the end may lie the next tile.
      b_.beginIf(shader_.technique.tileThreads() > 1 ? b_.op(Op::ULt, index, end_) : b_.boolean(true));
      invocation_.storeElement(leading_, index, result);
      b_.endIf();
    };
    invocation_.start({});
    // The first tile has a carry if the scan is exclusive, and so has each that starts afresh.
    const Value startsScan = b_.op(Op::Or, b_.op(Op::IEq, tile_, b_.i32(0)), has(tiles::Apart));
    const TileScan scan{.begin = begin_,
                        .end = end_,
                        .carry = carry(),
                        .hasCarry = b_.op(Op::Or, b_.op(Op::And, startsScan, has(tiles::Exclusive)),
                                          b_.op(Op::Not, b_.op(Op::Or, startsScan, has(tiles::SinglePass)))),
                        .isExclusive = has(tiles::Exclusive),
                        .fetch = [&](Value index) { return Elements{invocation_.loadElement(input, inside(index))}; },
                        .elementOf = [&](Value, const Elements& fetched) { return invocation_.mapElement(fetched[0]); },
                        .store = store,
                        .fold = std::bind_front(&TiledShader::fold, this)};
    if (shader_.technique.tileThreads() == 1) return scanSerially(b_, scan);
    GroupPlan plan = planFor(scan, control_[3]);
    plan.isUnrolled = map == nullptr || abi::tiles::isBrief(*map->callees.at(0));
    scanAsGroup(b_, scan, plan);
  }

  Values carry() {
    Values words;
    std::uint32_t uav = shader_.pass().uavs.size();
    for (const signature::Field& field : shader_.pass().carries)
      words.append(
          invocation_.loadFromUav(uav++, tile_, shader_.signature[field].element.leaves[field.leaf].type.words()));
    return words;
  }

  GroupPlan planFor(const TileScan& scan, Value items) {
    const Value lastTile = b_.op(Op::UDiv, b_.op(Op::ISub, control_[0], b_.i32(1)), control_[1]);
    const LookBack chain{uavOfGroupWords(), tile_, b_.op(Op::IAdd, lastTile, b_.i32(1)), scan.fold};
    return {.threads = shader_.technique.tileThreads(),
            .mostItems = itemsPerThread(shader_),
            .items = items,
            .looksBack = has(tiles::SinglePass),
            .totalBefore = std::bind_front(lookBack, std::ref(b_), chain)};
  }

  Invocation& invocation_;
  const Shader& shader_;
  lower::VectorBuilder& b_;
  ParameterId leading_;
  Values control_;  ///< The constant `Usage::Tiles`.
  Value tile_, begin_, end_;
};

class TiledStage final : public Stage {
public:
  void build(Invocation& invocation) const override { TiledShader(invocation).build(); }

  void declare(const Shader& shader, il::Program& program) const override {
    program.stage = il::Stage::Compute;
    program.threadsPerGroup = shader.technique.tileThreads();
    if (program.threadsPerGroup == 1) return;
    program.sharedArrays.push_back({0, 4 * sharedWordsOf(shader)});
  }
};

}  // namespace

const Stage& tiledStage() {
  static constexpr TiledStage stage{};
  return stage;
}

}  // namespace brcc::emit
