# Where Debian's Python looks beneath /usr. The package finds the program from there.
set(folder lib/python3/dist-packages/shaderprobe)
set(files shaderprobe/__init__.py shaderprobe/capture.py shaderprobe/py.typed shaderprobe/server.py)
foreach(file IN LISTS files)
  cmake_path(GET file FILENAME name)
  configure_file(${file} ${PROJECT_BINARY_DIR}/${folder}/${name} COPYONLY)
endforeach()
install(FILES ${files} DESTINATION ${folder})
