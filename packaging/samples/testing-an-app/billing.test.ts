// SAMPLE docs/start/testing-an-app.md#a-passing-test:2
// SAMPLE docs/start/testing-an-app.md#a-crash
// SAMPLE docs/start/testing-an-app.md#a-fault-at-every-step
