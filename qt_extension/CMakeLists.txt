set(CMAKE_INSTALL_DEFAULT_COMPONENT_NAME ui)

find_package(Qt${SHADERPROBE_QT} REQUIRED COMPONENTS Widgets)
find_package(KF${SHADERPROBE_QT}SyntaxHighlighting REQUIRED)
find_library(XCB_LIBRARY xcb REQUIRED)

set(signal_headers
  document/document.h
  document/playback.h
  views/edit_pane.h
  views/flame_graph.h
  views/heat_bar.h
  views/image_canvas.h
  views/selector_bar.h
  views/source_pane.h
  views/source_view.h
  views/tree_view.h)

sources_in(sources document models views)
add_library(shaderprobe_panel STATIC ${signal_headers} ${sources} app/layouts.cpp app/menus.cpp app/panel.cpp)
set_target_properties(shaderprobe_panel PROPERTIES AUTOMOC ON)
# Qt's `slots` would rename a member in the layer's control interface.
target_compile_definitions(shaderprobe_panel PUBLIC QT_NO_KEYWORDS)
target_compile_options(shaderprobe_panel PRIVATE -O1)
target_link_libraries(shaderprobe_panel
  PUBLIC shaderprobe_options Qt::Widgets Threads::Threads
  PRIVATE KF${SHADERPROBE_QT}::SyntaxHighlighting)

add_executable(shaderprobe-ui app/embedding.cpp app/host_link.cpp app/main.cpp)
target_compile_options(shaderprobe-ui PRIVATE -O1)
target_link_libraries(shaderprobe-ui PRIVATE shaderprobe_panel ${XCB_LIBRARY})
install(TARGETS shaderprobe-ui)

foreach(file __init__.py dock.py extension.json link.py)
  configure_file(renderdoc_extension/${file} ${SHADERPROBE_PRIVATE_BUILD_DIR}/extension/${file} COPYONLY)
  install(FILES renderdoc_extension/${file} DESTINATION ${SHADERPROBE_PRIVATE_DIR}/extension)
endforeach()
