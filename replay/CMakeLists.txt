add_subdirectory(os)
add_subdirectory(launch)
