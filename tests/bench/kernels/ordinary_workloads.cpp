#include <array>
#include <span>

#include "bench/kernels/setup.h"
#include "ordinary.h"

namespace bench {
namespace {

/// Sizes are for a CPU. A GPU gets `more_` times the threads, or `wider_` times each side.
class Ordinary {
public:
  explicit Ordinary(Peer& peer) : peer_(peer), wider_(peer.gpuName() != nullptr ? 4 : 1), more_(wider_ * wider_) {}

  std::vector<Workload> all() {
    add("copy", [n = 8 * million()](Setup& s) {
      auto a = s.random<float>({n}, 0, 1), o = s.stream<float>({n});
      s.compare("copy", [=]() mutable { o.assign(a); });
    });
    addRowWalks();
    addShapes();
    addScatters();
    addTransfers();
    addUnevenLoops();
    addLocalArrays();
    addGathers();
    addSmallLaunches();
    return std::move(workloads_);
  }

private:
  unsigned million() const { return more_ << 20; }

  void add(std::string name, std::function<void(Setup&)> prepare, double tolerance = 0) {
    workloads_.push_back(workloadOf(peer_, std::move(name), std::move(prepare), tolerance));
  }

  void addSparseProduct(const std::string& name, unsigned usual, unsigned hundredth) {
    const auto prepare = [=, rows = 500'000 * more_](Setup& s) {
      unsigned entries = 0;
      auto start = s.stream<int>({rows + 1}, [&](unsigned row) {
        return entries += row == 0 ? 0 : row % 100 == 0 ? hundredth : usual;
      });
      auto column = s.stream<int>({entries}, [&](unsigned j) { return (j / 7 + j % 7 * 700) % rows; });
      auto value = s.random<double>({entries}, 0, 1), x = s.random<double>({rows}, 0, 1), y = s.stream<double>({rows});
      s.compare("sparse_product", [=] { sparse_product(start, column, value, x, y); });
    };
    add("sparse product, " + name, prepare, 1e-12);
  }

  void addSums(const std::string& name, std::string_view kernel, const Sizes& from, const Sizes& to) {
    const auto prepare = [=](Setup& s) {
      auto a = s.random<float>(from, 0, 1), totals = s.stream<float>(to);
      s.compare(kernel, [=] { fold(a, totals); });
    };
    add("sums of " + name, prepare, 1e-3);
  }

  void addRowWalks() {
    addSparseProduct("even rows", 7, 7);
    addSparseProduct("uneven rows", 5, 200);
    for (const unsigned n : {2000 * wider_, 2048 * wider_}) {
      add(
          "dense product, " + std::to_string(n),
          [n](Setup& s) {
            auto a = s.random<float>({n, n}, 0, 1), x = s.random<float>({n}, 0, 1), y = s.stream<float>({n});
            s.compare("dense_product", [=] { dense_product(n, a, x, y); });
          },
          1e-5);
    }
    add(
        "triangular product",
        [n = 2000 * wider_](Setup& s) {
          auto a = s.random<float>({n, n}, 0, 1), x = s.random<float>({n}, 0, 1), y = s.stream<float>({n});
          s.compare("triangular_product", [=] { triangular_product(a, x, y); });
        },
        1e-5);
    const unsigned side = 2048 * wider_;
    addSums("long rows", "sum_rows", {side, side}, {1, side});
    addSums("rows of 4", "sum_rows", {4, million() / 4}, {1, million() / 4});
    addSums("rows of a prime length", "sum_rows", {1'000'003, 2 * more_}, {1, 2 * more_});
    addSums("columns", "sum_columns", {side, side}, {side, 1});
    add("checksums of records", [n = million() / 64](Setup& s) {
      constexpr unsigned length = 200;
      auto bytes = s.random<uchar>({n * length}, 0, 256);
      auto table = s.random<uint>({256}, 0, 0x1p32), o = s.stream<uint>({n});
      s.compare("checksum", [=] { checksum(length, bytes, table, o); }, length);
    });
    add("nearest centre", [n = million() / 32](Setup& s) {
      auto points = s.random<int>({12, n}, 0, 999), centres = s.random<int>({12, 16}, 0, 999), o = s.stream<int>({n});
      s.compare("nearest", [=] { nearest(16, 12, points, centres, o); });
    });
  }

