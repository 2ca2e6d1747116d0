add_subdirectory(os)
