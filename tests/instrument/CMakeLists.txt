add_suite(instrument-tests module_test.cpp validity_test.cpp)
