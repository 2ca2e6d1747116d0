add_subdirectory(gpu)
