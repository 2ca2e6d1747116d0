add_subdirectory(hook)
add_subdirectory(trigger)
