"""What every facecase process sets before it loads a library, and how one is asked to stop."""

import logging
import os
import re
import signal
import sys
import threading


def prepare_process() -> None:
    # Each library would start a thread a core in every process. Ours are parallel by process and by camera.
    for name in ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "NUMBA_NUM_THREADS", "OPENCV_FOR_THREADS_NUM"):
        os.environ.setdefault(name, "1")
    os.umask(0o077)  # whatever it writes may show who was where
    logging.basicConfig(format="facecase: %(message)s")
    for name in ("facecase", "facecase_services"):
        logging.getLogger(name).setLevel(logging.INFO)


def hide_passwords() -> None:
    """Takes the addresses of cameras and Redis out of the process list, which every user of the machine can read.

    Cameras take passwords in the path and the query too, so all that follows the scheme goes.
    """
    shown = [re.sub(r"(?is)(?<!tcp)(?<!ipc)://.*", "://...", word) for word in sys.orig_argv]
    if shown != sys.orig_argv:
        os.environ["SPT_NOENV"] = "1"  # the title is shorter, and needs none of the environment's room
        from setproctitle import setproctitle

        setproctitle(" ".join(shown))


def stop_on_signals(stopping: threading.Event) -> None:
    """Has Ctrl-C, SIGTERM and a closed terminal set `stopping`. Under `nohup` the last stays ignored."""
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        if number != signal.SIGHUP or signal.getsignal(number) != signal.SIG_IGN:
            signal.signal(number, lambda *_: stopping.set())
