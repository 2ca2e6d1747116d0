foreach(suite Completion Pages)
  string(TOLOWER ${suite} file)
  add_test(NAME Manual.${suite} COMMAND /usr/bin/python3 -B ${CMAKE_CURRENT_SOURCE_DIR}/${file}_test.py)
  set_tests_properties(Manual.${suite} PROPERTIES ENVIRONMENT_MODIFICATION
    "PATH=path_list_prepend:${CMAKE_RUNTIME_OUTPUT_DIRECTORY};PYTHONPATH=set:${PROJECT_BINARY_DIR}/lib/python3/dist-packages")
endforeach()
