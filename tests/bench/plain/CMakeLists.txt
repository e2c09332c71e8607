add_library(c_peer MODULE c_peer.cpp)
set_target_properties(c_peer PROPERTIES PREFIX "")
target_include_directories(c_peer PRIVATE ${PROJECT_SOURCE_DIR}/tests)
target_compile_options(c_peer PRIVATE -O3 -ffp-contract=fast $<$<NOT:$<BOOL:${CMAKE_CROSSCOMPILING}>>:-march=native>)
