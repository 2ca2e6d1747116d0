add_suite(batch-tests gates_test.cpp runs_test.cpp ../trace/tracing.cpp)
