"""A class on one Linux machine: each learner logs in to an account of their own.

Run it as root, in a folder that only root can enter. See docs/classroom.md.
"""

import os
import pwd
import sys
from pathlib import Path

from jupyterhub.spawner import SpawnException

from dgpcourse.commands.cli import DEFAULT_FOLDER
from dgpcourse.commands.start import FIRST_PAGE, LARGE_UPLOADS

c = get_config()  # noqa: F821
SCRIPTS = Path(sys.executable).parent

# Loopback only. To serve a room, give an https address, and ssl_cert and ssl_key with it.
c.JupyterHub.bind_url = "http://127.0.0.1:8000"
c.ConfigurableHTTPProxy.command = [str(SCRIPTS / "configurable-http-proxy")]

# The machine's own passwords, for members of the group that hub/add-learners makes.
c.JupyterHub.authenticator_class = "pam"
c.PAMAuthenticator.allowed_groups = {"dgplab"}
c.Authenticator.allow_existing_users = False  # so that leaving the group shuts a learner out

# The course is laid out by the learner's own account, at every start: first all of it, and
# later whatever an upgrade has changed.
c.JupyterHub.spawner_class = "localprocess"
c.Spawner.cmd = [
    *("/bin/sh", "-c"),
    'umask 077; dgpcourse start --no-launch; exec jupyterhub-singleuser "$@"',
    "jupyterhub-singleuser",
]
c.Spawner.notebook_dir = DEFAULT_FOLDER
c.Spawner.default_url = FIRST_PAGE
c.Spawner.http_timeout = 300  # a whole room logs in at once
c.Spawner.args = [
    LARGE_UPLOADS,
    # Otherwise any account on the machine could listen to a kernel's output.
    "--MappingKernelManager.transport_encryption=required",
    # Free the kernels of a browser that was closed half an hour ago.
    "--MappingKernelManager.cull_idle_timeout=1800",
]
c.Spawner.env_keep = ["LANG", "LC_ALL", "DGPLAB_CACHE", "DGPLAB_MIRROR", "DGPLAB_OFFLINE"]
c.Spawner.environment = {
    "PATH": f"{SCRIPTS}:/usr/local/bin:/usr/bin:/bin",
    # One core each, so that one learner's fit does not slow the room.
    **dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "TF_NUM_INTEROP_THREADS"), "1"),
}


def require_a_private_home(spawner):
    home = pwd.getpwnam(spawner.user.name).pw_dir
    if os.stat(home).st_mode & 0o077:
        advice = f"Others could read your work. Ask the organiser to run: chmod 700 {home}"
        raise SpawnException(advice, reason="home")


c.Spawner.pre_spawn_hook = require_a_private_home
