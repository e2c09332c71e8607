foreach(folder support syntax sema ir opt lower il abi emit stub driver
               device lift engines/cache engines/check engines/cpu engines/opencl runtime cal tools/brcc tools/brook-il)
  add_subdirectory(${folder})
endforeach()
