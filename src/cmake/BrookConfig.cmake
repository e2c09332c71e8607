# The package Brook: the targets Brook::brcc, Brook::brook, Brook::aticalrt and Brook::aticalcl, and brook_add_kernels.
include("${CMAKE_CURRENT_LIST_DIR}/BrookTargets.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/BrookKernels.cmake")
