foreach(suite Mcp Package Schemas Serve)
  string(TOLOWER ${suite} file)
  add_test(NAME Scripting.${suite} COMMAND /usr/bin/python3 -B ${CMAKE_CURRENT_SOURCE_DIR}/${file}_test.py)
  set_tests_properties(Scripting.${suite} PROPERTIES ENVIRONMENT
    PYTHONPATH=${PROJECT_BINARY_DIR}/lib/python3/dist-packages)
endforeach()
