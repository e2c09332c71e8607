#include "runtime/fusion/window.h"

#include <ranges>
#include <unordered_set>

#include "runtime/device/profile.h"
#include "runtime/fusion/running/launches.h"

namespace brcc::fusion {
namespace {

/// A full window runs its older half, which then holds a whole number of rounds of most loops. Since the newer half has
/// overwritten their streams, few of its results are stored.
constexpr std::size_t halfWindow = 12;
/// With the small launches among them, such as those that set a grid's borders.
constexpr std::size_t mostPending = 8 * halfWindow;
constexpr std::size_t mostUnstored = 64;
/// A stream that has several uses in a round of a loop is stored in all of them, if one needs it.
constexpr unsigned resultsStoredAfterUse = 4;

void noteUse(const Contents& contents) {
  if (contents.isComputed && !contents.isPending()) contents.stream->resultsToStore = resultsStoredAfterUse;
}

void forEachResult(const Recipe& recipe, auto visit) {
  for (std::size_t i = 0; i < recipe.outputs.size(); ++i)
    if (Contents* result = recipe.result(i)) visit(*result);
}

using Seen = std::unordered_set<const Contents*>;

/// Visits what the recipe reads, and goes on behind each for which `visit` returns true.
void walkBehind(const Recipe& recipe, Seen& seen, auto visit) {
  for (const Recipe::Input& input : recipe.inputs) {
    Contents* contents = input.contents.get();
    if (contents != nullptr && seen.insert(contents).second && visit(*contents) && !contents->isStored())
      walkBehind(*contents->recipe, seen, visit);
  }
}

}  // namespace

std::size_t Window::largePending() const { return std::ranges::count(pending_, false, &Recipe::isSmall); }

void Window::record(std::shared_ptr<Recipe> recipe, std::span<Stream* const> outputs) {
  if (pending_.size() == mostPending || (!recipe->isSmall && largePending() == 2 * halfWindow)) runOlderHalf();
  for (const Recipe::Input& input : recipe->inputs) {
    noteUse(*input.contents);
    input.contents->isConsumed = true;
  }
  for (const Stream* stream : outputs) runIfUnconsumed(*stream->contents);

  std::vector<std::shared_ptr<Contents>> results;
  for (const Stream* stream : outputs) results.push_back(std::make_shared<Contents>(pool_, stream->contents->bytes));
  unstored_.reserve(mostUnstored + (mostPending + 1) * il::limits::generalOutputs);
  pending_.push_back(recipe);
  // Nothing fails from here on.
  recipe->number = ++recorded_;
  for (const Recipe::Input& input : recipe->inputs) ++input.contents->pendingReaders;
  for (std::size_t i = 0; i < outputs.size(); ++i) {
    recipe->outputs[i].contents = results[i];
    results[i]->recipe = recipe;
    results[i]->isComputed = true;
    replaceContents(*outputs[i], std::move(results[i]));
    unstored_.push_back(outputs[i]);
  }
}

device::Ticket Window::runWith(std::shared_ptr<Recipe> sink) {
  for (const Recipe::Input& input : sink->inputs) {
    if (!input.contents) continue;
    noteUse(*input.contents);
    input.contents->isConsumed = true;
  }
  sink->number = ++recorded_;
  return runThrough(pending_.size(), sink);
}

std::exception_ptr Window::tryToRunPending() noexcept {
  try {
    runPending();
    return nullptr;
  } catch (const std::exception&) {
    return std::current_exception();
  }
}

device::Buffer& Window::toRead(Stream& stream) {
  Contents& contents = *stream.contents;
  noteUse(contents);
  if (!contents.isStored()) {
    contents.isWanted = true;
    runPending();
  }
  if (stream.contents.use_count() == 1 && !contents.isComputed && !contents.failure && contents.ticket == 0) {
    std::erase(unstored_, &stream);
    stream.plainMemory = contents.memory.get();
  }
  return *contents.memory;
}

device::Buffer& Window::toChange(Stream& stream) {
  const Contents* contents = stream.contents.get();
  if (stream.contents.use_count() == 1) return toRead(stream);
  for (Stream* other : unstored_) {
    Contents& result = *other->contents;
    if (result.isStored()) continue;
    Seen seen;
    walkBehind(*result.recipe, seen, [](const Contents& input) { return !input.isLive(); });
    if (!seen.contains(contents)) continue;
    noteUse(result);
    result.isWanted = true;
  }
  stream.contents->isWanted = true;
  runPending();
  return toRead(stream);
}

device::Buffer& Window::toOverwrite(Stream& stream) {
  if (!mayChangeMemory(stream)) return toChange(stream);
  runIfUnconsumed(*stream.contents);
  if (stream.contents->isStored() && stream.contents.use_count() == 1) {
    stream.contents->isComputed = false;
    return toRead(stream);
  }
  runPending();
  auto fresh = std::make_shared<Contents>(pool_, stream.contents->bytes);
  // Recipes may keep the old contents only if there is room for both.
  const std::shared_ptr<Contents>& old = stream.contents;
  old->stream = nullptr;
  try {
    runPending();
    fresh->memory = old->isStored() && old.use_count() == 1 ? std::move(old->memory) : pool_.take(old->bytes);
  } catch (...) {
    old->stream = &stream;
    throw;
  }
  replaceContents(stream, std::move(fresh));
  return *stream.contents->memory;
}

bool Window::mayChangeMemory(const Stream& stream) {
  Contents& contents = *stream.contents;
  if (contents.download != 0 && device_.isFinished(contents.download) && !contents.memory->damage())
    contents.download = 0;
  return contents.download == 0;
}

void Window::forget(Stream& stream) noexcept {
  try {
    runIfUnconsumed(*stream.contents);
  } catch (const std::exception&) {
    // Nothing is left that could see the result, or hear that there is none.
    stream.contents->isWanted = false;
  }
  const std::size_t bytes = stream.contents->bytes;
  const bool mayBeStoredYet = !stream.contents->isStored() && stream.contents->pendingReaders != 0;
  replaceContents(stream, nullptr);
  pool_.retract(bytes, mayBeStoredYet);
}

void Window::forgetPlain(Stream& stream) noexcept {
  const std::size_t bytes = stream.contents->bytes;
  stream.contents = nullptr;
  pool_.retract(bytes, false);
}

void Window::settle() noexcept {
  for (Stream* stream : unstored_) stream->contents->isWanted = true;
  tryToRunPending();
}

/// It ends where a plan for all of them would end a group.
void Window::runOlderHalf() {
  std::size_t count = pending_.size() / 2;
  if (const auto recipes = collect(pending_.size(), nullptr); recipes.size() == pending_.size()) {
    Outline outline(recipes);
    for (Outline::Value& value : outline.values) value.isWanted = value.isKept;
    count = planner_.planFor(std::move(outline)).cutNear(count);
  }
  runThrough(count);
}

void Window::runIfUnconsumed(const Contents& contents) {
  if (!contents.isPending()) return;
  bool isConsumed = false;
  forEachResult(*contents.recipe, [&](const Contents& result) { isConsumed |= result.isConsumed; });
  if (!isConsumed) runThrough(std::ranges::find(pending_, contents.recipe) - pending_.begin() + 1);
}

void Window::replaceContents(Stream& stream, std::shared_ptr<Contents> contents) {
  Contents& old = *stream.contents;
  old.stream = nullptr;
  if (contents) {
    contents->stream = &stream;
    // An error stays with its stream until the program has heard of it.
    contents->failure = old.failure;
  }
  std::erase(unstored_, &stream);
  stream.contents = std::move(contents);
}

device::Ticket Window::runThrough(std::size_t count, const std::shared_ptr<Recipe>& sink) {
  if (unstored_.empty() && pending_.empty() && !sink) return 0;
  chooseWanted(std::span(pending_).first(count), std::span(pending_).subspan(count));
  for (;;) {
    std::vector<std::shared_ptr<Recipe>> recipes = collect(count, sink);
    Plan* plan = recipes.empty() ? nullptr : &planner_.planFor(Outline(recipes));
    if (Contents* costly = findCostlyToKeep(recipes, plan)) {
      costly->isWanted = true;
    } else {
      return plan != nullptr ? run(*plan, recipes) : 0;
    }
  }
}

void Window::chooseWanted(Recipes pending, Recipes later) {
  for (const std::shared_ptr<Recipe>& recipe : pending) {
    // Otherwise a loop could make its recipes ever longer.
    const bool extendsOldRecipe = std::ranges::any_of(recipe->inputs, [](const Recipe::Input& input) {
      return !input.contents->isStored() && !input.contents->recipe->isPending;
    });
    forEachResult(*recipe, [&](Contents& result) {
      if (!result.isLive()) return;
      result.isWanted |= !result.isConsumed || result.stream->resultsToStore != 0 || extendsOldRecipe;
    });
  }
  for (const std::shared_ptr<Recipe>& recipe : later) {
    for (const Recipe::Input& input : recipe->inputs)
      if (input.contents->isPending() && input.contents->recipe->number < later.front()->number)
        input.contents->isWanted = true;
  }
}

std::vector<std::shared_ptr<Recipe>> Window::collect(std::size_t count, const std::shared_ptr<Recipe>& sink) const {
  std::vector<std::shared_ptr<Recipe>> recipes(pending_.begin(), pending_.begin() + count);
  if (sink) recipes.push_back(sink);
  const auto addLingering = [&](const Contents* contents) {
    if (contents == nullptr || contents->isStored() || contents->recipe->isPending) return;
    if (std::ranges::count(recipes, contents->recipe) == 0) recipes.push_back(contents->recipe);
  };
  for (const Stream* stream : unstored_)
    if (stream->contents->isWanted) addLingering(stream->contents.get());
  for (std::size_t i = 0; i < recipes.size(); ++i) {
    const Recipe& recipe = *recipes[i];
    for (const Recipe::Input& input : recipe.inputs) addLingering(input.contents.get());
  }
  std::ranges::sort(recipes, {}, [](const std::shared_ptr<Recipe>& recipe) { return recipe->number; });
  return recipes;
}

/// A result that stays a recipe keeps its inputs in memory, also those that their streams have given up.
Contents* Window::findCostlyToKeep(Recipes recipes, const Plan* plan) const {
  const auto stepOf = [&](const Contents& contents) { return std::ranges::find(recipes, contents.recipe); };
  const auto willBeStored = [&](const Contents& contents) {
    if (contents.isStored()) return true;
    if (stepOf(contents) == recipes.end()) return false;
    const Outline::Step& step = plan->patterns.front().group().step(stepOf(contents) - recipes.begin());
    for (std::size_t i = 0; i < step.outputs.size(); ++i)
      if (contents.recipe->result(i) == &contents) return plan->isStored(step.outputs[i].value);
    return false;
  };
  Seen seen;
  std::size_t held = 0, kept = 0;
  for (const Stream* stream : std::views::reverse(unstored_)) {
    Contents& result = *stream->contents;
    const bool runsLater = result.isPending() && stepOf(result) == recipes.end();
    if (!result.isLive() || runsLater || willBeStored(result)) continue;
    walkBehind(*result.recipe, seen, [&](const Contents& input) {
      if (!input.isLive() && willBeStored(input)) held += input.bytes;
      return !input.isLive() && !willBeStored(input);
    });
    if (++kept > mostUnstored || (held != 0 && held > pool_.allowance())) return &result;
  }
  return nullptr;
}

device::Ticket Window::run(Plan& plan, std::vector<std::shared_ptr<Recipe>>& recipes) {
  if (profile::isOn()) plan.explain(device_.info().cores != 0);
  device::Ticket ticket = 0;
  Batch batch(device_, pool_, mode_);
  struct Launched {
    std::shared_ptr<Kernel> kernel;
    Box threads;
  } previous;
  for (Pattern& pattern : plan.patterns) {
    const std::span members = std::span(recipes).subspan(pattern.group().begin, pattern.group().members.size());
    for (const std::shared_ptr<Recipe>& recipe : members) {
      const bool hasFollower = recipe != members.back() && pattern.isPromising();
      unsigned& unfused = recipe->kernel->unfusedLaunches(recipe->threads);
      unfused = hasFollower ? 0 : unfused + 1;
    }
    const Launched before = std::exchange(previous, {members.back()->kernel, members.back()->threads});
    const device::Ticket last = pattern.run(recipes, batch, [&] {
      device::Ticket own = 0;
      for (std::shared_ptr<Recipe>& recipe : members) {
        own = runAlone(recipe, batch);
        retire(recipe);
      }
      return own;
    });
    for (std::shared_ptr<Recipe>& recipe : members)
      if (recipe) retire(recipe);
    ticket = std::max(ticket, last);
    if (batch.hasGrown() && before.kernel) before.kernel->unfusedLaunches(before.threads) = 0;
  }
  std::erase_if(unstored_, [](const Stream* stream) { return stream->contents->isStored(); });
  lastTicket_ = std::max(lastTicket_, ticket);
  return ticket;
}

/// Lets go of a recipe that has run, and so of the memory that only it still read.
void Window::retire(std::shared_ptr<Recipe>& recipe) {
  if (recipe->isPending && !recipe->sink) {
    recipe->isPending = false;
    for (const Recipe::Input& input : recipe->inputs) --input.contents->pendingReaders;
    for (const Recipe::Output& output : recipe->outputs) {
      const std::shared_ptr<Contents> result = output.contents.lock();
      if (result && result->isLive() && result->stream->resultsToStore != 0) --result->stream->resultsToStore;
    }
    pending_.erase(pending_.begin());
  }
  recipe = nullptr;
}

}  // namespace brcc::fusion
