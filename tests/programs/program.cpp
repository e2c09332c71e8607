#include "programs/program.h"

#include <random>
#include <sstream>

namespace brcc::programs {
namespace {

constexpr std::array typeNames{"", "int", "uchar2", "float3", "Record"};
constexpr std::array actionNames{"read",   "read async", "poke",          "write",         "write async", "peek",
                                 "assign", "replace",    "turn",          "mix",           "locate",      "fan",
                                 "gather", "put",        "bump",          "put_in_groups", "beside",      "halves",
                                 "total",  "last",       "total to value"};

std::string print(const Point& point, unsigned rank) {
  std::string text = "{";
  for (unsigned i = 0; i < rank; ++i) text += (i == 0 ? "" : ", ") + std::to_string(point[i]);
  return text + "}";
}

std::string print(const Box& box, unsigned rank) { return print(box.size, rank) + " at " + print(box.start, rank); }

}  // namespace

bool Box::contains(const Point& position) const { return overlaps({position}); }

bool Box::overlaps(const Box& other) const {
  for (unsigned i = 0; i < 4; ++i)
    if (start[i] >= other.start[i] + other.size[i] || other.start[i] >= start[i] + size[i]) return false;
  return true;
}

std::vector<Point> Box::positions() const {
  std::vector<Point> all;
  all.reserve(count());
  for (int w = 0; w < size[3]; ++w)
    for (int z = 0; z < size[2]; ++z)
      for (int y = 0; y < size[1]; ++y)
        for (int x = 0; x < size[0]; ++x) all.push_back({start[0] + x, start[1] + y, start[2] + z, start[3] + w});
  return all;
}

std::size_t indexOf(const Point& p, const Point& shape) {
  return ((std::size_t{1} * p[3] * shape[2] + p[2]) * shape[1] + p[1]) * shape[0] + p[0];
}

Elements elementsFrom(int seed, std::size_t count, Type type) {
  std::minstd_rand random(seed + 1);
  Elements elements(count);
  for (Element& element : elements)
    for (int lane = 0; lane < static_cast<int>(type); ++lane) element[lane] = static_cast<int>(random() >> 8 & 127);
  return elements;
}

std::string print(const Program& program) {
  std::ostringstream text;
  for (std::size_t i = 0; i < program.streams.size(); ++i) {
    const auto& [shape, seed, wrap, partOf] = program.streams[i];
    text << typeNames[static_cast<int>(program.type)] << " s" << i << print(shape, program.rank);
    if (wrap) text << " wraps array " << wrap->array << " from " << wrap->offset;
    if (partOf) text << " is in s" << partOf->stream << " at " << print(partOf->box.start, program.rank);
    text << '\n';
  }
  for (const std::vector<Step>& steps : program.threads) {
    if (!steps.empty()) text << "thread:\n";
    for (const Step& step : steps) {
      text << "  " << actionNames[static_cast<int>(step.action)];
      for (const View& view : step.views) {
        text << "  s" << view.stream;
        if (view.box.size != program.streams[view.stream].shape) text << '[' << print(view.box, program.rank) << ']';
      }
      if (step.domain) text << "  domain " << print(*step.domain, program.rank);
      if (step.shift != Point{}) text << "  shift " << print(step.shift, program.rank);
      text << '\n';
    }
  }
  return text.str();
}

}  // namespace brcc::programs
