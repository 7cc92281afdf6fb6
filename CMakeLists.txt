cmake_minimum_required(VERSION 3.18)
project(umiak VERSION 0.1.0 LANGUAGES C)

option(UMIAK_PYTHON "Build the Python extension" OFF)
option(UMIAK_TESTS "Build the C tests and examples" OFF)
option(UMIAK_SANITIZE "Build with AddressSanitizer and UndefinedBehaviorSanitizer" OFF)
option(UMIAK_WERROR "Treat warnings as errors" OFF)

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release)
endif()
set(CMAKE_C_STANDARD 11)
set(CMAKE_C_EXTENSIONS OFF)
set(CMAKE_C_VISIBILITY_PRESET hidden)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
find_package(Threads REQUIRED)

add_compile_options(-Wall -Wextra $<$<BOOL:${UMIAK_WERROR}>:-Werror>)
if(UMIAK_SANITIZE)
  add_compile_options(-fsanitize=address,undefined -fno-sanitize-recover=all -g1 -O1)
  add_compile_definitions(UM_SANITIZED)
  add_link_options(-fsanitize=address,undefined)
endif()

# Integers wrap, and a multiply is fused with an add only where the source says so: otherwise a
# loop's vector body and its scalar tail could round differently. No flag here changes a result.
add_library(umiak_flags INTERFACE)
target_compile_options(umiak_flags INTERFACE
  -fwrapv -ffp-contract=off -fno-math-errno -fno-trapping-math
  $<$<C_COMPILER_ID:GNU>:-fno-semantic-interposition>
  $<$<C_COMPILER_ID:Clang,AppleClang>:-Wno-pass-failed>) # not every elementwise loop vectorises
target_compile_definitions(umiak_flags INTERFACE _GNU_SOURCE UM_VERSION="${PROJECT_VERSION}")
target_include_directories(umiak_flags INTERFACE include src ${CMAKE_BINARY_DIR}/listed)
target_link_libraries(umiak_flags INTERFACE Threads::Threads m ${CMAKE_DL_LIBS})

# Lists the families by the arrays that end their files.
function(list_families folder pattern macro_name)
  file(GLOB files CONFIGURE_DEPENDS src/${folder}/*.c)
  set(names "")
  foreach(source ${files})
    file(READ ${source} text)
    if(text MATCHES "${pattern}")
      string(APPEND names " FAMILY(${CMAKE_MATCH_1})")
    endif()
  endforeach()
  file(CONFIGURE OUTPUT listed/${folder}/families.h CONTENT "#define ${macro_name}(FAMILY)${names}\n")
endfunction()
list_families(paddle/operators "um_operator um_([a-z_]+)_operators.. =" UM_OPERATOR_FAMILIES)

set(folders base tensor core ops autograd graph cpu paddle paddle/operators)
list(TRANSFORM folders REPLACE ".+" "src/\\0/*.c")
file(GLOB sources CONFIGURE_DEPENDS ${folders})
add_library(umiak_core OBJECT ${sources})
target_link_libraries(umiak_core PRIVATE umiak_flags)
set(objects $<TARGET_OBJECTS:umiak_core>)

# The inner loops are one source, compiled for each element type and instruction set.
macro(add_loops element isa)
  add_library(loops_${element}_${isa} OBJECT src/cpu/loops/loops.c)
  target_compile_definitions(loops_${element}_${isa} PRIVATE
    UM_ELEMENT_${element} UM_LOOPS=um_loops_${element}_${isa})
  target_compile_options(loops_${element}_${isa} PRIVATE ${ARGN})
  target_link_libraries(loops_${element}_${isa} PRIVATE umiak_flags)
  list(APPEND objects $<TARGET_OBJECTS:loops_${element}_${isa}>)
endmacro()
foreach(element bool int32 int64 float32 float64 complex128)
  add_loops(${element} baseline)
endforeach()
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
  add_loops(float32 avx2 -mavx2 -mfma)
  add_loops(float64 avx2 -mavx2 -mfma)
endif()

if(UMIAK_PYTHON)
  find_package(Python 3.9 REQUIRED COMPONENTS Interpreter Development.Module)
  file(GLOB binding CONFIGURE_DEPENDS src/python/*.c)
  Python_add_library(_C MODULE WITH_SOABI ${binding} ${objects})
  target_link_libraries(_C PRIVATE umiak_flags)
  install(TARGETS _C DESTINATION umiak)
  install(FILES python/umiak.pth python/_umiak_alias.py DESTINATION .)
endif()

if(NOT SKBUILD)
  add_library(umiak SHARED ${objects})
  target_include_directories(umiak INTERFACE include)
  target_link_libraries(umiak PRIVATE umiak_flags)
  install(TARGETS umiak)
  install(DIRECTORY include/umiak TYPE INCLUDE)
endif()

if(UMIAK_TESTS)
  enable_testing()
  file(GLOB programs CONFIGURE_DEPENDS tests/c/*.c examples/*.c)
  foreach(source ${programs})
    get_filename_component(name ${source} NAME_WE)
    add_executable(${name} ${source})
    target_compile_definitions(${name} PRIVATE
      _GNU_SOURCE $<$<BOOL:${CMAKE_CROSSCOMPILING_EMULATOR}>:EMULATED>)
    target_link_libraries(${name} PRIVATE umiak Threads::Threads m)
    add_test(NAME ${name} COMMAND ${name})
  endforeach()
endif()
