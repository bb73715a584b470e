# Here the suite runs against the in-memory cluster. e2e.contract runs it against the API server.
file(GLOB sources CONFIGURE_DEPENDS *.c)
warden_add_suite(contract ${sources})
