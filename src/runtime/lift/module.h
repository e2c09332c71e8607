// A shader as devices load it: read once, and lifted at most once, whichever devices, edits and fused shaders use it.
#pragma once

#include <atomic>
#include <memory>

#include "runtime/device/shader.h"
#include "runtime/lift/shader.h"

namespace brcc::lift {

/// Copies share all that it holds, and any thread may use them.
class Module {
public:
  /// These two throw `device::Error` if it is not a valid shader.
  explicit Module(std::string_view il) : state_(std::make_shared<State>(device::readShader(il))) {}
  explicit Module(il::Program program) : state_(std::make_shared<State>(device::validated(std::move(program)))) {}
  /// For a shader that the runtime has made of others. It has no IL.
  explicit Module(Shader built);

  /// Only a device with a Radeon's limits needs this, and it is given no module without.
  const il::Program& program() const { return state_->program.value(); }
  /// Throws `device::Error` if the program is too large once its calls are inlined.
  const Shader& lifted() const { return liftOnce().shader; }
  /// Equal for modules that lift to the same shader, in any process.
  const std::string& key() const { return liftOnce().key; }

private:
  struct Lifted {
    explicit Lifted(Shader lifted);

    Shader shader;
    std::string key;
  };
  struct State {
    explicit State(std::optional<il::Program> program) : program(std::move(program)) {}
    ~State() { delete lifted.load(); }

    std::optional<il::Program> program;
    std::atomic<const Lifted*> lifted = nullptr;
  };

  const Lifted& liftOnce() const;

  std::shared_ptr<State> state_;
};

}  // namespace brcc::lift
