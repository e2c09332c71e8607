#include <cmath>
#include <utility>
#include <vector>

#include "../verdict.h"
#include "nbody.h"

namespace {

const unsigned count = 256, steps = 10;
const float dt = 0.01F, softening = 0.01F;

void advanceOnHost(std::vector<float4>& bodies, std::vector<float3>& velocities) {
  for (unsigned i = 0; i < count; ++i) {
    for (const float4& other : bodies) {
      const float dx = other.x - bodies[i].x, dy = other.y - bodies[i].y, dz = other.z - bodies[i].z;
      const float scale = dt * other.w / std::pow(dx * dx + dy * dy + dz * dz + softening, 1.5F);
      velocities[i] = float3(velocities[i].x + dx * scale, velocities[i].y + dy * scale, velocities[i].z + dz * scale);
    }
  }
  for (unsigned i = 0; i < count; ++i) {
    bodies[i].x += velocities[i].x * dt;
    bodies[i].y += velocities[i].y * dt;
    bodies[i].z += velocities[i].z * dt;
  }
}

}  // namespace

int main() {
  std::vector<float4> bodies, result(count);
  for (unsigned i = 0; i < count; ++i) {
    const float angle = 2.4F * static_cast<float>(i), radius = std::sqrt(static_cast<float>(i) / count);
    bodies.emplace_back(radius * std::cos(angle), radius * std::sin(angle), 0.1F * std::sin(7 * angle), 1.0F / count);
  }

  // New streams hold zeros, so the bodies start at rest. A Stream is a handle, so swapping two moves no data.
  brook::Stream<float4> body(1, &count), nextBody(1, &count);
  brook::Stream<float3> velocity(1, &count), nextVelocity(1, &count);
  body.read(bodies.data());
  for (unsigned step = 0; step < steps; ++step) {
    move_bodies(count, dt, softening, body, body, velocity, nextBody, nextVelocity);
    std::swap(body, nextBody);
    std::swap(velocity, nextVelocity);
  }
  body.write(result.data());

  std::vector<float3> velocities(count);
  for (unsigned step = 0; step < steps; ++step) advanceOnHost(bodies, velocities);
  bool isRight = true;
  for (unsigned i = 0; i < count; ++i)
    isRight &= std::hypot(result[i].x - bodies[i].x, result[i].y - bodies[i].y, result[i].z - bodies[i].z) < 1e-5F;
  std::printf("Moved %u bodies through %u steps.\n", count, steps);
  return verdict(body, isRight);
}