  void addShapes() {
    const unsigned side = more_ == 1 ? 100 : 300, n = million();
    for (const unsigned width : {side, 1U}) {
      add(width == 1 ? "heat in rank 3, one face" : "heat in rank 3", [=](Setup& s) {
        auto u = s.random<double>({side, side, side}, 0, 1), o = s.stream<double>({side, side, side});
        s.compare(
            "heat",
            [=] {
              auto kernel = heat;
              kernel.domainSize(uint4(width, side, side, 1));
              kernel(u, o);
            },
            width);
      });
    }
    const auto addSum = [&](const std::string& name, std::string_view kernel, const Sizes& sizes, const Sizes& other) {
      add("add, " + name, [=](Setup& s) {
        auto a = s.random<float>(sizes, 0, 1), b = s.random<float>(other, 0, 1), o = s.stream<float>(sizes);
        s.compare(kernel, [=] { ::add(a, b, o); });
      });
    };
    addSum("one element resized", "add_one", {n}, {1});
    addSum("half resized", "add_half", {n}, {n / 2});
    addSum("rows of 1", "add", {1, n / wider_}, {1, n / wider_});
    for (const unsigned width : {3U, 50U}) {
      add("stencil on rows of " + std::to_string(width), [sizes = Sizes{width, n / wider_ / width}](Setup& s) {
        auto a = s.random<float>(sizes, 0, 1), o = s.stream<float>(sizes);
        s.compare("smooth", [=] { smooth(a, o); });
      });
    }
    add("invert colours", [n](Setup& s) {
      auto colours = s.random<Colour, uchar>({n}, 0, 256), o = s.stream<Colour, uchar>({n});
      s.compare("invert", [=] { invert(colours, o); });
    });
    add("life on a torus", [n = 1000 * wider_](Setup& s) {
      auto cells = s.random<uchar>({n, n}, 0, 2), o = s.stream<uchar>({n, n});
      s.compare("life", [=] { life(n, cells, o); });
    });
    add("halve an image", [n = 1000 * wider_](Setup& s) {
      auto image = s.random<uchar4, uchar>({2 * n, 2 * n}, 0, 256), o = s.stream<uchar4, uchar>({n, n});
      s.compare("halve", [=] { halve(image, o); });
    });
  }

  /// `kernel` over its first `threads` threads.
  template <class Kernel>
  static Kernel limited(Kernel kernel, unsigned threads) {
    kernel.domainSize(uint4(threads, 1, 1, 1));
    return kernel;
  }

  void addNudge(const std::string& name, unsigned threads) {
    add(name, [=, n = million()](Setup& s) {
      auto particles = s.random<Particle, float>({n}, 0, 1);
      s.compare("nudge", [=] { limited(nudge, threads)(particles); }, threads);
    });
  }

