brook_library(cache USES brook_support ${CMAKE_DL_LIBS})
