# brook-il shows the source without an engine.
add_subdirectory(source)

brook_library(gpu USES brook_gpu_source brook_cache Threads::Threads)
