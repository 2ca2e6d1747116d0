add_test(NAME Worker.NewerRenderDoc
         COMMAND /usr/bin/python3 -B ${CMAKE_CURRENT_SOURCE_DIR}/versions_test.py)
