if(NOT BROOK_ENGINE_CPU)
  return()
endif()

# Linked statically, LLVM loads several times faster than the shared library does, but not every system has that.
if(TARGET LLVMOrcJIT)
  llvm_map_components_to_libnames(llvm_libraries OrcJIT ScalarOpts nativecodegen)
else()
  set(llvm_libraries LLVM)
endif()

# Only compiled kernels call SLEEF, which the linker cannot know.
brook_library(cpu FOLDERS codegen layouts planes USES brook_lift brook_cache TBB::tbb ${llvm_libraries}
  -Wl,--push-state,--no-as-needed,${SLEEF_LIBRARY},--pop-state)
target_include_directories(brook_cpu SYSTEM PRIVATE ${LLVM_INCLUDE_DIRS})

brook_engine(cpu module/module.cpp USES brook_cpu)
target_link_options(brook_cpu_module PRIVATE LINKER:--gc-sections,--exclude-libs,ALL,--as-needed)
# Clang links a sanitizer's routines into programs only.
if(NOT BROOK_SANITIZE)
  target_link_options(brook_cpu_module PRIVATE LINKER:-z,defs)
endif()
