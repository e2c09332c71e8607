brook_library(device USES brook_il ${CMAKE_DL_LIBS})