  void addScatters() {
    const unsigned n = million();
    addNudge("scatter that is read", n);
    add("two scatters", [n](Setup& s) {
      auto q = s.random<float>({n}, 0, 1), p = s.random<float>({n}, 0, 1);
      s.compare("accumulate", [=] { accumulate(p, q); });
    });
    add("histograms of rows", [rows = n / 1024](Setup& s) {
      auto values = s.random<uchar>({2000, rows}, 0, 256);
      auto bins = s.stream<uint>({rows * 256});
      s.compare("count_rows", [=] { limited(count_rows, rows)(2000, values, bins); });
    });
    add("permutation", [n](Setup& s) {
      auto place = s.stream<int>({n}, [n](unsigned i) { return i * 40'503 % n; });
      auto a = s.random<float>({n}, 0, 1), o = s.stream<float>({n});
      s.compare("permute", [=] { permute(place, a, o); });
    });
    add("running sums of rows", [rows = n / 256](Setup& s) {
      auto a = s.random<float>({300, rows}, 0, 1), o = s.stream<float>({rows * 300});
      s.compare("running_sums", [=] { limited(running_sums, rows)(300, a, o); });
    });
  }

  template <class T, class Lane>
  void addTransfersOf(const std::string& name) {
    add("read " + name, [n = million()](Setup& s) {
      auto stream = s.random<T, Lane>({n}, 0, 256);
      s.compare("upload", [=, data = s.hostData(0)]() mutable { stream.read(data); });
    });
    add("write " + name, [n = million()](Setup& s) {
      auto stream = s.random<T, Lane>({n}, 0, 256);
      s.compare("download", [=, data = s.hostData(0)] { stream.write(data); });
    });
  }

  void addTransfers() {
    addTransfersOf<Particle, float>("particles");
    addTransfersOf<Colour, uchar>("colours");
  }

  void addUnevenLoops() {
    const unsigned n = million() / 16;
    add("Collatz", [n](Setup& s) {
      auto start = s.random<uint>({n}, 1, 100'000);
      auto steps = s.stream<int>({n});
      s.compare("collatz", [=] { collatz(start, steps); });
    });
    add("greatest common divisor", [n](Setup& s) {
      auto a = s.random<int>({n}, 1, 1e9), b = s.random<int>({n}, 1, 1e9), o = s.stream<int>({n});
      s.compare("common_divisor", [=] { common_divisor(a, b, o); });
    });
    add("trial division", [n](Setup& s) {
      auto numbers = s.random<uint>({n}, 2, 1e6), o = s.stream<uint>({n});
      s.compare("least_factor", [=] { least_factor(numbers, o); });
    });
    add(
        "first sphere hit",
        [n](Setup& s) {
          auto spheres = s.random<float4, float>({200}, 0, 1), points = s.random<float4, float>({n}, 0, 1);
          auto o = s.stream<int>({n});
          s.compare("first_hit", [=] { first_hit(200, spheres, points, o); });
        },
        1e-2);
    add("interpreter", [n](Setup& s) {
      auto code = s.random<uchar>({32, n}, 0, 8);
      auto o = s.stream<uint>({n});
      s.compare("interpret", [=] { interpret(32, code, o); });
    });
    add("matching text", [n = million()](Setup& s) {
      auto text = s.random<uchar>({n + 16}, 0, 4), pattern = s.random<uchar>({16}, 0, 4);
      auto o = s.stream<int>({n});
      s.compare("match_length", [=] { match_length(16, text, pattern, o); });
    });
  }

  void addLocalArrays() {
    add("edit distance", [n = million() / 64](Setup& s) {
      auto words = s.random<uchar>({16, n}, 0, 4), query = s.random<uchar>({16}, 0, 4);
      auto o = s.stream<int>({n});
      s.compare("edit_distance", [=] { edit_distance(words, query, o); });
    });
    add("median by insertion", [n = 512 * wider_](Setup& s) {
      auto image = s.random<float>({n, n}, 0, 1), o = s.stream<float>({n, n});
      s.compare("median", [=] { median(image, o); });
    });
    add("commonest value", [n = million() / 64](Setup& s) {
      auto values = s.random<uchar>({100, n}, 0, 256);
      auto o = s.stream<int>({n});
      s.compare("commonest", [=] { commonest(100, values, o); });
    });
  }

  void addGathers() {
    const unsigned n = million();
    for (const unsigned side : {2000 * wider_, 2048 * wider_}) {
      add("transpose, " + std::to_string(side), [side](Setup& s) {
        auto a = s.random<float>({side, side}, 0, 1), o = s.stream<float>({side, side});
        s.compare("flip", [=] { flip(a, o); });
      });
    }
    add("binary search", [n](Setup& s) {
      auto sorted = s.stream<float>({100'000}, [](unsigned i) { return static_cast<float>(i); });
      auto keys = s.random<float>({n / 8}, 0, 100'000);
      auto place = s.stream<int>({n / 8});
      s.compare("search", [=] { search(100'000, sorted, keys, place); });
    });
    add("decision tree", [n = n / 8](Setup& s) {
      constexpr unsigned nodes = 4095;
      auto tree = s.stream<int4, int>({nodes}, [&](unsigned i) {
        const unsigned node = i / 4;
        const bool isLeaf = node >= nodes / 2 || (node > 30 && s.below(8) == 0);
        return std::array{isLeaf ? ~0U : s.below(16), s.below(1000), 2 * node + 1, 2 * node + 2}[i % 4];
      });
      auto features = s.random<int>({16, n}, 0, 1000), o = s.stream<int>({n});
      s.compare("classify", [=] { classify(tree, features, o); });
    });
    add("roots of a forest", [n = n / 4](Setup& s) {
      auto parent = s.stream<int>({n}, [&](unsigned i) { return s.below(i + 1); }), o = s.stream<int>({n});
      s.compare("find_root", [=] { find_root(parent, o); });
    });
    add(
        "turn an image",
        [side = 1000 * wider_](Setup& s) {
          auto image = s.random<float>({side, side}, 0, 1), o = s.stream<float>({side, side});
          s.compare("turn", [=] { turn(image, o); });
        },
        1e-5);
    add(
        "forces of neighbours",
        [n = n / 16](Setup& s) {
          auto neighbours = s.stream<int>({24, n}, [&](unsigned i) { return (i / 24 + s.below(2000)) % n; });
          auto bodies = s.random<float4, float>({n}, 0, 1), o = s.stream<float4, float>({n});
          s.compare("neighbour_forces", [=] { neighbour_forces(24, neighbours, bodies, o); });
        },
        1e-5);
    add("butterfly", [n](Setup& s) {
      auto a = s.random<float2, float>({n}, 0, 1), o = s.stream<float2, float>({n});
      s.compare("butterfly", [=] { butterfly(4, a, o); }, 4);
    });
  }

  void addSmallLaunches() {
    const std::size_t first = workloads_.size();
    addNudge("100 threads in a large scatter", 100);
    add("100 threads in place", [n = million()](Setup& s) {
      s.stream<float>({100});
      auto g = s.random<float>({n}, 0, 1);
      s.compare("shift", [=] { limited(shift, 100)(g, g); }, 100);
    });
    add("256 threads with a constant array", [](Setup& s) {
      s.random<float>({4096}, 0, 1);
      auto a = s.random<float>({256}, 0, 4000), o = s.stream<float>({256});
      s.compare("look_up", [=, table = static_cast<float*>(s.hostData(0))] { look_up(table, a, o); });
    });
    for (Workload& workload : std::span(workloads_).subspan(first)) workload.isOverhead = true;
  }

  Peer& peer_;
  const unsigned wider_, more_;
  std::vector<Workload> workloads_;
};

}  // namespace

std::vector<Workload> ordinaryWorkloads(Peer& peer) { return Ordinary(peer).all(); }

}  // namespace bench
