cmake_minimum_required(VERSION 3.21)
project(eqamx_ros)

find_package(ament_cmake REQUIRED)
find_package(ament_cmake_python REQUIRED)
find_package(rosidl_default_generators REQUIRED)
set(interface_dependencies builtin_interfaces geometry_msgs sensor_msgs std_msgs)
foreach(dependency IN LISTS interface_dependencies)
  find_package(${dependency} REQUIRED)
endforeach()

rosidl_generate_interfaces(${PROJECT_NAME}
  msg/Answer.msg
  msg/Gesture.msg
  msg/GroundedObject.msg
  msg/GroundedObjectArray.msg
  srv/Ask.srv
  DEPENDENCIES ${interface_dependencies})

# ROS's PyPI wheels name include folders of the machine that built them, and CMake refuses absent ones.
get_directory_property(bindings IMPORTED_TARGETS)
list(FILTER bindings INCLUDE REGEX "__rosidl_generator_py$")
foreach(binding IN LISTS bindings)
  get_property(folders TARGET ${binding} PROPERTY INTERFACE_INCLUDE_DIRECTORIES)
  foreach(folder IN LISTS folders)
    if(IS_ABSOLUTE "${folder}" AND NOT IS_DIRECTORY "${folder}")
      list(REMOVE_ITEM folders "${folder}")
    endif()
  endforeach()
  set_property(TARGET ${binding} PROPERTY INTERFACE_INCLUDE_DIRECTORIES ${folders})
endforeach()

# rosidl has claimed the Python package's name, so ament_python_install_package cannot be used. The
# sources are laid over rosidl's output, less what an editable pip install may have generated among them.
ament_get_python_install_dir(python_dir)
file(GLOB_RECURSE sources RELATIVE "${PROJECT_SOURCE_DIR}" CONFIGURE_DEPENDS "${PROJECT_NAME}/*")
list(FILTER sources EXCLUDE REGEX "^${PROJECT_NAME}/(msg|srv)/|/__pycache__/|\\.so$")
foreach(source IN LISTS sources)
  get_filename_component(folder "${source}" DIRECTORY)
  install(FILES "${source}" DESTINATION "${python_dir}/${folder}")
endforeach()

install(PROGRAMS scripts/eqa_node scripts/eqamx DESTINATION lib/${PROJECT_NAME})
foreach(folder config demo examples launch models)
  install(DIRECTORY ${folder} DESTINATION share/${PROJECT_NAME} OPTIONAL)
endforeach()

ament_export_dependencies(rosidl_default_runtime)
ament_package()
