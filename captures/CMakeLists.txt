add_subdirectory(engine)
add_subdirectory(gpu)
add_subdirectory(scene)
add_subdirectory(stages)
