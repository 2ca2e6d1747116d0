add_suite(compare-tests devices_test.cpp frames_test.cpp pixels_test.cpp shader_patch_test.cpp)
