#include "runtime/fusion/running/results.h"

namespace brcc::fusion {
namespace {

std::exception_ptr failureBehind(Recipes recipes) {
  for (const std::shared_ptr<Recipe>& recipe : recipes) {
    for (const Recipe::Input& input : recipe->inputs)
      if (input.contents && input.contents->failure) return input.contents->failure;
  }
  return nullptr;
}

void noteOutcome(const Recipe& recipe, device::Ticket ticket, const std::exception_ptr& failure) {
  for (const Recipe::Input& input : recipe.inputs)
    if (input.contents) input.contents->ticket = std::max(input.contents->ticket, ticket);
  for (std::size_t i = 0; i < recipe.outputs.size(); ++i) {
    Contents* result = recipe.result(i);
    if (result != nullptr) result->ticket = ticket;
    if (result != nullptr && failure) result->failure = failure;
  }
}

}  // namespace

Recipes membersOf(const Group& group, Recipes recipes) { return recipes.subspan(group.begin, group.end - group.begin); }

bool areLastReaders(Recipes recipes, const std::shared_ptr<Contents>& contents) {
  long readings = 0;
  for (const std::shared_ptr<Recipe>& recipe : recipes)
    readings += std::ranges::count(recipe->inputs, contents, &Recipe::Input::contents);
  return readings == contents.use_count();
}

Contents* replacedBy(const Group::Store& store, const Group& group, Recipes recipes) {
  if (!store.replaced) return nullptr;
  const std::shared_ptr<Contents>& input = recipes[store.replaced->step]->inputs[store.replaced->number].contents;
  return areLastReaders(membersOf(group, recipes), input) ? input.get() : nullptr;
}

std::size_t bytesToTake(const Group& group, Recipes recipes) {
  std::size_t bytes = 0;
  for (const Group::Store& store : group.stores) {
    if (replacedBy(store, group, recipes) == nullptr)
      bytes += group.outline->values[group.output(store.output).value].bytes;
  }
  return bytes;
}

Results::~Results() {
  for (Result& result : results_)
    if (result.taken) batch_.pool().give(std::move(result.taken));
}

device::Buffer* Results::add(const Recipe& recipe, unsigned output, Contents* replaced) {
  const device::View& view = recipe.outputs[output].view;
  const Contents* rest =
      recipe.writesPart ? recipe.inputs[*recipe.outputs[output].replacedInput].contents.get() : nullptr;
  Result& result = results_.emplace_back(
      recipe.result(output) != nullptr ? recipe.outputs[output].contents : std::weak_ptr<Contents>(), replaced);
  if (replaced != nullptr) return replaced->memory.get();
  const std::size_t bytes = rest != nullptr ? rest->bytes : countOf(view.size) * view.format.bytes();
  // If that fails, the results that it was to give have the failure, and pass it on.
  if (rest != nullptr || !batch_.pool().canGive(bytes)) batch_.flush();
  result.taken = batch_.pool().take(bytes);
  if (rest != nullptr) batch_.device().copy(*rest->memory, *result.taken, {bytes});
  return result.taken.get();
}

std::vector<device::View> Results::addOutputs(Recipes recipes) {
  const Recipe& recipe = *recipes.back();
  if (recipe.sink) return recipe.sink->outputs;
  std::vector<device::View> views;
  for (unsigned number = 0; number < recipe.outputs.size(); ++number) {
    const std::optional<unsigned> old = recipe.outputs[number].replacedInput;
    const bool isInPlace = old && areLastReaders(recipes, recipe.inputs[*old].contents);
    views.emplace_back(recipe.outputs[number].view).buffer =
        add(recipe, number, isInPlace ? recipe.inputs[*old].contents.get() : nullptr);
  }
  return views;
}

device::Buffer* Results::add(const Group::Store& store, const Group& group, Recipes recipes) {
  return add(*recipes[store.output.step], store.output.number, replacedBy(store, group, recipes));
}

device::Ticket Results::compute(Recipes recipes, std::shared_ptr<Kernel> kernel, BoundLaunch bound) {
  Batch::Step step{std::move(kernel), std::move(bound), {}, !recipes.back()->sink};
  for (const std::shared_ptr<Recipe>& recipe : recipes) {
    for (const Recipe::Input& input : recipe->inputs)
      if (input.contents) step.bound.memory.push_back(input.contents->memory);
    for (const Recipe::Output& output : recipe->outputs) step.results.push_back(output.contents);
  }
  for (const Result& result : results_) step.bound.memory.push_back(result.taken);

  std::exception_ptr failure = failureBehind(recipes);
  device::Ticket ticket = 0;
  try {
    if (!failure) ticket = batch_.submit(std::move(step));
  } catch (const std::exception&) {
    failure = std::current_exception();
  }
  for (const std::shared_ptr<Recipe>& recipe : recipes) noteOutcome(*recipe, ticket, failure);
  for (Result& result : results_) {
    const std::shared_ptr<Contents> contents = result.contents.lock();
    if (!contents) continue;
    contents->memory = std::move(result.replaced != nullptr ? result.replaced->memory : result.taken);
    contents->recipe = nullptr;
  }
  if (failure && recipes.back()->sink) std::rethrow_exception(failure);
  return ticket;
}

}  // namespace brcc::fusion
