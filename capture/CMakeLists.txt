add_subdirectory(hook)
add_subdirectory(trigger)
add_subdirectory(layer)
