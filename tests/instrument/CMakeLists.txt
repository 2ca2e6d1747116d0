add_suite(instrument-tests decompiled_test.cpp module_test.cpp validity_test.cpp)
