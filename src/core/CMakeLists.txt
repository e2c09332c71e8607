add_subdirectory(support)
add_subdirectory(ir)
add_subdirectory(opt)
add_subdirectory(il)
