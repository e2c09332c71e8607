# Folders of links that stand in for the SDKs which old build rules name. The build tree has them too.
set(roots ${PROJECT_BINARY_DIR}/lib/brook)

# link(FOLDER TARGET NAME...): each NAME, in FOLDER under lib/brook, leads to TARGET under the prefix.
function(link folder target)
  file(MAKE_DIRECTORY ${roots}/${folder})
  file(RELATIVE_PATH path ${roots}/${folder} ${PROJECT_BINARY_DIR}/${target})
  foreach(name IN LISTS ARGN)
    file(CREATE_LINK ${path} ${roots}/${folder}/${name} SYMBOLIC)
  endforeach()
endfunction()

# A program finds the library by this name when it runs.
set(libbrook libbrook.so.${PROJECT_VERSION_MAJOR})

# BROOKROOT
link(amd/sdk include include)
link(amd/sdk/bin bin/brcc brcc brcc_d)
link(amd/sdk/lib lib/${libbrook} ${libbrook} libbrook.so libbrook_d.so libbrook_cal.so libbrook_cal_d.so)

# CALROOT. The libraries were renamed in 2009, and their folder has had several names.
link(amd/include include/CAL CAL)
link(amd/include include/brook brook)
file(GLOB cal_headers CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR}/include/CAL include/CAL/*.h)
foreach(header IN LISTS cal_headers)
  link(amd/include include/CAL/${header} ${header})
endforeach()
foreach(folder lib lib64 lib/lnx64 lib/x86_64)
  link(amd/${folder} lib/libaticalrt.so libaticalrt.so libamdcalrt.so)
  link(amd/${folder} lib/libaticalcl.so libaticalcl.so libamdcalcl.so)
endforeach()

# BrookGPU's tree. Its libraries lay in bin, and a program named each back end's.
link(stanford include include)
foreach(folder lib bin)
  link(stanford/${folder} lib/${libbrook} ${libbrook} libbrook.so libcpu.so libgpu.so libogl.so libgles.so libGLEE.so)
endforeach()
configure_file(src/cmake/stanford-brcc ${roots}/stanford/bin/brcc COPYONLY)

# Early Brook+ had the same API in AMD's layout.
link(stanford/sdk include include)
link(stanford/sdk/bin lib/brook/stanford/bin/brcc brcc brcc_d)
link(stanford/sdk/lib lib/${libbrook} ${libbrook} libbrook.so libbrook_d.so libbrook_cal.so libbrook_cal_d.so)

install(DIRECTORY ${roots}/amd ${roots}/stanford DESTINATION lib/brook USE_SOURCE_PERMISSIONS)
