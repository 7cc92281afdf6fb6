# GPU kernels are compiled on the user's device, so the library carries their text: all that is in
# src/gpu/kernels, and the host's files that they share. This file is also the script that embeds it.
set(shared_with_kernels base/random.h base/sample.c base/sample.h base/special.c base/special.h
  ops/bins.h ops/elementwise_rows.h ops/mask.h ops/scalars.h ops/series.h ops/step.h ops/step_rule.h)

if(NOT CMAKE_SCRIPT_MODE_FILE)
  file(GLOB texts CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/src/gpu/kernels/*)
  list(TRANSFORM shared_with_kernels PREPEND ${PROJECT_SOURCE_DIR}/src/)
  set(embedded_kernels ${PROJECT_BINARY_DIR}/kernel_files.c)
  file(CONFIGURE OUTPUT kernel_files.txt CONTENT "${texts}") # so that a removal shows too
  add_custom_command(OUTPUT ${embedded_kernels}
    COMMAND ${CMAKE_COMMAND} -DOUTPUT=${embedded_kernels} -P ${CMAKE_CURRENT_LIST_FILE}
    DEPENDS ${texts} ${shared_with_kernels} ${PROJECT_BINARY_DIR}/kernel_files.txt
            ${CMAKE_CURRENT_LIST_FILE})
  return()
endif()

get_filename_component(root ${CMAKE_CURRENT_LIST_DIR}/../src ABSOLUTE)
file(GLOB names RELATIVE ${root} ${root}/gpu/kernels/*)
set(code "#include \"gpu/source.h\"\n\nconst um_kernel_file um_kernel_files[] = {\n")
foreach(name ${names} ${shared_with_kernels})
  file(READ ${root}/${name} bytes HEX)
  string(REGEX REPLACE "(..)" "\\\\x\\1" bytes "${bytes}")
  string(APPEND code "    {\"${name}\", \"${bytes}\"},\n")
endforeach()
file(WRITE ${OUTPUT} "${code}    {0},\n};\n")
