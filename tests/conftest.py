import gc
import signal

from certify.workers.child import RARELY


def pytest_configure():
    # A shell starts a background job with Ctrl-C ignored, and the tests of interruptions would then wait for ever.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    # A full collection of all that earlier tests have cached can outlast a search's backstop, so put it off.
    gc.set_threshold(RARELY, 50, 100)
