// random_programs FIRST COUNT [crowded]: runs the programs of COUNT seeds on the engine of BRT_RUNTIME, and compares
// them with the model. The first that differs is shrunk and printed.
#include <algorithm>
#include <iostream>

#include "programs/executor.h"
#include "programs/generator.h"

namespace {

using namespace brcc::programs;

std::string differenceOf(const Elements& expected, const Elements& actual) {
  const auto [wanted, got] = std::ranges::mismatch(expected, actual);
  if (wanted == expected.end()) return {};
  std::string text = "element " + std::to_string(wanted - expected.begin()) + " is";
  for (const int lane : *got) text += ' ' + std::to_string(lane);
  text += ", not";
  for (const int lane : *wanted) text += ' ' + std::to_string(lane);
  return text;
}

/// Empty if the program does what the model says.
std::string faultOf(const Program& program) {
  const Outcome expected = predict(program), actual = execute(program);
  if (!actual.errors.empty()) return actual.errors;
  for (std::size_t thread = 0; thread < program.threads.size(); ++thread) {
    for (std::size_t i = 0; i < expected.seenByThread[thread].size(); ++i) {
      const std::string difference = differenceOf(expected.seenByThread[thread][i], actual.seenByThread[thread][i]);
      if (!difference.empty()) return "in result " + std::to_string(i) + " of a thread, " + difference;
    }
  }
  for (std::size_t i = 0; i < program.streams.size(); ++i) {
    std::string difference = differenceOf(expected.contents[i], actual.contents[i]);
    if (expected.hasWarning[i] != actual.hasWarning[i]) difference += " the warning is wrong";
    if (!difference.empty()) return "in s" + std::to_string(i) + ", " + difference;
  }
  return {};
}

/// Drops each step, and then each domain, that the fault does not need.
Program shrink(Program program) {
  const auto keepIfFaulty = [&](const Program& smaller) {
    if (!faultOf(smaller).empty()) program = smaller;
  };
  for (std::size_t thread = 0; thread < program.threads.size(); ++thread) {
    for (std::size_t step = program.threads[thread].size(); step-- != 0;) {
      Program smaller = program;
      smaller.threads[thread].erase(smaller.threads[thread].begin() + static_cast<std::ptrdiff_t>(step));
      keepIfFaulty(smaller);
    }
    for (std::size_t step = 0; step < program.threads[thread].size(); ++step) {
      Program smaller = program;
      smaller.threads[thread][step].domain.reset();
      keepIfFaulty(smaller);
    }
  }
  return program;
}

}  // namespace

int main(int argc, char** argv) try {
  const bool isCrowded = argc == 4 && std::string_view(argv[3]) == "crowded";
  if (argc != 3 && !isCrowded) throw std::invalid_argument("usage: random_programs FIRST COUNT [crowded]");
  const unsigned first = std::stoul(argv[1]), count = std::stoul(argv[2]);
  std::size_t calls = 0;
  for (unsigned seed = first; seed < first + count; ++seed) {
    const Program program = generate(seed, isCrowded);
    for (const std::vector<Step>& steps : program.threads) calls += steps.size();
    const std::string fault = faultOf(program);
    if (fault.empty()) continue;
    std::cout << "seed " << seed << ": " << fault << '\n' << std::flush;
    const Program small = shrink(program);
    std::cout << print(small) << faultOf(small) << '\n';
    return 1;
  }
  std::cout << count << " programs, " << calls << " calls, no mismatch\n";
  return 0;
} catch (const std::exception& failure) {
  std::cerr << failure.what() << '\n';
  return 2;
}
