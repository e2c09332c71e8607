// A peer's programs by name.
#pragma once

#include "bench/simulations/held_out_peers.h"
#include "bench/simulations/peer_programs.h"

namespace bench {

template <class Program>
std::unique_ptr<Simulation> makeOne(int size) {
  return std::make_unique<Program>(size);
}

inline std::unique_ptr<Simulation> makeInPeer(std::string_view program, int size) {
  static const Makers programs{
      {"heat", makeOne<Heat>},
      {"3D wave", makeOne<Wave>},
      {"reaction-diffusion", makeOne<Reaction>},
      {"lattice Boltzmann", makeOne<Boltzmann>},
      {"conjugate gradients", makeOne<Gradients>},
      {"multigrid", makeOne<Multigrid>},
      {"bitonic sort", makeOne<Bitonic>},
      {"FFT", makeOne<Fourier>},
      {"particles in cells", makeOne<Particles>},
      {"breadth-first search", makeOne<Search>},
      {"k-means", makeOne<KMeans>},
      {"n-body", makeOne<Bodies>},
      {"gas in a tube", makeOne<Gas>},
      {"seismic waves", makeOne<Seismic>},
      {"denoising", makeOne<Denoising>},
      {"oscillators", makeOne<Oscillators>},
      {"knapsack", makeOne<Knapsack>},
      {"cloth", makeOne<Cloth>},
  };
  return programs.at(program)(size);
}

}  // namespace bench
