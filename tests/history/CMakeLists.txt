add_suite(history-tests history_test.cpp slice_test.cpp visibility_test.cpp why_test.cpp)
